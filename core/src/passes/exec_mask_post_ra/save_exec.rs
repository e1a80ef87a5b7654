//! Fuses `saved = COPY $exec`, `new = S_AND saved, mask` and `$exec = COPY new` into `saved = S_AND_SAVEEXEC mask`, and
//! likewise for the other logical operations. With no copy of `$exec` near, the operation may write `$exec` itself.

use std::ops::ControlFlow;

use super::{Reason, between, live_into};
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand};
use crate::target::{Opcode, PhysReg, Prop, Subtarget, op};

/// How many instructions are searched for the copy to `$exec`, and above it for the copy of `$exec`. Debug
/// instructions count.
const COPY_TO_EXEC_REACH: usize = 5;
pub const COPY_FROM_EXEC_REACH: usize = 25;

#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    /// `None` if the operation reads `$exec` itself.
    pub copy_from: Option<InstId>,
    pub operation: InstId,
    pub copy_to: InstId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveExecObstacle {
    /// The operation's result is live into this block.
    LiveOut(BlockId),
    /// It needs the saved mask before the operation would give it.
    ReadsSaved(InstId),
    /// It needs the old `$exec` after the operation would have changed it.
    ReadsExec(InstId),
    /// It also writes the register of the operation's result.
    OtherWriter(InstId),
    /// The operation does not read this copy of `$exec`, the nearest.
    OtherCopy(InstId),
    /// No copy of `$exec` is within reach.
    NoCopy,
    /// It stands between an operation on `$exec` itself and the copy.
    NotAdjacent(InstId),
    /// The copy to `$exec` does not kill its source.
    NotKilled,
    /// The saved mask is the second source of an operation that does not commute.
    NotCommutable,
    ConstantMask,
}

/// Breaks where LLVM gives up on the rest of the function.
pub(super) fn fuse(
    editor: &mut Editor<Reason>,
    subtarget: &Subtarget,
    block: BlockId,
    start: InstId,
) -> ControlFlow<()> {
    let exec = subtarget.exec();
    let Some((sequence, new)) = find_sequence(editor, exec, start) else { return ControlFlow::Continue(()) };
    let result = match sequence.copy_from {
        Some(copy_from) => fuse_three(editor, exec, block, sequence, copy_from, new.reg),
        None => fuse_two(editor, exec, sequence, new),
    };
    let Err(obstacle) = result else { return ControlFlow::Continue(()) };
    for id in [sequence.operation, sequence.copy_to] {
        editor.note(id, || Reason::NoSaveExec(sequence, obstacle));
    }
    if obstacle == SaveExecObstacle::ConstantMask {
        editor.warn(sequence.operation, "llc fuses this, and reads an arbitrary register in place of the constant");
    }
    if obstacle == SaveExecObstacle::NotCommutable { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// The result and the source of a move between registers.
fn copied(inst: &Inst) -> Option<(Reg, RegOperand)> {
    let is_move = matches!(inst.opcode, op::COPY | op::S_MOV_B32 | op::S_MOV_B64);
    match inst.operands[..] {
        [Operand::Reg(result), Operand::Reg(source), ..] if is_move => Some((result.reg, source)),
        _ => None,
    }
}

/// The three instructions, and the operand that is copied to `$exec`.
fn find_sequence(function: &Function, exec: PhysReg, start: InstId) -> Option<(Sequence, RegOperand)> {
    let mut near_end = std::iter::once(start).chain(function.heads_before(start)).take(COPY_TO_EXEC_REACH);
    let (copy_to, new) = near_end.find_map(|id| {
        copied(&function[id]).filter(|&(result, _)| result == Reg::Phys(exec)).map(|(_, source)| (id, source))
    })?;
    let copies_exec = |&id: &InstId| copied(&function[id]).is_some_and(|(_, source)| source.reg == Reg::Phys(exec));
    let copy_from = function.heads_before(copy_to).take(COPY_FROM_EXEC_REACH).find(copies_exec);
    let operation = function.heads_before(copy_to).find(|&id| function[id].modifies_reg(new.reg))?;
    saveexec_opcode(function[operation].opcode)?;
    Some((Sequence { copy_from, operation, copy_to }, new))
}

fn fuse_two(editor: &mut Editor<Reason>, exec: PhysReg, it: Sequence, new: RegOperand) -> Result<(), SaveExecObstacle> {
    let [result, left, right, ..] = &editor[it.operation].operands[..] else { return Ok(()) };
    if !result.is_reg(new.reg) || !left.is_reg(exec) && !right.is_reg(exec) {
        return Err(SaveExecObstacle::NoCopy);
    }
    let parting = between(editor, it.operation, it.copy_to);
    if let Some(at) = parting.min_by_key(|&id| editor[id].is_debug()) {
        return Err(SaveExecObstacle::NotAdjacent(at));
    }
    if !new.flags.contains(RegFlags::KILLED) {
        return Err(SaveExecObstacle::NotKilled);
    }
    let write_exec = |inst: &mut Inst| inst.regs_mut().take(1).for_each(|result| rename(result, exec));
    editor.rewrite(it.operation, write_exec, || Reason::SaveExec(it));
    editor.remove(it.copy_to, || Reason::SaveExec(it));
    Ok(())
}

fn fuse_three(
    editor: &mut Editor<Reason>,
    exec: PhysReg,
    block: BlockId,
    it: Sequence,
    copy_from: InstId,
    new: Reg,
) -> Result<(), SaveExecObstacle> {
    let Some((saved, _)) = copied(&editor[copy_from]) else { return Ok(()) };
    let inst = &editor[it.operation];
    let ([_, left, right, ..], Some(opcode)) = (&inst.operands[..], saveexec_opcode(inst.opcode)) else {
        return Ok(());
    };
    let is_after_copy = between(editor, copy_from, it.copy_to).any(|id| id == it.operation);
    if !is_after_copy || !left.is_reg(saved) && !right.is_reg(saved) {
        return Err(SaveExecObstacle::OtherCopy(copy_from));
    }
    if let Some(successor) = live_into(editor, block, new) {
        return Err(SaveExecObstacle::LiveOut(successor));
    }
    for id in between(editor, copy_from, it.operation) {
        if editor[id].modifies_reg(new) {
            return Err(SaveExecObstacle::OtherWriter(id));
        }
        if editor[id].reads_reg(saved) {
            return Err(SaveExecObstacle::ReadsSaved(id));
        }
    }
    let later: Vec<_> = between(editor, it.operation, it.copy_to).collect();
    if let Some(&reader) = later.iter().find(|&&id| editor[id].reads_reg(exec)) {
        return Err(SaveExecObstacle::ReadsExec(reader));
    }
    if !left.is_reg(saved) && !inst.has(Prop::COMMUTABLE) {
        return Err(SaveExecObstacle::NotCommutable);
    }
    let mask = if left.is_reg(saved) { right } else { left };
    let mask = mask.reg().ok_or(SaveExecObstacle::ConstantMask)?.reg;

    let reason = || Reason::SaveExec(it);
    editor.rewrite(it.operation, |inst| inst.rebuild(opcode, [Operand::def(saved), Operand::read(mask)]), reason);
    editor.remove(copy_from, reason);
    editor.remove(it.copy_to, reason);
    for id in later {
        if editor[id].uses().any(|operand| operand.reg == new) {
            let read_exec =
                |inst: &mut Inst| inst.regs_mut().filter(|it| it.reg == new).for_each(|it| rename(it, exec));
            editor.rewrite(id, read_exec, reason);
        }
    }
    Ok(())
}

fn rename(operand: &mut RegOperand, exec: PhysReg) {
    operand.reg = operand.sub.take().and_then(|part| exec.sub(part)).unwrap_or(exec).into();
    operand.flags.remove(RegFlags::RENAMABLE);
}

fn saveexec_opcode(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::S_AND_B32 => op::S_AND_SAVEEXEC_B32,
        op::S_AND_B64 => op::S_AND_SAVEEXEC_B64,
        op::S_OR_B32 => op::S_OR_SAVEEXEC_B32,
        op::S_OR_B64 => op::S_OR_SAVEEXEC_B64,
        op::S_XOR_B32 => op::S_XOR_SAVEEXEC_B32,
        op::S_XOR_B64 => op::S_XOR_SAVEEXEC_B64,
        op::S_ANDN2_B32 => op::S_ANDN2_SAVEEXEC_B32,
        op::S_ANDN2_B64 => op::S_ANDN2_SAVEEXEC_B64,
        op::S_ORN2_B32 => op::S_ORN2_SAVEEXEC_B32,
        op::S_ORN2_B64 => op::S_ORN2_SAVEEXEC_B64,
        op::S_NAND_B32 => op::S_NAND_SAVEEXEC_B32,
        op::S_NAND_B64 => op::S_NAND_SAVEEXEC_B64,
        op::S_NOR_B32 => op::S_NOR_SAVEEXEC_B32,
        op::S_NOR_B64 => op::S_NOR_SAVEEXEC_B64,
        op::S_XNOR_B32 => op::S_XNOR_SAVEEXEC_B32,
        op::S_XNOR_B64 => op::S_XNOR_SAVEEXEC_B64,
        _ => return None,
    })
}
