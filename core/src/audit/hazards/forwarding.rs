//! Partial forwarding takes four instructions, so the paths are walked back from each consumer. See [`Forwarding`].

use rustc_hash::FxHashSet;

use super::{Search, TooClose};
use crate::audit::{Finding, StepId};
use crate::hazards::{Forwarding, Hazard, Pattern, Shared, Verdict};
use crate::target::Prop;

/// How many steps are followed from one consumer, on all paths together. Nine VALU instructions end a path.
const MAX_STEPS: usize = 1000;

impl Search<'_> {
    pub(super) fn partial_forwarding(&self, findings: &mut Vec<Finding>) {
        let Some(hazard) = self.rules.rows().find(|hazard| matches!(hazard.pattern, Pattern::PartialForwarding)) else {
            return;
        };
        let mut mended = FxHashSet::default();
        for (step, inst) in self.program.order().iter().flat_map(|&block| self.code(block)) {
            let sources = if inst.has(Prop::VALU) { hazard.watched_once(inst) } else { continue };
            if sources.len() > 1
                && let Some(found) = self.first_write(hazard, step, &sources, &mended)
            {
                mended.insert(step);
                self.report(step, found.with_fix(inst, self.subtarget), findings);
            }
        }
    }

    /// The steps in `mended` count as if their fix stood before them.
    fn first_write(
        &self,
        hazard: &'static Hazard,
        consumer: StepId,
        sources: &[Shared],
        mended: &FxHashSet<StepId>,
    ) -> Option<TooClose> {
        let (mut budget, mut entered) = (MAX_STEPS, FxHashSet::default());
        let mut paths = vec![(self.program[consumer].block, Some(consumer), Forwarding::default())];
        'paths: while let Some((block, before, mut forwarding)) = paths.pop() {
            for step in self.program.steps_before(block, before) {
                budget = budget.checked_sub(1)?;
                let Some(inst) = self.issued(step) else { continue };
                if hazard.cleared_by.has(inst, self.subtarget) || inst.has(Prop::CALL) || inst.is_unknown() {
                    continue 'paths;
                }
                match forwarding.step(inst, sources) {
                    Verdict::Hazard(Shared { link, reg }) => {
                        return Some(TooClose {
                            link: Some(link),
                            reg: Some(reg),
                            ..TooClose::new(hazard, Some(step))
                        });
                    }
                    Verdict::Open if !mended.contains(&step) => {}
                    Verdict::Open | Verdict::Safe => continue 'paths,
                }
            }
            for &earlier in self.program.cfg.predecessors(block) {
                budget = budget.checked_sub(1)?;
                if entered.insert((earlier, forwarding)) {
                    paths.push((earlier, None, forwarding));
                }
            }
        }
        None
    }
}
