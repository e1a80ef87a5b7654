//! The actions of vector instructions.

use super::{ALL_ONES, Lowering};
use crate::analysis::values::action::{Action, Formula, Slot, Source};
use crate::analysis::values::number::Arithmetic::*;
use crate::analysis::values::number::low_bits;
use crate::target::{PhysReg, Prop, Role, op};

/// With packed work-item ids, `v0` starts with x, y and z, each in this many bits.
const ID_BITS: u32 = 10;

impl Lowering<'_> {
    pub(super) fn vector(&mut self, result: Option<PhysReg>) -> Option<()> {
        if !self.inst.has(Prop::VALU) {
            return None;
        }
        if self.inst.has(Prop::COMPARE) {
            let lanes = self.set(Slot::TEMPORARY[0], true, Formula::SomeActiveLanes);
            let results = self.inst.defs().filter_map(|def| def.reg.phys());
            for reg in results.filter(|reg| reg.bits() >= self.subtarget.wave_size()) {
                self.set(Slot::of(reg), true, Formula::Copy(lanes));
            }
            return Some(());
        }
        let to = Slot::of(result?);
        let modifiers = [Role::Clamp, Role::Src0Modifiers, Role::Src1Modifiers, Role::Src2Modifiers];
        let formula = self.vector_formula()?;
        if modifiers.into_iter().any(|role| self.inst.imm(role).is_some_and(|bits| bits != 0)) {
            return None;
        }
        self.set(to, false, formula);
        Some(())
    }

    pub fn vector_formula(&mut self) -> Option<Formula> {
        let [a, b, c] = self.sources;
        let (operation, a, b) = match self.opcode {
            op::V_MOV_B32_e32 | op::V_MOV_B32_e64 => return Some(Formula::Copy(a)),
            op::V_ACCVGPR_READ_B32_e64 | op::V_ACCVGPR_WRITE_B32_e64 => return Some(Formula::Copy(a)),
            op::V_CNDMASK_B32_e32 | op::V_CNDMASK_B32_e64 => return Some(Formula::Either(a, b)),
            op::V_BITOP3_B32_e64 => return Some(Formula::Table(self.inst.imm(Role::Bitop3)? as u8, [a, b, c])),
            op::V_READFIRSTLANE_B32 => return Some(Formula::FirstLane(a)),
            op::V_MBCNT_LO_U32_B32_e32 | op::V_MBCNT_LO_U32_B32_e64 if a == ALL_ONES => {
                (Add, self.lanes_below(false), b)
            }
            op::V_MBCNT_HI_U32_B32_e32 | op::V_MBCNT_HI_U32_B32_e64 if a == ALL_ONES => {
                (Add, self.lanes_below(true), b)
            }
            op::V_ADD_U32_e32 | op::V_ADD_U32_e64 | op::V_ADD_CO_U32_e32 | op::V_ADD_CO_U32_e64 => (Add, a, b),
            op::V_SUB_U32_e32 | op::V_SUB_U32_e64 | op::V_SUB_CO_U32_e32 | op::V_SUB_CO_U32_e64 => (Subtract, a, b),
            op::V_SUBREV_U32_e32 | op::V_SUBREV_U32_e64 | op::V_SUBREV_CO_U32_e32 | op::V_SUBREV_CO_U32_e64 => {
                (Subtract, b, a)
            }
            op::V_AND_B32_e32 | op::V_AND_B32_e64 => (And, a, b),
            op::V_OR_B32_e32 | op::V_OR_B32_e64 => (Or, a, b),
            op::V_XOR_B32_e32 | op::V_XOR_B32_e64 => (Xor, a, b),
            op::V_MIN_U32_e32 | op::V_MIN_U32_e64 => (Min, a, b),
            op::V_MAX_U32_e32 | op::V_MAX_U32_e64 => (Max, a, b),
            op::V_LSHLREV_B32_e32 | op::V_LSHLREV_B32_e64 => (ShiftLeft, b, a),
            op::V_LSHRREV_B32_e32 | op::V_LSHRREV_B32_e64 => (ShiftRight, self.unless_other_id(b, a), a),
            op::V_ASHRREV_I32_e32 | op::V_ASHRREV_I32_e64 => (ShiftRightSigned, b, a),
            op::V_MUL_LO_U32_e64 => (Multiply, a, b),
            op::V_MUL_U32_U24_e32 | op::V_MUL_U32_U24_e64 => (Multiply, self.low_24(0, a), self.low_24(1, b)),
            op::V_MAD_U32_U24_e64 => {
                let (a, b) = (self.low_24(0, a), self.low_24(1, b));
                (Add, self.temporary(0, Multiply, a, b), c)
            }
            op::V_BFE_U32_e64 => {
                let width = self.inst.imm(Role::Src2)? as u32 % u32::BITS;
                (And, self.temporary(0, ShiftRight, self.unless_other_id(a, b), b), Source::Constant(low_bits(width)))
            }
            op::V_BFE_I32_e64 => {
                let [offset, width] =
                    [self.inst.imm(Role::Src1)?, self.inst.imm(Role::Src2)?].map(|bits| bits as u32 % u32::BITS);
                if width == 0 {
                    return None;
                }
                let above = u32::BITS.checked_sub(offset + width)?;
                let field = self.unless_other_id(a, b);
                (
                    ShiftRightSigned,
                    self.temporary(0, ShiftLeft, field, Source::Constant(above)),
                    Source::Constant(above + offset),
                )
            }
            op::V_MAD_U64_U32_e64 | op::V_MAD_U64_U32_gfx11_e64 => {
                // Only the lower half is followed. The upper one may be a source.
                let product = self.temporary(0, Multiply, a, b);
                let sum = self.temporary(0, Add, product, c);
                self.actions.push(Action::Forget(self.inst.defs().next()?.reg.phys()?));
                return Some(Formula::Copy(sum));
            }
            op::V_ADD3_U32_e64 => (Add, self.temporary(0, Add, a, b), c),
            op::V_OR3_B32_e64 => (Or, self.temporary(0, Or, a, b), c),
            op::V_AND_OR_B32_e64 => (Or, self.temporary(0, And, a, b), c),
            op::V_XAD_U32_e64 => (Add, self.temporary(0, Xor, a, b), c),
            op::V_LSHL_ADD_U32_e64 => (Add, self.temporary(0, ShiftLeft, a, b), c),
            op::V_LSHL_OR_B32_e64 => (Or, self.temporary(0, ShiftLeft, a, b), c),
            op::V_ADD_LSHL_U32_e64 => (ShiftLeft, self.temporary(0, Add, a, b), c),
            _ => return None,
        };
        Some(Formula::Apply(operation, a, b))
    }

    fn lanes_below(&mut self, is_upper: bool) -> Source {
        self.set(Slot::TEMPORARY[0], false, Formula::LanesBelow { is_upper })
    }

    fn low_24(&mut self, index: usize, source: Source) -> Source {
        self.temporary(index, And, source, Source::Constant(low_bits(24)))
    }

    /// `v0` is taken to hold x alone, so a shift that would bring y or z down gives an unknown.
    fn unless_other_id(&self, shifted: Source, amount: Source) -> Source {
        let passes_x = matches!(amount, Source::Constant(bits) if bits >= ID_BITS);
        if passes_x && self.has_packed_ids { Source::Unknown } else { shifted }
    }
}
