//! Leaves out the hazards of MIR that a later pass of llc will mend. No pass looks inside inline asm.

use super::{Doubt, Search, TooClose};
use crate::audit::{Finding, Kind, Step, StepId};
use crate::hazards::{self, Hazard, Pattern, Remedy};
use crate::syntax::asm;
use crate::target::Subtarget;

/// Whether the code has been through a pass that mends hazards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mending {
    Done,
    /// It has some of the instructions that the pass inserts, and nothing else says.
    Unsure,
    Pending,
}

/// What the search must know of a function besides its code.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub hazard_rec: Mending,
    pub sgpr_hazards: Mending,
    /// Whether a flag or an attribute asks for expert scheduling mode.
    pub is_expert: bool,
}

impl Setting {
    /// Whether some hazards of this GPU are not checked, since llc has yet to mend them.
    pub fn leaves_some_to_llc(self, subtarget: &Subtarget) -> bool {
        let has_sgpr_hazards = hazards::SALU_SGPR_READ.gpus.include(subtarget);
        self.hazard_rec == Mending::Pending || (has_sgpr_hazards && self.sgpr_hazards == Mending::Pending)
    }
}

impl Search<'_> {
    pub(super) fn mending(&self, hazard: &Hazard, sets_mode: bool) -> Mending {
        match hazard.pattern {
            // The wait pass switches the mode on when it places the waits.
            Pattern::ExpertMode if !sets_mode && self.function.assembly.is_none() => Mending::Pending,
            Pattern::ExpertMode => Mending::Done,
            Pattern::AfterValuRead => self.setting.sgpr_hazards,
            _ if hazard.source.is_empty() && self.setting.hazard_rec != Mending::Pending => Mending::Done,
            _ => self.setting.hazard_rec,
        }
    }

    fn mending_of(&self, step: StepId, found: &TooClose) -> Mending {
        match self.mending(found.hazard, self.rules.sets_mode) {
            mending if mending != Mending::Done && self.is_seen_by_llc(step, found) => mending,
            _ => Mending::Done,
        }
    }

    pub(super) fn doubt_of_stage(&self, step: StepId, found: &TooClose) -> Option<Doubt> {
        (self.mending_of(step, found) == Mending::Unsure).then_some(Doubt::LaterPass)
    }

    pub(super) fn report(&self, step: StepId, mut found: TooClose, findings: &mut Vec<Finding>) {
        found.doubt = found.doubt.or_else(|| self.doubt_of_stage(step, &found));
        if self.mending_of(step, &found) != Mending::Pending {
            findings.push(Finding { step, kind: Kind::Hazard(Box::new(found)) });
        }
    }

    /// llc knows the operands of inline asm, and a few rows go by those.
    fn is_seen_by_llc(&self, step: StepId, found: &TooClose) -> bool {
        let (first, second) = (&self.program[found.producer.unwrap_or(step)], &self.program[step]);
        if first.statement.is_none()
            && (second.statement.is_none() || matches!(found.hazard.pattern, Pattern::ExpertMode))
        {
            return true;
        }
        if first.inst == second.inst || found.hazard.remedy != Remedy::Nop {
            return false;
        }
        let (producer, consumer, gpu) = (&self.function[first.inst], &self.function[second.inst], self.subtarget);
        let line = |step: &Step| step.statement.as_ref().map_or(0, |statement| statement.0);
        let after = asm::inline_statements(producer, gpu).into_iter().filter(|(at, _)| *at > line(first));
        let before = asm::inline_statements(consumer, gpu).into_iter().filter(|(at, _)| *at < line(second));
        let inside: u32 = after.chain(before).map(|(_, inst)| self.wait_states(&inst)).sum();
        hazards::all().any(|row| {
            row.remedy == Remedy::Nop
                && row.gpus.include(gpu)
                && row.reach().is_some_and(|reach| reach + inside >= found.needed)
                && row.producer.has(producer, gpu)
                && row.consumer.has(consumer, gpu)
                && row.watched(consumer).iter().any(|shared| shared.is_touched_by(producer))
        })
    }
}
