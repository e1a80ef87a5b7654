//! Which instruction is behind each number on the scoreboard, and by which path it came. Kept only for explanations.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::events::{Event, EventSet};
use super::gauge::Gauge;
use super::location::Location;
use super::reason::{Journey, Operation};
use crate::ir::{BlockId, InstId};

/// Explanations list this many operations of a queue, and this many blocks of a path.
const LISTED: usize = 16;
const PATH_LENGTH: usize = 32;

/// Positions in [`History`].
type IssueId = u32;
type CrossingId = u32;

/// An operation in flight, and the last block that it left.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    issue: IssueId,
    crossing: Option<CrossingId>,
}

/// The part of the history that belongs to one state.
#[derive(Clone, Default)]
pub struct Provenance {
    origins: FxHashMap<(Location, Gauge), Origin>,
    /// The newest operation on each gauge, on the path with the most in flight.
    newest: [Option<IssueId>; Gauge::COUNT],
    /// For each pending kind of event, an instruction of that kind.
    witnesses: [Option<InstId>; Event::ALL.len()],
}

impl Provenance {
    pub fn join(&mut self, other: &Self, new_events: EventSet, other_is_longer: impl Fn(Gauge) -> bool) {
        for event in Event::ALL.into_iter().filter(|event| new_events & event.bit() != 0) {
            self.witnesses[event as usize] = other.witnesses[event as usize];
        }
        for gauge in Gauge::ALL.into_iter().filter(|&gauge| other_is_longer(gauge)) {
            self.newest[gauge.index()] = other.newest[gauge.index()];
        }
    }

    pub fn adopt(&mut self, other: &Self, location: Location, gauge: Gauge) {
        self.origins.extend(other.origins.get_key_value(&(location, gauge)));
    }

    pub fn hold(&mut self, location: Location, gauge: Gauge) {
        if let Some(issue) = self.newest[gauge.index()] {
            self.origins.insert((location, gauge), Origin { issue, crossing: None });
        }
    }

    /// From here back, the operations on this gauge are another function's.
    pub fn lose_track(&mut self, gauge: Gauge, events: EventSet) {
        self.newest[gauge.index()] = None;
        Event::ALL
            .into_iter()
            .filter(|event| events & event.bit() != 0)
            .for_each(|e| self.witnesses[e as usize] = None);
    }

    pub fn witness(&self, event: Event) -> Option<Operation> {
        self.witnesses[event as usize].map(|inst| Operation { inst, event })
    }
}

struct Issue {
    operation: Operation,
    /// The operation before it on its gauge.
    previous: Option<IssueId>,
}

/// An operation leaves a block while still in flight.
struct Crossing {
    block: BlockId,
    /// How many operations were younger then, and the newest of them.
    age: u32,
    newest: Option<IssueId>,
    previous: Option<CrossingId>,
}

/// Everything that was issued on any visit to any block. States share it.
#[derive(Default)]
pub struct History {
    issues: Vec<Issue>,
    crossings: Vec<Crossing>,
}

impl History {
    pub fn issue(&mut self, now: &mut Provenance, gauge: Gauge, operation: Operation) {
        let previous = now.newest[gauge.index()].replace(self.issues.len() as IssueId);
        self.issues.push(Issue { operation, previous });
        now.witnesses[operation.event as usize] = Some(operation.inst);
    }

    /// Extends the path of all that is still in flight, as told by `age`, and forgets the rest.
    pub fn leave(&mut self, now: &mut Provenance, block: BlockId, age: impl Fn(Location, Gauge) -> Option<u32>) {
        let mut shared = FxHashMap::default();
        now.origins.retain(|&(location, gauge), origin| {
            let Some(age) = age(location, gauge) else { return false };
            origin.crossing = Some(*shared.entry((*origin, age)).or_insert_with(|| {
                self.crossings.push(Crossing {
                    block,
                    age,
                    newest: now.newest[gauge.index()],
                    previous: origin.crossing,
                });
                self.crossings.len() as CrossingId - 1
            }));
            true
        });
    }

    fn back_from(&self, newest: Option<IssueId>, count: u32) -> impl Iterator<Item = Operation> {
        let issues = successors(newest, |&id| self.issues[id as usize].previous);
        issues.take(count as usize).map(|id| self.issues[id as usize].operation)
    }

    /// Some of the `count` newest operations on a gauge, newest first.
    pub fn newest(&self, now: &Provenance, gauge: Gauge, count: u32) -> Vec<Operation> {
        self.back_from(now.newest[gauge.index()], count).take(LISTED).collect()
    }

    pub fn holder(&self, now: &Provenance, location: Location, gauge: Gauge) -> Option<Operation> {
        now.origins.get(&(location, gauge)).map(|origin| self.issues[origin.issue as usize].operation)
    }

    /// How the operation that holds a location got here, `age` operations later.
    pub fn journey(&self, now: &Provenance, location: Location, gauge: Gauge, age: u32) -> Option<Journey> {
        let origin = now.origins.get(&(location, gauge))?;
        let producer = &self.issues[origin.issue as usize];
        let mut journey =
            Journey { producer: producer.operation, age, younger: Vec::new(), path: Vec::new(), cut: false };
        let (mut newest, mut remaining, mut next) = (now.newest[gauge.index()], age, origin.crossing);
        loop {
            let crossing = next.map(|id| &self.crossings[id as usize]);
            let in_block = remaining.saturating_sub(crossing.map_or(0, |crossing| crossing.age));
            let room = LISTED - journey.younger.len();
            journey.younger.extend(self.back_from(newest, in_block).take(room));
            let Some(crossing) = crossing else { break };
            if journey.path.len() == PATH_LENGTH {
                journey.cut = true;
                break;
            }
            journey.path.push(crossing.block);
            (newest, remaining, next) = (crossing.newest, crossing.age, crossing.previous);
        }
        journey.path.reverse();
        Some(journey)
    }
}
