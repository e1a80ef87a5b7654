//! Which instructions `si-optimize-exec-masking` fused, why the result is the same, and what kept it from a near miss.

use super::{Doc, Subject, code, text};
use crate::ir::InstId;
use crate::passes::exec_mask_post_ra::{
    COMPARE_REACH, COPY_FROM_EXEC_REACH, CmpxObstacle, LAST_WRITE_REACH, Reason, SaveExecObstacle, Sequence,
};
use crate::records::{ArrowKind, Change};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    // The last entry decides the instruction's fate, so it speaks first.
    for entry in it.entries().rev() {
        match entry.reason {
            Reason::NoLongerTerminator if it.change == Change::Removed => {}
            Reason::NoLongerTerminator => doc.headline(text![
                "No longer a terminator. It was one only to keep the ",
                "register allocator's spills above it, where all of the block's lanes are still on."
            ]),
            Reason::SaveExec(sequence) => save_exec(doc, it, sequence),
            Reason::NoSaveExec(sequence, obstacle) => no_save_exec(doc, it, sequence, obstacle),
            Reason::ElseFused { or, xor } => else_fused(doc, it, or, xor),
            Reason::ElseKept { or, xor, between } => {
                doc.headline(text![
                    or,
                    " and ",
                    xor,
                    " would become one ",
                    code("S_ANDN2_SAVEEXEC"),
                    ", but ",
                    between,
                    " stands between them."
                ]);
                it.blocked_by(doc, between);
            }
            Reason::Cmpx { compare, save } => cmpx(doc, it, compare, save),
            Reason::NoCmpx { compare, save, obstacle } => no_cmpx(doc, it, compare, save, obstacle),
        }
    }
    if doc.is_empty() && it.change == Change::Same && it.before[it.id].operands != it.inst().operands {
        doc.headline(text![
            "It lost a ",
            code("killed"),
            " flag: a compare that reads the register moved down to become a ",
            code("V_CMPX"),
            ", and LLVM then drops such flags in the whole function."
        ]);
    }
}

fn save_exec(doc: &mut Doc, it: &It, Sequence { copy_from, operation, copy_to }: Sequence) {
    let new = || it.result(operation);
    let Some(copy_from) = copy_from else {
        doc.headline(match it.id == operation {
            true => text!["Now writes ", it.exec(), " itself, in place of ", copy_to, "."],
            false => text!["Removed: ", operation, " now writes ", it.exec(), " itself."],
        });
        doc.say(text!["The copy came straight after it, and was the last to read ", new(), "."]);
        return doc.arrow(operation, copy_to, ArrowKind::Data, "");
    };
    doc.headline(match it.id {
        id if id == operation => {
            text!["Now also saves and sets ", it.exec(), ", in place of ", copy_from, " and ", copy_to, "."]
        }
        id if id == copy_from => {
            text!["Removed: ", operation, " now saves ", it.exec(), " in ", it.result(copy_from), "."]
        }
        id if id == copy_to => text!["Removed: ", operation, " now writes ", it.exec(), " itself."],
        _ => text!["Now reads ", it.exec(), ": ", operation, " puts its result there, and no longer in ", new(), "."],
    });
    doc.list(
        "Why that is the same",
        [
            text!["Nothing reads ", it.result(copy_from), " before the operation, so it may be saved later."],
            text!["Nothing reads ", it.exec(), " between the operation and the copy, so it may change sooner."],
            text![new(), " is live into no successor, so it need not be written."],
        ],
    );
    doc.arrow(copy_from, operation, ArrowKind::Data, "");
    doc.arrow(operation, if it.id == operation || it.id == copy_from { copy_to } else { it.id }, ArrowKind::Data, "");
}

fn no_save_exec(doc: &mut Doc, it: &It, Sequence { operation, copy_to, .. }: Sequence, obstacle: SaveExecObstacle) {
    use SaveExecObstacle::*;
    let new = it.result(operation);
    let why = match obstacle {
        LiveOut(block) => text![new, " is live into ", block, ", and would no longer be written"],
        ReadsSaved(id) => text![id, " reads the saved mask before the operation would save it"],
        ReadsExec(id) => text![id, " must still see the old ", it.exec()],
        OtherWriter(id) => text![id, " writes ", new, " too"],
        OtherCopy(id) => {
            text!["LLVM looks only at the nearest copy of ", it.exec(), ", ", id, ", which it does not read"]
        }
        NoCopy => text![
            "it reads neither ",
            it.exec(),
            " nor a copy of it from the ",
            COPY_FROM_EXEC_REACH,
            " instructions above, debug instructions included"
        ],
        NotAdjacent(id) => text![id, " stands between them"],
        NotKilled => text!["the copy does not mark ", new, " as ", code("killed"), ", so it may be read again"],
        NotCommutable => {
            text!["the saved mask is its second source, and it does not commute. LLVM then skips all later blocks"]
        }
        ConstantMask => text!["its other source is a constant, for which llc would read an arbitrary register"],
    };
    doc.headline(text![operation, " is not fused with ", copy_to, ": ", why, "."]);
    if let ReadsSaved(id) | ReadsExec(id) | OtherWriter(id) | OtherCopy(id) | NotAdjacent(id) = obstacle {
        it.blocked_by(doc, id);
    }
}

fn else_fused(doc: &mut Doc, it: &It, or: InstId, xor: InstId) {
    doc.headline(match it.id == or {
        true => text!["Now does the work of ", xor, " too: it switches to the lanes of the else side."],
        false => text!["Removed: ", or, " now switches to the lanes of the else side by itself."],
    });
    doc.say(text![
        "The two computed ",
        code("(mask | exec) ^ exec"),
        ", which is ",
        code("mask & ~exec"),
        ". The old mask is still saved in ",
        it.result(or),
        "."
    ]);
    doc.arrow(or, xor, ArrowKind::Data, "");
}

fn cmpx(doc: &mut Doc, it: &It, compare: InstId, save: InstId) {
    let fused = it.after.next(save);
    doc.headline(match it.id {
        id if id == compare => text!["Removed: ", fused, " now makes this comparison straight into ", it.exec(), "."],
        id if id == save => text!["Now only saves ", it.exec(), ": ", fused, " sets it."],
        _ => text![
            "Compares straight into ",
            it.exec(),
            ", in place of ",
            compare,
            " and an ",
            code("S_AND_SAVEEXEC"),
            "."
        ],
    });
    doc.say(text!["The scalar unit then need not wait for a result of the vector unit."]);
    doc.list(
        "Why that is the same",
        [
            text!["A compare gives 0 for each lane that is off, so the AND with ", it.exec(), " changed nothing."],
            text!["Nothing on the way down writes ", it.exec(), " or the compare's sources."],
            text!["Nothing else reads ", it.result(compare), "."],
        ],
    );
    doc.arrow(compare, fused.unwrap_or(save), ArrowKind::Data, "");
}

fn no_cmpx(doc: &mut Doc, it: &It, compare: InstId, save: InstId, obstacle: CmpxObstacle) {
    use CmpxObstacle::*;
    let mask = it.result(compare);
    let why = match obstacle {
        FarFromEnd => text!["LLVM searches only a block's last ", LAST_WRITE_REACH, " instructions"],
        FarFromCompare => text!["LLVM searches only ", COMPARE_REACH, " instructions back for the compare"],
        NoCmpxForm => text!["LLVM does that only for plain compares in the ", code("_e64"), " encoding"],
        ExecWritten(id) => text![id, " writes ", it.exec(), " in between"],
        SourceWritten(id) => text![id, " overwrites a source before the compare would read it"],
        ResultRead(id) => text![id, " also reads ", mask, ", which would no longer be written"],
        LiveOut(block) => text![mask, " is live into ", block, ", and would no longer be written"],
        ReservedResult => text![mask, " is a reserved register, so LLVM takes it to be in use"],
    };
    doc.headline(text![compare, " and ", save, " become no ", code("V_CMPX"), ": ", why, "."]);
    if let ExecWritten(id) | SourceWritten(id) | ResultRead(id) = obstacle {
        it.blocked_by(doc, id);
    }
}
