//! Sentences about `postmisched`.

use super::schedule::{constrained, merit, unscheduled};
use super::{Doc, Subject, and_more, code, counted, liveness, picks, steering, text};
use crate::ir::RegFlags;
use crate::passes::scheduler::{Hold, Issue, Reason, Side};
use crate::records::{ArrowKind, Change, Text};
use crate::target::Model;

pub fn explain(doc: &mut Doc, it: &Subject<Reason>) {
    if Model::of(it.context.subtarget.gpu()).is_none() {
        return doc.headline(text!["LLVM runs this pass only for a GPU with a machine model, and this one has none."]);
    }
    for entry in it.entries() {
        if let Reason::Issued(issue) = &entry.reason {
            issued(doc, it, issue);
        }
    }
    unscheduled(doc, it);
    steering::mask(doc, it);
    liveness::flag(doc, it, RegFlags::KILLED, true, "this is the last read of the value");
    let why = "it now marks only the last read of a register that is not reserved";
    liveness::flag(doc, it, RegFlags::KILLED, false, why);
}

fn issued(doc: &mut Doc, it: &Subject<Reason>, issue: &Issue) {
    let groups = &issue.constraints.steering;
    steering::headline(doc, it, groups);
    let lead = text!["Pick ", issue.number, " is ", it.id];
    match (issue.rivals.first(), issue.held.first()) {
        (Some(best), _) => doc.headline(text![lead, ", ahead of ", best.rival, ": ", merit(best, Side::Top), "."]),
        (None, Some(&(other, hold))) => doc.headline(text![lead, ": ", other, " is held back, as ", held(hold), "."]),
        (None, None) => {
            let pair = issue.dual_partner.map(|partner| text![", and it pairs with ", partner, " for dual issue"]);
            let why = steering::forced(groups).unwrap_or_else(|| text!["nothing else is ready", pair]);
            doc.headline(text![lead, ": ", why, "."]);
        }
    }
    if doc.is_played {
        picks::from_the_top(doc, it, issue);
    }
    if doc.brief {
        return;
    }
    let stall = (issue.stall > 0).then(|| text![", after a stall of ", counted(issue.stall as usize, "cycle")]);
    let fate = (it.change == Change::Same).then_some(" It does not count as moved: the others move round it.");
    doc.say(text!["The region is filled from the top. This issues at cycle ", issue.cycle, stall, ".", fate]);
    if let Some(partner) = issue.dual_partner {
        doc.say(text![
            "It is clustered with ",
            partner,
            ", so that a later pass can make one dual instruction of them."
        ]);
    }

    let unlisted = issue.ready - 1 - issue.rivals.len();
    let rivals = issue.rivals.iter().map(|other| text![other.rival, ": ", merit(other, Side::Top)]);
    doc.list("It wins against the others that are ready", rivals.chain(and_more(unlisted)));
    doc.list("Held back", issue.held.iter().map(|&(other, hold)| text![other, ": ", held(hold)]));
    for &(other, hold) in &issue.held {
        if let Hold::Hazard { producer: Some(producer), .. } = hold {
            doc.arrow(producer, other, ArrowKind::Blocker, "hazard");
        }
    }
    constrained(doc, it, &issue.constraints);
}

fn held(hold: Hold) -> Text {
    match hold {
        Hold::Hazard { rule, producer, missing } => {
            let after = producer.map(|producer| text![" after ", producer]);
            text!["it needs ", counted(missing as usize, "more wait state"), after, " (", rule, ")"]
        }
        Hold::Unit { name, cycles } => {
            text!["the ", code(name), " unit is busy for ", counted(cycles as usize, "more cycle")]
        }
        Hold::FullQueue => text!["the list of ready instructions is full"],
    }
}
