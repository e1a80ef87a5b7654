//! The part of reading that has to wait until the function's GPU is chosen.

use super::mnemonics;
use crate::ir::{Diagnostic, Function, Inst, InstId, Operand, Span};
use crate::target::{PhysReg, Prop, Subtarget};

/// Also reports an instruction that lacks an implicit operand, since passes go by what is written.
pub fn bind(function: &mut Function, subtarget: &Subtarget, diagnostics: &mut Vec<Diagnostic>) {
    let mut warned = false;
    for id in function.ids() {
        bind_operands(function, id, subtarget, diagnostics);
        let inst = &function[id];
        // A load can write `$vcc`, so a race may hide behind it. The last instruction may have been cut short.
        let is_last = id.index() + 1 == function.id_count();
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

/// As llc does, turns named waits and delays into numbers, and in wave32 code outside bundles an implicit `$vcc` into
/// `$vcc_lo`.
fn bind_operands(function: &mut Function, id: InstId, subtarget: &Subtarget, diagnostics: &mut Vec<Diagnostic>) {
    let inst = &function[id];
    let narrows = subtarget.is_wave32() && !inst.is_inline_asm() && !inst.in_bundle;
    let is_too_wide = |operand: &Operand| narrows && operand.is_implicit() && operand.is_reg(PhysReg::VCC);
    if !inst.operands.iter().any(|operand| is_too_wide(operand) || matches!(operand, Operand::Mnemonic(_))) {
        return;
    }
    let inst = &mut function[id];
    for operand in &mut inst.operands {
        let is_too_wide = is_too_wide(operand);
        match operand {
            Operand::Reg(reg) if is_too_wide => reg.reg = PhysReg::VCC_LO.into(),
            Operand::Mnemonic(name) if mnemonics::is_wait(name) => {
                match mnemonics::parse_wait(name, inst.opcode, subtarget) {
                    Ok(value) => *operand = Operand::Imm(value),
                    Err(message) => diagnostics.push(Diagnostic::error(Span::line(inst.line), message)),
                }
            }
            Operand::Mnemonic(name) if let Some(value) = mnemonics::parse_delay(name) => *operand = Operand::Imm(value),
            _ => {}
        }
    }
}

fn is_vcc(reg: &PhysReg) -> bool {
    reg.overlaps(PhysReg::VCC)
}

fn missing_implicit(inst: &Inst) -> Option<String> {
    if inst.has(Prop::CALL) || inst.spelling.is_some() {
        return None;
    }
    // Older releases name fewer registers, but always these.
    let matters =
        |reg: &&PhysReg| [PhysReg::VCC, PhysReg::SCC, PhysReg::EXEC].iter().any(|known| known.overlaps(**reg));
    let def = inst.opcode.implicit_defs().iter().filter(matters).find(|reg| !inst.defines_phys(**reg));
    let read = || inst.opcode.implicit_uses().iter().filter(matters).find(|reg| !inst.uses_phys(**reg));
    def.map(|reg| format!("implicit-def ${reg}")).or_else(|| read().map(|reg| format!("implicit ${reg}")))
}
