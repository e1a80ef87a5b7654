//! Folds a branch condition that is negated by way of a VGPR.
//!
//! ```text
//! %select = V_CNDMASK_B32_e64 0, 0, 0, 1, %condition
//! %compare = V_CMP_NE_U32 1, %select                    =>
//! $vcc = S_AND $exec, %compare                               $vcc = S_ANDN2 $exec, %condition
//! S_CBRANCH_VCCZ or S_CBRANCH_VCCNZ                          S_CBRANCH_VCCZ or S_CBRANCH_VCCNZ
//! ```
//!
//! The chain is matched from the branch up, through definitions that reach on every path. The compare goes if its
//! result ends at the `S_AND`, and then the select if nothing else names its result.

use super::intervals::Tracked;
use super::{OptimizeExecMasking, Reason, find_terminator};
use crate::analysis::liveness::{SlotIndex, View};
use crate::ir::{BlockId, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VirtReg};
use crate::target::{PhysReg, Role, op};

#[derive(Clone, Copy, Debug)]
pub struct Negation {
    pub select: InstId,
    pub compare: InstId,
    pub and: InstId,
    pub branch: InstId,
    /// As the select reads it.
    pub condition: RegOperand,
}

#[derive(Clone, Copy, Debug)]
pub enum NegationObstacle {
    CompareInOtherBlock,
    SourceModifiers,
    ConditionWritten(InstId),
    /// The condition outlives the select, but does not live until the `S_AND`. This is its next access.
    ConditionEnds(Option<InstId>),
    /// Two definitions of the select's register meet at a join.
    SelectMerges([InstId; 2]),
}

/// A matched chain, with the registers that link it.
#[derive(Clone, Copy)]
struct Chain {
    negation: Negation,
    selected: VirtReg,
    compared: Reg,
    select: SlotIndex,
    compare: SlotIndex,
    and: SlotIndex,
}

impl OptimizeExecMasking<'_, '_> {
    pub(super) fn optimize_vcnd_vcmp_pair(&mut self, block: BlockId) {
        let Some(chain) = self.match_negation(block) else { return };
        let negation = chain.negation;
        if let Some(obstacle) = self.negation_obstacle(chain) {
            for id in [negation.select, negation.compare, negation.and] {
                self.editor.note(id, || Reason::NotNegated(negation, obstacle));
            }
            return;
        }
        let mut compare_stays = self.other_reader_of_compare(chain);
        let condition = negation.condition.reg;
        let grows =
            Tracked::parts_of(condition).any(|part| !self.intervals.range(self.editor, part).is_live_before(chain.and));
        let shared = condition.virt().filter(|&reg| {
            condition == chain.compared
                && self.intervals.range(self.editor, Tracked::Virt(reg, View::Whole)).is_live_before(chain.select)
        });
        self.rewrite_and(chain);
        // LLVM recomputes the condition's interval before it checks the compare. That matters if they share a register.
        if let Some(reg) = shared {
            self.intervals.invalidate(condition);
            self.intervals.update_flags(self.editor, reg);
            compare_stays = self.other_reader_of_compare(chain);
        }
        match compare_stays {
            Some(reader) => self.editor.note(negation.compare, || Reason::StillRead { negation, reader }),
            None => self.remove_compare_and_select(chain),
        }
        // A virtual register's range that grows within one block matters only to another fold of the same select.
        let shows = chain.select.block != chain.and.block || self.editor.block_of(negation.select).is_some();
        if grows && shows || condition.phys().is_some() {
            self.intervals.invalidate(condition);
        }
    }

    fn match_negation(&mut self, block: BlockId) -> Option<Chain> {
        let function: &Function = self.editor;
        let branch = find_terminator(function, block, |inst| inst.opcode.is_vccz_branch())?;
        let mut defined_by = |operand: &RegOperand, reader: InstId, opcodes: &[_]| {
            self.intervals.reaching_def(function, operand, reader).filter(|&id| opcodes.contains(&function[id].opcode))
        };

        let vcc = RegOperand::new(self.subtarget.vcc(), RegFlags::empty());
        let and = defined_by(&vcc, branch, &[self.subtarget.lane_mask_ops().and])?;
        let exec = Reg::Phys(self.subtarget.exec());
        let compared = match (function[and].reg(Role::Src0)?, function[and].reg(Role::Src1)?) {
            (mask, other) | (other, mask) if mask.reg == exec => other,
            _ => return None,
        };
        let compare = defined_by(compared, and, &[op::V_CMP_NE_U32_e32, op::V_CMP_NE_U32_e64])?;
        let selected = match (function[compare].operand(Role::Src0)?, function[compare].operand(Role::Src1)?) {
            (Operand::Imm(1), Operand::Reg(reg)) | (Operand::Reg(reg), Operand::Imm(1)) => reg,
            _ => return None,
        };
        let selected_reg = selected.reg.virt()?;
        let select = defined_by(selected, compare, &[op::V_CNDMASK_B32_e64])?;
        if function[select].imm(Role::Src0) != Some(0) || function[select].imm(Role::Src1) != Some(1) {
            return None;
        }
        let condition = *function[select].reg(Role::Src2)?;

        let place = |id| self.intervals.mentions().place(id);
        Some(Chain {
            negation: Negation { select, compare, and, branch, condition },
            selected: selected_reg,
            compared: compared.reg,
            select: place(select)?,
            compare: place(compare)?,
            and: place(and)?,
        })
    }

    fn negation_obstacle(&mut self, chain: Chain) -> Option<NegationObstacle> {
        let function: &Function = self.editor;
        if chain.compare.block != chain.and.block {
            return Some(NegationObstacle::CompareInOtherBlock);
        }
        let is_set = |role| function[chain.negation.select].imm(role).is_some_and(|modifiers| modifiers != 0);
        if is_set(Role::Src0Modifiers) || is_set(Role::Src1Modifiers) {
            return Some(NegationObstacle::SourceModifiers);
        }
        for part in Tracked::parts_of(chain.negation.condition.reg) {
            // LLVM asks whether the value that leaves the select is the one that enters the `S_AND`, where "no value"
            // is a value too. It does not ask if the `S_AND` is the last to read the register.
            let range = self.intervals.range(function, part);
            let (leaves, enters) = (range.is_live_after(chain.select), range.is_live_before(chain.and));
            if range.ends_at(chain.and) || !leaves && !enters {
                continue;
            }
            if let Some(write) = range.write_between(self.cfg, chain.select, chain.and) {
                return Some(NegationObstacle::ConditionWritten(write.head));
            }
            if leaves != enters {
                return Some(NegationObstacle::ConditionEnds(range.access_after(chain.select).map(|next| next.head)));
            }
        }
        let merging = self.intervals.merging_definitions(function, chain.selected);
        merging.map(|places| NegationObstacle::SelectMerges(places.map(|place| place.head)))
    }

    /// `Some` if the compare must stay, with an instruction that needs it if one is known.
    fn other_reader_of_compare(&mut self, chain: Chain) -> Option<Option<InstId>> {
        let function: &Function = self.editor;
        let Negation { compare, and, .. } = chain.negation;
        match chain.compared {
            // Readers between the compare and the `S_AND` go unnoticed, as in LLVM.
            Reg::Virt(reg) => {
                let ends = self.intervals.range(function, Tracked::Virt(reg, View::Whole)).ends_at(chain.and);
                (!ends).then(|| self.intervals.uses(function, reg).map(|(id, _)| id).rfind(|&id| id != and))
            }
            Reg::Phys(vcc) if vcc == self.subtarget.vcc() => {
                let mut between = function.insts_after(compare).take_while(|&id| id != and);
                between.find(|&id| function[id].uses_phys(vcc)).map(Some)
            }
            _ => Some(None),
        }
    }

    fn rewrite_and(&mut self, chain: Chain) {
        let Negation { and, condition, .. } = chain.negation;
        let old = &self.editor[and];
        let result = old.reg(Role::Sdst).map_or(Reg::None, |result| result.reg);
        let negated = RegOperand { flags: condition.flags & RegFlags::UNDEF, tied: None, ..condition };
        let mut new = Inst::new(
            self.subtarget.lane_mask_ops().andn2,
            [Operand::def(result), Operand::read(self.subtarget.exec()), Operand::Reg(negated)],
        );
        let is_scc = |operand: &RegOperand| operand.reg == Reg::Phys(PhysReg::SCC);
        let scc_is_dead = old.defs().find(|def| is_scc(def)).is_some_and(RegOperand::is_dead);
        new.regs_mut().filter(|def| is_scc(def)).for_each(|def| def.flags.set(RegFlags::DEAD, scc_is_dead));
        (new.line, new.origin, new.debug_location) = (old.line, old.origin, old.debug_location.clone());

        if let Some(index) = new.position(Role::Src1) {
            self.intervals.mention(self.editor, condition.reg, and, index);
        }
        self.editor.rewrite(and, |inst| *inst = new, || Reason::Negated(chain.negation));
    }

    fn remove_compare_and_select(&mut self, chain: Chain) {
        let negation @ Negation { select, compare, .. } = chain.negation;
        let selected = Tracked::Virt(chain.selected, View::Whole);
        let ended_at_compare = self.intervals.range(self.editor, selected).ends_at(chain.compare);
        self.editor.remove(compare, || Reason::Negated(negation));
        self.intervals.forget(compare);
        self.intervals.update_flags_later(chain.selected.into());

        let reader = self.intervals.uses(self.editor, chain.selected).next_back().map(|(id, _)| id);
        if reader.is_none() {
            self.intervals.invalidate(chain.selected.into());
        }
        let is_unused = reader.is_none()
            && (ended_at_compare || !self.intervals.range(self.editor, selected).is_live_after(chain.select));
        if is_unused {
            self.intervals.update_flags(self.editor, chain.selected);
            self.editor.remove(select, || Reason::Negated(negation));
            self.intervals.forget(select);
            // A select that wrote a part of its register kept the rest alive.
            if self.editor[select].defs().any(RegOperand::reads) {
                self.intervals.update_flags_later(chain.selected.into());
            }
        } else {
            self.editor.note(select, || Reason::StillRead { negation, reader });
        }
    }
}
