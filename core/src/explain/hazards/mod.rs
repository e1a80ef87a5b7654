//! Why `post-RA-hazard-rec` inserted a nop or a wait: the rule, its two instructions, and what already lies between.

pub mod rule;
mod scenes;
pub mod sgpr;

use super::{Doc, Subject, code, counted, text};
use crate::hazards::{Conflict, Pattern, Remedy, Shared, Unit, passes};
use crate::ir::{Inst, InstId};
use crate::passes::hazard_rec::{PriorityStep, Reason, ShiftStep};
use crate::records::{ArrowKind, BitField, Bits, Severity, Text};
use crate::target::{DepCtr, Generation, Role, Subtarget, op};
use rule::{amount, verb};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    // The last edit decides the instruction's fate, so it speaks first.
    for entry in it.entries().rev() {
        match &entry.reason {
            Reason::Mends(conflict) => mends(doc, it, conflict),
            Reason::WaitVdst { conflict, transcendental } => wait_vdst(doc, it, conflict, *transcendental),
            &Reason::MergedInto(wait) => {
                doc.headline(text!["No SGPR is read before ", wait, ", which waits for this too."]);
                doc.arrow(it.id, wait, ArrowKind::Order, "merged");
            }
            &Reason::MovedBy(wait) => moved_by(doc, it.id, wait),
            Reason::Shift { conflict, step } => shift(doc, it, conflict, *step),
            Reason::Priority { conflict, step } => priority(doc, it, conflict, *step),
        }
    }
    // A consumer that is selected shows why its remedy stands before it.
    if doc.is_empty()
        && let Some(prev) = it.after.prev(it.id)
    {
        for entry in it.entries_of(prev) {
            if let Reason::Mends(conflict) = &entry.reason
                && conflict.consumer == it.id
            {
                mends(doc, it, conflict);
            }
        }
    }
    wait_alu_bits(doc, it.inst(), it.context.subtarget);
}

/// "X reads `$vgpr1`, which Y writes".
fn pair(it: &It, conflict: &Conflict) -> Text {
    let Conflict { consumer, producer, shared, .. } = *conflict;
    let Some(producer) = producer else { return text![consumer, " is ", conflict.hazard.consumer.name] };
    match (conflict.hazard.pattern, shared) {
        (Pattern::Clause, Some(shared)) => {
            text![consumer, " would join ", producer, " in a clause that both reads and writes ", it.reg(shared.reg)]
        }
        (Pattern::Clause, None) => text![consumer, " stores, and would join the clause of ", producer],
        (_, Some(Shared { link, reg })) => {
            let (first, then) = (verb(link.producer), verb(link.consumer));
            text![consumer, " ", then, " ", it.reg(reg), ", which ", producer, " ", first]
        }
        (_, None) => text![consumer, " follows ", producer],
    }
}

fn mends(doc: &mut Doc, it: &It, conflict: &Conflict) {
    let hazard = conflict.hazard;
    let outcome = match hazard.remedy {
        Remedy::Nop | Remedy::VNop => {
            let (needed, present) = (amount(conflict.needed, hazard.unit), conflict.present);
            text!["that needs ", needed, " and has ", present, ", so llc adds ", conflict.missing()]
        }
        Remedy::WaitAlu(fields) => text!["it must wait for ", code(rule::drained(fields))],
        Remedy::WaitAluAfter(field) => text![code(rule::drained(&[field])), " must follow it"],
        Remedy::WaitAluAround(field) => text![code(rule::drained(&[field])), " must stand on both sides of it"],
        Remedy::WaitStores => text!["across a branch, it must wait for ", code("vscnt(0)")],
        Remedy::WaitIdle => text!["the ALUs must be idle first"],
        Remedy::OwnWaitVsrc => text!["it must wait until that has read its registers"],
        Remedy::VMov => text!["another VALU instruction must come between"],
        _ => text!["a SALU instruction must come between"],
    };
    doc.headline(text![pair(it, conflict), ": ", outcome, "."]);
    details(doc, it, conflict);
    if doc.is_played && doc.scenes.is_empty() {
        scenes::tell(doc, it, conflict);
    }
    if it.inst().opcode == op::S_NOP && conflict.consumer != it.id {
        let gives = Unit::WaitStates.of(it.inst());
        doc.say(text![code(format!("s_nop {}", gives - 1)), " gives ", amount(gives, Unit::WaitStates), "."]);
    }
    if it.inst().opcode == op::S_WAITCNT_DEPCTR {
        let merged = it.kept(|| merged_waits(it)).of(it.id.0);
        doc.list("It also does the work of", merged.map(|wait| text![InstId(wait)]));
    }
}

/// From each wait to those that were merged into it.
fn merged_waits(it: &It) -> super::Index {
    let merged = it.log.iter().filter_map(|entry| match entry.reason {
        Reason::MergedInto(wait) => Some((wait.0, entry.inst.0)),
        _ => None,
    });
    super::Index::new(merged.collect())
}

/// The rule, the arrow, and the count of what lies between.
fn details(doc: &mut Doc, it: &It, conflict: &Conflict) {
    let hazard = conflict.hazard;
    rule::state(doc, hazard, conflict.case, conflict.shared.map(|shared| shared.link), conflict.needed);
    let Some(producer) = conflict.producer else { return };
    let label = conflict.register().map_or_else(|| hazard.name.to_owned(), |reg| it.name(reg));
    let is_data =
        conflict.shared.is_some_and(|shared| shared.link.producer.is_written() && !shared.link.consumer.is_written());
    doc.arrow(producer, conflict.consumer, if is_data { ArrowKind::Data } else { ArrowKind::Order }, label);

    if conflict.case.is_some_and(|case| case.depends_on_passes()) {
        let measured = conflict.measured_by.unwrap_or(producer);
        doc.say(text![
            "The distance depends on the matrix unit's passes: ",
            measured,
            " takes ",
            passes(&it.after[measured], it.context.subtarget),
            "."
        ]);
    }
    if let Some(other) = conflict.measured_by {
        let words = text![
            "LLVM takes the distance from ",
            other,
            ", which its search also passed, and not from ",
            producer,
            "."
        ];
        doc.callout(Severity::Note, words);
    }
    if matches!(hazard.pattern, Pattern::Clause) {
        return doc.list("The clause so far", conflict.between.iter().rev().map(|&id| text![id]));
    }
    if conflict.needed == 0 {
        return;
    }
    let mut total = 0;
    let counts = conflict.between.iter().rev().filter_map(|&id| {
        let count = hazard.unit.of(&it.after[id]);
        total += count;
        let is_listed = count > 0 || it.after[id].is_inline_asm();
        is_listed.then(|| text![id, " counts ", count, ", which makes ", total])
    });
    doc.list(format!("Already between them: {} of {}", conflict.present, amount(conflict.needed, hazard.unit)), counts);
}

fn wait_vdst(doc: &mut Doc, it: &It, conflict: &Conflict, transcendental: Option<InstId>) {
    let field = code(format!("wait_vdst:{}", it.inst().imm(Role::Waitvdst).unwrap_or(0)));
    match (transcendental, conflict.producer) {
        (Some(transcendental), _) => {
            doc.headline(text![field, ": ", transcendental, " is a transcendental, and finishes out of order."]);
            doc.arrow(transcendental, it.id, ArrowKind::Blocker, "out of order");
        }
        (None, Some(_)) => {
            let later = counted(conflict.present as usize, "later VALU instruction");
            doc.headline(text![field, ": ", pair(it, conflict), ", so only the ", later, " may be in flight."]);
        }
        (None, None) => {
            doc.headline(text![field, ": no VALU instruction in flight uses the register that this loads."])
        }
    }
    details(doc, it, conflict);
}

fn shift(doc: &mut Doc, it: &It, conflict: &Conflict, step: ShiftStep) {
    let shift = conflict.consumer;
    doc.headline(match step {
        ShiftStep::Copy => text!["Copies the amount of ", shift, " out of the wave's last VGPR."],
        ShiftStep::Wait => {
            text![shift, " borrows a register for its amount, and a load of that register may be in flight."]
        }
        ShiftStep::SwapIn => text!["Swaps an operand of ", shift, " away from the wave's last VGPR."],
        ShiftStep::SwapBack => text!["Gives back the register that ", shift, " borrowed."],
        ShiftStep::Renamed(amount) => {
            text!["The amount was in ", it.reg(amount), ", which may be the wave's last VGPR."]
        }
    });
    details(doc, it, conflict);
    if it.id != shift {
        doc.arrow(it.id, shift, ArrowKind::Order, "amount");
    }
}

fn priority(doc: &mut Doc, it: &It, conflict: &Conflict, step: PriorityStep) {
    let export = conflict.consumer;
    doc.headline(match step {
        PriorityStep::Enter => text!["Raises the priority, so that it can be lowered after ", export, "."],
        PriorityStep::EnterForCalls => text!["Raises the priority, since a function that this one calls may export."],
        PriorityStep::Raised => {
            text!["Priority 0 is kept for after exports, so the others move up by 2, to at most 3."]
        }
        PriorityStep::Lower => text!["Lowers the priority after ", export, ", the last of its run of exports."],
        PriorityStep::AwaitExports => text!["Waits at the low priority until ", export, " is done."],
        PriorityStep::Pause => text!["One of two cycles at the low priority after ", export, "."],
        PriorityStep::Restore => text!["Returns to the normal priority after ", export, "."],
    });
    details(doc, it, conflict);
    if !matches!(step, PriorityStep::Raised | PriorityStep::EnterForCalls) {
        doc.arrow(export, it.id, ArrowKind::Order, "export");
    }
}

fn moved_by(doc: &mut Doc, id: InstId, wait: InstId) {
    doc.headline(text!["The offset counts from ", code("s_getpc_b64"), ", and ", wait, " puts 4 more bytes between."]);
    doc.arrow(wait, id, ArrowKind::Order, "+4");
}

/// Draws the immediate of an `s_wait_alu` that the pass wrote.
fn wait_alu_bits(doc: &mut Doc, inst: &Inst, subtarget: &Subtarget) {
    if inst.opcode != op::S_WAITCNT_DEPCTR || doc.is_empty() {
        return;
    }
    let Some(immediate) = inst.first_imm() else { return };
    let mnemonic = if subtarget.generation() >= Generation::Gfx12 { "s_wait_alu" } else { "s_waitcnt_depctr" };
    let (mut assembly, mut fields) = (mnemonic.to_owned(), Vec::<BitField>::new());
    for field @ DepCtr { name, shift, width } in DepCtr::all_on(subtarget) {
        let (count, mut meaning) = (field.get(immediate), "no wait".to_owned());
        if count != field.max() {
            assembly += &format!(" depctr_{name}({count})");
            meaning = count.to_string();
        }
        let higher = fields.partition_point(|other| other.shift > shift);
        fields.insert(higher, BitField { name: name.to_owned(), shift, width, meaning });
    }
    doc.bits(Bits::of_simm16(immediate, assembly, fields));
}
