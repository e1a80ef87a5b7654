//! What is in flight while the pass walks through a block, and what waits do to it.

use std::ops::Range;

use super::events::{EventSet, WaitEvent};
use super::history::History;
use super::inst_ref::VmemTypes;
use super::location::{Location, Locations, NEWEST_FLAT};
use super::model::{Model, Trait};
use super::reason::{Backlog, Limit, Operation, Trace};
use super::state::{Entry, State};
use crate::ir::{BlockId, InstId};
use crate::target::{Counter, Wait};

pub struct WaitcntBrackets<'a> {
    pub model: &'a Model<'a>,
    pub locations: &'a Locations,
    pub state: State,
    /// For each location, one more than its position in `state.entries`; 0 if it has none.
    positions: Vec<u32>,
    /// The set of counters with operations in flight.
    busy: u16,
    history: Option<History>,
}

impl<'a> WaitcntBrackets<'a> {
    pub fn new(model: &'a Model<'a>, locations: &'a Locations, explain: bool) -> Self {
        let history = explain.then(History::default);
        let mut brackets = Self { model, locations, state: State::default(), positions: Vec::new(), busy: 0, history };
        brackets.enter(None);
        brackets
    }

    /// Starts a block, with nothing in flight unless a state is given.
    pub fn enter(&mut self, incoming: Option<State>) {
        self.state = incoming.unwrap_or_default();
        for (position, entry) in (1..).zip(&self.state.entries) {
            self.positions[entry.location as usize] = position;
        }
        if self.history.is_some() {
            self.state.provenance.get_or_insert_default();
        }
        Counter::TRACKED.into_iter().for_each(|counter| self.retire_to(counter, 0));
    }

    /// Ends a block. Until the next [`Self::enter`], only the returned state may be read.
    pub fn leave(&mut self, block: BlockId) -> &State {
        if let Some((mut history, mut now)) = self.history.take().zip(self.state.provenance.take()) {
            history.leave(&mut now, block, |location, counter| self.age(location, counter));
            (self.history, self.state.provenance) = (Some(history), Some(now));
        }
        self.state.entries.iter().for_each(|entry| self.positions[entry.location as usize] = 0);
        self.state.compact();
        &self.state
    }

    #[inline]
    pub fn entry(&self, location: Location) -> Option<&Entry> {
        self.state.entries.get(self.positions.get(location as usize)?.checked_sub(1)? as usize)
    }

    fn entry_mut(&mut self, location: Location) -> &mut Entry {
        let index = location as usize;
        if index >= self.positions.len() {
            self.positions.resize(index + 1, 0);
        }
        if self.positions[index] == 0 {
            self.state.entries.push(Entry::none(location));
            self.positions[index] = self.state.entries.len() as u32;
        }
        &mut self.state.entries[self.positions[index] as usize - 1]
    }

    pub fn in_flight(&self, counter: Counter) -> u32 {
        self.state.bracket(counter).len()
    }

    pub fn busy(&self) -> u16 {
        self.busy
    }

    pub fn has_event(&self, event: WaitEvent) -> bool {
        self.state.pending & event.bit() != 0
    }

    pub fn has_pending(&self, counter: Counter) -> bool {
        self.state.pending & self.model.events_on(counter) != 0
    }

    /// How many operations on a counter are younger than the newest that involves a location, if that is in flight.
    pub fn age(&self, location: Location, counter: Counter) -> Option<u32> {
        self.state.bracket(counter).age(self.entry(location)?.scores[counter.index()])
    }

    /// Counts a new operation, and returns its counter.
    pub fn add_event(&mut self, event: WaitEvent, inst: InstId) -> Counter {
        let counter = self.model.counter_of(event);
        self.state.pending |= event.bit();
        self.state.bounds[counter.index()].upper += 1;
        self.busy |= counter.bit();
        if counter == Counter::Exp {
            // The wave stalls when expcnt is full, so anything older has finished.
            let capacity = counter.max(self.model.subtarget);
            self.retire_to(counter, self.state.bracket(counter).upper.saturating_sub(capacity));
        }
        if let Some((history, now)) = self.history.as_mut().zip(self.state.provenance.as_deref_mut()) {
            history.issue(now, counter, Operation { inst, event });
        }
        counter
    }

    /// Records that the newest operation on a counter involves these locations.
    pub fn set_score(&mut self, locations: Range<Location>, counter: Counter) {
        let score = self.state.bracket(counter).upper;
        for location in locations {
            self.entry_mut(location).scores[counter.index()] = score;
            if let Some(now) = &mut self.state.provenance {
                now.set_origin(location, counter);
            }
        }
    }

    pub fn add_vmem_types(&mut self, locations: Range<Location>, vmem_types: VmemTypes) {
        locations.for_each(|location| self.entry_mut(location).vmem_types |= vmem_types);
    }

    pub fn clear_vmem_types(&mut self, location: Location) {
        self.entry_mut(location).vmem_types = VmemTypes::empty();
    }

    /// After another function has run, any number of stores may be in flight (`setStateOnFunctionEntryOrReturn`).
    pub fn assume_unknown_stores(&mut self) {
        let (counter, events) = (Counter::Store, self.model.events_on(Counter::Store));
        let bracket = &mut self.state.bounds[counter.index()];
        bracket.upper = bracket.upper.saturating_add(counter.max(self.model.subtarget)).min(u32::MAX / 2);
        self.state.pending |= events;
        self.retire_to(counter, 0);
        if let Some(now) = &mut self.state.provenance {
            now.lose_track(counter, events);
        }
    }

    /// Marks the operations up to this score as finished.
    fn retire_to(&mut self, counter: Counter, score: u32) {
        let bracket = &mut self.state.bounds[counter.index()];
        bracket.lower = bracket.lower.max(score);
        if bracket.len() > 0 {
            self.busy |= counter.bit();
        } else {
            self.busy &= !counter.bit();
        }
    }

    pub fn retire_all(&mut self, counter: Counter) {
        self.retire_to(counter, self.state.bracket(counter).upper);
    }

    pub fn forget(&mut self, event: WaitEvent) {
        self.state.pending &= !event.bit();
    }

    /// The pending kinds of event on a counter that do not keep their order with each other.
    fn unordered_events(&self, counter: Counter) -> EventSet {
        self.state.pending & self.model.events_on(counter) & !WaitEvent::GlobalInvAccess.bit()
    }

    /// Whether a count above 0 says which operations have finished: the opposite of LLVM's `counterOutOfOrder`.
    pub fn is_in_order(&self, counter: Counter) -> bool {
        let events = self.unordered_events(counter);
        events.count_ones() <= 1 && events & (WaitEvent::SmemAccess.bit() | WaitEvent::SmemGroup.bit()) == 0
    }

    /// The counter on which a FLAT operation is in flight that may upset the order of this one.
    fn pending_flat(&self, counter: Counter) -> Option<Counter> {
        let shared = [Counter::Load, Counter::Ds];
        if !self.model.is(Trait::FLAT_FINISHES_EARLY) || !shared.contains(&counter) {
            return None;
        }
        shared.into_iter().find(|&counter| self.age(NEWEST_FLAT, counter).is_some())
    }

    /// The highest count that proves that the operation of this age has finished.
    pub fn count_for(&self, counter: Counter, age: u32) -> u32 {
        if self.pending_flat(counter).is_some() || !self.is_in_order(counter) {
            return 0;
        }
        age.min(counter.max(self.model.subtarget).saturating_sub(1))
    }

    pub fn apply_wait(&mut self, counts: Wait) {
        counts.iter().for_each(|(counter, count)| self.apply_count(counter, count));
    }

    pub fn apply_count(&mut self, counter: Counter, count: u32) {
        let upper = self.state.bracket(counter).upper;
        if count >= upper || count > 0 && !self.is_in_order(counter) {
            return;
        }
        self.retire_to(counter, upper - count);
        if count == 0 {
            self.state.pending &= !self.model.events_on(counter);
        }
        // An access that has finished has had its address translated.
        if let Some(translations) = self.translations_covered_by(counter, count) {
            if self.unordered_events(Counter::X) == translations.bit() {
                self.apply_count(Counter::X, count);
            } else if count == 0 {
                self.forget(translations);
            }
        }
    }

    fn translations_covered_by(&self, counter: Counter, count: u32) -> Option<WaitEvent> {
        let event = match counter {
            Counter::Km if count == 0 => WaitEvent::SmemGroup,
            Counter::Load if count != Wait::ANY && !self.has_pending(Counter::Store) => WaitEvent::VmemGroup,
            _ => return None,
        };
        self.has_event(event).then_some(event)
    }

    /// Takes out of `counts` what follows from the other waits in `all` (`simplifyXcnt`, `simplifyVmVsrc`).
    pub fn simplify_implied(&self, counts: &mut Wait, all: Wait) {
        let covers =
            |counter| all[counter] <= all[Counter::X] && self.translations_covered_by(counter, all[counter]).is_some();
        if covers(Counter::Km) || covers(Counter::Load) {
            counts.set(Counter::X, None);
        }
        // An access that has finished has read its registers.
        let finishing = [Counter::Load, Counter::Store, Counter::Sample, Counter::Bvh, Counter::Ds];
        if finishing.into_iter().any(|counter| all[counter] <= all[Counter::VmVsrc]) {
            counts.set(Counter::VmVsrc, None);
        }
    }

    /// Takes out of `counts` what is already true.
    pub fn simplify_wait(&self, counts: &mut Wait) {
        for (counter, _) in counts.iter().filter(|&(counter, count)| count >= self.in_flight(counter)) {
            counts.set(counter, None);
        }
    }
}

/// What explanations are made from. All of it is empty unless the brackets were asked to explain.
impl WaitcntBrackets<'_> {
    pub fn explains(&self) -> bool {
        self.history.is_some()
    }

    pub fn trace(&self, location: Location, counter: Counter) -> Option<Trace> {
        self.history.as_ref()?.trace(self.state.provenance.as_ref()?, location, counter, self.age(location, counter)?)
    }

    pub fn producer(&self, location: Location, counter: Counter) -> Option<Operation> {
        self.history.as_ref()?.producer(self.state.provenance.as_ref()?, location, counter)
    }

    /// One pending operation of this kind.
    pub fn example(&self, event: WaitEvent) -> Option<Operation> {
        if self.has_event(event) { self.state.provenance.as_ref()?.example(event) } else { None }
    }

    /// Why [`Self::count_for`] gives what it does.
    pub fn limit(&self, counter: Counter, age: u32) -> Limit {
        if let Some(flat) = self.pending_flat(counter).and_then(|counter| self.producer(NEWEST_FLAT, counter)) {
            Limit::Flat(flat.inst)
        } else if !self.is_in_order(counter) {
            let kinds = WaitEvent::among(self.unordered_events(counter));
            Limit::OutOfOrder(kinds.filter_map(|event| self.example(event)).collect())
        } else if self.count_for(counter, age) < age {
            Limit::Capacity
        } else {
            Limit::Younger
        }
    }

    pub fn backlogs(&self) -> Vec<Backlog> {
        let Some((history, now)) = self.history.as_ref().zip(self.state.provenance.as_ref()) else { return Vec::new() };
        let backlog = |counter| {
            let count = self.in_flight(counter);
            let in_order = self.is_in_order(counter) && self.pending_flat(counter).is_none();
            Backlog { counter, count, in_order, newest: history.newest(now, counter, count) }
        };
        Counter::TRACKED.into_iter().filter(|&counter| self.in_flight(counter) > 0).map(backlog).collect()
    }
}
