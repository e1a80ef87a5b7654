//! What computing live intervals did to an instruction. Both passes before register allocation have these effects.

use super::{Doc, Subject, code, listed, text};
use crate::analysis::liveness::Renamed;
use crate::ir::{RegFlags, RegOperand};

pub fn renamed<R>(doc: &mut Doc, it: &Subject<R>, &Renamed { from, to, dead }: &Renamed) {
    doc.headline(text![it.reg(from), " becomes ", it.reg(to), " here: this value is unrelated to its others."]);
    doc.say(text![
        "When LLVM computes live intervals and finds a dead definition, as ",
        dead,
        " is of ",
        it.reg(from),
        ", it gives each unconnected part of that register a number of its own."
    ]);
}

/// The liveness flags that changed on operands which are otherwise as they were.
pub fn flags<R>(doc: &mut Doc, it: &Subject<R>) {
    flag(doc, it, RegFlags::DEAD, true, "nothing reads the value any more");
    flag(doc, it, RegFlags::UNDEF, true, "the register's other lanes hold nothing here");
    flag(doc, it, RegFlags::KILLED, false, "live intervals replace that flag");
}

/// Says why, if the pass has set this flag on any operand, or has dropped it.
pub fn flag<R>(doc: &mut Doc, it: &Subject<R>, flag: RegFlags, is_set: bool, why: &str) {
    if it.before.block_of(it.id).is_none() || it.after.block_of(it.id).is_none() {
        return;
    }
    let has = |operand: &RegOperand| operand.flags.contains(flag) == is_set;
    let pairs = it.before[it.id].regs().zip(it.inst().regs()).filter(|(old, new)| old.reg == new.reg);
    let regs = listed(pairs.filter(|(old, new)| has(new) && !has(old)).map(|(_, new)| it.operand(new)));
    let name = match flag {
        RegFlags::DEAD => "dead",
        RegFlags::UNDEF => "undef",
        _ => "killed",
    };
    if !regs.is_empty() {
        doc.headline(text![code(name), if is_set { " is set on " } else { " is dropped from " }, regs, ": ", why, "."]);
    }
}
