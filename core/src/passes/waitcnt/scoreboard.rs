//! What is in flight while the pass walks through a block, and what waits do to it.

use std::ops::Range;

use super::events::Event;
use super::gauge::{Counts, Gauge, GaugeSet};
use super::history::History;
use super::location::{Location, Locations, NEWEST_FLAT};
use super::model::{Model, Trait};
use super::reason::{Backlog, Journey, Limit, Operation};
use super::site::ReturnPath;
use super::state::{Holds, State};
use crate::ir::{BlockId, InstId};

pub struct Scoreboard<'a> {
    pub model: &'a Model<'a>,
    pub locations: &'a Locations,
    pub state: State,
    /// For each location, one more than its position in `state.holds`; 0 if it has none.
    positions: Vec<u32>,
    /// The gauges with operations in flight.
    busy: GaugeSet,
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
        Gauge::ALL.into_iter().for_each(|gauge| self.retire_to(gauge, 0));
    }

    /// Ends a block. Until the next [`Self::enter`], only the returned state may be read.
    pub fn leave(&mut self, block: BlockId) -> &State {
        if let Some((mut history, mut now)) = self.history.take().zip(self.state.provenance.take()) {
            history.leave(&mut now, block, |location, gauge| self.age(location, gauge));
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

    pub fn in_flight(&self, gauge: Gauge) -> u32 {
        self.state.window(gauge).len()
    }

    pub fn busy(&self) -> GaugeSet {
        self.busy
    }

    pub fn is_pending(&self, event: Event) -> bool {
        self.state.pending & event.bit() != 0
    }

    pub fn has_pending(&self, gauge: Gauge) -> bool {
        self.state.pending & self.model.events_on(gauge) != 0
    }

    /// How many operations on a gauge are younger than the one that holds a location, if one does.
    pub fn age(&self, location: Location, gauge: Gauge) -> Option<u32> {
        self.state.window(gauge).age(self.holds(location)?.numbers[gauge.index()])
    }

    /// Counts a new operation, and returns its gauge.
    pub fn issue(&mut self, event: Event, inst: InstId) -> Gauge {
        let gauge = self.model.gauge_of(event);
        self.state.pending |= event.bit();
        self.state.windows[gauge.index()].issued += 1;
        self.busy |= gauge.bit();
        if gauge == Gauge::EXP {
            // The wave stalls when expcnt is full, so anything older has finished.
            let capacity = gauge.max(self.model.subtarget);
            self.retire_to(gauge, self.state.window(gauge).issued.saturating_sub(capacity));
        }
        if let Some((history, now)) = self.history.as_mut().zip(self.state.provenance.as_deref_mut()) {
            history.issue(now, gauge, Operation { inst, event });
        }
        gauge
    }

    /// Records that the newest operation on a gauge involves these locations.
    pub fn hold(&mut self, locations: Range<Location>, gauge: Gauge) {
        let number = self.state.window(gauge).issued;
        for location in locations {
            self.holds_mut(location).numbers[gauge.index()] = number;
            if let Some(now) = &mut self.state.provenance {
                now.hold(location, gauge);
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
        let (gauge, events) = (Gauge::STORE, self.model.events_on(Gauge::STORE));
        let window = &mut self.state.windows[gauge.index()];
        window.issued = window.issued.saturating_add(gauge.max(self.model.subtarget)).min(u32::MAX / 2);
        self.state.pending |= events;
        self.retire_to(gauge, 0);
        if let Some(now) = &mut self.state.provenance {
            now.lose_track(gauge, events);
        }
    }

    /// Marks the operations up to this number as finished.
    fn retire_to(&mut self, gauge: Gauge, number: u32) {
        let window = &mut self.state.windows[gauge.index()];
        window.retired = window.retired.max(number);
        self.busy = self.busy & !gauge.bit() | if window.len() > 0 { gauge.bit() } else { 0 };
    }

    pub fn retire_all(&mut self, gauge: Gauge) {
        self.retire_to(gauge, self.state.window(gauge).issued);
    }

    pub fn forget(&mut self, event: Event) {
        self.state.pending &= !event.bit();
    }

    /// The pending kinds of event on a gauge that do not keep their order with each other.
    fn rivals(&self, gauge: Gauge) -> u32 {
        self.state.pending & self.model.events_on(gauge) & !Event::Invalidate.bit()
    }

    /// Whether a count above 0 says which operations have finished.
    pub fn is_in_order(&self, gauge: Gauge) -> bool {
        let rivals = self.rivals(gauge);
        rivals.count_ones() <= 1 && rivals & (Event::ScalarAccess.bit() | Event::ScalarAddress.bit()) == 0
    }

    /// The gauge on which a FLAT operation is in flight that may upset the order of this one.
    fn early_flat(&self, gauge: Gauge) -> Option<Gauge> {
        let shared = [Gauge::LOAD, Gauge::DS];
        let applies = self.model.is(Trait::FLAT_FINISHES_EARLY) && shared.contains(&gauge);
        shared.into_iter().find(|&gauge| applies && self.age(NEWEST_FLAT, gauge).is_some())
    }

    /// The highest count that proves that the operation of this age has finished.
    pub fn count_for(&self, gauge: Gauge, age: u32) -> u32 {
        if self.early_flat(gauge).is_some() || !self.is_in_order(gauge) {
            return 0;
        }
        age.min(gauge.max(self.model.subtarget).saturating_sub(1))
    }

    pub fn wait(&mut self, counts: Counts) {
        counts.iter().for_each(|(gauge, count)| self.wait_on(gauge, count));
    }

    pub fn wait_on(&mut self, gauge: Gauge, count: u32) {
        let issued = self.state.window(gauge).issued;
        if count >= issued || count > 0 && !self.is_in_order(gauge) {
            return;
        }
        self.retire_to(gauge, issued - count);
        if count == 0 {
            self.state.pending &= !self.model.events_on(gauge);
        }
        // An access that has finished has had its address translated.
        if let Some(translations) = self.translations_covered_by(gauge, count) {
            if self.rivals(Gauge::X) == translations.bit() {
                self.wait_on(Gauge::X, count);
            } else if count == 0 {
                self.forget(translations);
            }
        }
    }

    fn translations_covered_by(&self, gauge: Gauge, count: u32) -> Option<Event> {
        let event = match gauge {
            Gauge::KM if count == 0 => Event::ScalarAddress,
            Gauge::LOAD if count != Counts::ANY && !self.has_pending(Gauge::STORE) => Event::VectorAddress,
            _ => return None,
        };
        self.is_pending(event).then_some(event)
    }

    /// Takes out of `counts` what follows from the other waits in `all`.
    pub fn drop_implied(&self, counts: &mut Counts, all: Counts) {
        let covers = |gauge| all[gauge] <= all[Gauge::X] && self.translations_covered_by(gauge, all[gauge]).is_some();
        if covers(Gauge::KM) || covers(Gauge::LOAD) {
            counts.release(Gauge::X);
        }
        // An access that has finished has read its registers.
        let finishing = [Gauge::LOAD, Gauge::STORE, Gauge::SAMPLE, Gauge::BVH, Gauge::DS];
        if finishing.into_iter().any(|gauge| all[gauge] <= all[Gauge::MemorySources]) {
            counts.release(Gauge::MemorySources);
        }
    }

    /// Takes out of `counts` what is already true.
    pub fn drop_met(&self, counts: &mut Counts) {
        for (gauge, _) in counts.iter().filter(|&(gauge, count)| count >= self.in_flight(gauge)) {
            counts.release(gauge);
        }
    }
}

/// What explanations are made from. All of it is empty unless the scoreboard was asked to explain.
impl Scoreboard<'_> {
    pub fn explains(&self) -> bool {
        self.history.is_some()
    }

    pub fn journey(&self, location: Location, gauge: Gauge) -> Option<Journey> {
        self.history.as_ref()?.journey(self.state.provenance.as_ref()?, location, gauge, self.age(location, gauge)?)
    }

    pub fn holder(&self, location: Location, gauge: Gauge) -> Option<Operation> {
        self.history.as_ref()?.holder(self.state.provenance.as_ref()?, location, gauge)
    }

    pub fn witness(&self, event: Event) -> Option<Operation> {
        self.state.provenance.as_ref().filter(|_| self.is_pending(event))?.witness(event)
    }

    /// Why [`Self::count_for`] gives what it does.
    pub fn limit(&self, gauge: Gauge, age: u32) -> Limit {
        if let Some(flat) = self.early_flat(gauge).and_then(|gauge| self.holder(NEWEST_FLAT, gauge)) {
            Limit::Flat(flat.inst)
        } else if !self.is_in_order(gauge) {
            let kinds = Event::ALL.into_iter().filter(|event| self.rivals(gauge) & event.bit() != 0);
            Limit::OutOfOrder(kinds.filter_map(|event| self.witness(event)).collect())
        } else if self.count_for(gauge, age) < age {
            Limit::Capacity
        } else {
            Limit::Younger
        }
    }

    pub fn backlogs(&self) -> Vec<Backlog> {
        let Some((history, now)) = self.history.as_ref().zip(self.state.provenance.as_ref()) else { return Vec::new() };
        let backlog = |gauge| {
            let count = self.in_flight(gauge);
            let in_order = self.is_in_order(gauge) && self.early_flat(gauge).is_none();
            Backlog { gauge, count, in_order, newest: history.newest(now, gauge, count) }
        };
        Gauge::ALL.into_iter().filter(|&gauge| self.in_flight(gauge) > 0).map(backlog).collect()
    }
}
