//! Folds the guard of an else block.
//!
//! ```text
//! %saved = S_OR_SAVEEXEC %mask              %lanes = S_OR_SAVEEXEC %mask
//! ...                                  =>   ...
//! %lanes = S_AND $exec, %saved
//! $exec = S_XOR_term $exec, %lanes          $exec = S_XOR_term $exec, %lanes
//! ```
//!
//! Control-flow lowering adds the `S_AND` in case lanes are switched off in between. If nothing writes `$exec`, then
//! `$exec` still includes `%saved`. Like LLVM, this does not check that the `S_AND` reads `%saved`.

use super::{OptimizeExecMasking, Reason, find_terminator};
use crate::ir::{BlockId, Function, Inst, InstId, Reg};
use crate::target::Role;

#[derive(Clone, Copy, Debug)]
pub struct ElseBlock {
    pub save: InstId,
    pub and: InstId,
    pub xor: InstId,
}

#[derive(Clone, Copy, Debug)]
pub enum ElseObstacle {
    /// This instruction, not the `S_OR_SAVEEXEC`, is the block's first.
    NotFirst(InstId),
    ExecWritten(InstId),
}

impl OptimizeExecMasking<'_, '_> {
    pub(super) fn optimize_else_branch(&mut self, block: BlockId) {
        let Some((found, lanes)) = self.match_else(block) else { return };
        let ElseBlock { save, and, .. } = found;
        if let Some(obstacle) = self.else_obstacle(block, found) {
            return self.editor.note(and, || Reason::ElseKept(found, obstacle));
        }
        let Some(result) = self.editor[save].position(Role::Sdst) else { return };
        if let Some(saved) = self.editor[save].reg(Role::Sdst) {
            self.intervals.remove_interval(saved.reg);
        }
        self.intervals.mention(self.editor, lanes, save, result);
        let retarget = |inst: &mut Inst| inst.operands[result].reg_mut().into_iter().for_each(|def| def.reg = lanes);
        self.editor.rewrite(save, retarget, || Reason::ElseFolded(found));
        self.editor.remove(and, || Reason::ElseFolded(found));
        self.intervals.forget(and);
        self.intervals.invalidate(lanes);
        self.intervals.update_flags_later(lanes);
    }

    fn match_else(&self, block: BlockId) -> Option<(ElseBlock, Reg)> {
        let function: &Function = self.editor;
        let ops = self.subtarget.lane_mask_ops();
        let reg = |inst: &Inst, role| inst.reg(role).map(|operand| operand.reg);
        let reads_exec = |inst: &Inst| reg(inst, Role::Src0) == Some(self.subtarget.exec().into());
        let xor = find_terminator(function, block, |inst| inst.opcode == ops.xor_term)?;
        if !reads_exec(&function[xor]) {
            return None;
        }
        let lanes = reg(&function[xor], Role::Src1)?;
        let save = function.insts(block).find(|&id| function[id].opcode == ops.or_saveexec)?;
        let is_guard = |inst: &Inst| inst.opcode == ops.and && reg(inst, Role::Sdst) == Some(lanes) && reads_exec(inst);
        let mut between = function.heads_rev(block).take_while(|&id| id != save).skip_while(|&id| id != xor);
        let and = between.find(|&id| is_guard(&function[id]))?;
        Some((ElseBlock { save, and, xor }, lanes))
    }

    fn else_obstacle(&self, block: BlockId, ElseBlock { save, and, .. }: ElseBlock) -> Option<ElseObstacle> {
        let function: &Function = self.editor;
        let mut between = function.insts(block).skip(1).take_while(|&id| id != and);
        match function.first(block).filter(|&first| first != save) {
            Some(first) => Some(ElseObstacle::NotFirst(first)),
            None => between.find(|&id| function[id].defines_phys(self.subtarget.exec())).map(ElseObstacle::ExecWritten),
        }
    }
}
