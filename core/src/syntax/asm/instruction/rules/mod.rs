//! What the assembler checks once a form has matched: the rules that concern several operands at once.

mod alu;
mod dual;
mod image;
mod matrix;
mod memory;
mod sources;

use super::build::Built;
use super::{ParseError, Result, adds_register, register};
use crate::target::syntax::Named;
use crate::target::{Bank, Feature, Generation, PhysReg, Prop, Role, op};

pub fn check(built: &Built) -> Result<()> {
    let has = |props| built.inst.has(props);
    sources::check(built)?;
    if has(Prop::VALU) {
        alu::check(built)?;
    }
    if has(Prop::VOPD) {
        dual::check(built)?;
    }
    if has(Prop::MAI | Prop::WMMA) {
        matrix::check(built)?;
    }
    if has(Prop::MIMG | Prop::VIMAGE | Prop::VSAMPLE) {
        image::check(built)?;
    }
    if has(Prop::SALU) && !has(Prop::SMRD) {
        return check_scalar(built);
    }
    memory::check(built)?;
    check_alignment(built)
}

impl Built<'_> {
    fn gpu_has(&self, feature: Feature) -> bool {
        self.machine.subtarget.has(feature)
    }

    fn operand_error(&self, role: Role, message: impl Into<String>) -> Result<()> {
        Err(ParseError::new(self.bytes_at(self.inst.position(role)), message))
    }

    /// At the modifier, or at the mnemonic if it was left out.
    fn modifier_error(&self, name: Named, message: impl Into<String>) -> Result<()> {
        let bytes = self.written(name).map_or(self.statement.word.clone(), |(_, bytes)| bytes);
        Err(ParseError::new(bytes, message))
    }

    /// The value of a modifier, or 0 if it was left out.
    fn modifier(&self, name: Named) -> i64 {
        self.written(name).map_or(0, |(value, _)| value)
    }
}

fn check_scalar(built: &Built) -> Result<()> {
    let needs_null = adds_register(built.inst.opcode) && built.machine.is_from(Generation::Gfx11);
    if needs_null && built.phys(Role::Sdst) != Some(PhysReg::SGPR_NULL) {
        return built.operand_error(Role::Sdst, "from gfx11 on this must be `null`");
    }
    Ok(())
}

fn check_alignment(built: &Built) -> Result<()> {
    // The 96-bit transposing loads are the exception.
    let is_exempt = matches!(
        built.inst.opcode,
        op::DS_READ_B96_TR_B6 | op::DS_LOAD_TR6_B96 | op::GLOBAL_LOAD_TR6_B96 | op::GLOBAL_LOAD_TR6_B96_SADDR
    );
    if !built.gpu_has(Feature::VgprAlign2) {
        return Ok(());
    }
    for (index, operand) in built.inst.operands.iter().enumerate().skip(is_exempt.into()) {
        let Some(reg) = operand.reg().and_then(|operand| operand.reg.phys()) else { continue };
        if matches!(reg.bank(), Bank::Vgpr | Bank::Agpr) && reg.dwords() > 1 && reg.index() % 2 == 1 {
            let message = built.machine.misaligned(&register::spell(reg));
            return Err(ParseError::new(built.bytes_at(Some(index)), message));
        }
    }
    Ok(())
}
