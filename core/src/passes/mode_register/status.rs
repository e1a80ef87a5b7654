//! What is known of the mode register, and what an instruction needs of it.

use crate::ir::Inst;
use crate::target::{Opcode, Prop, op};

/// The two bits that choose how 64-bit and 16-bit results are rounded.
const ROUNDING_SHIFT: u32 = 2;
const ROUNDING_MASK: u32 = 0b11 << ROUNDING_SHIFT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Rounding {
    fn decode(bits: u32) -> Self {
        [Self::NearestEven, Self::Up, Self::Down, Self::TowardZero][bits as usize & 0b11]
    }

    /// The mode that an instruction needs, if it needs one.
    pub fn needed_by(inst: &Inst) -> Option<Self> {
        if let Some((_, operand)) = conversion_for(inst.opcode) {
            return inst.operands.get(operand)?.imm().map(|mode| Self::decode(mode as u32));
        }
        match inst.opcode {
            op::V_INTERP_P1LL_F16 | op::V_INTERP_P1LV_F16 | op::V_INTERP_P2_F16 => Some(Self::TowardZero),
            opcode => opcode.has(Prop::FPDP_ROUNDING).then_some(Self::NearestEven),
        }
    }
}

/// For a pseudo that names its rounding mode: the conversion that it stands for, and where the mode is.
pub(super) fn conversion_for(opcode: Opcode) -> Option<(Opcode, usize)> {
    match opcode {
        op::FPTRUNC_ROUND_F16_F32_PSEUDO => Some((op::V_CVT_F16_F32_e32, 2)),
        op::FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32 => Some((op::V_CVT_F16_F32_fake16_e32, 2)),
        op::FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64 => Some((op::V_CVT_F16_F32_t16_e64, 6)),
        op::FPTRUNC_ROUND_F32_F64_PSEUDO => Some((op::V_CVT_F32_F64_e32, 2)),
        _ => None,
    }
}

/// Values for some of the register's bits. `mode` has no bit outside `mask`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub mask: u32,
    pub mode: u32,
}

impl Status {
    pub(super) fn new(mask: u32, mode: u32) -> Self {
        Self { mask, mode: mode & mask }
    }

    pub(super) fn of(rounding: Rounding) -> Self {
        Self::new(ROUNDING_MASK, (rounding as u32) << ROUNDING_SHIFT)
    }

    pub fn rounding(self) -> Option<Rounding> {
        (self.mask & ROUNDING_MASK == ROUNDING_MASK).then(|| Rounding::decode(self.mode >> ROUNDING_SHIFT))
    }

    /// This, overwritten by `later`.
    pub(super) fn merge(self, later: Self) -> Self {
        Self::new(self.mask | later.mask, self.mode & !later.mask | later.mode)
    }

    /// The bits on which both agree.
    pub(super) fn intersect(self, other: Self) -> Self {
        Self::new(self.mask & other.mask & !(self.mode ^ other.mode), self.mode)
    }

    /// The bits of `wanted` that this does not already have.
    pub(super) fn delta(self, wanted: Self) -> Self {
        Self::new(wanted.mask & !self.intersect(wanted).mask, wanted.mode)
    }

    pub(super) fn satisfies(self, wanted: Self) -> bool {
        self.delta(wanted).mask == 0
    }
}
