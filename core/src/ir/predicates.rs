//! The facts about an instruction that involve its operands. Those about its opcode alone are in `target`.

use super::{Inst, Operand, RegFlags, RegOperand};
use crate::target::{Bank, Opcode, PhysReg, Prop, Role, Subtarget, Wait, op};

impl Inst {
    /// A wait as LLVM builds it. `S_WAITCNT_VSCNT` could add a register to its count, and has `undef $sgpr_null` there.
    pub fn wait(opcode: Opcode, immediate: i64) -> Self {
        let null = Operand::Reg(RegOperand::new(PhysReg::SGPR_NULL, RegFlags::UNDEF));
        let added = (opcode.hardened() == op::S_WAITCNT_VSCNT).then_some(null);
        Self::new(opcode, added.into_iter().chain([Operand::Imm(immediate)]))
    }

    pub fn is_unknown(&self) -> bool {
        self.opcode == Opcode::UNKNOWN
    }

    /// Of a DS instruction.
    pub fn is_gds(&self) -> bool {
        self.opcode.is_always_gds() || self.imm(Role::Gds).is_some_and(|gds| gds != 0)
    }

    /// Whether it is a call of assembly that does not leave its return address in `s[30:31]`, as LLVM's calls do.
    pub fn calls_by_other_convention(&self) -> bool {
        let link = || self.defs().next().and_then(|result| result.reg.phys());
        matches!(self.opcode, op::S_SWAPPC_B64 | op::S_CALL_B64) && link() != PhysReg::new(Bank::Sgpr, 30, 2)
    }

    /// The first immediate: the only one of a wait, a message or a barrier.
    pub fn first_imm(&self) -> Option<i64> {
        self.operands.iter().find_map(Operand::imm)
    }

    /// `getNumWaitStates`: the cycles that it fills between two other instructions.
    pub fn wait_states(&self) -> u32 {
        match self.opcode {
            op::S_NOP => u32::from(self.first_imm().unwrap_or(0) as u16) + 1,
            _ => u32::from(!self.has(Prop::META)),
        }
    }

    /// The counts in a wait's immediate. Unlike [`Self::guaranteed_wait`], it ignores a register that is added to them.
    pub fn encoded_wait(&self, subtarget: &Subtarget) -> Option<Wait> {
        Wait::of(self.opcode, self.first_imm()?, subtarget)
    }

    /// What a wait is sure to wait for. That is nothing if it adds a register to its count.
    pub fn guaranteed_wait(&self, subtarget: &Subtarget) -> Option<Wait> {
        let wait = self.encoded_wait(subtarget)?;
        let added = self.reg(Role::Sdst).and_then(|operand| operand.reg.phys());
        Some(if added.is_none_or(|reg| reg.overlaps(PhysReg::SGPR_NULL)) { wait } else { Wait::NONE })
    }
}
