//! Why `amdgpu-wait-sgpr-hazards` waits: the write that is pending, and the earlier read that makes it a hazard.

use super::{moved_by, rule, wait_alu_bits};
use crate::explain::{Doc, Subject, and_more, code, counted, text};
use crate::ir::{Action, InstId};
use crate::passes::sgpr_hazards::{Cause, Reason, Tracker};
use crate::records::{ArrowKind, Inline, Text};

type It<'a> = Subject<'a, Reason>;

/// Before a call, a hundred writes can be pending.
const MAX_CAUSES: usize = 8;

pub fn explain(doc: &mut Doc, it: &It) {
    for entry in it.entries() {
        match &entry.reason {
            Reason::Waits { consumer, is_boundary, causes } => {
                waits(doc, it, *consumer, *is_boundary, causes);
                if entry.action == Action::Rewrite {
                    doc.say(text!["This wait was already there, so it takes the new fields."]);
                }
            }
            &Reason::Culls { before, pairs } => {
                let pairs = counted(pairs as usize, "pair");
                doc.headline(text![
                    "One of a run that makes the VALU forget the ",
                    pairs,
                    " of SGPRs that it may have read."
                ]);
                doc.say(text![
                    "Writes of them after ",
                    before,
                    " need no wait. An attribute of the function asks for this."
                ]);
                doc.arrow(it.id, before, ArrowKind::Order, "cull");
            }
            &Reason::MovedBy(wait) => moved_by(doc, it.id, wait),
        }
    }
    // A consumer that is selected shows why the wait stands before it.
    for entry in it.after.prev(it.id).into_iter().flat_map(|prev| it.entries_of(prev)) {
        if let Reason::Waits { consumer, is_boundary, causes } = &entry.reason
            && *consumer == it.id
        {
            waits(doc, it, it.id, *is_boundary, causes);
        }
    }
    wait_alu_bits(doc, it.inst(), it.context.subtarget);
}

fn waits(doc: &mut Doc, it: &It, consumer: InstId, is_boundary: bool, causes: &[Cause]) {
    let Some(last) = causes.last() else {
        return doc.headline(text![consumer, " must wait for a write of an SGPR on an earlier trip round a loop."]);
    };
    let reg = it.reg(last.reg);
    doc.headline(match is_boundary {
        true => text![
            consumer,
            " leaves for code that cannot know that ",
            last.producer,
            " may still be writing ",
            reg,
            "."
        ],
        false => text![
            consumer,
            " reads ",
            reg,
            ", which ",
            last.producer,
            " may still be writing: it must wait for ",
            field(last),
            "."
        ],
    });
    let shown = &causes[causes.len().saturating_sub(MAX_CAUSES)..];
    let mut stated = Vec::new();
    for cause in shown {
        let hazard = cause.hazard();
        if !stated.contains(&hazard.name) {
            stated.push(hazard.name);
            rule::state(doc, hazard, None, hazard.shared.first(), 0);
        }
        doc.arrow(cause.producer, consumer, ArrowKind::Data, it.name(cause.reg));
        if let Tracker::Read(reader) | Tracker::Call(reader) = cause.tracker
            && reader != cause.producer
        {
            doc.arrow(reader, cause.producer, ArrowKind::Order, "read before");
        }
    }
    let more = and_more(causes.len() - shown.len());
    doc.list("Pending writes", shown.iter().map(|cause| pending(it, cause)).chain(more));
}

fn field(cause: &Cause) -> Inline {
    code(rule::drained(cause.hazard().remedy.fields()))
}

fn pending(it: &It, cause: &Cause) -> Text {
    let tracked = match cause.tracker {
        Tracker::Read(reader) => text![reader, " has read its pair"],
        Tracker::Call(call) => text!["the function that ", call, " calls may have read it"],
        Tracker::Caller => text!["the caller may have read it"],
    };
    text![cause.producer, " writes ", it.reg(cause.reg), ", and ", tracked, ": ", field(cause)]
}
