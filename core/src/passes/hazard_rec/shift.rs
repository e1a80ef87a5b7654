//! On gfx90a, a 64-bit shift goes wrong if its amount is in the last VGPR that the wave has. The amount is moved.

use super::{Pass, Reason};
use crate::hazards::Conflict;
use crate::hazards::recognizer::is_used;
use crate::ir::{Inst, InstId, Operand, Position, RegFlags, RegOperand};
use crate::target::{Bank, PhysReg, Role, op};

const LAST_VGPR: u32 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftStep {
    /// The amount is copied to the result's low half, which is free until the shift.
    Copy,
    /// The register that is borrowed may still await a load.
    Wait,
    SwapIn,
    SwapBack,
    /// The shift itself, whose amount was in this register.
    Renamed(PhysReg),
}

impl Pass<'_, '_> {
    pub(super) fn move_shift_amount(&mut self, conflict: &Conflict) {
        let inst = &self.editor[conflict.consumer];
        let phys = |role| inst.reg(role).and_then(|operand| operand.reg.phys());
        let (Some(amount), Some(result), value) = (phys(Role::Src0), phys(Role::Vdst), phys(Role::Src1)) else {
            return;
        };
        if amount.index() != LAST_VGPR
            && let Some(next) = PhysReg::vgpr(amount.index() + 1)
            && *self.is_used.entry(next).or_insert_with(|| is_used(self.editor, next))
        {
            return;
        }
        if value == Some(result) {
            self.swap_amount(conflict, amount, result.overlaps(amount));
        } else {
            self.copy_amount(conflict, amount, result);
        }
    }

    fn copy_amount(&mut self, conflict: &Conflict, amount: PhysReg, result: PhysReg) {
        let shift = conflict.consumer;
        let (Some(low), Some(source)) = (PhysReg::vgpr(result.index()), self.editor[shift].operand(Role::Src0)) else {
            return;
        };
        let copy = Inst::new(op::V_MOV_B32_e32, [Operand::def(low), source.clone()]);
        let copy = self.insert_step(Position::Before(shift), copy, conflict, ShiftStep::Copy);
        self.visit(copy);
        let rename = |inst: &mut Inst| rename(inst, Role::Src0, low, RegFlags::KILLED);
        self.editor.rewrite(shift, rename, || reason(conflict, ShiftStep::Renamed(amount)));
    }

    /// The shift works in place, so no register is free: it borrows one, or a pair if the amount is half of its value.
    fn swap_amount(&mut self, conflict: &Conflict, amount: PhysReg, is_in_value: bool) {
        let shift = conflict.consumer;
        let width = if is_in_value { 2 } else { 1 };
        let inst = &self.editor[shift];
        let mut candidates =
            (0..LAST_VGPR).step_by(width as usize).filter_map(|index| PhysReg::new(Bank::Vgpr, index, width));
        let Some(borrowed) = candidates.find(|&reg| !inst.uses_phys(reg) && !inst.defines_phys(reg)) else { return };
        let pair = |offset| {
            Some((PhysReg::vgpr(amount.index() + 1 - width + offset)?, PhysReg::vgpr(borrowed.index() + offset)?))
        };
        let pairs: Vec<_> = (0..width).filter_map(pair).collect();
        let Some(&(_, new_amount)) = pairs.last() else { return };

        let (before, after) = (Position::Before(shift), Position::After(shift));
        self.insert_step(before, Inst::wait(op::S_WAITCNT, 0), conflict, ShiftStep::Wait);
        for &(own, other) in &pairs {
            let id = self.insert_step(before, swap(other, own, RegFlags::UNDEF), conflict, ShiftStep::SwapIn);
            self.visit(id);
        }
        for &(own, other) in pairs.iter().rev() {
            self.insert_step(after, swap(own, other, RegFlags::empty()), conflict, ShiftStep::SwapBack);
        }
        let rename = |inst: &mut Inst| {
            rename(inst, Role::Src0, new_amount, RegFlags::UNDEF);
            if is_in_value {
                rename(inst, Role::Vdst, borrowed, RegFlags::empty());
                rename(inst, Role::Src1, borrowed, RegFlags::UNDEF);
            }
        };
        self.editor.rewrite(shift, rename, || reason(conflict, ShiftStep::Renamed(amount)));
    }

    fn insert_step(&mut self, at: Position, inst: Inst, conflict: &Conflict, step: ShiftStep) -> InstId {
        self.insert(at, conflict.consumer, inst, || reason(conflict, step))
    }
}

fn reason(conflict: &Conflict, step: ShiftStep) -> Reason {
    Reason::Shift { conflict: conflict.clone(), step }
}

fn swap(first: PhysReg, second: PhysReg, read: RegFlags) -> Inst {
    let source = |reg| Operand::Reg(RegOperand::new(reg, read));
    Inst::new(op::V_SWAP_B32, [Operand::def(first), Operand::def(second), source(second), source(first)])
}

fn rename(inst: &mut Inst, role: Role, reg: PhysReg, flags: RegFlags) {
    let Some(operand) = inst.position(role).and_then(|index| inst.operands[index].reg_mut()) else { return };
    operand.reg = reg.into();
    operand.flags = operand.flags.difference(RegFlags::RENAMABLE | RegFlags::KILLED) | flags;
}
