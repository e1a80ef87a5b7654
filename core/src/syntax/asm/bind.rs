//! The part of reading that has to wait until the GPU is chosen.

use super::expression::split_name;
use super::hints::is_too_old;
use super::statement::mnemonic_of;
use super::waits;
use crate::ir::{Diagnostic, Function, Inst, InstId, Operand, Span};
use crate::target::{Families, Feature, PhysReg, Prop, Subtarget};

pub fn bind(function: &mut Function, subtarget: &Subtarget, diagnostics: &mut Vec<Diagnostic>) {
    let family = Families::of(subtarget);
    let mut may_misfit = function.assembly.is_some_and(|assembly| is_too_old(family, assembly.families));
    for id in (0..function.id_count() as u32).map(InstId) {
        let inst = &mut function[id];
        let span = Span::line(inst.line);
        diagnostics.extend(bind_inst(inst, subtarget).err().map(|message| Diagnostic::error(span.clone(), message)));
        let code = inst.rare.as_ref().and_then(|rare| rare.spelling.as_deref()).unwrap_or("");
        if may_misfit && mnemonic_of(code).is_some_and(|mnemonic| is_too_old(family, mnemonic.families())) {
            may_misfit = false;
            let message = format!("{} has no `{}`; is that the right GPU?", subtarget.gpu(), split_name(code).0);
            diagnostics.push(Diagnostic::warning(span, message));
        }
    }
}

pub(super) fn bind_inst(inst: &mut Inst, subtarget: &Subtarget) -> Result<(), String> {
    // With error correction, a 16-bit load clears the other half of its register.
    let fills_register = inst.has(Prop::TIED_SOURCE_NOT_READ) && subtarget.has(Feature::SrameccSupport);
    for operand in &mut inst.operands {
        match operand {
            Operand::Mnemonic(counts) => *operand = Operand::Imm(waits::encode(inst.opcode, counts, subtarget)?),
            Operand::Reg(operand) => match operand.reg.phys() {
                Some(PhysReg::VCC) if operand.is_implicit() => operand.reg = subtarget.vcc().into(),
                Some(half) if fills_register && half.bits() == 16 => {
                    operand.reg = PhysReg::new(half.bank(), half.index(), 1).unwrap_or(half).into();
                }
                _ => {}
            },
            _ => {}
        }
    }
    if let Some(count) = super::print::count_of(inst) {
        inst.rare_mut().spelled_count = Some(count);
    }
    Ok(())
}
