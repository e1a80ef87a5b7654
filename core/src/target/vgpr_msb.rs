//! gfx1250 has 1,024 VGPRs, and an operand has eight bits to name one. `S_SET_VGPR_MSB` supplies the other two, for
//! each of three sources and the result.

use super::{Bank, Opcode, PhysReg, Prop, Role, op};

/// How many vector registers an operand can name by itself.
pub const ADDRESSABLE_VGPRS: u32 = 256;

/// Two bits of the low byte of the immediate. Its high byte repeats the setting that it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MsbField {
    Src0,
    Src1,
    Src2,
    Dst,
}

impl MsbField {
    pub const ALL: [Self; 4] = [Self::Src0, Self::Src1, Self::Src2, Self::Dst];
    pub const WIDTH: u32 = 2;

    /// The field that completes an operand.
    pub fn of(opcode: Opcode, role: Role) -> Option<Self> {
        let arithmetic = Prop::VOP1 | Prop::VOP2 | Prop::VOP3 | Prop::VOP3P | Prop::VOPC | Prop::VOPD | Prop::DPP;
        let loads_scales = matches!(opcode, op::V_WMMA_LD_SCALE_PAIRED_B32 | op::V_WMMA_LD_SCALE16_PAIRED_B64);
        if loads_scales || !opcode.has(arithmetic | Prop::DS | Prop::FLAT | Prop::BUFFER | Prop::VIMAGE) {
            return None;
        }
        // `v_fmamk_f32` multiplies by its literal, so its second register is the third source.
        let follows =
            |literal| opcode.operand_index(literal).is_some_and(|at| Some(at + 1) == opcode.operand_index(role));
        Some(match role {
            Role::Vdata if opcode.has(Prop::FLAT) => Self::Src1,
            Role::Vdst | Role::Vdata | Role::VdstX | Role::VdstY | Role::Old | Role::VdstIn => Self::Dst,
            Role::Src1 | Role::Vsrc1X | Role::Vsrc1Y if follows(Role::Imm) || follows(Role::ImmX) => Self::Src2,
            Role::Src0 | Role::Src0X | Role::Src0Y | Role::Addr | Role::Vaddr | Role::Vaddr0 => Self::Src0,
            Role::Src1 | Role::Vsrc1X | Role::Vsrc1Y | Role::Data0 | Role::Vaddr1 => Self::Src1,
            Role::Src2 | Role::Vsrc2X | Role::Vsrc2Y | Role::Data1 | Role::Vaddr2 => Self::Src2,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        ["src0", "src1", "src2", "dst"][self as usize]
    }

    pub fn shift(self) -> u32 {
        self as u32 * Self::WIDTH
    }

    pub fn get(self, setting: u8) -> u8 {
        setting >> self.shift() & ((1 << Self::WIDTH) - 1)
    }
}

impl PhysReg {
    /// The bits of a VGPR's number that an operand has no room for.
    pub fn vgpr_msb(self) -> Option<u8> {
        (self.bank() == Bank::Vgpr).then(|| (self.index() / ADDRESSABLE_VGPRS) as u8)
    }
}
