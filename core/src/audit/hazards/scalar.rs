//! The hazards on SGPRs that take three instructions: the VALU reads one, an ALU writes it, and an ALU reads it again.
//!
//! The first read *marks* the register. On gfx11 that is a read as a lane mask, and the mark lasts until a write. On
//! gfx12.0 it is any read of the pair, and the mark stays. The write of a marked register opens the hazard.

use super::rules::{Rule, Shape};
use super::state::{Key, Open, State};
use super::{Doubt, Search};
use crate::audit::StepId;
use crate::hazards::class::{ALU, MASK_READER};
use crate::hazards::{Caution, Part, Pattern, is_mask_candidate, is_vcc};
use crate::ir::{Inst, RegOperand};
use crate::target::{Bank, DepCtr, Generation, PhysReg, Prop, op};

/// Each has a bit for each SGPR, by its encoding.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Marks {
    possible: u128,
    /// Those that rest neither on another function nor on LLVM's word against ACO's.
    sure: u128,
    /// How many `ds_nop` have just issued. A run of them takes all marks away on gfx12.0.
    ds_nops: u8,
}

impl Marks {
    pub fn join(&mut self, other: Self) {
        self.possible |= other.possible;
        self.sure |= other.sure;
    }

    fn set(&mut self, bits: u128) {
        self.join(Self { possible: bits, sure: bits, ds_nops: 0 });
    }
}

fn bits(reg: PhysReg) -> u128 {
    const VCC_LO: u32 = 106;
    let first = match reg.bank() {
        Bank::Sgpr => reg.index(),
        _ if is_vcc(reg) => VCC_LO + u32::from(!reg.overlaps(PhysReg::VCC_LO)),
        _ => return 0,
    };
    ((1 << reg.dwords()) - 1) << first
}

/// Both registers of each pair that has a bit.
fn pairs(bits: u128) -> u128 {
    const EVEN: u128 = u128::MAX / 3;
    ((bits | bits >> 1) & EVEN) * 3
}

/// The SGPRs among some operands. MIR also names `$vcc` only to say that it is live.
fn sgprs<'a>(inst: &Inst, operands: impl Iterator<Item = &'a RegOperand>) -> impl Iterator<Item = PhysReg> {
    let opcode = inst.opcode;
    let declares_vcc = move || opcode.implicit_uses().iter().chain(opcode.implicit_defs()).any(|&reg| is_vcc(reg));
    let real = operands.filter(move |operand| is_mask_candidate(operand) && (!operand.is_implicit() || declares_vcc()));
    real.filter_map(|operand| operand.reg.phys()).filter(|&reg| bits(reg) != 0)
}

/// Whether other code runs next, which may read anything. `s_endpgm` is the return in the SOPP format.
pub fn leaves(inst: &Inst) -> bool {
    inst.has(Prop::CALL | Prop::RETURN | Prop::INDIRECT_BRANCH) && !inst.has(Prop::SOPP)
}

impl Search<'_> {
    fn marks_stay(&self) -> bool {
        self.subtarget.generation() >= Generation::Gfx12
    }

    /// What a caller or a callee may have marked.
    pub(super) fn left_by_others(&self) -> Marks {
        Marks { possible: if self.marks_stay() { u128::MAX } else { 0 }, ..Marks::default() }
    }

    /// If `inst` may read an open hazard's register: the operand, and the doubt.
    pub(super) fn scalar_read(&self, inst: &Inst, open: &Open) -> Option<(Option<PhysReg>, Option<Doubt>)> {
        let (hazard, own) = (self.rule(open).hazard, open.key.reg?);
        let consumer = if matches!(hazard.pattern, Pattern::AfterValuRead) { hazard.consumer } else { ALU };
        match sgprs(inst, inst.uses()).find(|reg| reg.overlaps(own)) {
            Some(reg) if consumer.has(inst, self.subtarget) => Some((Some(reg), open.key.doubt)),
            _ => leaves(inst).then_some((None, Some(Doubt::OtherFunction))),
        }
    }

    pub(super) fn open_scalar(&self, step: StepId, inst: &Inst, state: &mut State) {
        if !self.rules.has_scalar {
            return;
        }
        let read = sgprs(inst, inst.uses()).fold(0, |all, reg| all | bits(reg));
        if self.marks_stay() {
            self.mark_pairs(inst, read, state);
        } else if inst.has(Prop::VALU) && read != 0 {
            state.marks.sure = 0;
        }
        for reg in sgprs(inst, inst.defs()) {
            if inst.has(Prop::SALU | Prop::VALU) && state.marks.possible & bits(reg) != 0 {
                self.open_write(step, reg, state);
            }
            if !self.marks_stay() {
                state.marks.possible &= !bits(reg);
                state.marks.sure &= !bits(reg);
            }
        }
        if !self.marks_stay() && MASK_READER.has(inst, self.subtarget) {
            Part::LaneMask.registers(inst).for_each(|mask| state.marks.set(bits(mask)));
        }
    }

    fn mark_pairs(&self, inst: &Inst, read: u128, state: &mut State) {
        /// The run that takes the marks away has one `ds_nop` for so many lanes.
        const LANES_PER_NOP: u32 = 8;
        let cull_length = (self.subtarget.wave_size() / LANES_PER_NOP) as u8;
        state.marks.ds_nops = if inst.opcode == op::DS_NOP { state.marks.ds_nops + 1 } else { 0 };
        if state.marks.ds_nops == cull_length {
            state.marks = Marks::default();
            self.close_scalar(state, |_, _| true);
        } else if inst.has(Prop::VALU) {
            state.marks.set(pairs(read));
        } else if inst.has(Prop::CALL) {
            state.marks.join(self.left_by_others());
        } else if inst.has(Prop::SALU) {
            // The SALU waits for the VALU's writes by itself.
            let (marked, vcc) = (read & state.marks.possible, bits(PhysReg::VCC));
            self.close_scalar(state, |field, _| {
                (field == DepCtr::VA_SDST && marked & !vcc != 0) || (field == DepCtr::VA_VCC && marked & vcc != 0)
            });
        }
    }

    fn open_write(&self, step: StepId, reg: PhysReg, state: &mut State) {
        let field = match (self.inst(step).has(Prop::SALU), is_vcc(reg)) {
            (true, _) => DepCtr::SA_SDST,
            (false, false) => DepCtr::VA_SDST,
            (false, true) => DepCtr::VA_VCC,
        };
        // LLVM has only the last write of VCC waited for.
        if self.marks_stay() && is_vcc(reg) {
            self.close_scalar(state, |_, older| is_vcc(older));
        }
        let is_meant = |rule: &Rule| rule.shape == Shape::Scalar && rule.hazard.remedy.fields() == [field];
        let Some(rule) = self.rules.all.iter().position(is_meant) else { return };
        let unsure = if self.marks_stay() { Doubt::OtherFunction } else { Doubt::Caution(Caution::OverForAco) };
        let doubt = (state.marks.sure & bits(reg) == 0).then_some(unsure);
        state.open(Key { doubt, ..self.key(rule, step, Some(reg)) }, step);
    }

    fn close_scalar(&self, state: &mut State, is_closed: impl Fn(DepCtr, PhysReg) -> bool) {
        state.open.retain(|open| match (self.rule(open), open.key.reg) {
            (Rule { hazard, shape: Shape::Scalar }, Some(reg)) => !is_closed(hazard.remedy.fields()[0], reg),
            _ => true,
        });
    }
}
