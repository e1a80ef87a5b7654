//! Spells one instruction or label of assembly: as it was written, unless a pass has changed it.

use std::borrow::Cow;

use super::instruction::print_inst;
use super::waits;
use crate::ir::{BlockId, Function, Inst};
use crate::target::{Prop, Role, Subtarget};

/// The immediate of an instruction that holds a wait.
pub(super) fn count_of(inst: &Inst) -> Option<i64> {
    match inst.opcode {
        opcode if waits::is_wait(opcode.hardened()) => inst.first_imm(),
        opcode if opcode.has(Prop::VINTERP) => inst.imm(Role::Waitexp),
        _ => None,
    }
}

/// The instruction as it was written, unless a pass made it or changed its wait. One that a macro gave is written
/// nowhere, and its symbols may change from one use to the next, so it is shown as llvm-mc prints it.
pub fn spell<'a>(inst: &'a Inst, subtarget: &Subtarget) -> Cow<'a, str> {
    if inst.expansion().is_some() { spell_values(inst, subtarget) } else { as_written(inst, subtarget) }
}

/// As llvm-mc prints it, with values in place of symbols. A branch keeps the name of its target.
pub fn spell_values<'a>(inst: &'a Inst, subtarget: &Subtarget) -> Cow<'a, str> {
    let is_printed = !inst.has(Prop::BRANCH) && !inst.is_unknown();
    let printed = is_printed.then(|| print_inst(inst, subtarget, &|_| String::new())).flatten();
    printed.map_or_else(|| as_written(inst, subtarget), Cow::Owned)
}

/// The text that was read, or else a new one if a pass made the instruction or changed its wait.
pub(super) fn as_written<'a>(inst: &'a Inst, subtarget: &Subtarget) -> Cow<'a, str> {
    let spelled_count = inst.written.as_ref().and_then(|written| written.spelled_count);
    let written = inst.spelling.as_deref().map(|text| (text, spelled_count));
    match (written, count_of(inst)) {
        (Some((text, spelled)), count) if spelled == count || spelled.is_none() => text.into(),
        (Some((text, _)), Some(count)) if inst.has(Prop::VINTERP) => {
            let others = text.split(' ').filter(|word| !word.starts_with("wait_exp:"));
            format!("{} wait_exp:{count}", others.collect::<Vec<_>>().join(" ")).into()
        }
        (_, Some(count)) => waits::spell(inst.opcode, count, subtarget).into(),
        (_, None) => {
            let numbers: Vec<_> = inst.operands.iter().filter_map(|operand| Some(operand.imm()?.to_string())).collect();
            format!("{} {}", inst.opcode.name().to_ascii_lowercase(), numbers.join(", ")).trim_end().to_owned().into()
        }
    }
}

/// A block's label. One that has none is shown as llc's comments show it.
pub fn label(function: &Function, block: BlockId) -> String {
    function[block].name.as_ref().map_or_else(|| format!("; %bb.{}:", block.0), |name| format!("{name}:"))
}
