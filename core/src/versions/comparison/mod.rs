//! One function in two texts, such as what two compilers make of it: the diff, the waits that changed, and the audit of
//! both sides.

mod logs;
mod side;
mod words;

use rustc_hash::FxHashMap;

pub use self::logs::LogPair;
pub use self::side::Side;
use super::listing::{Tracker, text_rows};
use super::texts::Texts;
use crate::diff::{ChangedWait, TextRow, changed_waits, match_strangers, renamed};
use crate::records::{RowKey, RowKind};

pub struct Comparison {
    /// `None` for a text that lacks the function.
    pub sides: [Option<Side>; 2],
    waits: Vec<ChangedWait>,
    /// For each row of a changed wait, its place in `waits`.
    by_row: FxHashMap<RowKey, usize>,
    /// How many instructions differ only in the names of their registers.
    pub renamed: u32,
}

/// The diff from the one side to the other.
pub fn compare(mut sides: [Option<Side>; 2]) -> Texts {
    let [mut old, mut new] = sides.each_ref().map(|side| side.as_ref().map(Side::lines).unwrap_or_default());
    let rows = [&old, &new].map(|lines| text_rows(lines));
    let mut origin = match_strangers(&rows[0], &rows[1]);
    let mut waits = Vec::new();
    if let [Some(first), Some(second)] = &sides {
        waits = changed_waits([&first.roles(), &second.roles()], &mut origin, second.subtarget());
        renamed_rows([first, second], &rows, &origin).into_iter().for_each(|at| new[at].1.is_renamed = true);
    }
    for wait in &waits {
        if let Some((side, run)) = wait.shown() {
            [&mut old, &mut new][side][run.rows[0]].1.remark = Some(wait.strictness.to_string().into());
        }
    }
    new.iter_mut().for_each(|(_, line)| line.other_line = line.line.take());
    let renamed = new.iter().filter(|(_, line)| line.is_renamed).count() as u32;
    for ((_, line), (row, old)) in new.iter_mut().zip(rows[1].iter().zip(&origin)) {
        // The live-ins of blocks follow from the code.
        let follows_renaming = renamed > 0 && line.text.starts_with("liveins:");
        line.is_renamed |= follows_renaming && old.is_some_and(|old| rows[0][old].meaning != row.meaning);
    }

    let (mut tracker, [old_rows, new_rows]) = (Tracker::default(), rows);
    let (first, _) = tracker.follow_as(old, old_rows, &[]);
    let (second, mut edits) = tracker.follow_as(new, new_rows, &origin);
    edits.rewritten.retain(|&key| second.line(key).is_some_and(|line| !line.is_renamed));
    let mut by_row = FxHashMap::default();
    for (at, (side, listing)) in sides.iter_mut().zip([&first, &second]).enumerate() {
        let Some(side) = side else { continue };
        side.set_keys(listing.entries());
        for (number, wait) in waits.iter().enumerate() {
            by_row.extend(wait.runs[at].iter().flat_map(|run| &run.rows).map(|&row| (side.key(row), number)));
        }
    }
    let comparison = Some(Box::new(Comparison { sides, waits, by_row, renamed }));
    let mut texts = Texts { versions: vec![first], comparison, ..Texts::default() };
    texts.push(second, Some(edits));
    texts
}

/// The rows of the second side that differ from their partners only in registers that were renamed.
fn renamed_rows(sides: [&Side; 2], rows: &[Vec<TextRow>; 2], origin: &[Option<usize>]) -> Vec<usize> {
    let pairs = origin.iter().enumerate().filter_map(|(new, &old)| Some((old?, new)));
    let is_code = |&(_, new): &(usize, usize)| rows[1][new].kind == RowKind::Instruction;
    let pairs =
        pairs.filter(is_code).filter_map(|(old, new)| Some(((old, new), [sides[0].id(old)?, sides[1].id(new)?])));
    let (places, ids): (Vec<_>, Vec<_>) = pairs.unzip();
    let may_be_renamed = |&(old, new): &(usize, usize)| {
        rows[0][old].shape == rows[1][new].shape && rows[0][old].meaning != rows[1][new].meaning
    };
    if !places.iter().any(may_be_renamed) {
        return Vec::new();
    }
    let verdicts = places.into_iter().zip(renamed(sides.map(Side::function), &ids));
    verdicts.filter(|(pair, is_renamed)| *is_renamed && may_be_renamed(pair)).map(|((_, new), _)| new).collect()
}

impl Comparison {
    /// Their rows, in no order.
    pub fn changed_waits(&self) -> impl Iterator<Item = RowKey> {
        self.by_row.keys().copied()
    }

    /// The row of the first changed wait.
    pub fn first_wait(&self) -> Option<RowKey> {
        let (side, run) = self.waits.first()?.shown()?;
        Some(self.sides[side].as_ref()?.key(run.rows[0]))
    }

    pub fn wait_count(&self) -> u32 {
        self.waits.iter().filter(|wait| !wait.is_for_hazards()).count() as u32
    }

    fn both(&self) -> Option<[&Side; 2]> {
        Some([self.sides[0].as_ref()?, self.sides[1].as_ref()?])
    }
}
