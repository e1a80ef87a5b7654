//! Finds the nops that give more wait states than any hazard needs.
//!
//! The hazards that are open at a nop are followed along every path until they close, with no nop counted. What they
//! lack at most is what this nop must give. A later nop is judged as if this one gave no more than that, so all the
//! shorter nops are safe together.

use super::llc::Mending;
use super::rules::Shape;
use super::scalar::leaves;
use super::state::Open;
use super::{LongNop, Search};
use crate::audit::StepId;
use crate::hazards::{Pattern, Remedy};
use crate::target::{Feature, Prop, op};

/// How many steps are followed from one nop, on all paths together.
const MAX_STEPS: usize = 400;

impl Search<'_> {
    pub(super) fn long_nop(&self, nop: StepId, open: &[Open]) -> Option<LongNop> {
        let written = self.wait_states(self.inst(nop));
        // A single wait state, or one on a GPU that has interlocks, may well be there for another reason.
        let has_interlocks = self.subtarget.has(Feature::NoDataDepHazard);
        if written == 1 || has_interlocks || self.setting.hazard_rec != Mending::Done {
            return None;
        }
        let mut found = LongNop { written, needed: self.breaks_clause(nop).into(), pair: None };
        let counts_nops = |open: &&Open| {
            let rule = self.rule(open);
            rule.shape == Shape::Pair && rule.hazard.remedy == Remedy::Nop
        };
        let mut budget = MAX_STEPS;
        let mut paths =
            vec![(self.program[nop].block, Some(nop), Vec::from_iter(open.iter().filter(counts_nops).copied()))];
        while let Some((block, after, mut open)) = paths.pop() {
            let mut ends_wave = false;
            for step in self.program.steps_after(block, after) {
                if open.is_empty() {
                    break;
                }
                budget = budget.checked_sub(1)?;
                let Some(inst) = self.issued(step).filter(|inst| inst.opcode != op::S_NOP) else { continue };
                for (_, hit) in self.hits(step, inst, &open) {
                    if hit.missing() > found.needed {
                        (found.needed, found.pair) = (hit.missing(), hit.producer.map(|producer| (producer, step)));
                    }
                }
                if leaves(inst) || inst.is_unknown() {
                    return None;
                }
                ends_wave = inst.has(Prop::RETURN);
                self.pass(inst, 1, &mut open);
            }
            if open.is_empty() || ends_wave {
                continue;
            }
            budget = budget.checked_sub(1)?;
            // An excerpt may go on with anything.
            let successors = Some(self.program.successors(block)).filter(|successors| !successors.is_empty())?;
            paths.extend(successors.iter().map(|&next| (next, None, open.clone())));
        }
        (found.needed < written).then_some(found)
    }

    /// Whether what follows the nop could join a clause.
    fn breaks_clause(&self, nop: StepId) -> bool {
        let next = self.program.steps_after(self.program[nop].block, Some(nop)).find_map(|step| self.issued(step));
        let mut clauses = self.rules.rows().filter(|hazard| matches!(hazard.pattern, Pattern::Clause));
        clauses.any(|hazard| next.is_none_or(|next| hazard.consumer.has(next, self.subtarget)))
    }
}
