//! Why a branch on `$vcc` or on `$exec` was simplified, removed or kept.

use super::It;
use crate::explain::{Doc, code, counted, text};
use crate::ir::{InstId, Operand, Successor};
use crate::passes::peephole::{Cost, Effect, ExeczObstacle, Outcome, VCC_REACH, VccFold, VccObstacle};
use crate::records::{ArrowKind, Change, Inline, Text};

fn vcc(it: &It) -> Inline {
    it.reg(it.context.subtarget.vcc())
}

pub(super) fn commuted(doc: &mut Doc, it: &It) {
    if it.change != Change::Removed {
        doc.headline(text!["Its sources are swapped: LLVM puts ", it.exec(), " first before it looks at the other."]);
    }
}

pub(super) fn and_after_compare(doc: &mut Doc, it: &It, compare: InstId) {
    doc.headline(text!["Removed: ", compare, " already leaves 0 in ", vcc(it), " for each lane that is off."]);
    doc.say(text![it.exec(), " has not changed since, so the AND with it changes nothing."]);
    doc.arrow(compare, it.id, ArrowKind::Data, "");
}

pub(super) fn vcc_folded(doc: &mut Doc, it: &It, VccFold { branch, and, constant, is_exec, outcome }: VccFold) {
    let value = || if is_exec { text![it.exec()] } else { text!["0"] };
    doc.headline(match (it.change, outcome) {
        (_, Outcome::Always) if it.id == branch => text!["Became a jump: it is always taken."],
        (_, Outcome::Never) if it.id == branch => text!["Removed: it is never taken."],
        (_, Outcome::OnExec) if it.id == branch => {
            text!["Now tests ", it.exec(), " itself, which ", vcc(it), " equals."]
        }
        (Change::Removed, _) if it.id == and => {
            text!["Removed: only ", branch, " read its result, and no longer does."]
        }
        _ if it.id == and && it.inst().opcode == it.before[and].opcode => {
            text!["Stays, though ", branch, " no longer needs it: its result or its ", code("$scc"), " may be read."]
        }
        _ if it.id == and => {
            text!["Became a move of ", value(), ", since ", vcc(it), " may be read after ", branch, "."]
        }
        _ if Some(it.id) == constant => text!["Removed: its constant is folded into ", and, ", its only reader."],
        _ => text!["Removed: ", branch, " is now always taken, so this is never reached."],
    });
    let source = constant.map(|mov| text![" from ", mov]);
    doc.say(text![and, " combines ", it.exec(), " with a constant", source, ", so ", vcc(it), " is ", value(), "."]);
    doc.arrow(and, branch, ArrowKind::Data, "");
    if let Some(mov) = constant {
        doc.arrow(mov, and, ArrowKind::Data, "");
    }
}

pub(super) fn vcc_kept(doc: &mut Doc, it: &It, and: InstId, obstacle: VccObstacle) {
    let why = match obstacle {
        VccObstacle::TooFar { .. } => text!["LLVM looks for ", and, " only ", VCC_REACH, " instructions back"],
        VccObstacle::ExecWritten(id) => text![id, " writes ", it.exec(), " in between"],
        VccObstacle::MaskFromElsewhere => {
            text!["the mask of ", and, " comes from another block, where LLVM does not look"]
        }
        VccObstacle::MaskNotConstant(id) if id == and => text!["the mask of ", and, " is neither 0 nor -1"],
        VccObstacle::MaskNotConstant(id) => {
            text!["the mask comes from ", id, ". LLVM folds only 0, -1, and a compare into ", vcc(it), " under an AND"]
        }
    };
    doc.headline(text!["The branch on ", vcc(it), " is not simplified: ", why, "."]);
    match obstacle {
        VccObstacle::TooFar { has_debug: true } => doc.debug_may_change_code(),
        VccObstacle::ExecWritten(id) | VccObstacle::MaskNotConstant(id) => it.blocked_by(doc, id),
        _ => {}
    }
}

/// How the cost of the skipped code is weighed.
fn weighing(cost: Cost) -> Text {
    let (certain, taken) = (u64::from(Successor::CERTAIN), Successor::CERTAIN.saturating_sub(cost.not_taken));
    let percent = (100 * u64::from(taken) + certain / 2) / certain;
    match cost.limit() {
        None => text!["The edges' probabilities say that the branch is never taken, so any cost is worth it."],
        Some(limit) => text![
            "LLVM reckons ",
            cost.taken_cycles,
            " cycles for the branch if it is taken, and 1 if not. It is taken ",
            percent,
            "% of the time, so removing it pays for up to ",
            limit,
            " cycles of skipped code."
        ],
    }
}

pub(super) fn execz_removed(doc: &mut Doc, it: &It, cost: Cost) {
    let cycles = counted(cost.cycles as usize, "cycle");
    doc.headline(text!["Removed: what it skips takes only ", cycles, ", and does no harm with no lane on."]);
    let target = it.inst().operands.first().and_then(Operand::block);
    doc.say(text![
        "It skipped ",
        counted(cost.insts as usize, "instruction"),
        " on its way to ",
        target,
        ". Vector instructions do nothing while ",
        it.exec(),
        " is 0, and there is no wait, scalar store, export, message, barrier, call or lane access among them."
    ]);
    doc.say(weighing(cost));
}

pub(super) fn execz_kept(doc: &mut Doc, it: &It, branch: InstId, obstacle: ExeczObstacle) {
    let named = |id: InstId| if id == it.id { text!["this"] } else { text![id] };
    let why = match obstacle {
        ExeczObstacle::NoModel => text!["LLVM has no costs for this GPU"],
        ExeczObstacle::Backward => text!["it jumps backwards"],
        ExeczObstacle::Followed(id) => text!["LLVM cannot tell where its block leads, since ", id, " follows it"],
        ExeczObstacle::Unsafe(id, what) => text![named(id), " ", effect(what)],
        ExeczObstacle::Costly(id, cost) => {
            text!["up to ", named(id), ", what it skips already takes ", cost.cycles, " cycles"]
        }
    };
    let subject = if it.id == branch { text!["The branch"] } else { text![branch] };
    doc.headline(text![subject, " stays: ", why, "."]);
    if let ExeczObstacle::Costly(_, cost) = obstacle {
        doc.say(weighing(cost));
    }
    match obstacle {
        ExeczObstacle::Unsafe(id, _) | ExeczObstacle::Costly(id, _) => doc.arrow(id, branch, ArrowKind::Blocker, ""),
        ExeczObstacle::Followed(id) => it.blocked_by(doc, id),
        ExeczObstacle::NoModel | ExeczObstacle::Backward => {}
    }
}

fn effect(effect: Effect) -> &'static str {
    match effect {
        Effect::ConditionalBranch => "is a conditional branch, and with no lane on a loop might never be left",
        Effect::Jump => "jumps away from the skipped code",
        Effect::ScalarStore => "writes memory whether or not a lane is on",
        Effect::Return => "would end the function while other lanes still have work",
        Effect::Io => "signals other hardware, which may lock up if no lane is on",
        Effect::Call => "is a call, which might do anything",
        Effect::InlineAsm => "is inline assembly, which might do anything",
        Effect::Barrier => "takes part in a barrier, which only a wave with a lane on should do",
        Effect::ModeChange => "changes the mode register, which later lanes would feel",
        Effect::LaneAccess => "reads or writes one lane whether or not it is on",
        Effect::Wait => "is a wait, which may take any time",
        Effect::EmptyBundle => "is an empty bundle, for which LLVM mistakenly reckons billions of cycles",
        Effect::Unknown => "is unknown to mirx, so it might do anything",
    }
}
