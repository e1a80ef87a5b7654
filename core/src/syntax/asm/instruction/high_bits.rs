//! The VGPRs above 255, which assembly names with the help of `s_set_vgpr_msb`.

use super::register;
use crate::ir::Inst;
use crate::target::{ADDRESSABLE_VGPRS, Bank, MsbField, Opcode, OperandInfo};

/// Gives an instruction that was read from assembly the VGPRs that it means. `bits` is the operand of the last
/// `s_set_vgpr_msb`: two bits each for three sources and the result.
pub fn apply_vgpr_msb(inst: &mut Inst, bits: u8) {
    let opcode = inst.opcode;
    for (info, operand) in opcode.operands().iter().zip(&mut inst.operands) {
        if let Some(operand) = operand.reg_mut()
            && let Some(reg) = operand.reg.phys().filter(|reg| reg.bank() == Bank::Vgpr)
            && let Some(field) = field_of(opcode, info)
        {
            let high = u32::from(field.get(bits));
            let index = reg.index() % ADDRESSABLE_VGPRS + high * ADDRESSABLE_VGPRS;
            operand.reg = register::moved(reg, index).unwrap_or(reg).into();
        }
    }
}

fn field_of(opcode: Opcode, info: &OperandInfo) -> Option<MsbField> {
    match info.tied_to {
        Some(result) => field_of(opcode, opcode.operands().get(result.into())?),
        None => MsbField::of(opcode, info.role?),
    }
}
