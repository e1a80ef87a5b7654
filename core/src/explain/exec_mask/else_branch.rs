//! The guard of an else block.

use super::{It, debug_changes_code, orphaned_readers};
use crate::explain::{Doc, text};
use crate::passes::exec_mask::{ElseBlock, ElseObstacle};
use crate::records::{ArrowKind, Severity};
use crate::target::Role;

pub fn folded(doc: &mut Doc, it: &It, &ElseBlock { save, and, xor }: &ElseBlock) {
    doc.cause(it.id, text![and, " masks with ", it.exec(), ", which has not changed since ", save, "."]);
    if it.id == and {
        doc.headline(text![
            "Removed: nothing writes ",
            it.exec(),
            " since ",
            save,
            ", so masking with it changes nothing."
        ]);
    } else {
        doc.headline(text!["It now defines ", it.result(and), " for ", xor, " directly, as ", and, " is removed."]);
    }
    doc.say(text![
        "An else block masks its saved lanes with ",
        it.exec(),
        " in case some were switched off on the way to ",
        xor,
        ". Here none can be."
    ]);
    let saved = it.before[save].reg(Role::Sdst).map(|def| def.reg);
    if it.before[and].reg(Role::Src1).map(|source| source.reg) != saved {
        let words = text![and, " did not read ", it.result(save), ". LLVM does not check that."];
        doc.callout(Severity::Warning, words);
    }
    orphaned_readers(doc, it, save);
    doc.arrow(save, xor, ArrowKind::Data, "");
}

pub fn kept(doc: &mut Doc, it: &It, &ElseBlock { save, and, .. }: &ElseBlock, obstacle: ElseObstacle) {
    let (ElseObstacle::NotFirst(culprit) | ElseObstacle::ExecWritten(culprit)) = obstacle;
    doc.headline(match obstacle {
        ElseObstacle::NotFirst(_) => {
            text!["Kept: the fold needs ", save, " to open the block, but ", culprit, " does."]
        }
        ElseObstacle::ExecWritten(_) => text!["Kept: ", culprit, " writes ", it.exec(), " after ", save, "."],
    });
    doc.arrow(culprit, and, ArrowKind::Blocker, "");
    let mut earlier = it.before.insts_before(save);
    if matches!(obstacle, ElseObstacle::NotFirst(_)) && earlier.all(|id| it.before[id].is_debug()) {
        debug_changes_code(doc);
    }
}
