//! The fate of the waits that were there before the pass.

use std::iter::successors;

use super::counts::in_flight;
use super::{Waits, count, spelled, stalls};
use crate::explain::{Doc, code, listed, text};
use crate::ir::InstId;
use crate::passes::waitcnt::{Cause, Decision, Demand, Reason, WaitOpcode};
use crate::records::{ArrowKind, Severity, Text};
use crate::target::{Counter, Wait, op};

/// How far before a wait the write-back that it is for is looked for.
const REACH: usize = 32;

/// The decision that first met a wait, and the wait that stands for it in the end, if one does.
pub fn fate<'a>(it: &Waits<'a>, id: InstId) -> Option<(&'a Decision, Option<InstId>)> {
    let first = it.entries_of(id).find_map(|entry| entry.reason.decision())?;
    let merged_into = |&id: &InstId| {
        it.entries_of(id)
            .find_map(|entry| if let Reason::Merged { into, .. } = entry.reason { Some(into) } else { None })
    };
    Some((first, successors(Some(id), merged_into).last().filter(|&last| it.after.block_of(last).is_some())))
}

fn asked(it: &Waits, id: InstId) -> Wait {
    WaitOpcode::stalls(&it.before[id], it.context.subtarget)
}

pub fn removed(doc: &mut Doc, it: &Waits) {
    let Some((decision, merged_into)) = fate(it, it.id) else { return };
    let (asked, is_lds_release) = (asked(it, it.id), it.inst().opcode == op::S_WAITCNT_lds_direct);
    let is_met = |counter, count| decision.backlog(counter).is_none_or(|backlog| backlog.count <= count);
    doc.headline(match merged_into {
        Some(merged_into) => {
            text!["Merged into ", merged_into, ", which waits for ", spelled(it, stalls(it, merged_into)), "."]
        }
        None if is_lds_release => text!["Deleted: no load into LDS is in flight."],
        None if asked.is_empty() => text!["Deleted: it waits for nothing."],
        None if asked.iter().all(|(counter, count)| is_met(counter, count)) => {
            text!["Deleted: the pass finds ", spelled(it, asked), " already true."]
        }
        None => text!["Deleted: a wait on another counter here implies ", spelled(it, asked), "."],
    });
    if is_lds_release {
        doc.say(text![
            "This is no instruction, but the legalizer's request that loads into LDS finish before a release. It leaves the \
             count to this pass."
        ]);
    } else if it.before[it.id].opcode.is_soft_wait() {
        story(doc, it, it.id);
    }
}

/// The waits that the selected one has taken over, and its own life as a soft one.
pub fn absorbed(doc: &mut Doc, it: &Waits, decision: &Decision) {
    let existing = |demand: &Demand| if let Cause::Existing { wait, .. } = demand.cause { Some(wait) } else { None };
    let mut waits: Vec<_> = decision.demands.iter().filter_map(existing).collect();
    waits.sort_unstable();
    waits.dedup();
    waits.retain(|&wait| wait != it.id && fate(it, wait).is_some_and(|(_, merged_into)| merged_into == Some(it.id)));
    if !waits.is_empty() {
        doc.say(text!["It stands in for ", listed(waits), "."]);
    }
    if it.before.block_of(it.id).is_some() && it.before[it.id].opcode.is_soft_wait() {
        story(doc, it, it.id);
    }
}

/// A soft wait, from the access that asked for it to its fate.
fn story(doc: &mut Doc, it: &Waits, id: InstId) {
    let Some((decision, merged_into)) = fate(it, id) else { return };
    let asked = asked(it, id);
    let soft = text!["a soft wait for ", spelled(it, asked), ", of which this pass keeps only what may be in flight."];
    let mut events = vec![match it.after[id].origin {
        Some(origin) => text![origin, " orders memory, so the legalizer assumes the worst and adds ", soft],
        None => text!["The input has ", soft],
    }];
    let waited = merged_into.map_or(Wait::NONE, |merged_into| stalls(it, merged_into));
    for (counter, wanted) in asked.iter() {
        let backlog = decision.backlog(counter);
        let verdict = match backlog.is_some_and(|backlog| backlog.count > wanted) {
            true if counter == Counter::X && waited[counter] > wanted => {
                " follows from the wait for the accesses themselves: "
            }
            true => " stays: ",
            false if waited[counter] <= wanted => " stays, though it is already true: ",
            false => " is dropped: ",
        };
        events.push(text![count(it, counter, wanted), verdict, in_flight(it, counter, backlog), "."]);
    }
    events.push(match merged_into {
        Some(merged_into) if merged_into == id => text!["It becomes a hard wait for ", spelled(it, waited), "."],
        Some(merged_into) => text!["It is merged into ", merged_into, "."],
        None => text!["Nothing is left of it, so it is deleted."],
    });
    doc.story("The life of this soft wait", events);
    lost(doc, it, id, asked, waited);
}

/// The two ways in which llc 22 drops a count that was needed.
fn lost(doc: &mut Doc, it: &Waits, id: InstId, asked: Wait, waited: Wait) {
    let late = it.entries_of(id).rev().find_map(|entry| match &entry.reason {
        Reason::DeletedTooEarly(backlogs) => Some(backlogs),
        _ => None,
    });
    if let Some(backlogs) = late {
        let found: Vec<Text> = backlogs.iter().map(|backlog| in_flight(it, backlog.counter, Some(backlog))).collect();
        let warning = text![
            "llc decides that on its first visit to the block, before it has followed the loop's back edge. On a later visit, ",
            listed(found),
            ". By then the count is gone for good, so the ordering that was asked for is not enforced."
        ];
        doc.callout(Severity::Warning, warning);
        for operation in backlogs.iter().filter_map(|backlog| backlog.newest.first()) {
            doc.arrow(operation.inst, id, ArrowKind::Wait, "not waited for");
        }
    }
    let is_wait = |&id: &InstId| WaitOpcode::of(&it.before[id]).is_some() || it.before[id].is_debug();
    let previous = it.before.insts_before(id).take(REACH).find(|id| !is_wait(id));
    if let Some(write_back) = previous.filter(|&previous| it.before[previous].opcode == op::BUFFER_WBL2)
        && asked[Counter::Load] < waited[Counter::Load]
    {
        let counter = code(Counter::Load.name(it.context.subtarget));
        let warning = text![
            "The hardware counts ",
            write_back,
            " on ",
            counter,
            ", but llc 22 does not. So the write-back may still be in \
             flight at the release that follows."
        ];
        doc.callout(Severity::Warning, warning);
        doc.arrow(write_back, id, ArrowKind::Wait, "not waited for");
    }
}
