//! The distance from a consumer back to the nearest producer: LLVM's `getWaitStatesSince`.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::departures::Measure;
use super::{Conflict, Rule};
use crate::hazards::class::hardware_register;
use crate::hazards::{Case, Distance, Part, Pattern, Shared, Unit, passes};
use crate::ir::{Function, InstId};
use crate::target::{Role, Subtarget};

/// What a search does at an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Continue,
    /// This path ends.
    Stop,
    /// This path ends, and is the best so far.
    Best,
    /// This path is the answer.
    Done,
}

/// What ran before an instruction.
pub trait Past {
    /// Visits it, latest first, with a distance that starts at 0 and is kept for each path. `None` is an idle cycle.
    /// Returns the instructions that the best path passed, if it keeps them.
    fn walk(
        &mut self,
        function: &Function,
        from: InstId,
        visit: impl FnMut(&mut u32, Option<InstId>) -> Step,
    ) -> Vec<InstId>;

    /// False only if no wanted producer is fewer than `reach` wait states before the consumer. That spares a walk.
    fn may_hold(&mut self, _: Question, _reach: u32, _wanted: impl FnMut(InstId) -> bool) -> bool {
        true
    }
}

/// One row, asked about one consumer.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub rule: &'a Rule,
    pub function: &'a Function,
    pub subtarget: &'a Subtarget,
    pub consumer: InstId,
}

/// What one search met.
#[derive(Default)]
pub struct Search {
    /// The nearest producer. Its `needed` is the limit of the search.
    pub nearest: Option<Conflict>,
    last_producer: Option<InstId>,
    /// Each instruction of the producer's class, in the order met.
    pub of_class: SmallVec<[InstId; 16]>,
}

impl Question<'_> {
    /// The conflict that lacks most, if any lacks something.
    pub fn worst(self, past: &mut impl Past) -> Option<Conflict> {
        let Rule { hazard, departures, limit, wait_states, .. } = *self.rule;
        let watched = LazyCell::new(|| self.watched());
        let is_linked =
            |id| hazard.shared.is_empty() || watched.iter().any(|shared| shared.is_touched_by(&self.function[id]));
        if wait_states.is_some_and(|reach| !past.may_hold(self, reach, is_linked))
            || watched.is_empty() && !hazard.shared.is_empty()
        {
            return None;
        }
        if let Distance::ByCase(cases) = hazard.distance
            && departures.first_case_only
        {
            return cases.iter().find_map(|case| self.search(past, &watched, Some(case)).nearest);
        }
        if hazard.unit != Unit::WaitStates || watched.len() < 2 || limit == 1 {
            return self.judge(self.search(past, &watched, None));
        }
        let mut worst: Option<Conflict> = None;
        for one in watched.chunks(1) {
            let search = self.search(past, one, None);
            if search.of_class.is_empty() {
                // No instruction within reach can be a producer, whatever the register.
                break;
            }
            let Some(conflict) = self.judge(search) else { continue };
            let missing = conflict.missing();
            if worst.as_ref().is_none_or(|worst| missing > worst.missing()) {
                worst = Some(conflict);
                if departures.satisfied_at == Some(missing) {
                    break;
                }
            }
        }
        worst
    }

    /// The consumer's registers, as llc sees them.
    fn watched(self) -> SmallVec<[Shared; 8]> {
        let (hazard, consumer) = (self.rule.hazard, &self.function[self.consumer]);
        let mut watched = hazard.watched(consumer);
        if self.rule.departures.misreads_lds_address
            && let Some(reg) = consumer.reg(Role::Vdst).filter(|vdst| vdst.is_use()).and_then(|vdst| vdst.reg.phys())
        {
            let links = hazard.shared.iter().filter(|link| link.consumer == Part::Destination);
            watched.extend(links.map(|link| Shared { link, reg }));
        }
        watched
    }

    /// Looks for producers that touch any of `watched`; with `case`, for those of that case alone.
    pub fn search(self, past: &mut impl Past, watched: &[Shared], case: Option<&'static Case>) -> Search {
        let Self { rule: Rule { hazard, limit, .. }, function, subtarget, consumer } = self;
        let limit = case.map_or(*limit, Case::reach);
        let mut search = Search::default();
        // llc does not forget the instruction in between when it turns to another path.
        let mut is_across = !matches!(hazard.pattern, Pattern::Across(_));

        let between = past.walk(function, consumer, |distance, id| {
            let Some(id) = id else {
                *distance += 1;
                return if *distance < limit { Step::Continue } else { Step::Stop };
            };
            let inst = &function[id];
            if let Pattern::Across(class) = &hazard.pattern {
                is_across |= class.has(inst, subtarget);
            }
            if hazard.producer.has(inst, subtarget) {
                search.of_class.push(id);
                let shared = watched.iter().find(|shared| shared.is_touched_by(inst)).copied();
                let is_linked = match hazard.pattern {
                    Pattern::SameHardwareRegister => hardware_register(inst) == hardware_register(&function[consumer]),
                    _ => shared.is_some() || watched.is_empty(),
                };
                if is_linked && is_across && case.is_none_or(|case| case.producer.has(inst, subtarget)) {
                    search.last_producer = Some(id);
                    if search.nearest.as_ref().is_some_and(|nearest| nearest.present <= *distance) {
                        return Step::Stop;
                    }
                    let found = Conflict { producer: Some(id), shared, case, ..Conflict::new(hazard, consumer) };
                    search.nearest = Some(Conflict { needed: limit, present: *distance, ..found });
                    return Step::Best;
                }
            }
            *distance += hazard.unit.of(inst);
            if *distance >= limit || hazard.cleared_by.has(inst, subtarget) { Step::Stop } else { Step::Continue }
        });
        if let Some(nearest) = &mut search.nearest {
            nearest.between = between;
        }
        search
    }

    /// Works out the distance that the nearest producer needs.
    fn judge(self, search: Search) -> Option<Conflict> {
        let Self { rule, function, subtarget, consumer } = self;
        let mut conflict = search.nearest?;
        match rule.hazard.distance {
            Distance::Unlimited => return Some(conflict),
            Distance::Fixed(distance) => conflict.needed = distance,
            Distance::ByCase(cases) => {
                let measured = match rule.departures.measure {
                    Measure::LastProducer => search.last_producer?,
                    Measure::LastOfClass => *search.of_class.last()?,
                    Measure::SlowestOfClass => {
                        *search.of_class.iter().max_by_key(|&&id| passes(&function[id], subtarget))?
                    }
                };
                let producer = &function[measured];
                let case = cases
                    .iter()
                    .find(|case| case.fits(producer, &function[consumer], conflict.register(), subtarget))?;
                conflict.needed = case.distance(producer, subtarget);
                conflict.case = Some(case);
                conflict.measured_by = (conflict.producer != Some(measured)).then_some(measured);
            }
        }
        (conflict.missing() > 0).then_some(conflict)
    }
}
