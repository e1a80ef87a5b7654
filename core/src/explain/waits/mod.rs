//! Why a wait is there, why it has its count, and what became of the waits that were there before.

mod causes;
mod counts;
mod existing;
mod hardware;
mod others;
mod queues;
mod walk;

use super::{Doc, Subject, code, counted, text};
use crate::ir::InstId;
use crate::passes::waitcnt::{Cause, Decision, Demand, Reason, WaitOpcode};
use crate::records::{ArrowKind, Change, Inline, Severity, Text};
use crate::target::{Counter, Prop, Wait};

type Waits<'a> = Subject<'a, Reason>;

/// More causes than this are only counted.
const LISTED_CAUSES: usize = 6;

pub fn explain(doc: &mut Doc, it: &Waits) {
    if let Some(decision) = carried_by(it, it.id) {
        wait(doc, it, decision);
    }
    if it.change == Change::Removed {
        existing::removed(doc, it);
    }
    if let Some(entry) = it.entries().rfind(|entry| !entry.reason.is_about_counts()) {
        others::explain(doc, it, &entry.reason);
    }
    if doc.is_empty() && it.after.block_of(it.id).is_some() {
        awaited(doc, it);
    }
    if doc.is_played {
        walk::tell(doc, it);
    }
}

/// The last decision that an instruction carries, if it is still there.
fn carried_by<'a>(it: &Waits<'a>, id: InstId) -> Option<&'a Decision> {
    it.after.block_of(id)?;
    it.entries_of(id).rev().find_map(|entry| match &entry.reason {
        Reason::Wait(decision) => Some(&**decision),
        _ => None,
    })
}

fn stalls(it: &Waits, id: InstId) -> Wait {
    WaitOpcode::stalls(&it.after[id], it.context.subtarget)
}

/// `vmcnt(1)`.
fn count(it: &Waits, counter: Counter, count: u32) -> Inline {
    spelled(it, Wait::on(counter, count))
}

/// `vmcnt(1) lgkmcnt(0)`.
fn spelled(it: &Waits, counts: Wait) -> Inline {
    let parts = counts.iter().map(|(counter, count)| format!("{}({count})", counter.name(it.context.subtarget)));
    code(if counts.is_empty() { "no wait".to_owned() } else { parts.collect::<Vec<_>>().join(" ") })
}

/// The demands that a wait meets, those that set its counts first.
fn met(decision: &Decision, waited: Wait) -> Vec<&Demand> {
    let mut demands: Vec<_> = decision.demands.iter().filter(|demand| waited[demand.counter] <= demand.count).collect();
    demands.sort_by_key(|demand| {
        let kind = match demand.cause {
            Cause::Dependence(_) => 0,
            Cause::Rule(_) => 1,
            Cause::Existing { .. } => 2,
        };
        (demand.count != waited[demand.counter], demand.outdated, kind)
    });
    demands
}

/// What an explanation has said. One cause often bears on several counters.
struct Said(Vec<Text>);

impl Said {
    fn once(&mut self, text: Text) -> Option<Text> {
        let is_new = !self.0.contains(&text);
        is_new.then(|| self.0.push_mut(text).clone())
    }
}

/// The wait's counts, and how they came from those that it had.
fn outcome(it: &Waits, waited: Wait) -> Text {
    let was = it.before.block_of(it.id).map(|_| WaitOpcode::stalls(&it.before[it.id], it.context.subtarget));
    match was {
        None => text![spelled(it, waited)],
        Some(was) if was == waited => text!["Kept as ", spelled(it, waited)],
        Some(was) => {
            let is_tighter = waited.iter().any(|(counter, count)| count < was[counter]);
            text![
                if is_tighter { "Tightened" } else { "Relaxed" },
                " from ",
                spelled(it, was),
                " to ",
                spelled(it, waited)
            ]
        }
    }
}

fn wait(doc: &mut Doc, it: &Waits, decision: &Decision) {
    let waited = stalls(it, it.id);
    let demands = met(decision, waited);
    let Some(&first) = demands.first() else { return idle(doc, it, decision, waited) };
    doc.headline(text![outcome(it, waited), ": ", causes::sentence(it, first)]);
    for demand in &demands {
        if let Some((from, to, label)) = causes::arrow(it, demand) {
            doc.arrow(from, to.unwrap_or(it.id), ArrowKind::Wait, label);
        }
    }
    if doc.brief {
        return;
    }

    let mut said = Said(vec![causes::sentence(it, first)]);
    let mut explained = 0;
    for &demand in demands.iter().filter(|demand| demand.count == waited[demand.counter]) {
        if explained & demand.counter.bit() != 0 {
            continue;
        }
        explained |= demand.counter.bit();
        if let Some(sentence) = said.once(causes::sentence(it, demand)) {
            doc.say(text![count(it, demand.counter, demand.count), ": ", sentence]);
        }
        let hardware = match &demand.cause {
            Cause::Dependence(dependence) => hardware::needs(it, demand, dependence),
            _ => None,
        };
        let paragraphs = [counts::why(it, decision, demand), hardware, causes::background(it, demand)];
        paragraphs.into_iter().filter_map(|paragraph| said.once(paragraph?)).for_each(|paragraph| doc.say(paragraph));
        counts::draw(doc, it, decision, demand, &demands);
    }
    if first.outdated {
        let note = "That was so on an earlier visit to this block. Waits that the pass has placed since have made this \
                    one stricter than it need be, but llc never loosens a wait.";
        doc.callout(Severity::Note, text![note]);
    }
    let others = demands.iter().filter(|demand| !demand.outdated && !matches!(demand.cause, Cause::Existing { .. }));
    let item =
        |each: &&Demand| Some(text![count(it, each.counter, each.count), ": ", said.once(causes::sentence(it, each))?]);
    let mut others: Vec<Text> = others.filter_map(item).collect();
    if others.len() > LISTED_CAUSES {
        let rest = others.split_off(LISTED_CAUSES - 1).len();
        others.push(text![counted(rest, "more dependence"), "."]);
    }
    doc.list("It also covers", others);
    if it.inst().has(Prop::VINTERP) {
        doc.say(text!["An interpolation has a ", code("wait_exp"), " field of its own, so it needs no separate wait."]);
    }
    existing::absorbed(doc, it, decision);
}

/// A wait that meets no demand by itself.
fn idle(doc: &mut Doc, it: &Waits, decision: &Decision, waited: Wait) {
    match waited.iter().next() {
        Some((counter, _)) if let Some(goal) = decision.demands.iter().find(|demand| demand.counter == counter) => {
            doc.headline(text![spelled(it, waited), ": a step on the way to ", count(it, counter, goal.count), "."]);
            let attribute = code("amdgpu-expand-waitcnt-profiling");
            doc.say(text![
                "With ",
                attribute,
                " each operation gets its own wait, so a profiler shows which one stalls."
            ]);
        }
        _ => {
            doc.headline(text!["Kept, though it waits on none of the counters that this pass manages."]);
            existing::absorbed(doc, it, decision);
        }
    }
}

/// An instruction that the waits just before it are for.
fn awaited(doc: &mut Doc, it: &Waits) {
    let earlier = it.after.insts_before(it.id).filter(|&id| !it.after[id].has(Prop::META));
    let mut waits: Vec<_> = earlier.map_while(|id| Some((id, carried_by(it, id)?))).collect();
    waits.reverse();
    for (id, decision) in waits {
        let is_ours = |demand: &&Demand| matches!(&demand.cause, Cause::Dependence(each) if each.consumer == it.id);
        for demand in met(decision, stalls(it, id)).into_iter().filter(is_ours).take(LISTED_CAUSES) {
            doc.headline(text![
                causes::sentence(it, demand),
                " It needs ",
                count(it, demand.counter, demand.count),
                ", at ",
                id,
                "."
            ]);
            if let Some((from, _, label)) = causes::arrow(it, demand) {
                doc.arrow(from, it.id, ArrowKind::Wait, label);
            }
        }
    }
}
