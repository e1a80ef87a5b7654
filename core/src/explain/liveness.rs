//! What computing live intervals did to an instruction. Both passes before register allocation have these effects.

use super::{Doc, Subject, code, listed, text};
use crate::analysis::liveness::Renamed;
use crate::ir::{RegFlags, RegOperand};
use crate::records::Text;

pub fn renamed<R>(doc: &mut Doc, it: &Subject<R>, &Renamed { from, to, dead }: &Renamed) {
    let (from, to) = (it.reg(from, None), it.reg(to, None));
    doc.headline(text![code(&from), " becomes ", code(to), " here: this value is unrelated to its others."]);
    doc.say(text![
        "When LLVM computes live intervals and finds a dead definition, as ",
        dead,
        " is of ",
        code(from),
        ", it gives each unconnected part of that register a number of its own."
    ]);
}

/// The liveness flags that changed on operands which are otherwise as they were.
pub fn flags<R>(doc: &mut Doc, it: &Subject<R>) {
    if it.before.block_of(it.id).is_none() || it.after.block_of(it.id).is_none() {
        return;
    }
    let changed = |flag: RegFlags, is_set: bool| -> Text {
        let pairs = it.before[it.id].regs().zip(it.inst().regs()).filter(|(old, new)| old.reg == new.reg);
        let has = |operand: &RegOperand| operand.flags.contains(flag) == is_set;
        listed(pairs.filter(|(old, new)| has(new) && !has(old)).map(|(_, new)| code(it.reg(new.reg, new.sub))))
    };
    let sentences = [
        (changed(RegFlags::DEAD, true), "dead", " is set on ", ": nothing reads the value any more."),
        (changed(RegFlags::UNDEF, true), "undef", " is set on ", ": the register's other lanes hold nothing here."),
        (changed(RegFlags::KILLED, false), "killed", " is dropped from ", ": live intervals replace that flag."),
    ];
    for (regs, flag, verb, why) in sentences.into_iter().filter(|(regs, ..)| !regs.is_empty()) {
        doc.headline(text![code(flag), verb, regs, why]);
    }
}
