//! Turns instructions into [`Action`]s. Whatever is not listed here only makes its results unknown.

mod vector;

use super::action::{Action, Formula, Slot, Source, Test};
use super::number::Arithmetic::{self, *};
use super::number::{Order, low_bits};
use crate::ir::{Inst, Operand};
use crate::target::{Bank, Feature, Opcode, PhysReg, Prop, Role, Subtarget, op};

pub const ALL_ONES: Source = Source::Constant(u32::MAX);
const SCC_IS_SET: Test = Test::NonZero { of: Slot::SCC, is_mask: false };

pub fn lower(inst: &Inst, subtarget: &Subtarget, actions: &mut Vec<Action>) {
    if inst.has(Prop::CALL) || inst.is_unknown() || writes_by_index(inst) {
        return actions.push(Action::ForgetAll);
    }
    if inst.opcode == op::BUNDLE || inst.opcode == op::KILL {
        return;
    }
    let start = actions.len();
    let result = inst.defs().next().and_then(|def| def.reg.phys()).filter(|reg| reg.bits() >= 32);
    let is_wide = inst.has(Prop::SALU) && result.is_some_and(|result| result.bits() > 32);
    let sources = source_operands(inst).map(|operand| match operand {
        // The constant of a 64-bit mask stands for both its halves.
        Some(Operand::Imm(value)) if is_wide && !matches!(value, 0 | -1) => Source::Unknown,
        operand => operand.map_or(Source::Unknown, source_of),
    });
    let has_packed_ids = subtarget.has(Feature::PackedTid);
    let mut lowering = Lowering { inst, opcode: inst.opcode, sources, subtarget, has_packed_ids, actions };
    let lowered = if inst.has(Prop::SALU) {
        lowering.scalar(result.map(|reg| (Slot::of(reg), reg.bits())))
    } else {
        lowering.vector(result)
    };
    if lowered.is_none() {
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

pub fn source_operands(inst: &Inst) -> [Option<&Operand>; 3] {
    let roles = if inst.has(Prop::SOPK) { [Role::Sdst, Role::Simm16] } else { [Role::Src0, Role::Src1] };
    [roles[0], roles[1], Role::Src2].map(|role| inst.operand(role))
}

pub fn writes_by_index(inst: &Inst) -> bool {
    let is_relative =
        inst.has(Prop::VOP1 | Prop::SOP1 | Prop::VOP3) && inst.opcode.implicit_uses().contains(&PhysReg::M0);
    is_relative || matches!(inst.opcode, op::S_SET_GPR_IDX_ON | op::S_SET_GPR_IDX_OFF)
}

/// Whether a register holds what was last written to it. `src_scc` and the like do not.
pub fn is_storage(reg: PhysReg) -> bool {
    reg.bank() != Bank::Special || [PhysReg::EXEC, PhysReg::VCC, PhysReg::M0].iter().any(|named| named.contains(reg))
}

pub fn source_of(operand: &Operand) -> Source {
    match operand {
        Operand::Imm(value) => Source::Constant(*value as u32),
        Operand::Reg(operand) if !operand.is_undef() => {
            let reg = operand.reg.phys().filter(|&reg| reg.bits() >= 32 && is_storage(reg));
            reg.map_or(Source::Unknown, |reg| Source::Slot(Slot::of(reg)))
        }
        _ => Source::Unknown,
    }
}

/// An And, an Or or an Xor, and which of its two sources are inverted first.
#[derive(Clone, Copy)]
struct Logic(Arithmetic, [bool; 2]);

pub struct Lowering<'a> {
    pub inst: &'a Inst,
    /// The instruction's own, or one that does the same to `sources`.
    pub opcode: Opcode,
    pub sources: [Source; 3],
    pub subtarget: &'a Subtarget,
    /// Whether `v0` may have y and z above x.
    pub has_packed_ids: bool,
    pub actions: &'a mut Vec<Action>,
}

impl Lowering<'_> {
    pub fn set(&mut self, to: Slot, is_mask: bool, formula: Formula) -> Source {
        self.actions.push(Action::Set { to, is_mask, formula });
        Source::Slot(to)
    }

    fn temporary(&mut self, index: usize, operation: Arithmetic, a: Source, b: Source) -> Source {
        self.set(Slot::TEMPORARY[index], false, Formula::Apply(operation, a, b))
    }

    /// `result` is its register, with its size in bits.
    pub fn scalar(&mut self, result: Option<(Slot, u32)>) -> Option<()> {
        if let Some(action) = self.branch().or_else(|| self.scalar_test().map(Action::Test)) {
            self.actions.push(action);
            return Some(());
        }
        let (to, bits) = result?;
        let is_mask = bits == self.subtarget.wave_size();
        // Of 64-bit values, only lane masks are followed.
        if bits != 32 && !is_mask {
            return None;
        }
        let [a, b, _] = self.sources;
        if is_mask && let Some(logic) = saveexec(self.opcode) {
            // The result may be the source's register.
            let saved = self.set(Slot::TEMPORARY[1], true, Formula::Copy(Source::Slot(Slot::EXEC)));
            self.logic(Slot::EXEC, true, logic, a, saved);
            self.set(to, true, Formula::Copy(saved));
            self.actions.push(Action::Test(Test::NonZero { of: Slot::EXEC, is_mask }));
            return Some(());
        }
        let immediate =
            self.inst.imm(Role::Simm16).map_or(Source::Unknown, |bits| Source::Constant(bits as i16 as u32));
        let selected = match self.opcode {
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
        match logic(self.opcode) {
            Some(logic) => {
                self.logic(to, is_mask, logic, a, if self.inst.operand(Role::Src1).is_some() { b } else { ALL_ONES })
            }
            None => {
                let formula = self.scalar_formula(to, a, b, immediate)?;
                self.set(to, is_mask, formula);
            }
        }
        let tests_result = matches!(self.opcode, op::S_LSHL_B32 | op::S_LSHR_B32 | op::S_ASHR_I32 | op::S_BFE_U32);
        if tests_result || logic(self.opcode).is_some() {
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
        let (operation, a, b) = match self.opcode {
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
        let (of, when) = match self.opcode {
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
        let [a, b, _] = self.sources;
        let (less, equal, greater) = (Order::LESS, Order::EQUAL, Order::GREATER);
        let (order, is_signed) = match self.opcode {
            op::S_BITCMP0_B32 | op::S_BITCMP1_B32 => {
                let mask = ShiftLeft.of(1, self.inst.imm(Role::Src1)? as u32);
                return Some(Test::Bit { of: a, mask, is_set: self.opcode == op::S_BITCMP1_B32 });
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
