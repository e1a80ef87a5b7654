//! The high bits that an instruction needs, and those that are in force.

use crate::ir::Inst;
use crate::target::{MsbField, PhysReg, Prop, Role};

/// By [`MsbField`]. A field that nothing has needed yet is `None`: it is 0, but free to take another value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode(pub [Option<u8>; 4]);

/// By [`MsbField`]: the VGPR that an instruction names there.
pub type Vgprs = [Option<PhysReg>; 4];

impl Mode {
    pub const ZERO: Self = Self([Some(0); 4]);

    pub fn needed_for(vgprs: &Vgprs) -> Self {
        Self(vgprs.map(|reg| reg?.vgpr_msb()))
    }

    pub fn encode(self) -> u8 {
        MsbField::ALL.into_iter().zip(self.0).map(|(field, bits)| bits.unwrap_or(0) << field.shift()).sum()
    }

    /// Whether every field that is in use would keep its value under a setting for `other` alone.
    pub fn survives(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).all(|(own, other)| own.is_none_or(|own| own == other.unwrap_or(0)))
    }

    pub fn with(self, needed: Self) -> Self {
        Self(std::array::from_fn(|field| needed.0[field].or(self.0[field])))
    }
}

/// Both halves of a dual instruction share the fields, and agree on them.
pub fn vgprs_of(inst: &Inst) -> Vgprs {
    let mut vgprs = Vgprs::default();
    for info in inst.opcode.operands().iter() {
        let Some(role) = info.role else { continue };
        let repeats_result = matches!(role, Role::Old | Role::VdstIn)
            || role == Role::Src2 && info.tied_to.is_some() && accumulates_in_result(inst);
        if !repeats_result
            && let Some(reg) = inst.reg(role).and_then(|operand| operand.reg.phys())
            && reg.vgpr_msb().is_some()
            && let Some(field) = MsbField::of(inst.opcode, role)
        {
            vgprs[field as usize].get_or_insert(reg);
        }
    }
    vgprs
}

/// A multiply-accumulate that has a 32-bit encoding reads its third source through the result's field. A matrix
/// product does not, though its third source may be tied to its result too.
fn accumulates_in_result(inst: &Inst) -> bool {
    inst.has(Prop::VOP2) || inst.has(Prop::VOP3) && !inst.has(Prop::VOP3P | Prop::DPP | Prop::WMMA | Prop::SWMMAC)
}
