//! Follows one access to LDS until every other wave is sure to see it complete.

use std::cell::OnceCell;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::footprint::{Footprint, Meeting, Owners, Workgroup};
use super::graph::{Access, Direction, Edge, Event, Node};
use super::{Conflict, Pairs, RaceKind};
use crate::analysis::values::Fuel;
use crate::analysis::{Trail, Trails};
use crate::audit::hardware::Effects;
use crate::audit::state::capacity;
use crate::audit::{Program, StepId};
use crate::target::Subtarget;

/// Comparing the addresses of so many work-items costs about as much as one step.
const ITEMS_PER_STEP: u32 = 16;

/// The access was in flight when the wave signalled a barrier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Exposure {
    barrier: StepId,
    age: u8,
}

/// What has become of the access on one path.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Flight {
    /// How many operations are sure to retire after it. `None` once it has retired.
    age: Option<u8>,
    /// The wave has signalled a barrier and has yet to wait for it; and what that did not make sure of.
    has_signalled: bool,
    signalled: Option<Exposure>,
    /// The same, of the last barrier that the wave has passed.
    has_passed: bool,
    passed: Option<Exposure>,
    /// Once it has been blamed: whether the addresses were shown to meet.
    blamed: Option<bool>,
}

pub struct Search<'a> {
    pub program: &'a Program,
    pub subtarget: &'a Subtarget,
    pub nodes: &'a [Node],
    pub workgroup: Workgroup,
    pub has_barrier: bool,
    /// Set if waves may be at different barriers: then any of these may follow any barrier.
    pub everywhere: Option<Vec<(StepId, &'a Access)>>,
    pub trails: &'a mut Trails,
    pub fuel: Fuel,
    pub conflicts: Vec<Conflict>,
    /// If set, gets every conflict, also those of an access that has been blamed.
    pub pairs: Option<&'a mut Pairs>,
}

/// The access that is followed.
struct First<'a> {
    step: StepId,
    access: &'a Access,
    owners: OnceCell<Option<Owners>>,
}

impl First<'_> {
    /// With no second access, and not shown to meet.
    fn conflict(&self, kind: RaceKind, at: StepId, younger: u8, trail: Trail) -> Conflict {
        let Access { direction, stream, .. } = *self.access;
        Conflict {
            kind,
            at,
            first: self.step,
            direction,
            stream,
            younger: younger.into(),
            second: None,
            address: None,
            trail,
        }
    }
}

impl Search<'_> {
    /// `index` is the position of the access among the events of its node.
    pub fn follow(&mut self, node: usize, index: usize, access: &Access) -> Option<()> {
        let first = First { step: self.nodes[node].events[index].step, access, owners: OnceCell::new() };
        let has_company = self.workgroup.at_most > self.workgroup.lanes;
        let seeks_barrier = has_company && access.footprint.is_sure();
        let may_race_in_flight = self.has_barrier || access.is_transfer();
        let is_open = |flight: &Flight| {
            (may_race_in_flight && flight.age.is_some())
                || flight.signalled.or(flight.passed).is_some()
                || (seeks_barrier && !flight.has_passed)
        };
        let start = Flight { age: Some(0), ..Flight::default() };
        let counter = access.stream.counter(self.subtarget);
        let (mut paths, mut seen) = (VecDeque::from([(node, index + 1, start, Trail::START)]), FxHashSet::default());
        'paths: while let Some((node, from, mut flight, trail)) = paths.pop_front() {
            for event in &self.nodes[node].events[from..] {
                self.fuel.spend(1)?;
                let effects = &self.program[event.step].effects;
                flight.age.take_if(|age| effects.wait.get(counter).is_some_and(|count| count <= u32::from(*age)));
                if event.signals && has_company {
                    flight.has_signalled = true;
                    flight.signalled = flight.age.map(|age| Exposure { barrier: event.step, age });
                }
                if event.joins && std::mem::take(&mut flight.has_signalled) {
                    (flight.has_passed, flight.passed) = (true, flight.signalled.take());
                    self.compare_with_all(&first, &mut flight, trail)?;
                }
                self.compare(&first, event, &mut flight, trail)?;
                flight.age = flight.age.and_then(|age| self.age_after(age, access, effects));
                if !is_open(&flight) {
                    continue 'paths;
                }
            }
            for &Edge { node: next, entered } in &self.nodes[node].successors {
                self.fuel.spend(1)?;
                if seen.insert((next, flight)) {
                    paths.push_back((next, 0, flight, entered.map_or(trail, |block| self.trails.extend(trail, block))));
                }
            }
        }
        Some(())
    }

    fn age_after(&self, age: u8, access: &Access, effects: &Effects) -> Option<u8> {
        let stream = access.stream;
        let is_counted = effects.tokens.iter().any(|token| token.stream == stream && token.overtakes.is_none());
        let age = age + u8::from(is_counted);
        let is_pushed_out = age >= capacity(stream, self.subtarget);
        (!is_pushed_out && (!effects.calls || stream.outlives_calls())).then_some(age)
    }

    /// An access is blamed once on each path, and again if the second conflict is surer than the first.
    fn blame(&mut self, flight: &mut Flight, conflict: Conflict) {
        let is_sure = conflict.address.is_some();
        if flight.blamed.is_none_or(|was_sure| is_sure && !was_sure) {
            flight.blamed = Some(is_sure);
            self.conflicts.push(conflict);
        }
    }

    fn note(&mut self, second: StepId, conflict: Conflict) {
        if let Some(pairs) = &mut self.pairs {
            pairs.add(second, conflict);
        }
    }

    fn meeting(&mut self, first: &First, second: &Footprint, items: u32) -> Option<Meeting> {
        if !first.access.footprint.may_meet(second) {
            return Some(Meeting::default());
        }
        let owners = first.owners.get_or_init(|| Owners::of(&first.access.footprint, self.workgroup));
        let exact = owners.as_ref().and_then(|owners| owners.meet(second, items, self.workgroup));
        self.fuel.spend(if exact.is_some() { (items / ITEMS_PER_STEP) as usize } else { 0 })?;
        Some(exact.unwrap_or(Meeting { is_possible: true, ..Meeting::default() }))
    }

    fn compare_with_all(&mut self, first: &First, flight: &mut Flight, trail: Trail) -> Option<()> {
        let (Some(Exposure { barrier, age }), Some(all)) = (flight.passed, &self.everywhere) else { return Some(()) };
        self.fuel.spend(all.len())?;
        let conflicts = |other: &Access| {
            first.access.direction.conflicts_with(other.direction) && first.access.footprint.may_meet(&other.footprint)
        };
        let seconds = all.iter().filter(|(step, other)| *step != first.step && conflicts(other)).map(|&(step, _)| step);
        let seconds: Vec<StepId> = seconds.take(if self.pairs.is_some() { all.len() } else { 1 }).collect();
        for second in seconds {
            let conflict = Conflict { second: Some(second), ..first.conflict(RaceKind::Barrier, barrier, age, trail) };
            self.blame(flight, conflict);
            self.note(second, conflict);
        }
        Some(())
    }

    fn compare(&mut self, first: &First, event: &Event, flight: &mut Flight, trail: Trail) -> Option<()> {
        if event.leaves
            && let Some(Exposure { barrier, age }) = flight.passed.or(flight.signalled)
        {
            let conflict = first.conflict(RaceKind::Barrier, barrier, age, trail);
            self.blame(flight, conflict);
            self.note(event.step, conflict);
        }
        let Some(second) =
            event.access.as_ref().filter(|second| first.access.direction.conflicts_with(second.direction))
        else {
            return Some(());
        };
        // A wave's LDS instructions stay in order among themselves, and so do its transfers.
        let overtakes = first.access.is_transfer() && second.stream != first.access.stream;
        let own_age = if overtakes { flight.age } else { None };
        let at_barrier =
            flight.passed.map(|passed| first.conflict(RaceKind::Barrier, passed.barrier, passed.age, trail));
        let in_own_wave = own_age.map(|age| first.conflict(RaceKind::OwnWave, event.step, age, trail));
        if let Some(conflict) = at_barrier.or(in_own_wave) {
            let meeting = self.meeting(first, &second.footprint, self.workgroup.at_most)?;
            let address = at_barrier.and(meeting.in_two_waves).or(own_age.and(meeting.in_one_wave));
            if meeting.is_possible {
                self.blame(flight, Conflict { second: Some(event.step), address, ..conflict });
                for (conflict, shown) in [(at_barrier, meeting.in_two_waves), (in_own_wave, meeting.in_one_wave)] {
                    // Addresses that are shown to meet in one of the two ways are known, so the other is sure or absent.
                    if let Some(conflict) = conflict
                        && shown.is_some() == address.is_some()
                    {
                        self.note(event.step, Conflict { second: Some(event.step), address: shown, ..conflict });
                    }
                }
            }
        }
        let writes = [first.access.direction, second.direction].contains(&Direction::Write);
        if !flight.has_passed && writes && first.access.footprint.is_sure() && second.footprint.is_sure() {
            let address = self.meeting(first, &second.footprint, self.workgroup.presumed)?.only_in_two_waves;
            if address.is_some() {
                let conflict = first.conflict(RaceKind::NoBarrier, event.step, 0, trail);
                let conflict = Conflict { second: Some(event.step), address, ..conflict };
                self.conflicts.push(conflict);
                self.note(event.step, conflict);
            }
        }
        Some(())
    }
}
