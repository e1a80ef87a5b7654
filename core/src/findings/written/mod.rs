//! The account of a wait or a nop that the text has: what it waits for, who needs it, and why that number.

mod counts;
mod hazards;
mod llvm;

use super::Checked;
use crate::audit::written::Trials;
use crate::audit::{Audit, StepKind};
use crate::diff::Stall;
use crate::explain::{Doc, code, text};
use crate::ir::{Function, InstId};
use crate::passes::Context;
use crate::pipeline::Run;
use crate::records::Severity;

/// Of instruction `id` of the function before `stage`. It adds nothing for what is no wait and no nop.
pub fn explain(doc: &mut Doc, run: &Run, stage: usize, context: Context, id: InstId) {
    let (function, subtarget) = (run.before(stage), context.subtarget);
    let (Some(stall), Some(block)) = (Stall::of(&function[id], subtarget), function.block_of(id)) else { return };
    if function[id].opcode.is_soft_wait() {
        let words = " is only a request: the wait pass keeps as much of a soft wait as may be in flight.";
        return doc.headline(text![code(stall.spelling(subtarget)), words]);
    }
    let Ok(checked) = Checked::new(run, stage) else {
        return doc.headline(text!["Who needs this is known only once registers are allocated."]);
    };
    let program = &checked.audit.program;
    // What a fence demands is a step of its own, with the instruction that it stands at.
    let steps = program.steps(block).filter(|&step| program[step].inst == id);
    let Some(step) = steps.max_by_key(|&step| program[step].kind == StepKind::Wait) else { return };
    let setting = run.hazard_setting(stage);
    let effective = program[step].effects.wait;
    if !program.order().contains(&block) {
        doc.headline(text!["No path leads here, so nothing needs this."]);
    } else if stall.wait_states > 0 || stall.alu.is_some() {
        hazards::explain(doc, &checked, setting, id);
    } else if function[id].encoded_wait(subtarget).is_some_and(|encoded| encoded != effective) {
        doc.headline(match effective.is_empty() {
            true => text!["A register is added to its count, so it is not sure to wait for anything."],
            false => text!["This GPU ignores the immediate, and waits for ", code(effective.spelling(subtarget)), "."],
        });
    } else if stall.wait.is_empty() {
        doc.headline(text!["It waits for nothing: each of its counts is the most that the counter holds."]);
    } else {
        let fences = run.fences(stage);
        let audit_of = |function: &Function| Audit::of(function, subtarget, &fences, setting);
        let mut trials = Trials::new(function, subtarget, &audit_of, checked.audit, step);
        let counts: Vec<_> = stall.wait.iter().map(|(counter, count)| trials.count(counter, count)).collect();
        counts::explain(doc, &checked, id, &counts);
        if checked.is_complete() {
            llvm::explain(doc, function, context, id, &counts);
        }
        counts::draw(doc, &checked, &counts);
    }
    if !checked.is_complete() {
        doc.callout(Severity::Warning, text!["Some of this function was not understood, and may need this too."]);
    }
    doc.identify_blocks(function);
}
