//! The hazards that a count of `s_wait_alu` ends: those of expert scheduling mode, and a direct load after the VALU.
//!
//! Instructions of one *stream* leave their counter in order. So the distance is the number of later instructions of
//! the producer's stream: were the producer still counted, so would they all be.

use super::state::{Open, State};
use super::{Doubt, Search};
use crate::audit::StepId;
use crate::hazards::class::{VALU_BUT_DMA, is_setreg};
use crate::hazards::{Hazard, Pattern, Remedy};
use crate::ir::Inst;
use crate::target::{Counter, DepCtr, Feature, Hwreg, Prop, Role, Subtarget};

/// At a join the later one wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    #[default]
    Normal,
    Unknown,
    Expert,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Matrix,
    Transcendental,
    DoublePrecision,
    OtherValu,
    Flat,
    Lds,
    BufferOrImage,
}

pub fn is_counted(hazard: &Hazard) -> bool {
    matches!(hazard.pattern, Pattern::ExpertMode) || hazard.remedy == Remedy::OwnWaitVdst
}

/// The mode after an `s_setreg` that writes bit 1 of SCHED_MODE.
pub fn mode_set_by(inst: &Inst) -> Option<Mode> {
    const EXPERT_BIT: u32 = 1;
    if !is_setreg(inst) {
        return None;
    }
    let Hwreg { id, offset, size } = Hwreg::decode(inst.imm(Role::Simm16)?);
    if id != Hwreg::SCHED_MODE || !(offset..offset + size).contains(&EXPERT_BIT) {
        return None;
    }
    Some(match inst.operands.first()?.imm() {
        Some(value) if value >> (EXPERT_BIT - offset) & 1 == 0 => Mode::Normal,
        Some(_) => Mode::Expert,
        None => Mode::Unknown,
    })
}

fn stream(hazard: &Hazard, inst: &Inst, subtarget: &Subtarget) -> Option<Stream> {
    let is_matrix = || {
        let is_xdl = inst.has(Prop::WMMA_XDL) || !subtarget.has(Feature::Gfx1250Insts);
        inst.has(Prop::DOT) || (inst.has(Prop::WMMA | Prop::SWMMAC) && is_xdl)
    };
    // For a direct load, LLVM and ACO tell only transcendentals apart.
    let tells_units_apart = hazard.remedy != Remedy::OwnWaitVdst;
    Some(if inst.has(Prop::FLAT) {
        Stream::Flat
    } else if inst.has(Prop::DS) {
        Stream::Lds
    } else if inst.has(Prop::VMEM) {
        Stream::BufferOrImage
    } else if !VALU_BUT_DMA.has(inst, subtarget) {
        return None;
    } else if inst.has(Prop::TRANS) {
        Stream::Transcendental
    } else if tells_units_apart && is_matrix() {
        Stream::Matrix
    } else if tells_units_apart && inst.has(Prop::DPMACC) {
        Stream::DoublePrecision
    } else {
        Stream::OtherValu
    })
}

/// Whether `later` is sure to be done with its registers after `earlier`.
pub fn keeps_order(hazard: &Hazard, earlier: &Inst, later: &Inst, subtarget: &Subtarget) -> bool {
    stream(hazard, earlier, subtarget) == stream(hazard, later, subtarget)
}

impl Search<'_> {
    /// Back in the normal mode, the hardware checks by itself.
    pub(super) fn follow_mode(&self, inst: &Inst, state: &mut State) {
        let Some(mode) = mode_set_by(inst) else { return };
        state.mode = mode;
        state
            .open
            .retain(|open| mode != Mode::Normal || !matches!(self.rule(open).hazard.pattern, Pattern::ExpertMode));
    }

    /// What `inst` adds to the distance of an open hazard.
    pub(super) fn count_after(&self, open: &Open, inst: &Inst) -> u32 {
        keeps_order(self.rule(open).hazard, self.inst(open.producer), inst, self.subtarget).into()
    }

    /// The counters of `s_waitcnt` that a step raises.
    pub(super) fn counters_of(&self, step: StepId) -> u32 {
        let tokens = self.program[step].effects.tokens.iter();
        tokens.fold(0, |counters, token| counters | u32::from(token.stream.counter(self.subtarget).bit()))
    }

    /// A memory instruction that has finished has read its registers, and so have the older ones of its stream.
    pub(super) fn wait_for_memory(&self, step: StepId, open: &mut Vec<Open>) {
        if !self.rules.has_expert {
            return;
        }
        let wait = self.program[step].effects.wait;
        open.retain_mut(|open| {
            let hazard = self.rule(open).hazard;
            if !is_counted(hazard) || hazard.remedy.fields() != [DepCtr::VM_VSRC] {
                return true;
            }
            if self.count_after(open, self.inst(step)) > 0 {
                open.key.detail |= self.counters_of(step);
            }
            for (counter, count) in wait.iter().filter(|&(_, count)| count <= open.distance) {
                // A count above 0 says nothing of the producer if the later instructions raise other counters.
                let (own, others) = (u32::from(counter.bit()), open.key.detail & !u32::from(Counter::X.bit()));
                if open.key.detail & own != 0 && (count == 0 || others & !own == 0 || counter == Counter::X) {
                    return false;
                }
                if !matches!(counter, Counter::Km | Counter::Exp) {
                    open.key.doubt.get_or_insert(Doubt::OtherCounter);
                }
            }
            true
        });
    }
}
