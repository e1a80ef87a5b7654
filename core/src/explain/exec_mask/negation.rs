//! A branch condition that is negated by way of a VGPR or an SGPR.

use super::{It, debug_changes_code, orphaned_readers};
use crate::explain::{Doc, code, text};
use crate::ir::InstId;
use crate::passes::exec_mask::{Negation, NegationObstacle, ScalarNegation};
use crate::records::ArrowKind;

pub fn scalar(doc: &mut Doc, ScalarNegation { select, compare, branch }: ScalarNegation) {
    doc.headline(text![
        "Not folded: ",
        select,
        " and ",
        compare,
        " negate the condition of ",
        branch,
        " through ",
        code("$scc"),
        "."
    ]);
    doc.say(text![
        "LLVM folds a negation only in its vector form: ",
        code("V_CNDMASK"),
        ", ",
        code("V_CMP_NE"),
        ", an ",
        code("S_AND"),
        " with ",
        code("$exec"),
        " and a branch on ",
        code("$vcc"),
        "."
    ]);
    doc.arrow(select, compare, ArrowKind::Data, "");
    doc.arrow(compare, branch, ArrowKind::Data, "");
}

fn chain(doc: &mut Doc, it: &It, &Negation { select, compare, and, branch, condition }: &Negation, title: &str) {
    let steps = [
        text![select, " turns ", it.operand(&condition), " into 1 or 0 in each lane."],
        text![compare, " is true in the lanes that got 0."],
        text!["An AND with ", it.exec(), " keeps the active lanes."],
        text![branch, " tests whether any is left."],
    ];
    doc.story(title, steps);
    for (from, to) in [(select, compare), (compare, and), (and, branch)] {
        let value = it.before[from].defs().next().map(|def| it.operand_name(def));
        doc.arrow(from, to, ArrowKind::Data, value.unwrap_or_default());
    }
}

pub fn folded(doc: &mut Doc, it: &It, negation: &Negation) {
    let condition = it.operand(&negation.condition);
    if it.id == negation.and {
        let Negation { select, compare, .. } = *negation;
        doc.cause(it.id, text![select, " and ", compare, " only negate ", condition.clone(), ", for ", it.id, "."]);
        doc.headline(text!["It negates ", condition, " itself, with no detour through a VGPR."]);
        chain(doc, it, negation, "The detour");
    } else {
        doc.cause(it.id, text![it.id, " is part of a detour that ", negation.and, " no longer takes."]);
        doc.headline(text!["Removed: ", negation.and, " now negates ", condition, " itself, and does not need it."]);
        orphaned_readers(doc, it, it.id);
    }
}

pub fn still_read(doc: &mut Doc, it: &It, negation: &Negation, reader: Option<InstId>) {
    let why = match reader {
        Some(reader) => text![reader, " still reads ", it.result(it.id)],
        None => text!["LLVM cannot tell that nothing needs ", it.result(it.id)],
    };
    doc.headline(text!["Kept: ", negation.and, " no longer needs it, but ", why, "."]);
    if let Some(reader) = reader {
        doc.arrow(reader, it.id, ArrowKind::Blocker, "");
        if it.after[reader].is_debug() {
            debug_changes_code(doc);
        }
    }
}

pub fn kept(doc: &mut Doc, it: &It, negation: &Negation, obstacle: NegationObstacle) {
    let &Negation { select, compare, and, condition, .. } = negation;
    let condition = it.operand(&condition);
    let why = match obstacle {
        NegationObstacle::CompareInOtherBlock => text![compare, " is in another block than ", and],
        NegationObstacle::SourceModifiers => text![select, " has source modifiers"],
        NegationObstacle::ConditionWritten(write) => {
            doc.arrow(write, and, ArrowKind::Blocker, "");
            text![write, " changes ", condition, " between ", select, " and ", and]
        }
        NegationObstacle::ConditionEnds(_) => text![condition, " lives on after ", select, " but not as far as ", and],
        NegationObstacle::SelectMerges([first, second]) => {
            text!["two definitions of ", it.result(select), ", ", first, " and ", second, ", meet at a join"]
        }
    };
    doc.headline(text!["Not folded into one ", code("S_ANDN2"), ": ", why, "."]);
    if let NegationObstacle::ConditionEnds(next) = obstacle {
        let cause = next.map(|next| text![" It is named next by ", next, "."]);
        doc.say(text!["LLVM takes a live range that ends in between for one that is overwritten.", cause]);
    }
    if it.id == and {
        chain(doc, it, negation, "The negation");
    }
}
