//! Wait instructions in assembly. `vmcnt(1)` becomes a number only once the GPU is known.

use super::expression::{Symbols, depth_after, evaluate};
use crate::ir::Operand;
use crate::target::{Counter, Generation, Opcode, Subtarget, Wait, WaitLayout, op};

const PACKED: [(&str, Counter); 3] = [("vmcnt", Counter::Load), ("expcnt", Counter::Exp), ("lgkmcnt", Counter::Ds)];

/// The waits of gfx10 and gfx11 that add a register to their count.
fn takes_register(opcode: Opcode) -> bool {
    matches!(opcode, op::S_WAITCNT_VSCNT | op::S_WAITCNT_VMCNT | op::S_WAITCNT_LGKMCNT | op::S_WAITCNT_EXPCNT)
}

pub fn is_wait(opcode: Opcode) -> bool {
    matches!(opcode, op::S_WAITCNT | op::S_WAIT_LOADCNT_DSCNT | op::S_WAIT_STORECNT_DSCNT)
        || takes_register(opcode)
        || Counter::WAITCNT.iter().any(|counter| counter.wait_opcode() == opcode)
}

/// Each `name(expression)` of a list whose separators are spaces, commas or `&`.
fn counts(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches([' ', '\t', ',', '&']);
        let (name, rest) = text.split_once('(').or((!text.is_empty()).then_some((text, "")))?;
        let mut depth = 1;
        let closes = |byte: u8| {
            depth = depth_after(depth, byte);
            depth == 0
        };
        let end = rest.bytes().position(closes);
        text = end.map_or("", |end| &rest[end + 1..]);
        Some((name.trim_ascii(), end.map_or("", |end| &rest[..end])))
    })
}

/// The immediate if it is a number; else the counts with their symbols replaced, for [`encode`].
pub fn operand(opcode: Opcode, text: &str, symbols: &Symbols) -> Operand {
    let text = text.split_once(',').filter(|_| takes_register(opcode)).map_or(text, |(_, count)| count);
    if let Some(number) = evaluate(text, symbols) {
        return Operand::Imm(number);
    }
    let known = |(name, count)| Some(format!("{name}({})", evaluate(count, symbols)?));
    let counts: Option<Vec<_>> = counts(text).map(known).collect();
    Operand::Mnemonic(counts.map_or_else(|| text.into(), |counts| counts.join(" ").into()))
}

pub fn encode(opcode: Opcode, text: &str, subtarget: &Subtarget) -> Result<i64, String> {
    let unreadable = || {
        let example = if opcode == op::S_WAITCNT { "counts such as `vmcnt(1) lgkmcnt(0)`" } else { "a number" };
        format!("this wait needs {example}; a name must have a value from a `.set` line above")
    };
    let mut wait = Wait::NONE;
    for (name, count) in counts(text) {
        let plain = name.strip_suffix("_sat").unwrap_or(name);
        let counter = PACKED.iter().find(|(known, _)| *known == plain).ok_or_else(unreadable)?.1;
        let (count, max) = (count.parse::<u32>().map_err(|_| unreadable())?, counter.max(subtarget));
        if count > max && plain == name {
            return Err(format!("`{name}({count})` does not fit on {}, where it is at most {max}", subtarget.gpu()));
        }
        wait.require(counter, count.min(max));
    }
    let layout = WaitLayout::of(opcode, subtarget).filter(|_| opcode == op::S_WAITCNT && !wait.is_empty());
    Ok(layout.ok_or_else(unreadable)?.encode(wait, subtarget))
}

/// A wait instruction as llc prints it.
pub fn spell(opcode: Opcode, immediate: i64, subtarget: &Subtarget) -> String {
    let name = opcode.hardened().name().to_ascii_lowercase();
    if opcode.hardened() != op::S_WAITCNT {
        return format!("{name} {}{immediate:#x}", if takes_register(opcode.hardened()) { "null, " } else { "" });
    }
    let written = WaitLayout::of(opcode, subtarget).map(|layout| layout.decode(immediate)).unwrap_or_default();
    let wait = Wait::of(opcode, immediate, subtarget).filter(|wait| !wait.is_empty()).unwrap_or(written);
    let count = |(name, counter): &(&str, Counter)| Some(format!(" {name}({})", wait.get(*counter)?));
    name + &PACKED.iter().filter_map(count).collect::<String>()
}

/// The fewest instructions that wait for `wait`, each with its immediate.
pub fn instructions(mut wait: Wait, subtarget: &Subtarget) -> Vec<(Opcode, i64)> {
    let mut opcodes = Vec::new();
    let has = |counter| wait.get(counter).is_some();
    if subtarget.generation() < Generation::Gfx12 {
        opcodes.extend([op::S_WAITCNT, op::S_WAITCNT_VSCNT]);
    } else {
        opcodes.extend((has(Counter::Ds) && has(Counter::Load)).then_some(op::S_WAIT_LOADCNT_DSCNT));
        opcodes.extend(Counter::WAITCNT.map(Counter::wait_opcode));
    }
    let instruction = |opcode| {
        let immediate = WaitLayout::of(opcode, subtarget)?.encode(wait, subtarget);
        let covered = Wait::of(opcode, immediate, subtarget).filter(|covered| !covered.is_empty())?;
        covered.iter().for_each(|(counter, _)| wait.set(counter, None));
        Some((opcode, immediate))
    };
    opcodes.into_iter().filter_map(instruction).collect()
}
