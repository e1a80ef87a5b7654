//! What is in flight while the pass walks through a block, and what waits do to it.

use std::ops::Range;

use super::events::Event;
use super::history::History;
use super::location::{Location, Locations, NEWEST_FLAT};
use super::model::{Model, Trait};
use super::reason::{Backlog, Journey, Limit, Operation};
use super::site::ReturnPath;
use super::state::{Holds, State};
use crate::ir::{BlockId, InstId};
use crate::target::{Counter, Wait};

pub struct Scoreboard<'a> {
    pub model: &'a Model<'a>,
    pub locations: &'a Locations,
    pub state: State,
    /// For each location, one more than its position in `state.holds`; 0 if it has none.
    positions: Vec<u32>,
    /// The set of counters with operations in flight.
    busy: u16,
    history: Option<History>,
}

impl<'a> Scoreboard<'a> {
    pub fn new(model: &'a Model<'a>, locations: &'a Locations, explain: bool) -> Self {
        let history = explain.then(History::default);
        let mut board = Self { model, locations, state: State::default(), positions: Vec::new(), busy: 0, history };
        board.enter(None);
        board
    }

    /// Starts a block, with nothing in flight unless a state is given.
    pub fn enter(&mut self, incoming: Option<&State>) {
        let mut holds = std::mem::take(&mut self.state.holds);
        holds.clear();
        self.state = State { holds, ..State::default() };
        if let Some(incoming) = incoming {
            self.state.windows = incoming.windows;
            self.state.pending = incoming.pending;
            self.state.scc_writer = incoming.scc_writer;
            self.state.lds_writers.clone_from(&incoming.lds_writers);
            self.state.provenance.clone_from(&incoming.provenance);
            self.state.holds.extend_from_slice(&incoming.holds);
            for (position, holds) in (1..).zip(&incoming.holds) {
                self.positions[holds.location as usize] = position;
            }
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
        self.state.holds.iter().for_each(|holds| self.positions[holds.location as usize] = 0);
        self.state.compact();
        &self.state
    }

    #[inline]
    pub fn holds(&self, location: Location) -> Option<&Holds> {
        self.state.holds.get(self.positions.get(location as usize)?.checked_sub(1)? as usize)
    }

    fn holds_mut(&mut self, location: Location) -> &mut Holds {
        let index = location as usize;
        if index >= self.positions.len() {
            self.positions.resize(index + 1, 0);
        }
        if self.positions[index] == 0 {
            self.state.holds.push(Holds::none(location));
            self.positions[index] = self.state.holds.len() as u32;
        }
        &mut self.state.holds[self.positions[index] as usize - 1]
    }

    pub fn in_flight(&self, counter: Counter) -> u32 {
        self.state.window(counter).len()
    }

    pub fn busy(&self) -> u16 {
        self.busy
    }

    pub fn is_pending(&self, event: Event) -> bool {
        self.state.pending & event.bit() != 0
    }

    pub fn has_pending(&self, counter: Counter) -> bool {
        self.state.pending & self.model.events_on(counter) != 0
    }

    /// How many operations on a counter are younger than the one that holds a location, if one does.
    pub fn age(&self, location: Location, counter: Counter) -> Option<u32> {
        self.state.window(counter).age(self.holds(location)?.numbers[counter.index()])
    }

    /// Counts a new operation, and returns its counter.
    pub fn issue(&mut self, event: Event, inst: InstId) -> Counter {
        let counter = self.model.counter_of(event);
        self.state.pending |= event.bit();
        self.state.windows[counter.index()].issued += 1;
        self.busy |= counter.bit();
        if counter == Counter::Exp {
            // The wave stalls when expcnt is full, so anything older has finished.
            let capacity = counter.max(self.model.subtarget);
            self.retire_to(counter, self.state.window(counter).issued.saturating_sub(capacity));
        }
        if let Some((history, now)) = self.history.as_mut().zip(self.state.provenance.as_deref_mut()) {
            history.issue(now, counter, Operation { inst, event });
        }
        counter
    }

    /// Records that the newest operation on a counter involves these locations.
    pub fn hold(&mut self, locations: Range<Location>, counter: Counter) {
        let number = self.state.window(counter).issued;
        for location in locations {
            self.holds_mut(location).numbers[counter.index()] = number;
            if let Some(now) = &mut self.state.provenance {
                now.hold(location, counter);
            }
        }
    }

    pub fn add_return_paths(&mut self, locations: Range<Location>, paths: ReturnPath) {
        locations.for_each(|location| self.holds_mut(location).paths |= paths);
    }

    pub fn clear_return_paths(&mut self, location: Location) {
        self.holds_mut(location).paths = ReturnPath::empty();
    }

    /// Another function has run: any number of its stores, of any kind, may be in flight.
    pub fn assume_unknown_stores(&mut self) {
        let (counter, events) = (Counter::Store, self.model.events_on(Counter::Store));
        let window = &mut self.state.windows[counter.index()];
        window.issued = window.issued.saturating_add(counter.max(self.model.subtarget)).min(u32::MAX / 2);
        self.state.pending |= events;
        self.retire_to(counter, 0);
        if let Some(now) = &mut self.state.provenance {
            now.lose_track(counter, events);
        }
    }

    /// Marks the operations up to this number as finished.
    fn retire_to(&mut self, counter: Counter, number: u32) {
        let window = &mut self.state.windows[counter.index()];
        window.retired = window.retired.max(number);
        self.busy = self.busy & !counter.bit() | if window.len() > 0 { counter.bit() } else { 0 };
    }

    pub fn retire_all(&mut self, counter: Counter) {
        self.retire_to(counter, self.state.window(counter).issued);
    }

    pub fn forget(&mut self, event: Event) {
        self.state.pending &= !event.bit();
    }

    /// The pending kinds of event on a counter that do not keep their order with each other.
    fn rivals(&self, counter: Counter) -> u32 {
        self.state.pending & self.model.events_on(counter) & !Event::Invalidate.bit()
    }

    /// Whether a count above 0 says which operations have finished.
    pub fn is_in_order(&self, counter: Counter) -> bool {
        let rivals = self.rivals(counter);
        rivals.count_ones() <= 1 && rivals & (Event::ScalarAccess.bit() | Event::ScalarAddress.bit()) == 0
    }

    /// The counter on which a FLAT operation is in flight that may upset the order of this one.
    fn early_flat(&self, counter: Counter) -> Option<Counter> {
        let shared = [Counter::Load, Counter::Ds];
        let applies = self.model.is(Trait::FLAT_FINISHES_EARLY) && shared.contains(&counter);
        shared.into_iter().find(|&counter| applies && self.age(NEWEST_FLAT, counter).is_some())
    }

    /// The highest count that proves that the operation of this age has finished.
    pub fn count_for(&self, counter: Counter, age: u32) -> u32 {
        if self.early_flat(counter).is_some() || !self.is_in_order(counter) {
            return 0;
        }
        age.min(counter.max(self.model.subtarget).saturating_sub(1))
    }

    pub fn wait(&mut self, counts: Wait) {
        counts.iter().for_each(|(counter, count)| self.wait_on(counter, count));
    }

    pub fn wait_on(&mut self, counter: Counter, count: u32) {
        let issued = self.state.window(counter).issued;
        if count >= issued || count > 0 && !self.is_in_order(counter) {
            return;
        }
        self.retire_to(counter, issued - count);
        if count == 0 {
            self.state.pending &= !self.model.events_on(counter);
        }
        // An access that has finished has had its address translated.
        if let Some(translations) = self.translations_covered_by(counter, count) {
            if self.rivals(Counter::X) == translations.bit() {
                self.wait_on(Counter::X, count);
            } else if count == 0 {
                self.forget(translations);
            }
        }
    }

    fn translations_covered_by(&self, counter: Counter, count: u32) -> Option<Event> {
        let event = match counter {
            Counter::Km if count == 0 => Event::ScalarAddress,
            Counter::Load if count != Wait::ANY && !self.has_pending(Counter::Store) => Event::VectorAddress,
            _ => return None,
        };
        self.is_pending(event).then_some(event)
    }

    /// Takes out of `counts` what follows from the other waits in `all`.
    pub fn drop_implied(&self, counts: &mut Wait, all: Wait) {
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
    pub fn drop_met(&self, counts: &mut Wait) {
        for (counter, _) in counts.iter().filter(|&(counter, count)| count >= self.in_flight(counter)) {
            counts.set(counter, None);
        }
    }
}

/// What explanations are made from. All of it is empty unless the scoreboard was asked to explain.
impl Scoreboard<'_> {
    pub fn explains(&self) -> bool {
        self.history.is_some()
    }

    pub fn journey(&self, location: Location, counter: Counter) -> Option<Journey> {
        self.history.as_ref()?.journey(self.state.provenance.as_ref()?, location, counter, self.age(location, counter)?)
    }

    pub fn holder(&self, location: Location, counter: Counter) -> Option<Operation> {
        self.history.as_ref()?.holder(self.state.provenance.as_ref()?, location, counter)
    }

    pub fn witness(&self, event: Event) -> Option<Operation> {
        self.state.provenance.as_ref().filter(|_| self.is_pending(event))?.witness(event)
    }

    /// Why [`Self::count_for`] gives what it does.
    pub fn limit(&self, counter: Counter, age: u32) -> Limit {
        if let Some(flat) = self.early_flat(counter).and_then(|counter| self.holder(NEWEST_FLAT, counter)) {
            Limit::Flat(flat.inst)
        } else if !self.is_in_order(counter) {
            let kinds = Event::ALL.into_iter().filter(|event| self.rivals(counter) & event.bit() != 0);
            Limit::OutOfOrder(kinds.filter_map(|event| self.witness(event)).collect())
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
            let in_order = self.is_in_order(counter) && self.early_flat(counter).is_none();
            Backlog { counter, count, in_order, newest: history.newest(now, counter, count) }
        };
        Counter::TRACKED.into_iter().filter(|&counter| self.in_flight(counter) > 0).map(backlog).collect()
    }
}
