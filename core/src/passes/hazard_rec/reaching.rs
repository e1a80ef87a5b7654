//! Whether any producer reaches a consumer, for the rows in which the distance is not all that counts.
//!
//! Such a search may go back to the function's entry. One that finds nothing is remembered, so that the next for the
//! same row and register stops where it meets that one. What the pass inserts later only ends hazards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Pass;
use crate::hazards::recognizer::Step;
use crate::hazards::{Conflict, Forwarding, Hazard, Pattern, Shared, Unit, Verdict, is_mask_candidate};
use crate::ir::{BlockId, Inst, InstId};
use crate::target::{PhysReg, Prop};

/// A shorter search is cheaper to repeat than to remember.
const STEPS_WORTH_REMEMBERING: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Query {
    row: &'static str,
    reg: Option<PhysReg>,
}

/// What one path has passed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Progress {
    distance: u32,
    transcendentals: u32,
    is_across: bool,
    /// Whether the register's first and second 32 bits were written.
    is_rewritten: [bool; 2],
}

/// The places from which no producer was reached.
#[derive(Default)]
pub struct Cleared {
    consumers: FxHashMap<Query, InstId>,
    block_ends: FxHashSet<(Query, BlockId, Progress)>,
}

impl Pass<'_, '_> {
    pub(super) fn reaching(&mut self, hazard: &'static Hazard, consumer: InstId) -> Option<Conflict> {
        if hazard.shared.is_empty() {
            return self.reaching_through(hazard, consumer, None);
        }
        let watched = hazard.watched(&self.editor[consumer]);
        watched.into_iter().find_map(|shared| self.reaching_through(hazard, consumer, Some(shared)))
    }

    fn reaching_through(
        &mut self,
        hazard: &'static Hazard,
        consumer: InstId,
        shared: Option<Shared>,
    ) -> Option<Conflict> {
        let Self { editor, subtarget, paths, cleared, .. } = self;
        let query = Query { row: hazard.name, reg: shared.map(|shared| shared.reg) };
        let last_cleared = cleared.consumers.get(&query).copied();
        let (mut found, mut steps, mut entered) = (None, 0, FxHashSet::default());

        let enter = |block, progress: &Progress| {
            let end = (query, block, *progress);
            !cleared.block_ends.contains(&end) && entered.insert(end)
        };
        let between = paths.search(editor, consumer, Progress::default(), enter, |progress, id| {
            let inst = &editor[id];
            steps += 1;
            let is_across = progress.is_across || !matches!(hazard.pattern, Pattern::Across(_));
            if is_across
                && hazard.producer.has(inst, subtarget)
                && shared.is_none_or(|shared| shared.is_touched_by(inst))
            {
                found = Some((id, progress.distance));
                return Step::Done;
            }
            if let Pattern::Across(class) = &hazard.pattern {
                progress.is_across |= class.has(inst, subtarget);
            }
            let has_expired = progress.pass(hazard, inst, query.reg) || hazard.cleared_by.has(inst, subtarget);
            let is_known_clear = Some(id) == last_cleared && !progress.is_across;
            if has_expired || is_known_clear { Step::Stop } else { Step::Continue }
        });

        let Some((producer, present)) = found else {
            if steps + entered.len() >= STEPS_WORTH_REMEMBERING {
                cleared.consumers.insert(query, consumer);
                cleared.block_ends.extend(entered);
            }
            return None;
        };
        let needed = hazard.reach().unwrap_or(0);
        Some(Conflict { producer: Some(producer), shared, needed, present, between, ..Conflict::new(hazard, consumer) })
    }

    pub(super) fn partial_forwarding(&mut self, hazard: &'static Hazard, consumer: InstId) -> Option<Conflict> {
        let Self { editor, subtarget, paths, .. } = self;
        let sources = hazard.watched_once(&editor[consumer]);
        if sources.len() < 2 {
            return None;
        }
        let mut found = None;
        let between = paths.search_all(editor, consumer, Forwarding::default(), |forwarding, id| {
            if hazard.cleared_by.has(&editor[id], subtarget) {
                return Step::Stop;
            }
            match forwarding.step(&editor[id], &sources) {
                Verdict::Open => Step::Continue,
                Verdict::Safe => Step::Stop,
                Verdict::Hazard(shared) => {
                    found = Some((id, shared));
                    Step::Done
                }
            }
        });
        let (producer, shared) = found?;
        Some(Conflict { producer: Some(producer), shared: Some(shared), between, ..Conflict::new(hazard, consumer) })
    }
}

impl Progress {
    /// Takes an instruction that is no producer, and says whether all that is older is out of reach.
    fn pass(&mut self, hazard: &Hazard, inst: &Inst, reg: Option<PhysReg>) -> bool {
        match (hazard.pattern, reg) {
            (Pattern::FewerTranscendentals(limit), _) => {
                self.distance += hazard.unit.of(inst);
                self.transcendentals += u32::from(inst.has(Prop::TRANS));
                self.transcendentals >= limit || hazard.reach().is_some_and(|reach| self.distance >= reach)
            }
            // An earlier write has had a wait of its own.
            (Pattern::NotRewritten, Some(reg)) if Unit::WaitStates.of(inst) > 0 => {
                for written in inst.defs().filter(|def| is_mask_candidate(def)).filter_map(|def| def.reg.phys()) {
                    for (first_unit, is_rewritten) in reg.units().step_by(2).zip(&mut self.is_rewritten) {
                        *is_rewritten |= written.units().contains(&first_unit);
                    }
                }
                self.is_rewritten.iter().take(reg.dwords() as usize).all(|&is_rewritten| is_rewritten)
            }
            _ => false,
        }
    }
}
