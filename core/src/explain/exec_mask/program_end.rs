//! What is removed before `S_ENDPGM`, and what stops the removal.

use super::{It, aftermath, debug_changes_code};
use crate::explain::{Doc, counted, text};
use crate::ir::InstId;
use crate::passes::exec_mask::{EndObstacle, Stop};
use crate::records::ArrowKind;

/// A longer path is cut short.
const MAX_BLOCKS: usize = 12;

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

pub fn removed(doc: &mut Doc, it: &It, end: InstId, stop: Option<Stop>) {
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

pub fn obstacle(doc: &mut Doc, it: &It, end: InstId, Stop { obstacle, .. }: Stop) {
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

pub fn end(doc: &mut Doc, it: &It, stops: &[Stop]) {
    doc.headline(match aftermath(it).swept.of(it.id.0).len() {
        0 => text!["Nothing before it can be removed."],
        count => text!["The wave ends here, so the pass removes ", counted(count, "instruction"), " before it."],
    });
    doc.list("What stopped the removal", stops.iter().map(|stop| text![stop.at, " ", effect(stop.obstacle), "."]));
    for stop in stops {
        doc.arrow(stop.at, it.id, ArrowKind::Blocker, "");
    }
}
