//! What began and what ended a hard clause, and why a memory instruction is in none.

use super::{Doc, Subject, code, counted, text};
use crate::ir::InstId;
use crate::passes::hard_clauses::{Access, Break, Clause, ClauseType, Illegal, Reason};
use crate::records::{ArrowKind, Text};
use crate::target::op;

pub fn explain(doc: &mut Doc, it: &Subject<Reason>) {
    let Some(&Reason { clause, ended }) = it.entries().next().map(|entry| &entry.reason) else { return };
    let Clause { kind, first, last, length, began } = clause;
    let span = || text![counted(length as usize, "instruction"), ", from ", first, " to ", last];
    doc.headline(match it.inst().opcode {
        _ if first == last => text!["In no clause: neither of its neighbours can share one with it."],
        op::S_CLAUSE => text!["Starts a clause of ", span(), "."],
        op::BUNDLE => text!["Holds a clause together, so that no later pass splits it: ", span(), "."],
        _ => text!["Part of a clause of ", span(), "."],
    });
    if first != last {
        doc.say(text![
            "They are ",
            kind_name(kind),
            " with one base pointer, which are likely to share cache lines. ",
            "The hardware issues a clause with no other wave's memory instruction in between."
        ]);
    }
    if it.inst().opcode == op::S_CLAUSE {
        doc.say(text!["Its operand is the length less one. An ", code("S_NOP"), " within the clause counts too."]);
    }
    let start = match began {
        None => text!["No memory instruction that could be in a clause comes just before ", first, "."],
        Some((before, why)) => text![first, " cannot join ", before, ": ", obstacle(why, before), "."],
    };
    let end = match ended {
        None => text!["No instruction follows ", last, " in its block that could join it."],
        Some((after, why)) => text![after, " cannot join ", last, ": ", obstacle(why, last), "."],
    };
    doc.list("Where it begins and ends", [start, end]);
    if let Some((after, _)) = ended {
        doc.arrow(after, it.id, ArrowKind::Blocker, "");
    }
    if first != last && it.id != last {
        doc.arrow(it.id, last, ArrowKind::Order, "clause");
    }
}

/// Why an instruction, "it", cannot follow `last` in a clause.
fn obstacle(why: Break, last: InstId) -> Text {
    match why {
        Break::Full => text!["that clause has the greatest length allowed"],
        Break::OtherType(kind) => text![kind_name(kind), " need a clause of their own"],
        Break::OtherBase => {
            text!["its base register differs, and nothing shows that it uses the same object as ", last]
        }
        Break::Illegal(Illegal::OtherUnit) => text!["LLVM puts only scalar and vector memory instructions in clauses"],
        Break::Illegal(Illegal::StoreBeforeGfx11) => text!["LLVM puts stores in clauses only from gfx11 on"],
        Break::Illegal(Illegal::NsaClauseBug) => {
            text!["on this GPU, an image instruction with scattered address registers must not be in a clause"]
        }
        Break::Illegal(Illegal::NoAddress) => text!["it has no data registers, or no address that LLVM can compare"],
    }
}

fn kind_name(kind: ClauseType) -> String {
    let (unit, access) = match kind {
        ClauseType::Smem => return "scalar memory instructions".to_owned(),
        ClauseType::Sample => return "image samples".to_owned(),
        ClauseType::Bvh => return "BVH queries".to_owned(),
        ClauseType::Vmem(access) => ("vector memory", access),
        ClauseType::Flat(access) => ("FLAT", access),
        ClauseType::Image(access) => ("image", access),
    };
    let accesses = match access {
        Access::Any => "instructions",
        Access::Load => "loads",
        Access::Store => "stores",
        Access::Atomic => "atomics",
        Access::LoadOrAtomic => "loads or atomics",
    };
    format!("{unit} {accesses}")
}
