//! Why a count is that number: the queue of operations in flight, and the path that they came by.

use super::causes::register;
use super::{Waits, count};
use crate::explain::{Doc, code, counted, listed, text};
use crate::passes::waitcnt::{Backlog, Cause, Decision, Demand, Dependence, Limit, Operation, WaitEvent};
use crate::records::{Fate, Queue, QueueEntry, Text};
use crate::target::{Counter, Prop};

/// A sentence names at most this many operations; the queue shows more.
const NAMED: usize = 3;

/// Why `demand` asks for its count.
pub fn why(it: &Waits, decision: &Decision, demand: &Demand) -> Option<Text> {
    let backlog = decision.backlog(demand.counter);
    match &demand.cause {
        Cause::Dependence(dependence) => Some(number(it, demand, dependence)),
        Cause::Existing { .. } if backlog.is_none_or(|backlog| backlog.count <= demand.count) => {
            let waited = count(it, demand.counter, demand.count);
            Some(text![
                waited,
                " never stalls here, as far as the pass can see: ",
                in_flight(it, demand.counter, backlog),
                "."
            ])
        }
        _ => None,
    }
}

/// Draws the queue and the path. `demand` sets the count of its counter; `all` are those that the wait meets.
pub fn draw(doc: &mut Doc, it: &Waits, decision: &Decision, demand: &Demand, all: &[&Demand]) {
    let backlog = decision.backlog(demand.counter);
    let Cause::Dependence(dependence) = &demand.cause else {
        if let Some(backlog) = backlog.filter(|backlog| backlog.count > demand.count) {
            doc.queue(queue(it, backlog, demand.count, Vec::from_iter(whole(backlog)), |_| true));
        }
        return;
    };
    let trace = &dependence.trace;
    if let Some(backlog) = backlog.filter(|_| !demand.outdated) {
        let is_needed = |operation: Operation| {
            all.iter().any(|each| matches!(&each.cause, Cause::Dependence(other) if other.trace.producer == operation))
        };
        doc.queue(queue(it, backlog, demand.count, along(dependence, backlog), is_needed));
    }
    if !trace.path.is_empty() {
        let blocks: Vec<_> = trace.path.iter().copied().chain([decision.block]).collect();
        let title = match () {
            () if trace.cut => "The end of the path that sets the count",
            () if trace.path.contains(&decision.block) => "The path that sets the count goes round the loop",
            () => "The path that sets the count",
        };
        doc.path(title, blocks);
    }
}

fn number(it: &Waits, demand: &Demand, dependence: &Dependence) -> Text {
    let (name, waited) = (code(demand.counter.name(it.context.subtarget)), count(it, demand.counter, demand.count));
    let trace = &dependence.trace;
    let on_path = (!trace.path.is_empty()).then_some(" on the path with the fewest");
    match &dependence.limit {
        Limit::Younger if trace.age == 0 => {
            let on_path = on_path.map(|_| " on at least one path");
            text![
                "That is the youngest operation on ",
                name,
                on_path,
                ", so only ",
                waited,
                " proves that it has finished."
            ]
        }
        Limit::Younger => {
            let younger = counted(trace.age as usize, "younger operation");
            let which = some_of(&trace.younger, trace.age);
            text![
                name,
                " falls in issue order, and there ",
                verb(trace.age),
                younger,
                on_path,
                which,
                ". With ",
                waited,
                ", ",
                if trace.age == 1 { "it" } else { "they" },
                " may stay in flight."
            ]
        }
        Limit::Capacity => {
            let most = demand.counter.max(it.context.subtarget);
            text![
                "There are ",
                trace.age,
                " younger operations, but ",
                name,
                " only counts to ",
                most,
                ", and a wait for ",
                most,
                " is no wait. So ",
                waited,
                " is the weakest there is."
            ]
        }
        Limit::Flat(flat) => text![
            *flat,
            " is in flight, and its flat address may be in LDS or in memory. It counts on both ",
            code("vmcnt"),
            " and ",
            code("lgkmcnt"),
            ", and on this GPU lowers one of them early, out of order. LLVM then stops counting, and waits for 0."
        ],
        Limit::OutOfOrder(kinds) => match kinds
            .iter()
            .find(|kind| matches!(kind.event, WaitEvent::SmemAccess | WaitEvent::SmemGroup))
        {
            Some(scalar) if scalar.event == trace.producer.event => {
                text!["Scalar memory operations finish in any order, so only ", waited, " proves that this one has."]
            }
            Some(scalar) => text![
                "Scalar memory shares ",
                name,
                ", and ",
                scalar.inst,
                " may finish at any time. LLVM then stops counting, and writes ",
                waited,
                "."
            ],
            None => {
                let kinds = listed(kinds.iter().map(|kind| text![kind.inst, " (", noun(kind.event), ")"]));
                text![
                    "Operations of different kinds share ",
                    name,
                    " and keep no order with each other: ",
                    kinds,
                    ". LLVM then stops counting, and writes ",
                    waited,
                    "."
                ]
            }
        },
    }
}

fn verb(count: u32) -> &'static str {
    if count == 1 { "is " } else { "are " }
}

/// ": A and B", oldest first; nothing if they are too many or not all known.
fn some_of(newest_first: &[Operation], count: u32) -> Option<Text> {
    let is_short = newest_first.len() == count as usize && newest_first.len() <= NAMED;
    is_short.then(|| text![": ", listed(newest_first.iter().rev().map(|operation| operation.inst))])
}

/// "nothing is in flight on vmcnt", "2 operations may be in flight on vmcnt: A and B".
pub fn in_flight(it: &Waits, counter: Counter, backlog: Option<&Backlog>) -> Text {
    let name = code(counter.name(it.context.subtarget));
    match backlog {
        None => text!["nothing is in flight on ", name],
        Some(backlog) if backlog.newest.is_empty() => text!["another function's stores may be in flight on ", name],
        Some(Backlog { count, newest, .. }) => {
            text![counted(*count as usize, "operation"), " may be in flight on ", name, some_of(newest, *count)]
        }
    }
}

/// A stretch of a queue: one operation, or a number that are not listed.
#[derive(Clone, Copy)]
pub enum Stretch {
    One(Operation),
    Unlisted(u32),
}

impl Stretch {
    pub fn len(&self) -> u32 {
        if let Self::Unlisted(count) = *self { count } else { 1 }
    }
}

/// Newest first.
fn stretches(listed: &[Operation], count: u32) -> impl Iterator<Item = Stretch> {
    let rest = count.saturating_sub(listed.len() as u32);
    listed.iter().copied().map(Stretch::One).chain((rest > 0).then_some(Stretch::Unlisted(rest)))
}

pub fn whole(backlog: &Backlog) -> impl Iterator<Item = Stretch> {
    stretches(&backlog.newest, backlog.count)
}

/// The queue on the producer's own path. What is older is only known if that is also the backlog's path.
pub fn along(dependence: &Dependence, backlog: &Backlog) -> Vec<Stretch> {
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

fn queue(
    it: &Waits,
    backlog: &Backlog,
    wait: u32,
    newest_first: Vec<Stretch>,
    is_needed: impl Fn(Operation) -> bool,
) -> Queue {
    let mut entries = Vec::new();
    let mut younger = 0;
    for stretch in newest_first {
        let may_stay = wait.saturating_sub(younger);
        match stretch {
            Stretch::One(operation) => {
                let fate = match () {
                    () if may_stay > 0 => Fate::InFlight,
                    () if is_needed(operation) => Fate::Needed,
                    () => Fate::Drained,
                };
                entries.push(QueueEntry::new(Some(operation.inst), label(it, operation), fate));
                younger += 1;
            }
            Stretch::Unlisted(_)
                if backlog.counter == Counter::Store && backlog.count >= backlog.counter.max(it.context.subtarget) =>
            {
                entries.push(QueueEntry::new(None, "any number more", Fate::Drained));
            }
            Stretch::Unlisted(count) => {
                let parts = [(count.min(may_stay), Fate::InFlight), (count.saturating_sub(may_stay), Fate::Drained)];
                let parts = parts.into_iter().filter(|&(count, _)| count > 0);
                entries.extend(parts.map(|(count, fate)| QueueEntry::new(None, format!("{count} more"), fate)));
                younger += count;
            }
        }
    }
    entries.reverse();
    let counter = backlog.counter.name(it.context.subtarget).to_owned();
    Queue { counter, wait: Some(wait), in_order: backlog.in_order, entries }
}

/// The register that it writes, or else its kind.
pub fn label(it: &Waits, operation: Operation) -> String {
    let inst = &it.after[operation.inst];
    match inst.defs().find(|result| !result.is_implicit()) {
        Some(result) => register(it, result),
        None if operation.event == WaitEvent::VmemAccess && inst.may_store() => {
            if inst.may_load() && !inst.has(Prop::ATOMIC_NO_RET) { "load into LDS" } else { "store" }.to_owned()
        }
        None => noun(operation.event).to_owned(),
    }
}

fn noun(event: WaitEvent) -> &'static str {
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
