//! Which instruction is behind each score, and by which path it came. Kept only for explanations.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::events::{EventSet, WaitEvent};
use super::location::Location;
use super::reason::{Operation, Trace};
use crate::analysis::{Packed, Trail, Trails};
use crate::ir::{BlockId, InstId};
use crate::target::Counter;

/// Explanations list this many operations of a queue, and this many blocks of a path.
const LISTED: usize = 16;
const PATH_LENGTH: usize = 32;

/// A position in [`History`].
type IssueId = u32;

/// An operation in flight, and the blocks that it has left.
#[derive(Clone, Copy)]
struct Origin {
    issue: IssueId,
    trail: Trail,
}

/// The part of the history that belongs to one state.
#[derive(Clone, Default)]
pub struct Provenance {
    origins: FxHashMap<(Location, Counter), Origin>,
    /// The newest operation on each counter, on the path with the most in flight.
    newest: [Option<IssueId>; Counter::NUM_TRACKED],
    /// For each pending kind of event, an instruction of that kind.
    examples: [Option<InstId>; WaitEvent::ALL.len()],
}

pub struct PackedProvenance {
    /// Without its origins.
    rest: Provenance,
    /// Each origin's counter, location, issue and trail.
    origins: Packed<4>,
}

impl PackedProvenance {
    pub fn unpack(&self) -> Provenance {
        let origin = |[counter, location, issue, trail]: [u32; 4]| {
            ((location, Counter::TRACKED[counter as usize]), Origin { issue, trail: Trail(trail) })
        };
        Provenance { origins: self.origins.rows().into_iter().map(origin).collect(), ..self.rest }
    }
}

impl Provenance {
    pub fn pack(&self) -> PackedProvenance {
        PackedProvenance { rest: Self { origins: FxHashMap::default(), ..*self }, origins: Packed::new(&self.rows()) }
    }

    /// The rows of [`PackedProvenance::origins`], in order.
    fn rows(&self) -> Vec<[u32; 4]> {
        let row = |(&(location, counter), origin): (&(Location, Counter), &Origin)| {
            [counter.index() as u32, location, origin.issue, origin.trail.0]
        };
        let mut rows: Vec<_> = self.origins.iter().map(row).collect();
        rows.sort_unstable();
        rows
    }

    pub fn merge(&mut self, other: &Self, new_events: EventSet, other_is_longer: impl Fn(Counter) -> bool) {
        for event in WaitEvent::among(new_events) {
            self.examples[event as usize] = other.examples[event as usize];
        }
        for counter in Counter::TRACKED.into_iter().filter(|&counter| other_is_longer(counter)) {
            self.newest[counter.index()] = other.newest[counter.index()];
        }
    }

    pub fn adopt(&mut self, other: &Self, location: Location, counter: Counter) {
        self.origins.extend(other.origins.get_key_value(&(location, counter)));
    }

    pub fn set_origin(&mut self, location: Location, counter: Counter) {
        if let Some(issue) = self.newest[counter.index()] {
            self.origins.insert((location, counter), Origin { issue, trail: Trail::START });
        }
    }

    /// From here back, the operations on this counter are another function's.
    pub fn lose_track(&mut self, counter: Counter, events: EventSet) {
        self.newest[counter.index()] = None;
        for event in WaitEvent::among(events) {
            self.examples[event as usize] = None;
        }
    }

    pub fn example(&self, event: WaitEvent) -> Option<Operation> {
        self.examples[event as usize].map(|inst| Operation { inst, event })
    }
}

struct Issue {
    operation: Operation,
    /// The operation before it on its counter.
    previous: Option<IssueId>,
}

/// An operation leaves a block while still in flight.
#[derive(Clone, Copy, PartialEq)]
struct Crossing {
    block: BlockId,
    /// How many operations the block issued on its counter, and the newest there was then.
    issued: u32,
    newest: Option<IssueId>,
}

/// Everything that was issued on any visit to any block. States share it.
#[derive(Default)]
pub struct History {
    issues: Vec<Issue>,
    crossings: Trails<Crossing>,
    /// On each counter, by the block that is being visited.
    issued: [u32; Counter::NUM_TRACKED],
}

impl History {
    pub fn issue(&mut self, now: &mut Provenance, counter: Counter, operation: Operation) {
        let previous = now.newest[counter.index()].replace(self.issues.len() as IssueId);
        self.issues.push(Issue { operation, previous });
        self.issued[counter.index()] += 1;
        now.examples[operation.event as usize] = Some(operation.inst);
    }

    /// Extends the path of all that is still in flight, as told by `age`, and forgets the rest.
    pub fn leave(&mut self, now: &mut Provenance, block: BlockId, age: impl Fn(Location, Counter) -> Option<u32>) {
        let issued = std::mem::take(&mut self.issued);
        for [counter, location, issue, trail] in now.rows() {
            let index = counter as usize;
            let counter = Counter::TRACKED[index];
            if age(location, counter).is_some() {
                let crossing = Crossing { block, issued: issued[index], newest: now.newest[index] };
                let trail = self.crossings.extend(Trail(trail), crossing);
                now.origins.insert((location, counter), Origin { issue, trail });
            } else {
                now.origins.remove(&(location, counter));
            }
        }
    }

    fn back_from(&self, newest: Option<IssueId>, count: u32) -> impl Iterator<Item = Operation> {
        let issues = successors(newest, |&id| self.issues[id as usize].previous);
        issues.take(count as usize).map(|id| self.issues[id as usize].operation)
    }

    /// Some of the `count` newest operations on a counter, newest first.
    pub fn newest(&self, now: &Provenance, counter: Counter, count: u32) -> Vec<Operation> {
        self.back_from(now.newest[counter.index()], count).take(LISTED).collect()
    }

    pub fn producer(&self, now: &Provenance, location: Location, counter: Counter) -> Option<Operation> {
        now.origins.get(&(location, counter)).map(|origin| self.issues[origin.issue as usize].operation)
    }

    /// How the operation that scored a location got here, `age` operations later.
    pub fn trace(&self, now: &Provenance, location: Location, counter: Counter, age: u32) -> Option<Trace> {
        let origin = now.origins.get(&(location, counter))?;
        let producer = &self.issues[origin.issue as usize];
        let mut trace = Trace { producer: producer.operation, age, younger: Vec::new(), path: Vec::new(), cut: false };
        let (mut newest, mut issued) = (now.newest[counter.index()], self.issued[counter.index()]);
        let (mut remaining, mut crossings) = (age, self.crossings.back(origin.trail));
        loop {
            let crossing = crossings.next();
            // In its own block, only those after it count.
            let in_block = if crossing.is_some() { issued.min(remaining) } else { remaining };
            let room = LISTED - trace.younger.len();
            trace.younger.extend(self.back_from(newest, in_block).take(room));
            let Some(crossing) = crossing else { break };
            if trace.path.len() == PATH_LENGTH {
                trace.cut = true;
                break;
            }
            trace.path.push(crossing.block);
            (newest, issued, remaining) = (crossing.newest, crossing.issued, remaining - in_block);
        }
        trace.path.reverse();
        Some(trace)
    }
}
