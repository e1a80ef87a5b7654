//! The rules of the vector ALU's modifiers and special sources.

use super::super::build::{Built, SOURCES};
use super::super::named::dpp::ROW_BROADCASTS;
use super::super::value::SourceModifiers;
use super::super::{Result, register};
use crate::target::syntax::{Named, Trait};
use crate::target::{Bank, Feature, Generation, PhysReg, Prop, Role, op};

/// The selection `DWORD` of SDWA.
const WHOLE_REGISTER: i64 = 6;

pub fn check(built: &Built) -> Result<()> {
    check_lds_direct(built)?;
    if built.form.has(Trait::IntegerClamp)
        && !built.gpu_has(Feature::IntClampInsts)
        && built.modifier(Named::Clamp) != 0
    {
        return built.modifier_error(Named::Clamp, "before gfx8 an integer result cannot be clamped");
    }
    if built.inst.has(Prop::VOP3 | Prop::VOP3P | Prop::VINTERP) {
        check_selections(built)?;
        check_negations(built)?;
    }
    if built.inst.has(Prop::DPP) {
        check_dpp(built)?;
    }
    let is_vector = |role| built.phys(role).is_some_and(PhysReg::is_vector);
    let has_abs = |role| built.inst.imm(role).is_some_and(|bits| bits & SourceModifiers::ABS.bits() != 0);
    match built.inst.opcode {
        op::V_MOVRELS_B32_sdwa | op::V_MOVRELSD_B32_sdwa | op::V_MOVRELSD_2_B32_sdwa if !is_vector(Role::Src0) => {
            built.operand_error(Role::Src0, "this source must be a VGPR")
        }
        op::V_MAC_F32_sdwa | op::V_MAC_F16_sdwa if built.inst.imm(Role::DstSel) != Some(WHOLE_REGISTER) => {
            built.modifier_error(Named::DstSel, "an accumulating instruction must write the whole register")
        }
        // The scalar result takes the bits of `abs`.
        op::V_DIV_SCALE_F32_e64 | op::V_DIV_SCALE_F64_e64 if !built.machine.is_from(Generation::Gfx11) => {
            let found = [SOURCES[0], SOURCES[2]].into_iter().find(|(_, modifiers)| has_abs(*modifiers));
            found.map_or(Ok(()), |(source, _)| built.operand_error(source, "this instruction has no `abs`"))
        }
        _ => Ok(()),
    }
}

fn check_lds_direct(built: &Built) -> Result<()> {
    if !built.inst.uses_phys(PhysReg::LDS_DIRECT) {
        return Ok(());
    }
    let Some((role, _)) = SOURCES.into_iter().rfind(|(role, _)| built.phys(*role) == Some(PhysReg::LDS_DIRECT)) else {
        return Ok(());
    };
    if built.gpu_has(Feature::Gfx90aInsts) || built.machine.is_from(Generation::Gfx11) {
        built.operand_error(role, built.machine.lacks("lds_direct"))
    } else if role != Role::Src0 || built.form.has(Trait::Reversed) || built.inst.has(Prop::SDWA) {
        built.operand_error(role, "`lds_direct` can only be the first source, and not with SDWA or reversed sources")
    } else {
        Ok(())
    }
}

fn check_selections(built: &Built) -> Result<()> {
    let (selected, inst) = (built.modifier(Named::OpSel), &built.inst);
    let error = |message| built.modifier_error(Named::OpSel, message);
    let is_dot = inst.has(Prop::DOT);
    if is_dot && built.gpu_has(Feature::Gfx940Insts) && built.written(Named::OpSelHi).is_some() {
        return built.modifier_error(Named::OpSelHi, "on this GPU a dot product has no `op_sel_hi`");
    } else if selected == 0 && !inst.has(Prop::PACKED) {
        return Ok(());
    }
    if built.form.has(Trait::Permlane) && selected > 3 {
        return error("here `op_sel` has two elements");
    } else if is_dot && built.gpu_has(Feature::Gfx940Insts) && selected != 0 {
        return error("on this GPU a dot product has no `op_sel`");
    } else if is_dot && !inst.has(Prop::VOP3P) && built.machine.is_from(Generation::Gfx11) && selected & 3 != 0 {
        return error("`op_sel` cannot select a half of the first two sources, which are packed");
    }
    let operands =
        [Role::Src0, Role::Src1, Role::Src2, Role::Vdst].into_iter().filter(|&role| inst.position(role).is_some());
    for (element, role) in operands.enumerate() {
        let half = built.phys(role).filter(|&reg| register::is_half(reg));
        if selected != 0 && half.is_some_and(|half| register::is_high_half(half) != (selected >> element & 1 != 0)) {
            return error("`op_sel` selects another half than `.l` or `.h` does");
        }
    }
    // A scalar register holds one float, which gfx12 gives to both halves of a packed source.
    let is_packed_f32 = matches!(inst.opcode, op::V_PK_ADD_F32 | op::V_PK_MUL_F32 | op::V_PK_FMA_F32);
    if is_packed_f32 && built.machine.is_from(Generation::Gfx12) {
        // The assembler overlooks the trap registers.
        let is_checked = |reg: PhysReg| matches!(reg.bank(), Bank::Sgpr | Bank::Special) && reg != PhysReg::SGPR_NULL;
        let high = built.written(Named::OpSelHi).map_or(-1, |(bits, _)| bits);
        for (element, (role, _)) in SOURCES.into_iter().enumerate() {
            if built.phys(role).is_some_and(is_checked) && (selected | high) >> element & 1 != 0 {
                return error("a scalar source has no high half, so its `op_sel` and `op_sel_hi` must be 0");
            }
        }
    }
    Ok(())
}

fn check_negations(built: &Built) -> Result<()> {
    if !built.inst.has(Prop::DOT | Prop::WMMA | Prop::SWMMAC) {
        return Ok(());
    }
    for name in [Named::NegLo, Named::NegHi] {
        for (element, (_, modifiers)) in SOURCES.into_iter().enumerate() {
            if built.modifier(name) >> element & 1 != 0 && built.inst.position(modifiers).is_none() {
                return built.modifier_error(name, format!("source {element} of this instruction cannot be negated"));
            }
        }
    }
    Ok(())
}

fn check_dpp(built: &Built) -> Result<()> {
    let control = built.written(Named::DppCtrl).map(|(control, _)| control);
    if built.form.has(Trait::DoubleDpp) && control.is_some_and(|control| !ROW_BROADCASTS.contains(&control)) {
        return built.modifier_error(Named::DppCtrl, "the 64-bit ALU has only `row_newbcast`, or `row_share` on gfx12");
    }
    let is_scalar =
        built.inst.position(Role::Src1).is_some() && !built.phys(Role::Src1).is_some_and(PhysReg::is_vector);
    if is_scalar && !built.gpu_has(Feature::DppSrc1Sgpr) {
        return built.operand_error(Role::Src1, "on this GPU the second source of DPP must be a VGPR");
    }
    Ok(())
}
