//! Which rounding mode an instruction needs, and what the mode was before it.

use super::{Doc, Subject, code, text};
use crate::ir::InstId;
use crate::passes::mode_register::{Previous, Reason, Rounding, Status};
use crate::records::ArrowKind;
use crate::target::{Hwreg, Role};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    for entry in it.entries() {
        match &entry.reason {
            &Reason::Lowered(rounding) => {
                doc.headline(text![
                    "Became a plain conversion, which needs the mode register to ",
                    rounds(rounding),
                    "."
                ]);
            }
            Reason::Switched { user, wanted, from } => switched(doc, it, *user, *wanted, from),
        }
    }
}

fn rounds(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::NearestEven => "round to nearest even",
        Rounding::Up => "round towards +infinity",
        Rounding::Down => "round towards -infinity",
        Rounding::TowardZero => "round towards zero",
    }
}

fn state(status: Status) -> String {
    status.rounding().map_or("unknown".to_owned(), |rounding| format!("set to {}", rounds(rounding)))
}

fn switched(doc: &mut Doc, it: &It, user: InstId, wanted: Status, from: &Previous) {
    let needs = wanted.rounding().map_or("have the value that its block assumes", rounds);
    if it.id == user {
        doc.headline(text!["It needs the mode register to ", needs, ", so the mode is set just before it."]);
    } else {
        doc.headline(text![user, " needs the mode register to ", needs, "."]);
        doc.arrow(it.id, user, ArrowKind::Data, "mode");
        if let (Some(field), Some(value)) = (it.inst().imm(Role::Simm16), it.inst().imm(Role::Imm)) {
            let Hwreg { offset, size, .. } = Hwreg::decode(field);
            doc.say(text![
                "It writes ",
                value,
                " to ",
                code(format!("hwreg(HW_REG_MODE, {offset}, {size})")),
                ". Bits 2 and 3 choose how 64-bit and 16-bit results are rounded."
            ]);
        }
    }
    match from {
        &Previous::Inst(last, status) => {
            doc.say(text!["After ", last, " the rounding mode is ", state(status), "."]);
            doc.arrow(last, it.id, ArrowKind::Order, "mode");
        }
        Previous::Entry(_) if it.before.block_of(user).is_some_and(|block| block.index() == 0) => {
            doc.say(text!["A function starts with the mode set to ", rounds(Rounding::NearestEven), "."]);
        }
        Previous::Entry(exits) if exits.is_empty() => {
            doc.say(text!["LLVM does not know the mode at the block's start."])
        }
        Previous::Entry(exits) => {
            let leaves = exits.iter().map(|&(block, status)| text![block, " leaves it ", state(status), "."]);
            doc.list("The rounding mode on each way into the block", leaves);
        }
    }
}
