//! Finds and mends the hazards that `s_nop` does not.

use std::iter::successors;

use super::{Pass, Reason};
use crate::hazards::recognizer::{Question, Rule, shift_getpc_offsets};
use crate::hazards::{Conflict, Distance, Pattern, Remedy, Unit, is_mask_candidate};
use crate::ir::{Inst, InstId, Operand, Position, RegFlags, RegOperand};
use crate::target::{DepCtr, Hwreg, PhysReg, Prop, Role, op};

/// The fields of a wait that can be put off until the next read of an SGPR.
const SGPR_FIELDS: [DepCtr; 3] = [DepCtr::SA_SDST, DepCtr::VA_SDST, DepCtr::VA_VCC];

impl Pass<'_, '_> {
    pub(super) fn mend_others(&mut self, id: InstId) {
        for index in 0..self.recognizer.other_rules().len() {
            let rule = self.recognizer.other_rules()[index];
            if !rule.hazard.consumer.has(&self.editor[id], self.subtarget) {
                continue;
            }
            if rule.hazard.remedy == Remedy::OwnWaitVdst {
                self.set_wait_vdst(&rule, id);
            } else if let Some(conflict) = self.find(&rule, id) {
                self.mend(&conflict);
            }
        }
        self.keep_priority(id);
    }

    fn find(&mut self, rule: &Rule, consumer: InstId) -> Option<Conflict> {
        let hazard = rule.hazard;
        match (hazard.pattern, hazard.distance) {
            (Pattern::AfterValuRead, _) => None,
            _ if hazard.remedy == Remedy::WaitStores && !self.sees_lds_and_vmem => None,
            (Pattern::Alone, _) => {
                // llc compares the whole immediate with the number of MODE, so it misses all but a write of bit 0 alone.
                let inst = &self.editor[consumer];
                let is_missed = hazard.remedy == Remedy::VNop && inst.imm(Role::Simm16) != Some(Hwreg::MODE.into());
                (!is_missed)
                    .then(|| Conflict { needed: hazard.reach().unwrap_or(0), ..Conflict::new(hazard, consumer) })
            }
            (Pattern::PartialForwarding, _) => self.partial_forwarding(hazard, consumer),
            (Pattern::FewerTranscendentals(_), _) | (_, Distance::Unlimited) => self.reaching(hazard, consumer),
            _ => Question { rule, function: self.editor, subtarget: self.subtarget, consumer }.worst(&mut self.paths),
        }
    }

    fn mend(&mut self, conflict: &Conflict) {
        let consumer = conflict.consumer;
        let reason = || Reason::Mends(conflict.clone());
        match conflict.hazard.remedy {
            Remedy::VNop => {
                for _ in 0..conflict.missing() {
                    self.insert_before(conflict, Inst::new(op::V_NOP_e32, []));
                }
            }
            Remedy::VMov => {
                let Some(&source) = self.editor[consumer].reg(Role::Src0) else { return };
                let (written, read) = match source.is_undef() {
                    true => (RegFlags::DEF | RegFlags::DEAD, RegFlags::UNDEF),
                    false => (RegFlags::DEF, RegFlags::KILLED),
                };
                let operands = [written, read].map(|flags| Operand::Reg(RegOperand::new(source.reg, flags)));
                self.insert_before(conflict, Inst::new(op::V_MOV_B32_e32, operands));
            }
            Remedy::SMovNull => {
                let operands = [Operand::def(PhysReg::SGPR_NULL), Operand::Imm(0)];
                self.insert_before(conflict, Inst::new(op::S_MOV_B32, operands));
            }
            Remedy::WaitStores => _ = self.insert_before(conflict, Inst::wait(op::S_WAITCNT_VSCNT, 0)),
            Remedy::WaitAlu(fields) => {
                _ = self.insert_before(conflict, wait_alu(DepCtr::draining(fields, self.subtarget)))
            }
            Remedy::WaitIdle => _ = self.insert_before(conflict, wait_alu(0)),
            Remedy::WaitAluAround(field) => {
                let wait = wait_alu(DepCtr::draining(&[field], self.subtarget));
                self.insert_before(conflict, wait.clone());
                self.insert(Position::After(consumer), consumer, wait, reason);
            }
            Remedy::WaitAluAfter(field) => self.wait_after(conflict, field),
            Remedy::OwnWaitVsrc if self.editor[consumer].imm(Role::Waitvsrc) != Some(0) => {
                self.editor.rewrite(consumer, |inst| inst.set_imm(Role::Waitvsrc, 0), reason);
            }
            Remedy::MoveShiftAmount => self.move_shift_amount(conflict),
            Remedy::OwnWaitVsrc | Remedy::OwnWaitVdst | Remedy::ExportPriority | Remedy::Nop => {}
        }
    }

    /// The wait takes over those before it that no read of an SGPR has needed yet.
    fn wait_after(&mut self, conflict: &Conflict, field: DepCtr) {
        let (editor, consumer) = (&*self.editor, conflict.consumer);
        let others = DepCtr::draining(&SGPR_FIELDS, self.subtarget);
        let reads_sgpr = |inst: &Inst| Unit::WaitStates.of(inst) > 0 && inst.uses().any(is_mask_candidate);
        let can_merge = |inst: &Inst| {
            inst.opcode == op::S_WAITCNT_DEPCTR
                && !inst.in_bundle
                && inst.first_imm().is_some_and(|bits| bits & others == others)
        };
        let unread = successors(Some(consumer), |&id| editor.prev(id)).take_while(|&id| !reads_sgpr(&editor[id]));
        let merged: Vec<_> = unread.filter(|&id| can_merge(&editor[id])).collect();

        let immediates = merged.iter().filter_map(|&id| editor[id].first_imm());
        let own = DepCtr::draining(&[field], self.subtarget);
        let immediate = immediates.fold(own, |all, one| DepCtr::combined(all, one, self.subtarget));
        let wait =
            self.insert(Position::After(consumer), consumer, wait_alu(immediate), || Reason::Mends(conflict.clone()));
        for id in merged {
            self.editor.remove(id, || Reason::MergedInto(wait));
        }
        shift_getpc_offsets(self.editor, wait, || Reason::MovedBy(wait));
    }

    /// llc sets the field on every direct load. Transcendentals finish out of order, so once it has passed one, with
    /// whatever registers, it trusts no count but 0.
    fn set_wait_vdst(&mut self, rule: &Rule, consumer: InstId) {
        let Some(most) = rule.hazard.reach() else { return };
        let question = Question { rule, function: self.editor, subtarget: self.subtarget, consumer };
        let search = question.search(&mut self.paths, &rule.hazard.watched(&self.editor[consumer]), None);
        let transcendental = search.of_class.into_iter().find(|&id| self.editor[id].has(Prop::TRANS));
        let conflict = search.nearest.unwrap_or_else(|| Conflict {
            needed: most,
            present: most,
            ..Conflict::new(rule.hazard, consumer)
        });
        let count = if transcendental.is_some() { 0 } else { i64::from(conflict.present) };
        let reason = || Reason::WaitVdst { conflict, transcendental };
        if self.editor[consumer].imm(Role::Waitvdst) != Some(count) {
            self.editor.rewrite(consumer, |inst| inst.set_imm(Role::Waitvdst, count), reason);
        }
    }
}

fn wait_alu(immediate: i64) -> Inst {
    Inst::new(op::S_WAITCNT_DEPCTR, [Operand::Imm(immediate)])
}
