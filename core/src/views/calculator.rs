//! From a wait's immediate to its counts, and back, on each generation.

use crate::explain::{Doc, bits, code, text};
use crate::records::{Section, Severity};
use crate::syntax::asm::instruction::{ErrorKind, Parsed, Parser, Tolerance, mnemonic_of};
use crate::syntax::asm::{self, Symbols, evaluate};
use crate::target::{Counter, Generation, Gpu, Os, Subtarget, Wait, WaitLayout, op};

/// Each layout of the immediate, with a GPU that has it.
const LAYOUTS: [(&str, &str); 5] =
    [("gfx6 to gfx8", "gfx803"), ("gfx9", "gfx900"), ("gfx10", "gfx1030"), ("gfx11", "gfx1100"), ("gfx12", "gfx1200")];

/// What `3953`, `vmcnt(1) lgkmcnt(0)` or `s_wait_loadcnt 0x1` comes to on each generation. The error says what can be
/// typed.
pub fn calculate_wait(question: &str) -> Result<Vec<Section>, String> {
    let subtargets = LAYOUTS.map(|(_, gpu)| Subtarget::new(Gpu::named(gpu), Os::Unknown, "").0);
    let (immediate, wait) = match read_question(question.trim().to_ascii_lowercase().as_str(), &subtargets)? {
        Question::Immediate(immediate) => (Some(immediate), Wait::NONE),
        Question::Counts(wait) => (None, wait),
    };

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

enum Question {
    Immediate(u16),
    Counts(Wait),
}

const USAGE: &str = "Type an immediate up to 65535, such as 3953, or counts, such as vmcnt(1) lgkmcnt(0).";

/// A wait instruction of any generation, or what may follow `s_waitcnt`.
fn read_question(question: &str, subtargets: &[Subtarget]) -> Result<Question, String> {
    let (operand, statement) = match mnemonic_of(question) {
        Some(mnemonic) if mnemonic.opcode() != op::S_WAITCNT => ("", question.to_owned()),
        _ => {
            let operand = question.strip_prefix("s_waitcnt").unwrap_or(question);
            (operand, format!("s_waitcnt {operand}"))
        }
    };
    let symbols = Symbols::default();
    if let Some(number) = evaluate(operand, &symbols) {
        return number.try_into().map(Question::Immediate).map_err(|_| USAGE.to_owned());
    } else if let Some(wait) = counts(operand, subtargets) {
        return Ok(Question::Counts(wait));
    }
    let mut refusal = None;
    // The newest generation has the widest counters.
    for subtarget in subtargets.iter().rev() {
        match Parser::new(subtarget, Tolerance::Exact).parse(&statement, &symbols) {
            Ok(Parsed { inst, .. }) => {
                let (layout, immediate) = WaitLayout::of(inst.opcode, subtarget).zip(inst.first_imm()).ok_or(USAGE)?;
                let asked = Wait::of(inst.opcode, immediate, subtarget).filter(|wait| !wait.is_empty());
                return Ok(Question::Counts(asked.unwrap_or_else(|| layout.decode(immediate))));
            }
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    // A word that is no counter is taken for a symbol, which says little here.
    let refusal = refusal.filter(|error| error.kind == ErrorKind::Invalid && statement.contains('('));
    Err(refusal.map_or(USAGE.to_owned(), |error| format!("The assembler refuses this: {}. {USAGE}", error.message)))
}

/// Plain counts by the names of any generation, which no one instruction may have: `loadcnt(1) vscnt(0)`.
fn counts(text: &str, subtargets: &[Subtarget]) -> Option<Wait> {
    let mut words = text.split([' ', '\t', '(', ')', ',', '&', '=', ':']).filter(|word| !word.is_empty());
    let mut wait = Wait::NONE;
    while let Some(name) = words.next() {
        let is_named = |counter: &Counter| subtargets.iter().any(|subtarget| counter.name(subtarget) == name);
        let count: u32 = evaluate(words.next()?, &Symbols::default())?.try_into().ok()?;
        wait.require(Counter::WAITCNT.into_iter().find(is_named)?, count.min(Wait::ANY - 1));
    }
    (!wait.is_empty()).then_some(wait)
}
