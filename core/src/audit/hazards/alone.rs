//! The instructions that need a workaround whatever comes before them. It must stand next to them, in their block.

use super::finding::nops;
use super::{Doubt, Search, TooClose};
use crate::audit::{Finding, StepId};
use crate::hazards::class::drains;
use crate::hazards::{Hazard, Pattern, Remedy};
use crate::ir::Inst;
use crate::target::{Bank, DepCtr, Prop, Role, op};

/// The wait states at the low priority after an export.
const EXPORT_PAUSE: u32 = 2;
/// How far back a VALU instruction is taken to be under way still.
const LOOK_BACK: usize = 32;

impl<'a> Search<'a> {
    pub(super) fn alone(&self, findings: &mut Vec<Finding>) {
        for hazard in self.rules.rows().filter(|hazard| matches!(hazard.pattern, Pattern::Alone)) {
            let mut last_vgpr = None;
            let code = self.program.order().iter().flat_map(|&block| self.code(block));
            for (step, inst) in code.filter(|(_, inst)| hazard.consumer.has(inst, self.subtarget)) {
                let found = match hazard.remedy {
                    Remedy::MoveShiftAmount => {
                        shift_amount(hazard, inst, *last_vgpr.get_or_insert_with(|| self.last_vgpr()))
                            .map(|it| (step, it))
                    }
                    Remedy::ExportPriority => self.export_priority(hazard, step),
                    Remedy::VNop => self.v_nops_before(hazard, step),
                    _ => self.wait_before(hazard, step),
                };
                let after = matches!(hazard.remedy, Remedy::WaitAluAround(_)).then(|| self.wait_after(hazard, step));
                for (step, found) in found.into_iter().chain(after.flatten()) {
                    self.report(step, found, findings);
                }
            }
        }
    }

    /// The code of the step's block before it, latest first.
    fn before(&self, step: StepId) -> impl Iterator<Item = &'a Inst> {
        self.program.steps_before(self.program[step].block, Some(step)).filter_map(|step| self.issued(step))
    }

    fn after(&self, step: StepId) -> impl Iterator<Item = (StepId, &'a Inst)> {
        let steps = self.program.steps_after(self.program[step].block, Some(step));
        steps.filter_map(|step| Some((step, self.issued(step)?)))
    }

    fn last_vgpr(&self) -> Option<u32> {
        let regs = self.function.blocks().flat_map(|block| self.code(block)).flat_map(|(_, inst)| inst.regs());
        let vgprs = regs.filter_map(|operand| operand.reg.phys()).filter(|reg| reg.bank() == Bank::Vgpr);
        vgprs.map(|reg| reg.index() + reg.dwords() - 1).max()
    }

    fn v_nops_before(&self, hazard: &'static Hazard, step: StepId) -> Option<(StepId, TooClose)> {
        let needed = hazard.reach()?;
        let valus = self.before(step).take(LOOK_BACK).filter(|inst| inst.has(Prop::VALU));
        let present = valus.take(needed as usize).position(|inst| inst.opcode != op::V_NOP_e32)? as u32;
        let found = TooClose { needed, present, doubt: Some(Doubt::Workaround), ..TooClose::new(hazard, None) };
        Some((step, found.with_fix(self.inst(step), self.subtarget)))
    }

    /// Whether the row's `s_wait_alu` is among the waits and nops with which `code` starts.
    fn starts_with_wait(&self, hazard: &Hazard, code: impl Iterator<Item = &'a Inst>) -> bool {
        let mut idle = code.take_while(|inst| inst.has(Prop::SOPP) && !inst.has(Prop::BRANCH | Prop::RETURN));
        idle.any(|inst| match hazard.remedy {
            Remedy::WaitAluAround(field) => drains(inst, field),
            _ => DepCtr::all_on(self.subtarget).all(|field| drains(inst, field)),
        })
    }

    fn wait_before(&self, hazard: &'static Hazard, step: StepId) -> Option<(StepId, TooClose)> {
        let is_missing = !self.starts_with_wait(hazard, self.before(step));
        is_missing.then(|| (step, TooClose::new(hazard, None).with_fix(self.inst(step), self.subtarget)))
    }

    fn wait_after(&self, hazard: &'static Hazard, step: StepId) -> Option<(StepId, TooClose)> {
        let (next, inst) = self.after(step).next()?;
        let is_missing = !self.starts_with_wait(hazard, self.after(step).map(|(_, inst)| inst));
        is_missing.then(|| (next, TooClose::new(hazard, Some(step)).with_fix(inst, self.subtarget)))
    }

    /// The last export of a run is followed by `s_setprio 0` and a pause.
    fn export_priority(&self, hazard: &'static Hazard, export: StepId) -> Option<(StepId, TooClose)> {
        let found = |producer| TooClose { doubt: Some(Doubt::Workaround), ..TooClose::new(hazard, producer) };
        let mut after = self.after(export).skip_while(|(_, inst)| inst.encoded_wait(self.subtarget).is_some());
        let (_, next) = after.next().filter(|(_, next)| !next.has(Prop::EXP))?;
        if next.opcode != op::S_SETPRIO || next.first_imm() != Some(0) {
            return Some((export, found(None)));
        }
        let mut present = 0;
        for (step, inst) in after.filter(|(_, inst)| inst.opcode != op::S_WAITCNT_EXPCNT) {
            if present >= EXPORT_PAUSE {
                break;
            }
            if inst.opcode == op::S_SETPRIO || inst.has(Prop::RETURN) {
                let fix = nops(EXPORT_PAUSE - present, self.subtarget);
                return Some((step, TooClose { needed: EXPORT_PAUSE, present, fix, ..found(Some(export)) }));
            }
            present += self.wait_states(inst);
        }
        None
    }
}

fn shift_amount(hazard: &'static Hazard, shift: &Inst, last_vgpr: Option<u32>) -> Option<TooClose> {
    let amount = shift.reg(Role::Src0)?.reg.phys().filter(|amount| Some(amount.index()) == last_vgpr)?;
    Some(TooClose { reg: Some(amount), doubt: Some(Doubt::Allocation), ..TooClose::new(hazard, None) })
}
