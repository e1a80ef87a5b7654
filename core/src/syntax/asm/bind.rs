//! The part of reading that has to wait until the wave size is known, which a directive after the code may give.

use crate::ir::{Function, RegOperand};
use crate::target::{PhysReg, Subtarget};

pub fn bind(function: &mut Function, subtarget: &Subtarget) {
    let other_vcc = if subtarget.is_wave32() { PhysReg::VCC } else { PhysReg::VCC_LO };
    let is_stale = |operand: &RegOperand| operand.is_implicit() && operand.reg == other_vcc.into();
    for id in function.ids() {
        if function[id].regs().any(is_stale) {
            function[id].regs_mut().filter(|it| is_stale(it)).for_each(|it| it.reg = subtarget.vcc().into());
        }
    }
}
