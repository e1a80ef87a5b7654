//! From a wait's immediate to its counts, and back, on each generation.

use crate::explain::{Doc, bits, code, text};
use crate::records::{Section, Severity};
use crate::syntax::asm;
use crate::target::{Counter, Generation, Gpu, Os, Subtarget, Wait, op};

/// Each layout of the immediate, with a GPU that has it.
const LAYOUTS: [(&str, &str); 5] =
    [("gfx6 to gfx8", "gfx803"), ("gfx9", "gfx900"), ("gfx10", "gfx1030"), ("gfx11", "gfx1100"), ("gfx12", "gfx1200")];

/// What `3953`, `0xf71` or `vmcnt(1) lgkmcnt(0)` comes to on each generation. The error says what can be typed.
pub fn calculate_wait(question: &str) -> Result<Vec<Section>, String> {
    let question = question.trim().to_ascii_lowercase();
    let question = question.strip_prefix("s_waitcnt").unwrap_or(&question).trim();
    let subtargets = LAYOUTS.map(|(_, gpu)| Subtarget::new(Gpu::named(gpu), Os::Unknown, "").0);
    let immediate = question.strip_prefix("0x").map_or(question.parse(), |digits| u16::from_str_radix(digits, 16)).ok();
    let wait = if immediate.is_some() { Some(Wait::NONE) } else { counts(question, &subtargets) };
    let wait = wait.ok_or("Type an immediate up to 65535, such as 3953, or counts, such as vmcnt(1) lgkmcnt(0).")?;

    let section = |((name, _), subtarget): (&(&str, &str), &Subtarget)| {
        let mut doc = Doc::default();
        doc.headline(text![*name]);
        let packed = if subtarget.generation() < Generation::Gfx12 { op::S_WAITCNT } else { op::S_WAIT_LOADCNT_DSCNT };
        let mut possible = Wait::NONE;
        for (counter, count) in wait.iter() {
            if !counter.exists(subtarget) {
                let name = counter.name(&subtargets[LAYOUTS.len() - 1]);
                doc.callout(Severity::Warning, text!["There is no separate counter like ", code(name), " here."]);
            } else if count >= counter.max(subtarget) {
                let max = counter.max(subtarget).to_string();
                let name = code(counter.name(subtarget));
                doc.callout(Severity::Note, text![name, " holds at most ", max, ", so that count waits for nothing."]);
            } else {
                possible.require(counter, count);
            }
        }
        let given = immediate.map(|immediate| (packed, i64::from(immediate)));
        for instruction in given.into_iter().chain(asm::wait_instructions(possible, subtarget)) {
            bits(instruction, subtarget).into_iter().for_each(|bits| doc.bits(bits));
        }
        doc.section
    };
    Ok(LAYOUTS.iter().zip(&subtargets).map(section).collect())
}

/// Counters by the names of any generation, each followed by its count.
fn counts(text: &str, subtargets: &[Subtarget]) -> Option<Wait> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut wait = Wait::NONE;
    while let Some(name) = words.next() {
        let is_named = |counter: &Counter| subtargets.iter().any(|subtarget| counter.name(subtarget) == name);
        wait.require(Counter::WAITCNT.into_iter().find(is_named)?, words.next()?.parse().ok()?);
    }
    (!wait.is_empty()).then_some(wait)
}
