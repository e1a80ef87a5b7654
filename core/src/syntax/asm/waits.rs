//! The instructions that wait: which they are, and which of them a wait for some counts needs.

use super::instruction::{adds_register, print_inst};
use crate::ir::{Inst, Operand};
use crate::target::{Counter, Generation, Opcode, PhysReg, Subtarget, Wait, WaitLayout, op};

pub fn is_wait(opcode: Opcode) -> bool {
    matches!(opcode, op::S_WAITCNT | op::S_WAIT_LOADCNT_DSCNT | op::S_WAIT_STORECNT_DSCNT)
        || adds_register(opcode)
        || Counter::WAITCNT.iter().any(|counter| counter.wait_opcode() == opcode)
}

/// A wait instruction as llc prints it.
pub fn spell(opcode: Opcode, immediate: i64, subtarget: &Subtarget) -> String {
    let register = adds_register(opcode.hardened()).then_some(Operand::read(PhysReg::SGPR_NULL));
    let wait = Inst::bare(opcode.hardened(), register.into_iter().chain([Operand::Imm(immediate)]).collect());
    print_inst(&wait, subtarget, &|_| String::new()).unwrap_or_else(|| format!("{opcode} {immediate}"))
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
    let transfers =
        [Counter::Async, Counter::Tensor].map(|counter| Some((counter.wait_opcode(), wait.get(counter)?.into())));
    let instruction = |opcode| {
        let immediate = WaitLayout::of(opcode, subtarget)?.encode(wait, subtarget);
        let covered = Wait::of(opcode, immediate, subtarget).filter(|covered| !covered.is_empty())?;
        covered.iter().for_each(|(counter, _)| wait.set(counter, None));
        Some((opcode, immediate))
    };
    opcodes.into_iter().filter_map(instruction).chain(transfers.into_iter().flatten()).collect()
}
