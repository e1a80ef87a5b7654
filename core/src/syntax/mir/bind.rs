//! The part of reading that has to wait until the function's GPU is chosen.

use super::mnemonics;
use crate::ir::{Diagnostic, Function, Inst, InstId, Operand, Reg, Span};
use crate::target::{PhysReg, Prop, Subtarget};

/// Turns named waits into numbers, and an implicit `$vcc` into `$vcc_lo` in wave32 code outside bundles, as llc does.
/// Warns of the first instruction that lacks an implicit operand, since passes go by what is written.
pub fn bind(function: &mut Function, subtarget: &Subtarget, diagnostics: &mut Vec<Diagnostic>) {
    let mut warned = false;
    for id in (0..function.id_count() as u32).map(InstId) {
        let inst = &mut function[id];
        let narrows = subtarget.is_wave32() && !inst.is_inline_asm() && !inst.in_bundle;
        for operand in &mut inst.operands {
            match operand {
                Operand::Reg(reg) if narrows && reg.is_implicit() && reg.reg == Reg::Phys(PhysReg::VCC) => {
                    reg.reg = PhysReg::VCC_LO.into();
                }
                Operand::Mnemonic(name) if mnemonics::is_wait(name) => {
                    match mnemonics::parse_wait(name, inst.opcode, subtarget) {
                        Ok(value) => *operand = Operand::Imm(value),
                        Err(message) => diagnostics.push(Diagnostic::error(Span::line(inst.line), message)),
                    }
                }
                _ => {}
            }
        }
        if let Some(missing) = (!warned).then(|| missing_implicit(inst)).flatten() {
            warned = true;
            let message =
                format!("`{}` lacks `{missing}`, which llc 22 requires; passes see only what is written", inst.opcode);
            diagnostics.push(Diagnostic::warning(Span::line(inst.line), message));
        }
    }
}

fn missing_implicit(inst: &Inst) -> Option<String> {
    if inst.has(Prop::CALL) || inst.rare.as_ref().is_some_and(|rare| rare.spelling.is_some()) {
        return None;
    }
    // Older releases name fewer registers, but always these.
    let matters =
        |reg: &&PhysReg| [PhysReg::VCC, PhysReg::SCC, PhysReg::EXEC].iter().any(|known| known.overlaps(**reg));
    let def = inst.opcode.implicit_defs().iter().filter(matters).find(|reg| !inst.defines_phys(**reg));
    let read = || inst.opcode.implicit_uses().iter().filter(matters).find(|reg| !inst.uses_phys(**reg));
    def.map(|reg| format!("implicit-def ${reg}")).or_else(|| read().map(|reg| format!("implicit ${reg}")))
}
