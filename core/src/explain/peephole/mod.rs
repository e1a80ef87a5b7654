//! Why `si-pre-emit-peephole` changed an instruction, and what kept it from doing so.

mod branches;

use super::{Doc, Subject, code, counted, text};
use crate::ir::InstId;
use crate::passes::peephole::{INDEX_MODE_REACH, IndexObstacle, Reason, Shadow, UnpackObstacle};
use crate::records::ArrowKind;

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    let mut has_folded = false;
    // The last entry decides the instruction's fate, so it speaks first.
    for entry in it.entries().rev() {
        match entry.reason {
            Reason::Commuted => branches::commuted(doc, it),
            Reason::AndAfterCompare { compare } => branches::and_after_compare(doc, it, compare),
            Reason::VccFolded(_) if has_folded => {}
            Reason::VccFolded(fold) => {
                branches::vcc_folded(doc, it, fold);
                has_folded = true;
            }
            Reason::VccKept { and, obstacle } => branches::vcc_kept(doc, it, and, obstacle),
            Reason::ExeczRemoved(cost) => branches::execz_removed(doc, it, cost),
            Reason::ExeczKept { branch, obstacle } => branches::execz_kept(doc, it, branch, obstacle),
            Reason::IndexModeMerged { first, second } => index_mode_merged(doc, it, first, second),
            Reason::IndexModeKept { first, obstacle } => index_mode_kept(doc, it, first, obstacle),
            Reason::Unpacked { packed, shadow } => unpacked(doc, it, packed, shadow),
            Reason::KeptPacked { mfma, obstacle } => kept_packed(doc, it, mfma, obstacle),
        }
    }
}

fn index_mode_merged(doc: &mut Doc, it: &It, first: InstId, second: InstId) {
    doc.headline(match it.id == second {
        true => text!["Removed: ", first, " has set the same index mode, which now stays on."],
        false => text!["Removed: ", second, " would turn the same index mode on again."],
    });
    doc.say(text![
        "Nothing in between changes the index or ",
        code("$m0"),
        ", or names a VGPR that the mode would offset."
    ]);
    doc.arrow(first, it.id, ArrowKind::Order, "index mode");
}

fn index_mode_kept(doc: &mut Doc, it: &It, first: InstId, obstacle: IndexObstacle) {
    let why = match obstacle {
        IndexObstacle::TooFar { distance, debug: 0 } => {
            text!["it is ", distance, " instructions on, and LLVM looks ", INDEX_MODE_REACH, " ahead"]
        }
        IndexObstacle::TooFar { distance, debug } => text![
            "it is ",
            distance,
            " instructions on, counting ",
            counted(debug, "debug instruction"),
            ", and LLVM looks ",
            INDEX_MODE_REACH,
            " ahead"
        ],
        IndexObstacle::OtherOperands => text!["its index or its mode differs"],
        IndexObstacle::Writer(id) => text![id, " changes the index or the mode in between"],
        IndexObstacle::NamesVgpr(id) => text![id, " names a VGPR in between, which index mode would offset"],
    };
    doc.headline(text!["Not merged with ", first, ": ", why, "."]);
    match obstacle {
        IndexObstacle::TooFar { distance, debug } if distance - debug <= INDEX_MODE_REACH => {
            doc.debug_may_change_code()
        }
        IndexObstacle::Writer(id) | IndexObstacle::NamesVgpr(id) => it.blocked_by(doc, id),
        _ => {}
    }
}

fn unpacked(doc: &mut Doc, it: &It, packed: InstId, Shadow { mfma, cycles, used }: Shadow) {
    doc.headline(match it.id == packed {
        true => text!["Split into two plain instructions, which can issue while ", mfma, " runs."],
        false => text!["One half of ", packed, ". Unlike the packed form, it can issue while ", mfma, " runs."],
    });
    doc.say(text![
        "The MFMA keeps its unit busy for ",
        cycles,
        " cycles. The instructions after it, up to both halves, take ",
        used,
        " to issue, and none of them touches its result."
    ]);
    doc.arrow(mfma, it.id, ArrowKind::Order, format!("{used} of {cycles} cycles"));
}

fn kept_packed(doc: &mut Doc, it: &It, mfma: InstId, obstacle: UnpackObstacle) {
    let (at, what) = match obstacle {
        UnpackObstacle::PastShadow(id) => (id, "issues too late, when the MFMA is all but over"),
        UnpackObstacle::NeverCoissues(id) => (id, "cannot issue beside an MFMA, and would wait for it anyway"),
        UnpackObstacle::UsesResult(id) => (id, "touches the MFMA's result, and would wait for it anyway"),
        UnpackObstacle::Clobbers(id) => (id, "would overwrite a source of its high half with its low half"),
    };
    let subject = if at == it.id { text!["it"] } else { text![at] };
    doc.headline(text!["Stays packed after ", mfma, ": ", subject, " ", what, "."]);
    it.blocked_by(doc, at);
}
