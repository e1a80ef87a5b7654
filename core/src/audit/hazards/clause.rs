//! With XNACK on, a page fault replays a whole run of adjacent memory instructions, so none may change what one reads.

use super::{Doubt, Search, TooClose};
use crate::audit::{Finding, StepId};
use crate::hazards::{Hazard, Part, Pattern};
use crate::ir::Inst;
use crate::target::{Counter, Feature, PhysReg};

/// The run so far. A read of what it loads is a missing wait, and is reported as that.
#[derive(Default)]
struct Clause {
    /// Each with the first member that reads it.
    reads: Vec<(PhysReg, StepId)>,
    last_load: Option<StepId>,
    /// One of `reads` that a member loads.
    overwritten: Option<(PhysReg, StepId)>,
}

impl Clause {
    fn add(&mut self, step: StepId, inst: &Inst) {
        // A load of one half names its result as a source too, but gives the same when it is replayed.
        let is_kept = |index: usize| !inst.may_store() && inst.tied_def(index).is_some();
        let sources =
            inst.operands.iter().enumerate().filter(|&(index, operand)| !operand.is_implicit() && !is_kept(index));
        for reg in sources.filter_map(|(_, operand)| operand.reg().filter(|operand| operand.is_use())?.reg.phys()) {
            if self.reads.iter().all(|&(known, _)| known != reg) {
                self.reads.push((reg, step));
            }
        }
        for reg in Part::Results.registers(inst) {
            self.last_load = Some(step);
            self.overwritten = self.overwritten.or(self.reads.iter().copied().find(|(read, _)| read.overlaps(reg)));
        }
    }

    fn clear(&mut self) {
        self.reads.clear();
        (self.last_load, self.overwritten) = (None, None);
    }
}

impl Search<'_> {
    pub(super) fn clauses(&self, findings: &mut Vec<Finding>) {
        for hazard in self.rules.rows().filter(|hazard| matches!(hazard.pattern, Pattern::Clause)) {
            let mut clause = Clause::default();
            // A branch ends a clause, so one can only run on into the next block of the layout.
            for block in self.function.blocks() {
                for (step, inst) in self.code(block) {
                    if !hazard.consumer.has(inst, self.subtarget) {
                        clause.clear();
                    } else if let Some(found) = self.join_clause(hazard, &mut clause, step, inst) {
                        self.report(step, found.with_fix(inst, self.subtarget), findings);
                    }
                }
                if self.function.next_block(block).is_none_or(|next| !self.program.successors(block).contains(&next)) {
                    clause.clear();
                }
            }
        }
    }

    /// If `inst` must not join the clause, it starts a new one.
    fn join_clause(&self, hazard: &'static Hazard, clause: &mut Clause, step: StepId, inst: &Inst) -> Option<TooClose> {
        let last_load = clause.last_load;
        clause.add(step, inst);
        let last_load = last_load?;
        let (producer, reg, doubt) = match clause.overwritten {
            Some((reg, member)) => {
                // Where there is a counter for replays, a mode decides whether they happen.
                let is_replayed = self.subtarget.has(Feature::Xnack) && !Counter::X.exists(self.subtarget);
                let doubt = (!is_replayed).then_some(Doubt::Xnack);
                (if member == step { last_load } else { member }, Some(reg), doubt)
            }
            None if inst.may_store() => (last_load, None, Some(Doubt::StoreAddress)),
            None => return None,
        };
        clause.clear();
        clause.add(step, inst);
        Some(TooClose { reg, needed: 1, doubt, ..TooClose::new(hazard, Some(producer)) })
    }
}
