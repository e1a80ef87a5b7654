//! What an instruction does to a register, as `MachineInstr` answers it. Debug instructions read what they name.

use super::{Inst, Operand, Reg, RegFlags};
use crate::target::{PhysReg, RegMask};

impl Reg {
    pub fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Phys(one), Self::Phys(other)) => one.overlaps(other),
            _ => self == other && self != Self::None,
        }
    }

    /// Whether `other` is this register or a part of it.
    pub fn contains(self, other: Self) -> bool {
        match (self, other) {
            (Self::Phys(whole), Self::Phys(part)) => whole.contains(part),
            _ => self.overlaps(other),
        }
    }
}

impl Operand {
    /// Whether it names exactly this register.
    pub fn is_reg(&self, reg: impl Into<Reg>) -> bool {
        self.reg().map(|operand| operand.reg) == Some(reg.into())
    }

    /// Whether it is a register mask that does not preserve `reg`.
    pub fn clobbers(&self, reg: PhysReg) -> bool {
        let Self::RegMask(text) = self else { return false };
        let mut listed = text.split(['(', ')', ',', '$', ' ']).filter_map(PhysReg::named);
        !RegMask::named(text).map_or_else(|| listed.any(|kept| kept == reg), |mask| mask.preserves(reg))
    }
}

impl Inst {
    /// Whether it names any part of `reg` as a use.
    pub fn reads_reg(&self, reg: impl Into<Reg>) -> bool {
        let reg = reg.into();
        self.uses().any(|operand| operand.reg.overlaps(reg))
    }

    pub fn kills_reg(&self, reg: impl Into<Reg>) -> bool {
        let reg = reg.into();
        self.uses().any(|operand| operand.flags.contains(RegFlags::KILLED) && operand.reg.overlaps(reg))
    }

    /// Whether one of its results holds all of `reg`.
    pub fn defines_reg(&self, reg: impl Into<Reg>) -> bool {
        let reg = reg.into();
        self.defs().any(|operand| operand.reg.contains(reg))
    }

    /// Whether it writes any part of `reg`, as a result or through a register mask.
    pub fn modifies_reg(&self, reg: impl Into<Reg>) -> bool {
        let reg = reg.into();
        self.operands.iter().any(|operand| match operand {
            Operand::Reg(operand) => operand.is_def() && operand.reg.overlaps(reg),
            _ => reg.phys().is_some_and(|reg| operand.clobbers(reg)),
        })
    }
}
