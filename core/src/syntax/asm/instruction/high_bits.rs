//! gfx1250 has 1,024 VGPRs, and an operand has eight bits to name one. `s_set_vgpr_msb` supplies the other two.

use super::register::{self, ADDRESSABLE_VGPRS};
use crate::ir::Inst;
use crate::target::{Bank, Opcode, OperandInfo, Prop, Role};

/// Gives an instruction that was read from assembly the VGPRs that it means. `bits` is the operand of the last
/// `s_set_vgpr_msb`: two bits each for three sources and the result.
pub fn apply_vgpr_msb(inst: &mut Inst, bits: u8) {
    let opcode = inst.opcode;
    for (info, operand) in opcode.operands().iter().zip(&mut inst.operands) {
        if let Some(operand) = operand.reg_mut()
            && let Some(reg) = operand.reg.phys().filter(|reg| reg.bank() == Bank::Vgpr)
            && let Some(field) = field_of(opcode, info)
        {
            let high = u32::from(bits >> (2 * field) & 3);
            let index = reg.index() % ADDRESSABLE_VGPRS + high * ADDRESSABLE_VGPRS;
            operand.reg = register::moved(reg, index).unwrap_or(reg).into();
        }
    }
}

const RESULT: u8 = 3;

fn field_of(opcode: Opcode, info: &OperandInfo) -> Option<u8> {
    if let Some(result) = info.tied_to {
        return field_of(opcode, opcode.operands().get(result.into())?);
    }
    let role = info.role?;
    // `v_fmamk_f32` multiplies by its literal, so its second register is the third source.
    let follows = |literal| opcode.operand_index(literal).is_some_and(|at| Some(at + 1) == opcode.operand_index(role));
    Some(match role {
        Role::Vdata if opcode.has(Prop::FLAT) => 1,
        Role::Vdst | Role::Vdata | Role::VdstX | Role::VdstY | Role::Old | Role::VdstIn => RESULT,
        Role::Src1 | Role::Vsrc1X | Role::Vsrc1Y if follows(Role::Imm) || follows(Role::ImmX) => 2,
        Role::Src0 | Role::Src0X | Role::Src0Y | Role::Addr | Role::Vaddr | Role::Vaddr0 => 0,
        Role::Src1 | Role::Vsrc1X | Role::Vsrc1Y | Role::Data0 | Role::Vaddr1 => 1,
        Role::Src2 | Role::Vsrc2X | Role::Vsrc2Y | Role::Data1 | Role::Vaddr2 => 2,
        _ => return None,
    })
}
