//! Why a count is that number: the queue of operations in flight, and the path that they came by.

use super::queues::{InFlight, noun};
use super::{Waits, count};
use crate::explain::{Doc, code, counted, listed, text};
use crate::passes::waitcnt::{Backlog, Cause, Decision, Demand, Dependence, Limit, Operation};
use crate::records::Text;
use crate::target::Counter;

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
    let mut queue = InFlight::at(it, decision, demand.counter);
    let Cause::Dependence(dependence) = &demand.cause else {
        if backlog.is_some_and(|backlog| backlog.count > demand.count) {
            doc.queue(queue.figure(it, demand.count, &|_| true));
        }
        return;
    };
    if backlog.is_some() && !demand.outdated {
        let is_needed = |operation: Operation| {
            all.iter().any(|each| matches!(&each.cause, Cause::Dependence(other) if other.trace.producer == operation))
        };
        queue.follow(decision, demand);
        doc.queue(queue.figure(it, demand.count, &is_needed));
    }
    let trace = &dependence.trace;
    if !trace.path.is_empty() {
        let title = if trace.cut {
            "The end of the path that sets the count"
        } else if trace.path.contains(&decision.block) {
            "The path that sets the count goes round the loop"
        } else {
            "The path that sets the count"
        };
        doc.path(title, trace.path.iter().copied().chain([decision.block]));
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
            let (verb, pronoun) = if trace.age == 1 { ("is ", "it") } else { ("are ", "they") };
            let reason = text![name, " falls in issue order, and there ", verb, younger, on_path, which, "."];
            text![reason, " With ", waited, ", ", pronoun, " may stay in flight."]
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
        Limit::OutOfOrder(kinds) => match kinds.iter().find(|kind| kind.event.is_scalar_memory()) {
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
