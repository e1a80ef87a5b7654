//! Judges the lanes that an instruction runs in, as the wave stepper follows them.

use super::fault::Fault;
use super::pattern::Pattern;
use super::statement::Listing;
use crate::versions::machine::Machine;
use crate::views::wave::exec_trail;

/// A mask from `0-15,32`.
pub fn parse(text: &str) -> Option<u64> {
    let range = |range: &str| {
        let (first, last) = range.split_once(['-', '–']).unwrap_or((range, range));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        (first <= last && last < u64::BITS).then(|| (first..=last).fold(0, |mask, lane| mask | 1u64 << lane))
    };
    text.split(',').try_fold(0, |mask, text| Some(mask | range(text)?))
}

/// Some instruction must match, and each that does must run with the `wanted` lanes on, each time.
pub fn check(machine: &Machine, written: &Listing, wanted: u64, pattern: &Pattern) -> Result<(), Fault> {
    let named: Vec<_> = written.statements.iter().filter(|it| pattern.matches(it)).map(|it| it.id).collect();
    let trail = exec_trail(machine, false);
    if let Some(&(inst, lanes)) = trail.iter().find(|(id, lanes)| named.contains(id) && *lanes != Some(wanted)) {
        return Err(Fault::Lanes { inst, lanes });
    }
    match named.iter().find(|&&id| trail.iter().all(|&(run, _)| run != id)) {
        Some(&skipped) => Err(Fault::NotReached(skipped)),
        None if named.is_empty() => Err(Fault::Unmet),
        None => Ok(()),
    }
}
