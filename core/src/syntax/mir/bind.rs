//! The part of reading that has to wait until the function's GPU is chosen.

use super::mnemonics;
use crate::ir::{Diagnostic, Function, Inst, InstId, Operand, Reg, Span};
use crate::target::{PhysReg, Prop, Subtarget};

/// Turns named waits and delays into numbers, and an implicit `$vcc` into `$vcc_lo` in wave32 code outside bundles, as llc does.
/// Reports an instruction that lacks an implicit operand, since passes go by what is written.
pub fn bind(function: &mut Function, subtarget: &Subtarget, diagnostics: &mut Vec<Diagnostic>) {
    let (mut warned, count) = (false, function.id_count() as u32);
    for id in (0..count).map(InstId) {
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
                Operand::Mnemonic(name) if let Some(value) = mnemonics::parse_delay(name) => {
                    *operand = Operand::Imm(value)
                }
                _ => {}
            }
        }
        // A load can write `$vcc`, so a race may hide behind it. The last instruction may have been cut short.
        let is_last = id.0 + 1 == count;
        let names_vcc = || inst.opcode.implicit_uses().iter().chain(inst.opcode.implicit_defs()).any(is_vcc);
        if (!warned || is_last || names_vcc())
            && let Some(missing) = missing_implicit(inst)
        {
            let message =
                format!("`{}` lacks `{missing}`, which llc 22 requires; passes see only what is written", inst.opcode);
            if is_last || missing.contains("$vcc") {
                diagnostics.push(Diagnostic::gap(Span::line(inst.line), message));
            } else if !std::mem::replace(&mut warned, true) {
                diagnostics.push(Diagnostic::warning(Span::line(inst.line), message));
            }
        }
    }
}

fn is_vcc(reg: &PhysReg) -> bool {
    reg.overlaps(PhysReg::VCC)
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
