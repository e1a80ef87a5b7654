//! A row of the hazard table, in words.

use crate::explain::{Doc, code, counted, listed, manual, text};
use crate::hazards::class::{ANY, NOTHING};
use crate::hazards::{Case, Class, File, Hazard, Link, Part, Pattern, Remedy, Unit};
use crate::records::Text;
use crate::target::{DepCtr, PhysReg};

const CLAUSE: &str = "a page fault replays a whole run of adjacent memory instructions. When one would overwrite what \
                      the run reads, or is a store after a load";
const PARTIAL_FORWARDING: &str =
    "when a VALU instruction reads two VGPRs that were just written, one before a SALU write of EXEC and one after it";

/// What an instruction does to a register in this part of it.
pub fn verb(part: Part) -> &'static str {
    match part {
        _ if part.is_written() => "writes",
        Part::Operands => "uses",
        Part::Needs(_) | Part::NeedsSgpr(_) => "depends on",
        _ => "reads",
    }
}

fn register(link: &Link) -> String {
    let name = |reg: PhysReg| reg.to_string().to_ascii_uppercase();
    match (link.consumer, link.file) {
        (Part::Needs(reg) | Part::Overwrites(reg), _) => name(reg),
        (Part::NeedsSgpr(index), _) => format!("s{index}"),
        (_, File::Vcc) => name(PhysReg::VCC),
        (_, File::Scalar | File::ScalarButVcc) => "an SGPR".to_owned(),
        (_, File::Vgpr) => "a VGPR".to_owned(),
        (_, File::Agpr) => "an AGPR".to_owned(),
        (_, File::Vector) => "a vector register".to_owned(),
        (_, File::Any) => "a register".to_owned(),
    }
}

/// "3 wait states".
pub fn amount(count: u32, unit: Unit) -> String {
    let noun = match unit {
        Unit::WaitStates => "wait state",
        Unit::Valus => "VALU instruction",
        Unit::SgprWrites => "SGPR write",
    };
    counted(count as usize, noun)
}

/// `sa_sdst(0) va_sdst(0)`.
pub fn drained(fields: &[DepCtr]) -> String {
    fields.iter().map(|field| format!("{}(0)", field.name)).collect::<Vec<_>>().join(" ")
}

fn remedy(hazard: &Hazard, needed: u32) -> Text {
    match hazard.remedy {
        Remedy::Nop | Remedy::VNop if matches!(hazard.pattern, Pattern::Alone) => {
            text!["it needs ", amount(needed, hazard.unit), " before it"]
        }
        Remedy::Nop | Remedy::VNop => text![amount(needed, hazard.unit), " must lie between the two"],
        Remedy::VMov => text!["a VALU instruction must lie between the two, and the hardware drops ", code("v_nop")],
        Remedy::SMovNull => text!["a SALU instruction must lie between the two"],
        Remedy::WaitStores => text!["the second must wait for ", code("vscnt(0)")],
        Remedy::WaitAlu([field]) if matches!(hazard.pattern, Pattern::ExpertMode) => {
            text!["a wait on ", code(field.name), " must show that the first is done with it"]
        }
        Remedy::WaitAlu(fields) => text!["the second must wait for ", code(drained(fields))],
        Remedy::WaitAluAfter(field) => text![code(drained(&[field])), " must come before the new value is read"],
        Remedy::WaitAluAround(field) => text!["it needs ", code(drained(&[field])), " before and after it"],
        Remedy::WaitIdle => text!["every counter of the ALUs must be zero before it"],
        Remedy::OwnWaitVdst => text!["the load's ", code("wait_vdst"), " must make it wait for the first"],
        Remedy::OwnWaitVsrc => text!["the load's ", code("wait_vm_vsrc"), " must be 0"],
        Remedy::MoveShiftAmount => text!["the amount must move, unless the next block is allocated too"],
        Remedy::ExportPriority => text!["the wave must lower its priority after it"],
    }
}

/// The narrower of a row's class and its case's.
fn narrowed(class: &Class, narrower: Option<&Class>) -> &'static str {
    narrower.filter(|narrower| narrower.name != ANY.name).unwrap_or(class).name
}

/// Adds the rule as a paragraph. `needed` is the distance that it asks for in this case.
pub fn state(doc: &mut Doc, hazard: &Hazard, case: Option<&Case>, link: Option<&Link>, needed: u32) {
    let producer = narrowed(&hazard.producer, case.map(|case| &case.producer));
    let consumer = narrowed(&hazard.consumer, case.map(|case| &case.consumer));
    let pair = match link {
        Some(link) => format!(
            "{producer} {} {} and {consumer} then {} it",
            verb(link.producer),
            register(link),
            verb(link.consumer)
        ),
        None => format!("{consumer} follows {producer}"),
    };
    let trigger = match hazard.pattern {
        Pattern::Pair | Pattern::NotRewritten => format!("when {pair}"),
        Pattern::Alone => format!("for {consumer}"),
        Pattern::SameHardwareRegister => format!("when {pair} of the same hardware register"),
        Pattern::Across(class) => format!("when {pair}, with {} between them", class.name),
        Pattern::FewerTranscendentals(limit) => {
            format!("when {pair}, with fewer than {} and {limit} transcendentals between", amount(needed, hazard.unit))
        }
        Pattern::Clause => CLAUSE.to_owned(),
        Pattern::PartialForwarding => PARTIAL_FORWARDING.to_owned(),
        Pattern::ExpertMode => format!("in expert scheduling mode, when {pair}"),
        Pattern::AfterValuRead => format!("once the VALU has read a pair of SGPRs, when {pair}"),
    };
    let is_cleared = hazard.cleared_by.name != NOTHING.name;
    let cleared = is_cleared.then(|| text![" Between the two, this ends the hazard: ", hazard.cleared_by.name, "."]);
    let llvm = (!hazard.source.is_empty()).then(|| text!["LLVM's ", code(hazard.source)]);
    let other = (!hazard.confirmed_by.is_empty()).then(|| text![hazard.confirmed_by]);
    let name = text![manual(hazard.name, "hazards.md#the-rules"), ", from ", listed(llvm.into_iter().chain(other))];
    doc.say(text!["Rule ", name, ". On ", hazard.gpus.name, ", ", trigger, ", ", remedy(hazard, needed), ".", cleared]);
}
