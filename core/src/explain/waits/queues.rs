//! The counters' queues at one wait, from what the pass recorded when it decided on that wait. The explanation's figure
//! and the scenes are both drawn from them.

use super::Waits;
use crate::explain::reference;
use crate::passes::waitcnt::{Backlog, Cause, Decision, Demand, Dependence, Operation, Rule, WaitEvent};
use crate::records::{EntryState, Fate, Queue, QueueEntry, SceneEntry, SceneQueue};
use crate::target::{Counter, Prop, Wait};

/// A stretch of a queue: one operation, or a number that are not listed.
#[derive(Clone, Copy)]
enum Stretch {
    One(Operation),
    Unlisted(u32),
}

impl Stretch {
    fn len(&self) -> u32 {
        if let Self::Unlisted(count) = *self { count } else { 1 }
    }
}

/// Newest first.
fn stretches(listed: &[Operation], count: u32) -> impl Iterator<Item = Stretch> {
    let rest = count.saturating_sub(listed.len() as u32);
    listed.iter().copied().map(Stretch::One).chain((rest > 0).then_some(Stretch::Unlisted(rest)))
}

/// The queue on the producer's own path. What is older is only known if that is also the backlog's path.
fn along(dependence: &Dependence, backlog: &Backlog) -> Vec<Stretch> {
    let trace = &dependence.trace;
    let age = trace.age as usize;
    let is_same_path = backlog.newest.get(age) == Some(&trace.producer);
    let older = if is_same_path { &backlog.newest[age + 1..] } else { &[] };
    let older_count =
        if is_same_path || trace.path.is_empty() { backlog.count.saturating_sub(trace.age + 1) } else { 0 };
    stretches(&trace.younger, trace.age)
        .chain([Stretch::One(trace.producer)])
        .chain(stretches(older, older_count))
        .collect()
}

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
        let all = backlog.into_iter().flat_map(|backlog| stretches(&backlog.newest, backlog.count));
        let stretches = all.filter(|stretch| !has_foreign || matches!(stretch, Stretch::One(_))).collect();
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

    /// What a wait for this count does to each operation.
    pub fn figure(&self, it: &Waits, count: u32, is_needed: &dyn Fn(Operation) -> bool) -> Queue {
        let [drained, left] = self.split(count);
        let state = |one: Option<_>| if one.is_some_and(is_needed) { EntryState::Needed } else { EntryState::Leaves };
        let SceneQueue { name, mut entries, .. } = drained.draw(it, &|_, one| state(one));
        entries.extend(left.draw(it, &|_, _| EntryState::Stays).entries);
        let entry = |SceneEntry { row, label, state }| {
            let fate = match state {
                EntryState::Needed => Fate::Needed,
                EntryState::Leaves => Fate::Drained,
                _ => Fate::InFlight,
            };
            QueueEntry { row, label, fate }
        };
        let entries = entries.into_iter().map(entry).collect();
        Queue { counter: name, wait: Some(count), in_order: self.is_in_order, entries }
    }
}

/// The register that it writes, or else its kind.
fn label(it: &Waits, operation: Operation) -> String {
    let inst = &it.after[operation.inst];
    match inst.defs().find(|result| !result.is_implicit()) {
        Some(result) => it.operand_name(result),
        None if operation.event == WaitEvent::VmemAccess && inst.may_store() => {
            if inst.may_load() && !inst.has(Prop::ATOMIC_NO_RET) { "load into LDS" } else { "store" }.to_owned()
        }
        None => noun(operation.event).to_owned(),
    }
}

pub fn noun(event: WaitEvent) -> &'static str {
    match event {
        WaitEvent::VmemAccess | WaitEvent::VmemGroup | WaitEvent::VgprVmemRead => "vector memory",
        WaitEvent::VmemSamplerRead => "sample",
        WaitEvent::VmemBvhRead => "BVH",
        WaitEvent::GlobalInvAccess => "invalidation",
        WaitEvent::VmemWrite => "store",
        WaitEvent::ScratchWrite => "scratch store",
        WaitEvent::LdsAccess | WaitEvent::VgprLdsRead => "LDS",
        WaitEvent::GdsAccess | WaitEvent::GdsGprLock => "GDS",
        WaitEvent::SmemAccess | WaitEvent::SmemGroup => "scalar memory",
        WaitEvent::SqMessage => "message",
        WaitEvent::SccWrite => "barrier",
        WaitEvent::ExpGprLock => "export",
        WaitEvent::ExpPosAccess => "position export",
        WaitEvent::ExpParamAccess => "parameter export",
        WaitEvent::VmwGprLock => "store data",
        WaitEvent::ExpLdsAccess => "parameter load",
        WaitEvent::VgprFlatRead => "FLAT",
        WaitEvent::VgprCsmaccWrite => "VALU",
        WaitEvent::VgprDpmaccWrite => "64-bit VALU",
        WaitEvent::VgprTransWrite => "transcendental",
        WaitEvent::VgprXdlWrite => "matrix",
    }
}
