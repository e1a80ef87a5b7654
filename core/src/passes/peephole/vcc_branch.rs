//! Simplifies a branch on `$vcc = S_AND $exec, mask`, or on the same with `S_ANDN2`.
//!
//! If the mask is 0 or -1, as it often is once blocks have been merged, `$vcc` is 0 or `$exec`: the branch is then
//! decided, or can test `$exec` itself. If the mask is a compare's result, the `S_AND` changes nothing.

use super::Reason;
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand};
use crate::target::{Opcode, PhysReg, Prop, Subtarget, op};

/// How many instructions before the branch are searched for the `S_AND`. Debug instructions count.
pub const VCC_REACH: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct VccFold {
    pub branch: InstId,
    pub and: InstId,
    /// The move that gives the mask its value, unless the mask is an immediate.
    pub constant: Option<InstId>,
    /// Whether `$vcc` equals `$exec`. If not, it is 0.
    pub is_exec: bool,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Always,
    Never,
    OnExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VccObstacle {
    TooFar {
        has_debug: bool,
    },
    /// This instruction writes `$exec` after the `S_AND`, or after the compare.
    ExecWritten(InstId),
    /// The mask comes from another block.
    MaskFromElsewhere,
    /// The instruction that writes the mask, or the `S_AND` itself for another immediate.
    MaskNotConstant(InstId),
}

enum Mask {
    Compare(InstId),
    /// `is_only_read_here`: nothing but the `S_AND` needs the move.
    Constant {
        value: i64,
        mov: Option<InstId>,
        is_only_read_here: bool,
    },
}

pub(super) fn simplify(editor: &mut Editor<Reason>, subtarget: &Subtarget, block: BlockId, branch: InstId) {
    let (ops, exec, vcc) = (subtarget.lane_mask_ops(), subtarget.exec(), subtarget.vcc());
    let Some(and) = editor.heads_before(branch).find(|&id| editor[id].modifies_reg(vcc)) else { return };
    let inst = &editor[and];
    let [_, first, second, ..] = &inst.operands[..] else { return };
    let commutes = inst.opcode == ops.and && !first.is_reg(exec) && second.is_reg(exec);
    if ![ops.and, ops.andn2].contains(&inst.opcode) || !inst.defines_reg(vcc) || !(first.is_reg(exec) || commutes) {
        return;
    }
    let mask = check_distance(editor, exec, and, branch).and_then(|()| {
        if commutes {
            editor.rewrite(and, |inst| inst.operands.swap(1, 2), || Reason::Commuted);
        }
        find_mask(editor, subtarget, and)
    });
    match mask {
        Err(obstacle) => [branch, and].into_iter().for_each(|id| editor.note(id, || Reason::VccKept { and, obstacle })),
        Ok(Mask::Compare(compare)) => editor.remove(and, || Reason::AndAfterCompare { compare }),
        Ok(Mask::Constant { value, mov, is_only_read_here }) => {
            let is_exec = (value != 0) == (editor[and].opcode == ops.and);
            let mask_is_exec = editor[and].operands[2].is_reg(exec);
            let outcome = match (editor[branch].opcode == op::S_CBRANCH_VCCZ, mask_is_exec) {
                // LLVM takes `$exec` to have a lane on here, whichever constant it was given.
                (true, true) => Outcome::Never,
                (false, true) => Outcome::Always,
                _ if is_exec => Outcome::OnExec,
                (true, false) => Outcome::Always,
                (false, false) => Outcome::Never,
            };
            let fold = VccFold { branch, and, constant: mov, is_exec, outcome };
            if let Some(mov) = mov
                && is_only_read_here
            {
                editor.rewrite(and, |inst| inst.operands[2] = Operand::Imm(value), || Reason::VccFolded(fold));
                editor.remove(mov, || Reason::VccFolded(fold));
            }
            simplify_and(editor, subtarget, fold);
            if !mask_is_exec {
                remove_dead_edges(editor, block, fold);
            }
            rewrite_branch(editor, vcc, fold);
        }
    }
}

fn between(function: &Function, first: InstId, last: InstId) -> impl Iterator<Item = InstId> + Clone {
    function.heads_before(last).take_while(move |&id| id != first)
}

fn check_distance(function: &Function, exec: PhysReg, and: InstId, branch: InstId) -> Result<(), VccObstacle> {
    let between = between(function, and, branch);
    if let Some(writer) = between.clone().find(|&id| function[id].modifies_reg(exec)) {
        return Err(VccObstacle::ExecWritten(writer));
    }
    if between.clone().count() >= VCC_REACH {
        return Err(VccObstacle::TooFar {
            has_debug: between.filter(|&id| !function[id].is_debug()).count() < VCC_REACH,
        });
    }
    Ok(())
}

fn find_mask(function: &Function, subtarget: &Subtarget, and: InstId) -> Result<Mask, VccObstacle> {
    let mask = match function[and].operands[2] {
        Operand::Imm(value @ (0 | -1)) => return Ok(Mask::Constant { value, mov: None, is_only_read_here: false }),
        Operand::Reg(mask) => mask,
        _ => return Err(VccObstacle::MaskNotConstant(and)),
    };
    let writer = function.heads_before(and).find(|&id| function[id].modifies_reg(mask.reg));
    let writer = writer.ok_or(VccObstacle::MaskFromElsewhere)?;
    let (inst, mut between) = (&function[writer], between(function, writer, and));
    if !inst.defines_reg(mask.reg) {
        return Err(VccObstacle::MaskNotConstant(writer));
    }
    let masks_compare = function[and].opcode == subtarget.lane_mask_ops().and && inst.has(Prop::VOPC);
    if masks_compare && mask.reg == Reg::Phys(subtarget.vcc()) {
        let exec_writer = between.find(|&id| function[id].modifies_reg(subtarget.exec()));
        return exec_writer.map_or(Ok(Mask::Compare(writer)), |id| Err(VccObstacle::ExecWritten(id)));
    }
    match inst.operands.get(1) {
        Some(&Operand::Imm(value @ (0 | -1))) if inst.has(Prop::MOVE_IMM) => {
            let is_killed = mask.flags.contains(RegFlags::KILLED);
            let is_only_read_here = is_killed && !between.any(|id| function[id].reads_reg(mask.reg));
            Ok(Mask::Constant { value, mov: Some(writer), is_only_read_here })
        }
        _ => Err(VccObstacle::MaskNotConstant(writer)),
    }
}

/// Removes the `S_AND`, or makes it a move if `$vcc` outlives the branch. It stays if `$scc` or `$vcc` is read sooner.
fn simplify_and(editor: &mut Editor<Reason>, subtarget: &Subtarget, fold: VccFold) {
    let (vcc, reason) = (subtarget.vcc(), || Reason::VccFolded(fold));
    let is_scc_dead = editor[fold.and].defs().any(|def| def.reg == Reg::Phys(PhysReg::SCC) && def.is_dead());
    if !is_scc_dead || between(editor, fold.and, fold.branch).any(|id| editor[id].reads_reg(vcc)) {
        editor.note(fold.and, reason);
    } else if editor[fold.branch].kills_reg(vcc) {
        editor.remove(fold.and, reason);
    } else {
        let value = if fold.is_exec { Operand::read(subtarget.exec()) } else { Operand::Imm(0) };
        let mov = subtarget.lane_mask_ops().mov;
        editor.rewrite(fold.and, |inst| inst.rebuild(mov, [Operand::def(vcc), value]), reason);
    }
}

fn remove_dead_edges(editor: &mut Editor<Reason>, block: BlockId, fold: VccFold) {
    let remove_edge = |editor: &mut Editor<Reason>, branch: InstId| {
        if let Some(target) = editor[branch].operands.first().and_then(Operand::block) {
            editor.remove_successor(block, target, fold.branch);
        }
    };
    match fold.outcome {
        Outcome::OnExec => {}
        Outcome::Never => remove_edge(editor, fold.branch),
        Outcome::Always => {
            let later: Vec<_> = editor.heads_after(fold.branch).filter(|&id| editor[id].has(Prop::BRANCH)).collect();
            for id in later {
                remove_edge(editor, id);
                editor.remove(id, || Reason::VccFolded(fold));
            }
            let falls_through = editor.last(block).is_some_and(|last| !editor[last].has(Prop::BARRIER));
            if let Some(next) = editor.next_block(block)
                && falls_through
            {
                editor.remove_successor(block, next, fold.branch);
            }
        }
    }
}

fn rewrite_branch(editor: &mut Editor<Reason>, vcc: PhysReg, fold: VccFold) {
    let opcode: Opcode = match (fold.outcome, editor[fold.branch].opcode) {
        (Outcome::Never, _) => return editor.remove(fold.branch, || Reason::VccFolded(fold)),
        (Outcome::Always, _) => op::S_BRANCH,
        (Outcome::OnExec, op::S_CBRANCH_VCCZ) => op::S_CBRANCH_EXECZ,
        (Outcome::OnExec, _) => op::S_CBRANCH_EXECNZ,
    };
    let change = |inst: &mut Inst| {
        let is_vcc = |reg: &RegOperand| reg.is_use() && reg.reg.overlaps(vcc.into());
        if let Some(at) = inst.operands.iter().position(|operand| operand.reg().is_some_and(is_vcc)) {
            inst.operands.remove(at);
        }
        inst.set_opcode(opcode);
        inst.operands.extend(Inst::new(opcode, []).operands);
    };
    editor.rewrite(fold.branch, change, || Reason::VccFolded(fold));
}
