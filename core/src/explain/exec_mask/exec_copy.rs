//! A copy of `$exec`, and its reader.

use super::It;
use crate::explain::{Doc, text};
use crate::ir::InstId;
use crate::passes::exec_mask::{CopyObstacle, SCAN_LIMIT};
use crate::records::{ArrowKind, Severity};

pub fn folded(doc: &mut Doc, it: &It, copy: InstId, reader: InstId) {
    doc.cause(it.id, text![copy, " copies ", it.exec(), " for one reader only, ", reader, "."]);
    if it.id == copy {
        doc.headline(text!["Removed: its only reader, ", reader, ", now reads ", it.exec(), " itself."]);
    } else {
        doc.headline(text![it.exec(), " replaces ", it.result(copy), ", which ", copy, " copied from it."]);
    }
    doc.arrow(copy, reader, ArrowKind::Data, it.name(it.context.subtarget.exec()));
    let mut between = it.before.insts_after(copy).take_while(|&id| id != reader);
    if let Some(write) = between.find(|&id| it.before[id].defines_phys(it.context.subtarget.exec()))
        && it.before.insts_after(write).any(|id| id == reader)
    {
        let words = text![write, " changes ", it.exec(), " before ", reader, " reads it. llc makes the same mistake."];
        doc.callout(Severity::Error, words);
    }
}

pub fn kept(doc: &mut Doc, it: &It, obstacle: CopyObstacle) {
    let saved = || it.result(it.id);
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
        CopyObstacle::WrongClass(reader) => (text!["that operand of ", reader, " cannot be ", it.exec()], Some(reader)),
        CopyObstacle::ConstantBus(reader) => {
            (text![reader, " has more scalar operands than the constant bus carries"], Some(reader))
        }
    };
    doc.headline(text!["This copy of ", it.exec(), " is not folded into its reader: ", why, "."]);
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
