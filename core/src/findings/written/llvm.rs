//! What LLVM would write in the place of one written wait, and why if that is not what is safe.

use std::iter::successors;

use crate::audit::written::Count;
use crate::explain::{Doc, code, text};
use crate::ir::{Editor, Function, Inst, InstId};
use crate::passes::Context;
use crate::passes::waitcnt::recompute::is_prefix;
use crate::pipeline::{Pass, Surroundings, Trait};
use crate::progress::Monitor;
use crate::records::{Change, Part, RowKey};
use crate::syntax::mir::Printer;
use crate::target::{Counter, Prop, Wait, op};

/// Takes out the wait and those beside it, and runs the wait pass. All other waits stay as they are.
pub fn explain(doc: &mut Doc, function: &Function, context: Context, wait: InstId, counts: &[Count]) {
    let subtarget = context.subtarget;
    let (Some(pass), Some(block)) = (Pass::all().find(|pass| pass.has(Trait::PlacesWaits)), function.block_of(wait))
    else {
        return;
    };
    if counts.iter().any(|count| !Counter::WAITCNT.contains(&count.counter)) {
        return doc.say(text!["LLVM's wait pass leaves this counter to the programmer."]);
    }
    let is_between = |inst: &Inst| {
        inst.encoded_wait(subtarget).is_some() || is_prefix(inst) || inst.has(Prop::META) || inst.opcode == op::BUNDLE
    };
    let above = function.insts_before(wait).find(|&id| !is_between(&function[id]));
    let waits_here = |function: &Function| -> Vec<(InstId, Wait)> {
        let first = above.map_or(function.first(block), |above| function.next(above));
        let between = successors(first, |&id| function.next(id)).take_while(|&id| is_between(&function[id]));
        between.filter_map(|id| Some((id, function[id].encoded_wait(subtarget)?))).collect()
    };

    let mut before = function.clone();
    let mut editor = Editor::new(&mut before, false);
    waits_here(function).into_iter().for_each(|(id, _)| editor.remove(id, || ()));
    let mut after = before.clone();
    let (log, _) = pass.on_mir.run(&mut after, &context, &Monitor::default(), true);
    let mut placed = waits_here(&after);
    // Of the waits beside this one, each has its own account.
    if waits_here(function).len() > 1 {
        placed.retain(|(_, placed)| counts.iter().any(|count| placed.has(count.counter)));
    }

    let all = placed.iter().fold(Wait::NONE, |all, (_, placed)| all.combine(*placed));
    let is_safest = |count: &Count| count.unserved.is_none() && all.get(count.counter) == count.largest;
    if placed.is_empty() {
        let serves_no_register =
            |count: &Count| count.dependents.iter().chain(&count.unserved).all(|it| it.race().is_none());
        let why = match counts.iter().all(serves_no_register) {
            true => " A compiler's wait of this kind comes from a fence, a volatile access or an intrinsic.",
            false => " It waits directly before the instruction that needs a register.",
        };
        return doc.say(text!["LLVM's wait pass would write no wait here.", why]);
    } else if counts.iter().all(is_safest) {
        let is_same = all.iter().eq(counts.iter().map(|count| (count.counter, count.written)));
        let what = if is_same { text!["the same"] } else { text![code(all.spelling(subtarget))] };
        return doc.say(text!["LLVM would write ", what, " here."]);
    }
    let printer = &Printer::new(&after, subtarget);
    for (id, _) in placed {
        let mut reasons = Doc::default();
        log.explain(
            &mut reasons,
            Surroundings { before: &before, after: &after, context, printer },
            id,
            Change::Inserted,
        );
        let is_new = |key: RowKey| key.heading().is_none() && key.0 as usize >= function.id_count();
        reasons.rekey(&|key| Some(if is_new(key) { wait.into() } else { key }));
        doc.say(text!["LLVM would write ", reasons.section.headline]);
        // The first paragraph says why that number. What the hardware needs has been said.
        doc.section.parts.extend(reasons.section.parts.into_iter().find(|part| matches!(part, Part::Paragraph(_))));
        if doc.arrows.is_empty() {
            doc.arrows = reasons.arrows;
        }
    }
}
