//! Sentences about `amdgpu-lower-vgpr-encoding`.

use super::{Doc, Subject, listed, text};
use crate::passes::vgpr_encoding::{MODE_SHIFT, Need, Place, Reason, Vgprs};
use crate::records::{ArrowKind, BitField, Bits, Severity, Text};
use crate::syntax::asm::instruction::print_inst;
use crate::target::{ADDRESSABLE_VGPRS, MsbField, PhysReg, op};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    for entry in it.entries() {
        match entry.reason {
            Reason::Set { need, place } => {
                doc.headline(text![it.id, " ", purpose(it, need), "."]);
                point_to(doc, it, need);
                placed(doc, it, place);
            }
            Reason::Amended(need) => {
                doc.headline(text![it.id, " also ", purpose(it, need), "."]);
                doc.say(text!["Nothing between them uses the fields that this changes, so one setting serves both."]);
                point_to(doc, it, need);
            }
            Reason::Served { vgprs, setter } => {
                doc.headline(text![it.id, " reaches ", operands(it, &vgprs), " through ", setter, "."]);
                doc.say(text!["An operand holds only the low eight bits of a VGPR's number, and so does assembly."]);
                doc.arrow(setter, it.id, ArrowKind::Data, "");
            }
            Reason::Carried => {
                doc.headline(text![it.id, " now carries the high bits of VGPR numbers that are in force."]);
                let bits = text![MODE_SHIFT, " to ", MODE_SHIFT + u8::BITS - 1];
                doc.say(text!["It writes bits ", bits, " of its immediate to them, whichever part of MODE it names."]);
            }
            Reason::Restored { setreg } => {
                doc.headline(text![it.id, " restores the high bits of VGPR numbers, which ", setreg, " overwrites."]);
                doc.arrow(setreg, it.id, ArrowKind::Order, "");
            }
            Reason::ClauseLengthened(need) => {
                doc.headline(text![it.id, " grows by one, to hold the setting that ", purpose(it, need), "."]);
            }
            Reason::ClauseDropped(need) => {
                doc.headline(text![it.id, " goes, for the setting that ", purpose(it, need), "."]);
                doc.say(text!["The clause is cut into groups, and no group may start with a setting."]);
            }
        }
    }
    if it.inst().opcode == op::S_SET_VGPR_MSB
        && let Some(immediate) = it.inst().first_imm()
    {
        if it.entries().next().is_none() {
            doc.headline(text![it.id, " was there already. LLVM keeps it, and does not count on what it sets."]);
        }
        doc.bits(bits(it, immediate));
    }
}

fn purpose(it: &It, need: Need) -> Text {
    match need {
        Need::Operands(user, vgprs) => text!["lets ", user, " reach ", operands(it, &vgprs)],
        Need::Zero(user) => text!["clears the high bits of VGPR numbers for ", user, ": other code expects 0"],
        Need::BlockEnd => text!["clears the high bits of VGPR numbers: the next block expects 0"],
    }
}

fn operands(it: &It, vgprs: &Vgprs) -> Text {
    let named = |(field, reg): (MsbField, &Option<PhysReg>)| Some(text![it.reg((*reg)?), " as ", field.name()]);
    listed(MsbField::ALL.into_iter().zip(vgprs).filter_map(named))
}

fn point_to(doc: &mut Doc, it: &It, need: Need) {
    if let Need::Operands(user, _) | Need::Zero(user) = need {
        doc.arrow(it.id, user, ArrowKind::Data, "");
    }
}

fn placed(doc: &mut Doc, it: &It, place: Place) {
    match place {
        Place::Adjacent => {}
        Place::BeforeClause(clause) => doc.say(text!["It goes above ", clause, ": a clause cannot start with it."]),
        Place::AboveBarriers { passed, breaks_it } => {
            doc.say(text!["It cannot issue together with a barrier before it, so LLVM puts it above ", passed, "."]);
            if breaks_it {
                let warning = text!["That is one instruction too far: ", passed, " now gets the wrong VGPRs."];
                doc.callout(Severity::Error, warning);
                doc.arrow(it.id, passed, ArrowKind::Blocker, "");
            }
        }
    }
}

fn bits(it: &It, immediate: i64) -> Bits {
    let [setting, previous] = (immediate as u16).to_le_bytes();
    let field = |&field: &MsbField| {
        let first = u32::from(field.get(setting)) * ADDRESSABLE_VGPRS;
        let meaning = format!("v{first}-v{}", first + ADDRESSABLE_VGPRS - 1);
        BitField { name: field.name().to_owned(), shift: field.shift(), width: MsbField::WIDTH, meaning }
    };
    let previous =
        BitField { name: "previous".to_owned(), shift: u8::BITS, width: u8::BITS, meaning: format!("{previous:#x}") };
    let assembly = print_inst(it.inst(), it.context.subtarget, &|_| String::new()).unwrap_or_default();
    Bits::of_simm16(immediate, assembly, [previous].into_iter().chain(MsbField::ALL.iter().rev().map(field)).collect())
}
