//! Why `si-optimize-exec-masking-pre-ra` removed or rewrote an instruction, and what kept it from doing so.

mod else_branch;
mod exec_copy;
mod negation;
mod program_end;

use super::{Doc, Index, Subject, listed, liveness, text};
use crate::ir::{Action, InstId};
use crate::passes::exec_mask::{Reason, Stop};
use crate::records::Severity;

type It<'a> = Subject<'a, Reason>;

/// A warning names at most this many readers.
const MAX_READERS: usize = 5;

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
        let (mut is_defined, mut reads) = (vec![false; it.after.virts().len()], Vec::new());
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
    let (mut notes, edits): (Vec<_>, Vec<_>) = it.entries().partition(|entry| entry.action == Action::Note);
    if edits.iter().any(|entry| matches!(entry.reason, Reason::Unobserved { .. })) {
        notes.clear();
    }
    let mut has_stopped = false;
    for entry in edits.into_iter().rev().chain(notes) {
        match &entry.reason {
            Reason::Renamed(renamed) => liveness::renamed(doc, it, renamed),
            &Reason::Unobserved { end, stop } => program_end::removed(doc, it, end, stop),
            &Reason::Stopped { end, stop } if stop.at == it.id && !std::mem::replace(&mut has_stopped, true) => {
                program_end::obstacle(doc, it, end, stop);
            }
            Reason::Stopped { .. } => {}
            Reason::Negated(chain) => negation::folded(doc, it, chain),
            Reason::StillRead { negation, reader } => negation::still_read(doc, it, negation, *reader),
            Reason::NotNegated(negation, obstacle) => negation::kept(doc, it, negation, *obstacle),
            &Reason::ScalarNegation(chain) => negation::scalar(doc, chain),
            Reason::ElseFolded(block) => else_branch::folded(doc, it, block),
            Reason::ElseKept(block, obstacle) => else_branch::kept(doc, it, block, *obstacle),
            &Reason::CopyFolded { copy, reader } => exec_copy::folded(doc, it, copy, reader),
            &Reason::CopyKept(obstacle) => exec_copy::kept(doc, it, obstacle),
        }
    }
    if !stops.is_empty() {
        program_end::end(doc, it, &stops);
    }
    liveness::flags(doc, it);
}

fn debug_changes_code(doc: &mut Doc) {
    doc.callout(Severity::Warning, text!["Without debug instructions, LLVM would generate other code here."]);
}

/// Warns of what still reads the virtual register that `id` defined, where that register has no definition left.
fn orphaned_readers(doc: &mut Doc, it: &It, id: InstId) {
    if doc.brief {
        return;
    }
    let Some(reg) = it.before[id].defs().next().and_then(|def| def.reg.virt()) else { return };
    let mut readers: Vec<_> = aftermath(it).orphaned.of(reg.0).take(MAX_READERS).map(InstId).collect();
    readers.dedup();
    if !readers.is_empty() {
        let words = text![it.reg(reg), " has no definition left, yet is still read by ", listed(readers)];
        doc.callout(Severity::Error, text![words, ". llc makes the same mistake."]);
    }
}
