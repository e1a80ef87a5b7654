//! Turns instructions into [`Action`]s. Whatever is not listed here only makes its results unknown.

use super::action::{Action, Formula, Slot, Source, Test};
use super::number::Arithmetic::{self, *};
use super::number::{Order, low_bits};
use crate::ir::{Inst, Operand};
use crate::target::{Bank, Feature, Opcode, PhysReg, Prop, Role, Subtarget, op};

const ALL_ONES: Source = Source::Constant(u32::MAX);
const SCC_IS_SET: Test = Test::NonZero { of: Slot::SCC, is_mask: false };
/// With packed work-item ids, `v0` starts with x, y and z, each in this many bits.
const ID_BITS: u32 = 10;

pub fn lower(inst: &Inst, subtarget: &Subtarget, actions: &mut Vec<Action>) {
    if inst.has(Prop::CALL) || inst.is_unknown() || writes_by_index(inst) {
        return actions.push(Action::ForgetAll);
    }
    if inst.opcode == op::BUNDLE || inst.opcode == op::KILL {
        return;
    }
    let start = actions.len();
    let mut lowering = Lowering { inst, subtarget, actions };
    let is_known = if inst.has(Prop::SALU) { lowering.scalar() } else { lowering.vector() };
    if is_known.is_none() {
        actions.truncate(start);
    }
    // The other results, such as a carry.
    let end = actions.len();
    for reg in inst.defs().filter_map(|def| def.reg.phys()) {
        let is_set = |action: &Action| action.writes(!subtarget.is_wave32()).contains(&Slot::of(reg));
        if !actions[start..end].iter().any(is_set) {
            actions.push(Action::Forget(reg));
        }
    }
}

fn writes_by_index(inst: &Inst) -> bool {
    let is_relative =
        inst.has(Prop::VOP1 | Prop::SOP1 | Prop::VOP3) && inst.opcode.implicit_uses().contains(&PhysReg::M0);
    is_relative || matches!(inst.opcode, op::S_SET_GPR_IDX_ON | op::S_SET_GPR_IDX_OFF)
}

/// The register, if it holds what was last written to it. `src_scc` and the like do not.
pub fn source_of(operand: &Operand) -> Source {
    match operand {
        Operand::Imm(value) => Source::Constant(*value as u32),
        Operand::Reg(operand) if !operand.is_undef() => {
            let is_storage = |reg: &PhysReg| {
                let is_named = [PhysReg::EXEC, PhysReg::VCC, PhysReg::M0].iter().any(|named| named.contains(*reg));
                reg.bits() >= 32 && (reg.bank() != Bank::Special || is_named)
            };
            operand.reg.phys().filter(is_storage).map_or(Source::Unknown, |reg| Source::Slot(Slot::of(reg)))
        }
        _ => Source::Unknown,
    }
}

/// An And, an Or or an Xor, and which of its two sources are inverted first.
#[derive(Clone, Copy)]
struct Logic(Arithmetic, [bool; 2]);

struct Lowering<'a> {
    inst: &'a Inst,
    subtarget: &'a Subtarget,
    actions: &'a mut Vec<Action>,
}

impl Lowering<'_> {
    fn source(&self, role: Role) -> Source {
        let is_wide = self.inst.has(Prop::SALU) && self.result().is_some_and(|result| result.bits() > 32);
        match self.inst.operand(role) {
            // The constant of a 64-bit mask stands for both its halves.
            Some(Operand::Imm(value)) if is_wide && !matches!(value, 0 | -1) => Source::Unknown,
            operand => operand.map_or(Source::Unknown, source_of),
        }
    }

    fn result(&self) -> Option<PhysReg> {
        self.inst.defs().next()?.reg.phys().filter(|reg| reg.bits() >= 32)
    }

    fn set(&mut self, to: Slot, is_mask: bool, formula: Formula) -> Source {
        self.actions.push(Action::Set { to, is_mask, formula });
        Source::Slot(to)
    }

    fn temporary(&mut self, index: usize, operation: Arithmetic, a: Source, b: Source) -> Source {
        self.set(Slot::TEMPORARY[index], false, Formula::Apply(operation, a, b))
    }

    fn scalar(&mut self) -> Option<()> {
        if let Some(action) = self.branch().or_else(|| self.scalar_test().map(Action::Test)) {
            self.actions.push(action);
            return Some(());
        }
        let result = self.result()?;
        let (to, is_mask) = (Slot::of(result), result.bits() == self.subtarget.exec().bits());
        // Of 64-bit values, only lane masks are followed.
        if result.bits() != 32 && !is_mask {
            return None;
        }
        let (a, b) = (self.source(Role::Src0), self.source(Role::Src1));
        if let Some(logic) = saveexec(self.inst.opcode).filter(|_| is_mask) {
            // The result may be the source's register.
            let saved = self.set(Slot::TEMPORARY[1], true, Formula::Copy(Source::Slot(Slot::EXEC)));
            self.logic(Slot::EXEC, true, logic, a, saved);
            self.set(to, true, Formula::Copy(saved));
            self.actions.push(Action::Test(Test::NonZero { of: Slot::EXEC, is_mask }));
            return Some(());
        }
        let immediate =
            self.inst.imm(Role::Simm16).map_or(Source::Unknown, |bits| Source::Constant(bits as i16 as u32));
        let selected = match self.inst.opcode {
            op::S_CSELECT_B32 | op::S_CSELECT_B64 => Some((a, b)),
            op::S_CMOV_B32 | op::S_CMOV_B64 => Some((a, Source::Slot(to))),
            op::S_CMOVK_I32 => Some((immediate, Source::Slot(to))),
            _ => None,
        };
        if let Some((a, b)) = selected {
            self.actions.push(Action::Split(SCC_IS_SET));
            self.set(to, is_mask, Formula::Select(a, b));
            return Some(());
        }
        match logic(self.inst.opcode) {
            Some(logic) => {
                self.logic(to, is_mask, logic, a, if self.inst.operand(Role::Src1).is_some() { b } else { ALL_ONES })
            }
            None => {
                let formula = self.scalar_formula(to, a, b, immediate)?;
                self.set(to, is_mask, formula);
            }
        }
        let tests_result = matches!(self.inst.opcode, op::S_LSHL_B32 | op::S_LSHR_B32 | op::S_ASHR_I32 | op::S_BFE_U32);
        if tests_result || logic(self.inst.opcode).is_some() {
            self.actions.push(Action::Test(Test::NonZero { of: to, is_mask }));
        }
        Some(())
    }

    fn logic(&mut self, to: Slot, is_mask: bool, Logic(operation, inverted): Logic, a: Source, b: Source) {
        // Picking out one bit is how code asks whether a flag is set, or a trip is odd.
        if let (And, [false, false], (of, Source::Constant(mask)) | (Source::Constant(mask), of)) =
            (operation, inverted, (a, b))
            && mask.is_power_of_two()
            && (!is_mask || self.subtarget.is_wave32())
        {
            self.actions.push(Action::Split(Test::Bit { of, mask, is_set: true }));
        }
        let mut sources = [a, b];
        if let Some(index) = inverted.iter().position(|&is_inverted| is_inverted) {
            sources[index] = self.set(Slot::TEMPORARY[0], is_mask, Formula::Apply(Xor, sources[index], ALL_ONES));
        }
        self.set(to, is_mask, Formula::Apply(operation, sources[0], sources[1]));
    }

    fn scalar_formula(&mut self, to: Slot, a: Source, b: Source, immediate: Source) -> Option<Formula> {
        let (operation, a, b) = match self.inst.opcode {
            op::S_MOV_B32 | op::S_MOV_B32_term | op::S_MOV_B64 | op::S_MOV_B64_term => return Some(Formula::Copy(a)),
            op::S_MOVK_I32 => return Some(Formula::Copy(immediate)),
            op::S_ADD_I32 | op::S_ADD_U32 => (Add, a, b),
            op::S_ADDK_I32 => (Add, Source::Slot(to), immediate),
            op::S_SUB_I32 | op::S_SUB_U32 => (Subtract, a, b),
            op::S_MUL_I32 => (Multiply, a, b),
            op::S_MULK_I32 => (Multiply, Source::Slot(to), immediate),
            op::S_LSHL_B32 => (ShiftLeft, a, b),
            op::S_LSHR_B32 => (ShiftRight, a, b),
            op::S_ASHR_I32 => (ShiftRightSigned, a, b),
            op::S_MIN_U32 => (Min, a, b),
            op::S_MAX_U32 => (Max, a, b),
            op::S_LSHL1_ADD_U32 => (Add, self.temporary(0, ShiftLeft, a, Source::Constant(1)), b),
            op::S_LSHL2_ADD_U32 => (Add, self.temporary(0, ShiftLeft, a, Source::Constant(2)), b),
            op::S_LSHL3_ADD_U32 => (Add, self.temporary(0, ShiftLeft, a, Source::Constant(3)), b),
            op::S_LSHL4_ADD_U32 => (Add, self.temporary(0, ShiftLeft, a, Source::Constant(4)), b),
            op::S_BFE_U32 => {
                // The width is in bits 16 to 22 of the offset.
                let width = (self.inst.imm(Role::Src1)? >> 16 & 0x7f) as u32;
                (And, self.temporary(0, ShiftRight, a, b), Source::Constant(low_bits(width)))
            }
            _ => return None,
        };
        Some(Formula::Apply(operation, a, b))
    }

    fn branch(&self) -> Option<Action> {
        let (of, when) = match self.inst.opcode {
            op::S_CBRANCH_SCC0 => (Slot::SCC, false),
            op::S_CBRANCH_SCC1 => (Slot::SCC, true),
            op::S_CBRANCH_VCCZ => (Slot::VCC, false),
            op::S_CBRANCH_VCCNZ => (Slot::VCC, true),
            op::S_CBRANCH_EXECZ => (Slot::EXEC, false),
            op::S_CBRANCH_EXECNZ => (Slot::EXEC, true),
            _ => return None,
        };
        let is_defined = !self.inst.uses().any(|operand| operand.is_undef());
        is_defined.then_some(Action::Branch { test: Test::NonZero { of, is_mask: of != Slot::SCC }, when })
    }

    fn scalar_test(&self) -> Option<Test> {
        let mut sources = self.inst.operands.iter().map(source_of);
        let (a, b) = (sources.next()?, sources.next()?);
        let (less, equal, greater) = (Order::LESS, Order::EQUAL, Order::GREATER);
        let (order, is_signed) = match self.inst.opcode {
            op::S_BITCMP0_B32 | op::S_BITCMP1_B32 => {
                let mask = ShiftLeft.of(1, self.inst.imm(Role::Src1)? as u32);
                return Some(Test::Bit { of: a, mask, is_set: self.inst.opcode == op::S_BITCMP1_B32 });
            }
            op::S_CMP_LG_U64 if b == Source::Constant(0) && !self.subtarget.is_wave32() => {
                return Some(Test::NonZero { of: a.slot()?, is_mask: true });
            }
            op::S_CMP_EQ_U32 | op::S_CMPK_EQ_U32 => (equal, false),
            op::S_CMP_LG_U32 | op::S_CMPK_LG_U32 => (less | greater, false),
            op::S_CMP_LT_U32 | op::S_CMPK_LT_U32 => (less, false),
            op::S_CMP_LE_U32 | op::S_CMPK_LE_U32 => (less | equal, false),
            op::S_CMP_GT_U32 | op::S_CMPK_GT_U32 => (greater, false),
            op::S_CMP_GE_U32 | op::S_CMPK_GE_U32 => (greater | equal, false),
            op::S_CMP_EQ_I32 | op::S_CMPK_EQ_I32 => (equal, true),
            op::S_CMP_LG_I32 | op::S_CMPK_LG_I32 => (less | greater, true),
            op::S_CMP_LT_I32 | op::S_CMPK_LT_I32 => (less, true),
            op::S_CMP_LE_I32 | op::S_CMPK_LE_I32 => (less | equal, true),
            op::S_CMP_GT_I32 | op::S_CMPK_GT_I32 => (greater, true),
            op::S_CMP_GE_I32 | op::S_CMPK_GE_I32 => (greater | equal, true),
            _ => return None,
        };
        let b = match b {
            Source::Constant(bits) if self.inst.has(Prop::SOPK) && is_signed => Source::Constant(bits as i16 as u32),
            Source::Constant(bits) if self.inst.has(Prop::SOPK) => Source::Constant((bits as u16).into()),
            other => other,
        };
        Some(Test::Compare { a, order, b, is_signed })
    }

    fn vector(&mut self) -> Option<()> {
        if !self.inst.has(Prop::VALU) {
            return None;
        }
        if self.inst.has(Prop::COMPARE) {
            let lanes = self.set(Slot::TEMPORARY[0], true, Formula::SomeActiveLanes);
            for reg in self
                .inst
                .defs()
                .filter_map(|def| def.reg.phys())
                .filter(|reg| reg.bits() >= self.subtarget.exec().bits())
            {
                self.set(Slot::of(reg), true, Formula::Copy(lanes));
            }
            return Some(());
        }
        let to = Slot::of(self.result()?);
        let modifiers = [Role::Clamp, Role::Src0Modifiers, Role::Src1Modifiers, Role::Src2Modifiers];
        let formula = self.vector_formula()?;
        if modifiers.into_iter().any(|role| self.inst.imm(role).is_some_and(|bits| bits != 0)) {
            return None;
        }
        self.set(to, false, formula);
        Some(())
    }

    fn vector_formula(&mut self) -> Option<Formula> {
        let [a, b, c] = [Role::Src0, Role::Src1, Role::Src2].map(|role| self.source(role));
        let (operation, a, b) = match self.inst.opcode {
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
                let above = u32::BITS.checked_sub(offset + width).filter(|_| width > 0)?;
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
                self.actions.push(Action::Forget(self.result()?));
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
        if passes_x && self.subtarget.has(Feature::PackedTid) { Source::Unknown } else { shifted }
    }
}

fn logic(opcode: Opcode) -> Option<Logic> {
    let (plain, second) = ([false, false], [false, true]);
    Some(match opcode {
        op::S_AND_B32 | op::S_AND_B64 | op::S_AND_B32_term | op::S_AND_B64_term => Logic(And, plain),
        op::S_OR_B32 | op::S_OR_B64 | op::S_OR_B32_term | op::S_OR_B64_term => Logic(Or, plain),
        op::S_XOR_B32 | op::S_XOR_B64 | op::S_XOR_B32_term | op::S_XOR_B64_term => Logic(Xor, plain),
        op::S_NOT_B32 | op::S_NOT_B64 => Logic(Xor, plain),
        op::S_ANDN2_B32 | op::S_ANDN2_B64 | op::S_ANDN2_B32_term | op::S_ANDN2_B64_term => Logic(And, second),
        op::S_ORN2_B32 | op::S_ORN2_B64 => Logic(Or, second),
        _ => return None,
    })
}

/// What the new exec mask is, of the source and the old one.
fn saveexec(opcode: Opcode) -> Option<Logic> {
    let (plain, first, second) = ([false, false], [true, false], [false, true]);
    Some(match opcode {
        op::S_AND_SAVEEXEC_B32 | op::S_AND_SAVEEXEC_B64 => Logic(And, plain),
        op::S_AND_SAVEEXEC_B32_term | op::S_AND_SAVEEXEC_B64_term => Logic(And, plain),
        op::S_OR_SAVEEXEC_B32 | op::S_OR_SAVEEXEC_B64 => Logic(Or, plain),
        op::S_XOR_SAVEEXEC_B32 | op::S_XOR_SAVEEXEC_B64 => Logic(Xor, plain),
        op::S_ANDN1_SAVEEXEC_B32 | op::S_ANDN1_SAVEEXEC_B64 => Logic(And, first),
        op::S_ANDN2_SAVEEXEC_B32 | op::S_ANDN2_SAVEEXEC_B64 => Logic(And, second),
        op::S_ORN1_SAVEEXEC_B32 | op::S_ORN1_SAVEEXEC_B64 => Logic(Or, first),
        op::S_ORN2_SAVEEXEC_B32 | op::S_ORN2_SAVEEXEC_B64 => Logic(Or, second),
        _ => return None,
    })
}
