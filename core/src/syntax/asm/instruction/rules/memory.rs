//! The rules of memory instructions: offsets, cache policies, and which registers hold the data.

use std::ops::RangeInclusive;

use super::super::Result;
use super::super::build::Built;
use super::super::named::policy;
use crate::target::syntax::{Named, Trait};
use crate::target::{Bank, Feature, Generation, Prop, Role, cpol, op};

pub fn check(built: &Built) -> Result<()> {
    if built.inst.has(Prop::VOP1 | Prop::VOP2 | Prop::VOPC | Prop::VOP3 | Prop::VOP3P) {
        return Ok(());
    }
    if let Some((offset, range)) = built.inst.imm(Role::Offset).zip(offsets(built))
        && !range.contains(&offset)
    {
        let (gpu, (least, most)) = (built.machine.subtarget.gpu(), range.into_inner());
        return built.operand_error(Role::Offset, format!("on {gpu} this offset must be from {least} to {most}"));
    }
    if built.inst.position(Role::Cpol).is_some() {
        let bits = built.modifier(Named::Policy);
        let fault =
            if built.machine.is_from(Generation::Gfx12) { hint_fault(built, bits) } else { word_fault(built, bits) };
        fault.map_or(Ok(()), |fault| built.modifier_error(Named::Policy, fault))?;
    }
    let is_buffer = built.inst.has(Prop::MUBUF | Prop::MTBUF);
    if is_buffer && built.inst.has(Prop::MAY_STORE) && built.written(Named::Tfe).is_some() {
        return built.modifier_error(Named::Tfe, "`tfe` means nothing for a store");
    } else if built.inst.has(Prop::TENSOR_CNT) && built.modifier(Named::R128) != 0 {
        return built.modifier_error(Named::R128, "a tensor instruction has no `r128`");
    }
    check_data_share(built)?;
    check_banks(built)
}

fn signed(bits: u32) -> RangeInclusive<i64> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

fn unsigned(bits: u32) -> RangeInclusive<i64> {
    0..=(1 << bits) - 1
}

/// `None` where the slot's class has checked the offset.
fn offsets(built: &Built) -> Option<RangeInclusive<i64>> {
    let (generation, has) = (built.machine.subtarget.generation(), |props| built.inst.has(props));
    Some(match generation {
        Generation::Gfx12 if has(Prop::MUBUF | Prop::MTBUF | Prop::SMEM_BUFFER) => unsigned(23),
        Generation::Gfx12 if has(Prop::FLAT | Prop::SMRD) => signed(24),
        _ if has(Prop::FLAT) && !built.gpu_has(Feature::FlatInstOffsets) => 0..=0,
        _ if has(Prop::FLAT) => {
            let bits = if generation == Generation::Gfx10 { 12 } else { 13 };
            if has(Prop::FLAT_GLOBAL | Prop::FLAT_SCRATCH) { signed(bits) } else { unsigned(bits - 1) }
        }
        Generation::Gfx6 | Generation::Gfx7 if has(Prop::SMRD) => return None,
        _ if has(Prop::SMEM_BUFFER) || (has(Prop::SMRD) && generation == Generation::Gfx8) => unsigned(20),
        _ if has(Prop::SMRD) => signed(21),
        _ => unsigned(16),
    })
}

fn word_fault(built: &Built, bits: i64) -> Option<&'static str> {
    let has = |props| built.inst.has(props);
    if has(Prop::SMRD) && bits != 0 && !built.machine.is_from(Generation::Gfx8) {
        Some("before gfx8 a scalar load has no cache policy")
    } else if has(Prop::SMRD) && bits & (cpol::SLC | policy::SCC) != 0 {
        Some("a scalar instruction has only `glc` and `dlc`")
    } else if has(Prop::ATOMIC_RET) && !has(Prop::MIMG) && bits & policy::RETURNS == 0 {
        Some("an atomic with a result needs `glc`, or `sc0` on gfx942")
    } else if has(Prop::ATOMIC_NO_RET) && bits & policy::RETURNS != 0 {
        Some("this policy returns the old value, so the atomic needs a register for it")
    } else {
        None
    }
}

fn hint_fault(built: &Built, bits: i64) -> Option<&'static str> {
    let (has, hint) = (|props| built.inst.has(props), bits & cpol::TH);
    let is_system = bits & cpol::SCOPE == cpol::SCOPE_SYS;
    if bits & (policy::NON_VOLATILE | policy::SCALE_OFFSET) != 0 && !built.gpu_has(Feature::Gfx1250Insts) {
        Some("only gfx1250 has `nv` and `scale_offset`")
    } else if bits & policy::SCALE_OFFSET != 0 && !built.form.has(Trait::ScalesOffset) {
        Some("this instruction cannot scale its offset")
    } else if has(Prop::ATOMIC_RET) && has(Prop::FLAT | Prop::MUBUF) && hint & policy::RETURNS == 0 {
        Some("an atomic with a result needs `th:TH_ATOMIC_RETURN`")
    } else if hint == 0 {
        None
    } else if has(Prop::SMRD) && (4..=6).contains(&hint) {
        Some("a scalar load has no hint for two levels of cache")
    } else if hint == policy::BYPASS && is_system != (bits & policy::SPELLED_BYPASS != 0) {
        Some("in `SCOPE_SYS`, and only there, this hint is `BYPASS`")
    } else if bits & policy::hints_of(built.inst.opcode).mark == 0 {
        Some("this hint is for another kind of access: there are `TH_LOAD_`, `TH_STORE_` and `TH_ATOMIC_`")
    } else {
        None
    }
}

fn check_data_share(built: &Built) -> Result<()> {
    let Some((is_set, _)) = built.written(Named::Gds) else { return Ok(()) };
    let has_data = matches!(built.inst.opcode, op::DS_GWS_INIT | op::DS_GWS_BARRIER | op::DS_GWS_SEMA_BR);
    if is_set == 0 && built.inst.has(Prop::GWS) {
        built.modifier_error(Named::Gds, "this instruction needs `gds`")
    } else if is_set != 0 && built.inst.position(Role::Gds).is_some() && !built.gpu_has(Feature::Gds) {
        built.modifier_error(Named::Gds, built.machine.lacks("gds"))
    } else if has_data
        && built.gpu_has(Feature::Gfx90aInsts)
        && built.phys(Role::Data0).is_some_and(|it| it.index() % 2 == 1)
    {
        built.operand_error(Role::Data0, "on this GPU this must be an even register")
    } else {
        Ok(())
    }
}

/// One bit of the encoding says whether the data and the result are AGPRs.
fn check_banks(built: &Built) -> Result<()> {
    let mut first = None;
    for role in [Role::Vdst, Role::Vdata, Role::Data0, Role::Data1] {
        let Some(bank) = built.phys(role).map(|reg| reg.bank()) else { continue };
        if bank == Bank::Agpr && !built.gpu_has(Feature::Gfx90aInsts) {
            return built.operand_error(role, "only from gfx90a on can memory instructions use AGPRs");
        } else if *first.get_or_insert(bank) != bank {
            return built.operand_error(role, "the result and the data must be all VGPRs, or all AGPRs");
        }
    }
    Ok(())
}
