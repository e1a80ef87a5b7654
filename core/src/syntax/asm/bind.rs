//! The part of reading that has to wait until the wave size is known, which a directive after the code may give.

use crate::ir::{Function, InstId, Operand};
use crate::target::{PhysReg, Subtarget};

pub fn bind(function: &mut Function, subtarget: &Subtarget) {
    for id in (0..function.id_count() as u32).map(InstId) {
        for operand in function[id].operands.iter_mut().filter_map(Operand::reg_mut) {
            if operand.is_implicit() && matches!(operand.reg.phys(), Some(PhysReg::VCC | PhysReg::VCC_LO)) {
                operand.reg = subtarget.vcc().into();
            }
        }
    }
}
