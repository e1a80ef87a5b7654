//! The counters' queues in the scenes of one wait, from what the pass recorded when it decided on that wait.

use crate::explain::reference;
use crate::explain::waits::Waits;
use crate::explain::waits::counts::{Stretch, along, label, whole};
use crate::passes::waitcnt::{Backlog, Cause, Decision, Demand, Operation, Rule};
use crate::records::{EntryState, SceneEntry, SceneQueue};
use crate::target::{Counter, Wait};

/// What may be in flight on one counter.
#[derive(Clone)]
pub struct InFlight {
    pub counter: Counter,
    /// Newest first.
    stretches: Vec<Stretch>,
    /// Whether any number of another function's operations are older than those.
    has_foreign: bool,
    pub is_in_order: bool,
}

impl InFlight {
    /// Just before the decision, on the path that has the most.
    pub fn at(it: &Waits, decision: &Decision, counter: Counter) -> Self {
        let backlog = decision.backlog(counter);
        let is_entry = |demand: &Demand| demand.counter == counter && matches!(demand.cause, Cause::Rule(Rule::Entry));
        // The pass stands for unknown stores by filling their counter.
        let is_filled =
            |backlog: &Backlog| counter == Counter::Store && backlog.count >= counter.max(it.context.subtarget);
        let has_foreign = decision.demands.iter().any(is_entry) || backlog.is_some_and(is_filled);
        let stretches = backlog.into_iter().flat_map(whole);
        let stretches = stretches.filter(|stretch| !has_foreign || matches!(stretch, Stretch::One(_))).collect();
        Self { counter, stretches, has_foreign, is_in_order: backlog.is_none_or(|backlog| backlog.in_order) }
    }

    /// Changes to the path that sets the demand's count, which at a join need not be the one with the most.
    pub fn follow(&mut self, decision: &Decision, demand: &Demand) {
        if let (Cause::Dependence(dependence), Some(backlog)) = (&demand.cause, decision.backlog(self.counter))
            && !demand.outdated
            && !self.has_foreign
        {
            self.stretches = along(dependence, backlog);
        }
    }

    /// `None` is any number.
    pub fn count(&self) -> Option<u32> {
        (!self.has_foreign).then(|| self.stretches.iter().map(Stretch::len).sum())
    }

    /// Those that are listed before the first that is not, newest first.
    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        self.stretches.iter().map_while(|stretch| if let Stretch::One(one) = *stretch { Some(one) } else { None })
    }

    /// As it was before the newest `count` of its [`operations`](Self::operations).
    pub fn without_newest(&self, count: usize) -> Self {
        Self { stretches: self.stretches[count..].to_vec(), ..*self }
    }

    /// Whether a wait for this count shows that any operation has finished.
    pub fn is_drained_by(&self, count: u32) -> bool {
        let is_telling = count == 0 || (count != Wait::ANY && self.is_in_order);
        is_telling && self.count().is_none_or(|in_flight| in_flight > count)
    }

    /// What a wait for this count drains, and what it leaves.
    pub fn split(&self, count: u32) -> [Self; 2] {
        let mut drained = Self { stretches: Vec::new(), has_foreign: false, ..*self };
        if !self.is_drained_by(count) {
            return [drained, self.clone()];
        }
        let (mut left, mut room) = (drained.clone(), count);
        for &stretch in &self.stretches {
            let staying = stretch.len().min(room);
            room -= staying;
            for (part, len) in [(&mut left, staying), (&mut drained, stretch.len() - staying)] {
                if len > 0 {
                    part.stretches.push(if len == stretch.len() { stretch } else { Stretch::Unlisted(len) });
                }
            }
        }
        drained.has_foreign = self.has_foreign;
        left.stretches.extend((room > 0).then_some(Stretch::Unlisted(room)));
        [drained, left]
    }

    /// `state` is given each entry's age, and its operation if that is known.
    pub fn draw(&self, it: &Waits, state: &dyn Fn(usize, Option<Operation>) -> EntryState) -> SceneQueue {
        let entry = |(age, stretch): (usize, &Stretch)| match *stretch {
            Stretch::One(operation) => SceneEntry {
                row: Some(reference(operation.inst)),
                label: label(it, operation),
                state: state(age, Some(operation)),
            },
            Stretch::Unlisted(count) => SceneEntry::without_row(format!("{count} more"), state(age, None)),
        };
        let foreign = self.has_foreign.then(|| SceneEntry::without_row("any number", state(usize::MAX, None)));
        SceneQueue {
            name: self.counter.name(it.context.subtarget).to_owned(),
            count: self.count(),
            entries: foreign.into_iter().chain(self.stretches.iter().enumerate().rev().map(entry)).collect(),
            ..SceneQueue::default()
        }
    }
}
