//! The rules of the matrix instructions.

use super::super::build::Built;
use super::super::{Result, named};
use crate::target::syntax::{Named, Trait};
use crate::target::{Feature, Prop, Role, op};

/// A result of up to this many registers may overlap the accumulator in any way.
const OVERLAPPING_DWORDS: u32 = 4;

pub fn check(built: &Built) -> Result<()> {
    check_negation(built)?;
    if built.form.has(Trait::SizedByFormat) {
        return check_formats(built);
    } else if !built.inst.has(Prop::MAI) {
        return Ok(());
    }
    let is_scalar = built.phys(Role::Src0).is_some_and(|reg| !reg.is_vector());
    if built.inst.opcode == op::V_ACCVGPR_WRITE_B32_e64 && is_scalar && !built.gpu_has(Feature::Gfx90aInsts) {
        return built.operand_error(Role::Src0, "before gfx90a this must be a VGPR or an inline constant");
    }
    if built.gpu_has(Feature::MfmaInlineLiteralBug)
        && built.inst.operand(Role::Src2).is_some_and(|it| it.imm().is_some())
    {
        return built.operand_error(Role::Src2, "on this GPU the accumulator cannot be a constant");
    }
    if let Some((result, accumulator)) = built.phys(Role::Vdst).zip(built.phys(Role::Src2))
        && result != accumulator
        && result.dwords() > OVERLAPPING_DWORDS
        && result.overlaps(accumulator)
    {
        return built.operand_error(Role::Src2, "the accumulator must be the result's registers, or none of them");
    }
    Ok(())
}

fn check_negation(built: &Built) -> Result<()> {
    let Some((bits, bytes)) = built.written(Named::Blgp) else { return Ok(()) };
    match (built.statement.code[bytes].starts_with("neg"), named::negates_by_blgp(built.form, built.machine)) {
        (true, false) => {
            built.modifier_error(Named::Blgp, "only the instructions of doubles have `neg`, from gfx942 on")
        }
        (false, true) => built.modifier_error(Named::Blgp, "this instruction has `neg` in place of `blgp`"),
        _ if bits > 7 => built.modifier_error(Named::Blgp, "`neg` has three elements"),
        _ => Ok(()),
    }
}

/// The formats are FP8, BF8, FP6, BF6 and FP4. A source has a register for each bit of an element, or two.
fn check_formats(built: &Built) -> Result<()> {
    let is_wmma = built.inst.has(Prop::WMMA);
    let names = if is_wmma { [Named::MatrixAFmt, Named::MatrixBFmt] } else { [Named::Cbsz, Named::Blgp] };
    for (name, role) in names.into_iter().zip([Role::Src0, Role::Src1]) {
        let bits = match built.modifier(name) {
            2 | 3 => 6,
            4 => 4,
            _ => 8,
        };
        let dwords = if is_wmma { 2 * bits } else { bits };
        if built.phys(role).is_some_and(|reg| reg.dwords() != dwords) {
            let keyword = named::keyword(name);
            return built.operand_error(role, format!("with this `{keyword}` the source has {dwords} registers"));
        }
    }
    Ok(())
}
