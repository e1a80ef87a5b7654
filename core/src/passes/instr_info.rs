//! The questions of LLVM's `SIInstrInfo` that several passes ask.

use crate::analysis::overlap::Base;
use crate::analysis::pointers::{Pointers, Value};
use crate::ir::Inst;
use crate::target::{Opcode, op};

/// `isBarrier`. LLVM's list leaves out `S_BARRIER_JOIN_M0`.
pub fn is_barrier(opcode: Opcode) -> bool {
    opcode.is_barrier_start()
        || matches!(opcode, op::S_BARRIER_WAIT | op::S_BARRIER_LEAVE | op::S_BARRIER_JOIN_IMM)
        || matches!(opcode, op::S_BARRIER_INIT_IMM | op::S_BARRIER_INIT_M0 | op::DS_GWS_INIT | op::DS_GWS_BARRIER)
}

/// An access, and the first base of its address.
pub type Based<'a> = (&'a Inst, Option<Base>);

/// `memOpsHaveSameBasePtr`: the same register, or memory operands that point into one object of the IR.
pub fn have_same_base<'a>(pointers: &Pointers<'a>, (one, base): Based<'a>, (other, other_base): Based<'a>) -> bool {
    let object = |inst: &'a Inst| match &inst.memory[..] {
        [memory] => Some((memory.address_space, pointers.underlying_object(Value::of(memory.pointer.as_ref()?)?)?)),
        _ => None,
    };
    base == other_base || base.and(other_base).is_some() && object(one).is_some_and(|own| Some(own) == object(other))
}
