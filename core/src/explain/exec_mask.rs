//! Why `si-optimize-exec-masking-pre-ra` removed or rewrote an instruction, and what kept it from doing so.

use super::{Doc, Index, Subject, code, counted, listed, liveness, text};
use crate::ir::{Action, InstId};
use crate::passes::exec_mask::{
    CopyObstacle, ElseBlock, ElseObstacle, EndObstacle, Negation, NegationObstacle, Reason, SCAN_LIMIT, ScalarNegation,
    Stop,
};
use crate::records::{ArrowKind, Severity, Text};
use crate::target::Role;

type It<'a> = Subject<'a, Reason>;

/// A longer path is cut short.
const MAX_BLOCKS: usize = 12;

/// What only the whole log and the whole result show.
struct Aftermath {
    /// For each end of the program, the instructions that were removed before it.
    swept: Index,
    /// For each virtual register that has no definition left, the instructions that read it.
    orphaned: Index,
}

fn aftermath<'a>(it: &It<'a>) -> &'a Aftermath {
    it.kept(|| {
        let swept = it.log.iter().filter_map(|entry| match entry.reason {
            Reason::Unobserved { end, .. } => Some((end.0, entry.inst.0)),
            _ => None,
        });
        let (mut is_defined, mut reads) = (vec![false; it.after.virts.len()], Vec::new());
        for id in it.after.all_insts().filter(|&id| !it.after[id].is_debug()) {
            for operand in it.after[id].regs() {
                let Some(reg) = operand.reg.virt() else { continue };
                is_defined[reg.index()] |= operand.is_def();
                reads.extend((operand.is_use() && operand.reads()).then_some((reg.0, id.0)));
            }
        }
        reads.retain(|&(reg, _)| !is_defined[reg as usize]);
        Aftermath { swept: Index::new(swept.collect()), orphaned: Index::new(reads) }
    })
}

pub fn explain(doc: &mut Doc, it: &It) {
    let stops: Vec<Stop> = (it.entries())
        .filter_map(|entry| match entry.reason {
            Reason::Stopped { end, stop } if end == it.id && stop.at != end => Some(stop),
            _ => None,
        })
        .collect();
    // The last edit decides the instruction's fate, so it speaks first.
    let (notes, edits): (Vec<_>, Vec<_>) = it.entries().partition(|entry| entry.action == Action::Note);
    let is_swept = edits.iter().any(|entry| matches!(entry.reason, Reason::Unobserved { .. }));
    let mut has_stopped = false;
    for entry in edits.into_iter().rev().chain(notes.into_iter().filter(|_| !is_swept)) {
        match &entry.reason {
            Reason::Renamed(renamed) => liveness::renamed(doc, it, renamed),
            &Reason::Unobserved { end, stop } => unobserved(doc, it, end, stop),
            &Reason::Stopped { end, stop } if stop.at == it.id && !std::mem::replace(&mut has_stopped, true) => {
                stopper(doc, it, end, stop);
            }
            Reason::Stopped { .. } => {}
            Reason::Negated(negation) => negated(doc, it, negation),
            Reason::StillRead { negation, reader } => still_read(doc, it, negation, *reader),
            Reason::NotNegated(negation, obstacle) => not_negated(doc, it, negation, *obstacle),
            &Reason::ScalarNegation(chain) => scalar_negation(doc, chain),
            Reason::ElseFolded(block) => else_folded(doc, it, block),
            Reason::ElseKept(block, obstacle) => else_kept(doc, it, block, *obstacle),
            &Reason::CopyFolded { copy, reader } => copy_folded(doc, it, copy, reader),
            &Reason::CopyKept(obstacle) => copy_kept(doc, it, obstacle),
        }
    }
    if !stops.is_empty() {
        program_end(doc, it, &stops);
    }
    liveness::flags(doc, it);
}

/// The first register that an instruction defined, before the pass.
fn result(it: &It, id: InstId) -> Text {
    text![it.before[id].defs().next().map(|def| code(it.reg(def.reg, def.sub)))]
}

fn exec(it: &It) -> Text {
    text![code(it.reg(it.context.subtarget.exec(), None))]
}

/// What is true of an obstacle, to follow "it".
fn effect(obstacle: EndObstacle) -> &'static str {
    match obstacle {
        EndObstacle::Store => "may write memory",
        EndObstacle::Call => "is a call",
        EndObstacle::ControlFlow => "does not let control fall through",
        EndObstacle::SideEffects => "has side effects",
        EndObstacle::VolatileLoad => "is a volatile load",
        EndObstacle::AtomicLoad => "is an atomic load",
        EndObstacle::LoadWithoutMemoryOperand => "is a load with no memory operand, so it might be volatile",
        EndObstacle::UnknownOpcode => "is unknown to mirx, so it might do anything",
        EndObstacle::Branch => "is a conditional or indirect branch",
        EndObstacle::OtherSuccessor => "ends a block that can also lead elsewhere",
        EndObstacle::ImplicitOperands => "has implicit operands, whose definitions must stay",
        EndObstacle::AfterEnd => "comes after the end of the program",
    }
}

fn debug_changes_code(doc: &mut Doc) {
    doc.callout(Severity::Warning, text!["Without debug instructions, LLVM would generate other code here."]);
}

fn scalar_negation(doc: &mut Doc, ScalarNegation { select, compare, branch }: ScalarNegation) {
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

fn unobserved(doc: &mut Doc, it: &It, end: InstId, stop: Option<Stop>) {
    doc.cause(it.id, text!["The wave ends at ", end, ", and nothing that is left on the way there needs ", it.id, "."]);
    if doc.is_played {
        doc.arrow(end, it.id, ArrowKind::Blocker, "");
    }
    doc.headline(text!["Removed: it only writes registers, and the wave ends at ", end, " before that can matter."]);
    let (from, to) = (it.before.block_of(it.id), it.before.block_of(end));
    if from != to && !doc.brief {
        let next = |&block: &_| it.before.successors(block).next();
        let mut way = std::iter::successors(from, next);
        let blocks: Vec<_> = way.by_ref().take(MAX_BLOCKS).collect();
        let is_cut = way.next().is_some();
        doc.path(if is_cut { "The start of the only way there" } else { "Its block leads nowhere else" }, blocks);
    }
    if let Some(Stop { at, obstacle }) = stop {
        doc.say(text!["Removal goes upwards from the end. It stops at ", at, ", which ", effect(obstacle), "."]);
    }
}

fn stopper(doc: &mut Doc, it: &It, end: InstId, Stop { obstacle, .. }: Stop) {
    match obstacle {
        EndObstacle::ImplicitOperands => {
            doc.headline(text!["Nothing before it is removed: it ", effect(obstacle), "."])
        }
        EndObstacle::AfterEnd => {
            doc.headline(text!["Nothing before ", end, " is removed, since this follows it."]);
            debug_changes_code(doc);
        }
        _ => {
            doc.headline(text!["The removal of dead code before ", end, " stops here: it ", effect(obstacle), "."]);
            doc.say(text!["Everything above it stays, even what nothing reads."]);
            doc.arrow(it.id, end, ArrowKind::Blocker, "");
        }
    }
}

fn program_end(doc: &mut Doc, it: &It, stops: &[Stop]) {
    doc.headline(match aftermath(it).swept.of(it.id.0).len() {
        0 => text!["Nothing before it can be removed."],
        count => text!["The wave ends here, so the pass removes ", counted(count, "instruction"), " before it."],
    });
    doc.list("What stopped the removal", stops.iter().map(|stop| text![stop.at, " ", effect(stop.obstacle), "."]));
    for stop in stops {
        doc.arrow(stop.at, it.id, ArrowKind::Blocker, "");
    }
}

fn chain(doc: &mut Doc, it: &It, &Negation { select, compare, and, branch, condition }: &Negation, title: &str) {
    let condition = it.reg(condition.reg, condition.sub);
    let steps = [
        text![select, " turns ", code(condition), " into 1 or 0 in each lane."],
        text![compare, " is true in the lanes that got 0."],
        text!["An AND with ", exec(it), " keeps the active lanes."],
        text![branch, " tests whether any is left."],
    ];
    doc.story(title, steps);
    for (from, to) in [(select, compare), (compare, and), (and, branch)] {
        let value = it.before[from].defs().next().map(|def| it.reg(def.reg, def.sub));
        doc.arrow(from, to, ArrowKind::Data, value.unwrap_or_default());
    }
}

fn negated(doc: &mut Doc, it: &It, negation: &Negation) {
    let condition = code(it.reg(negation.condition.reg, negation.condition.sub));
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

/// Warns of what still reads the virtual register that `id` defined, where that register has no definition left.
fn orphaned_readers(doc: &mut Doc, it: &It, id: InstId) {
    let Some(reg) = it.before[id].defs().next().and_then(|def| def.reg.virt()).filter(|_| !doc.brief) else { return };
    let mut readers: Vec<_> = aftermath(it).orphaned.of(reg.0).take(5).map(InstId).collect();
    readers.dedup();
    if !readers.is_empty() {
        let words = text![code(it.reg(reg, None)), " has no definition left, yet is still read by ", listed(readers)];
        doc.callout(Severity::Error, text![words, ". llc makes the same mistake."]);
    }
}

fn still_read(doc: &mut Doc, it: &It, negation: &Negation, reader: Option<InstId>) {
    let why = match reader {
        Some(reader) => text![reader, " still reads ", result(it, it.id)],
        None => text!["LLVM cannot tell that nothing needs ", result(it, it.id)],
    };
    doc.headline(text!["Kept: ", negation.and, " no longer needs it, but ", why, "."]);
    if let Some(reader) = reader {
        doc.arrow(reader, it.id, ArrowKind::Blocker, "");
        if it.after[reader].is_debug() {
            debug_changes_code(doc);
        }
    }
}

fn not_negated(doc: &mut Doc, it: &It, negation: &Negation, obstacle: NegationObstacle) {
    let &Negation { select, compare, and, condition, .. } = negation;
    let condition = code(it.reg(condition.reg, condition.sub));
    let why = match obstacle {
        NegationObstacle::CompareInOtherBlock => text![compare, " is in another block than ", and],
        NegationObstacle::SourceModifiers => text![select, " has source modifiers"],
        NegationObstacle::ConditionWritten(write) => {
            doc.arrow(write, and, ArrowKind::Blocker, "");
            text![write, " changes ", condition, " between ", select, " and ", and]
        }
        NegationObstacle::ConditionEnds(_) => text![condition, " lives on after ", select, " but not as far as ", and],
        NegationObstacle::SelectMerges([first, second]) => {
            text!["two definitions of ", result(it, select), ", ", first, " and ", second, ", meet at a join"]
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

fn else_folded(doc: &mut Doc, it: &It, &ElseBlock { save, and, xor }: &ElseBlock) {
    doc.cause(it.id, text![and, " masks with ", exec(it), ", which has not changed since ", save, "."]);
    if it.id == and {
        doc.headline(text![
            "Removed: nothing writes ",
            exec(it),
            " since ",
            save,
            ", so masking with it changes nothing."
        ]);
    } else {
        doc.headline(text!["It now defines ", result(it, and), " for ", xor, " directly, as ", and, " is removed."]);
    }
    doc.say(text![
        "An else block masks its saved lanes with ",
        exec(it),
        " in case some were switched off on the way to ",
        xor,
        ". Here none can be."
    ]);
    let saved = it.before[save].reg(Role::Sdst).map(|def| def.reg);
    if it.before[and].reg(Role::Src1).map(|source| source.reg) != saved {
        let words = text![and, " did not read ", result(it, save), ". LLVM does not check that."];
        doc.callout(Severity::Warning, words);
    }
    orphaned_readers(doc, it, save);
    doc.arrow(save, xor, ArrowKind::Data, "");
}

fn else_kept(doc: &mut Doc, it: &It, &ElseBlock { save, and, .. }: &ElseBlock, obstacle: ElseObstacle) {
    let (ElseObstacle::NotFirst(culprit) | ElseObstacle::ExecWritten(culprit)) = obstacle;
    doc.headline(match obstacle {
        ElseObstacle::NotFirst(_) => {
            text!["Kept: the fold needs ", save, " to open the block, but ", culprit, " does."]
        }
        ElseObstacle::ExecWritten(_) => text!["Kept: ", culprit, " writes ", exec(it), " after ", save, "."],
    });
    doc.arrow(culprit, and, ArrowKind::Blocker, "");
    let mut earlier = std::iter::successors(it.before.prev(save), |&id| it.before.prev(id));
    if matches!(obstacle, ElseObstacle::NotFirst(_)) && earlier.all(|id| it.before[id].is_debug()) {
        debug_changes_code(doc);
    }
}

fn copy_folded(doc: &mut Doc, it: &It, copy: InstId, reader: InstId) {
    doc.cause(it.id, text![copy, " copies ", exec(it), " for one reader only, ", reader, "."]);
    if it.id == copy {
        doc.headline(text!["Removed: its only reader, ", reader, ", now reads ", exec(it), " itself."]);
    } else {
        doc.headline(text![exec(it), " replaces ", result(it, copy), ", which ", copy, " copied from it."]);
    }
    doc.arrow(copy, reader, ArrowKind::Data, it.reg(it.context.subtarget.exec(), None));
    let after_copy = || std::iter::successors(it.before.next(copy), |&id| it.before.next(id));
    let write =
        after_copy().take_while(|&id| id != reader).find(|&id| it.before[id].defines_phys(it.context.subtarget.exec()));
    if let Some(write) = write.filter(|_| after_copy().any(|id| id == reader)) {
        let words = text![write, " changes ", exec(it), " before ", reader, " reads it. llc makes the same mistake."];
        doc.callout(Severity::Error, words);
    }
}

fn copy_kept(doc: &mut Doc, it: &It, obstacle: CopyObstacle) {
    let saved = || result(it, it.id);
    let (why, culprit) = match obstacle {
        CopyObstacle::NoSuccessors => (text!["copies are only folded in blocks that have a successor"], None),
        CopyObstacle::TooEarly { following, .. } => (
            text!["only the last ", SCAN_LIMIT, " instructions of a block are searched, and ", following, " follow it"],
            None,
        ),
        CopyObstacle::LaterCopy(later) => (text!["only the block's last copy, ", later, ", is tried"], Some(later)),
        CopyObstacle::NoReader => (text!["nothing reads ", saved()], None),
        CopyObstacle::SeveralReaders([first, second]) if first == second => {
            (text![first, " reads ", saved(), " twice"], Some(first))
        }
        CopyObstacle::SeveralReaders([first, second]) => {
            (text!["both ", first, " and ", second, " read ", saved()], Some(second))
        }
        CopyObstacle::ReaderInOtherBlock(reader) => (text![reader, " is in another block"], Some(reader)),
        CopyObstacle::UndeclaredOperand(reader) => {
            (text![reader, " has ", saved(), " as an implicit or variadic operand"], Some(reader))
        }
        CopyObstacle::WrongClass(reader) => (text!["that operand of ", reader, " cannot be ", exec(it)], Some(reader)),
        CopyObstacle::ConstantBus(reader) => {
            (text![reader, " has more scalar operands than the constant bus carries"], Some(reader))
        }
    };
    doc.headline(text!["This copy of ", exec(it), " is not folded into its reader: ", why, "."]);
    if let Some(culprit) = culprit {
        doc.arrow(culprit, it.id, ArrowKind::Blocker, "");
    }
    if let CopyObstacle::TooEarly { following, debug } = obstacle
        && following - debug < SCAN_LIMIT
    {
        let words = text!["LLVM counts debug instructions too. Without those ", debug, ", it would try this copy."];
        doc.callout(Severity::Warning, words);
    }
}
