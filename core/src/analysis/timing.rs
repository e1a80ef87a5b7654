//! What a machine model says of one instruction, as `TargetSchedModel` tells it.

use super::overlap::bytes_of;
use crate::ir::{Function, Inst, InstId, Reg, RegOperand};
use crate::target::{Bank, Model, Prop, Role, Timing, Variant, op};

/// LLVM's latency for a load that the model leaves out.
const UNMODELLED_LOAD: u32 = 4;

/// `None` if there is no model, or if it leaves the opcode out.
pub fn timing_of(function: &Function, model: Option<&'static Model>, inst: &Inst) -> Option<&'static Timing> {
    model?.timing(inst.opcode, variant(function, inst))
}

/// Until its slowest result is ready. Of a `BUNDLE`, this leaves out what it holds.
pub fn inst_latency(function: &Function, model: Option<&'static Model>, inst: &Inst) -> u32 {
    latency_of(inst, timing_of(function, model, inst))
}

/// `getInstrLatency` of a `BUNDLE`: its slowest member, as if that issued last.
pub fn bundle_latency(function: &Function, model: Option<&'static Model>, head: InstId) -> u32 {
    let members = function.bundle(head).skip(1).map(|member| inst_latency(function, model, &function[member]));
    (members.clone().max().unwrap_or(0) + members.count() as u32).saturating_sub(1)
}

/// [`inst_latency`], where the timing is at hand.
pub fn latency_of(inst: &Inst, timing: Option<&Timing>) -> u32 {
    let slowest = |timing: &Timing| timing.latencies.iter().copied().max().unwrap_or(0);
    timing.map_or(fallback_latency(inst, inst.may_load()), slowest)
}

/// The latency of a result that the model does not list.
pub fn fallback_latency(inst: &Inst, loads: bool) -> u32 {
    match (is_transient(inst), loads) {
        (true, _) => 0,
        (false, true) => UNMODELLED_LOAD,
        (false, false) => 1,
    }
}

/// It is expected to leave no machine code.
pub fn is_transient(inst: &Inst) -> bool {
    let copies = [op::PHI, op::G_PHI, op::COPY, op::INSERT_SUBREG, op::SUBREG_TO_REG, op::REG_SEQUENCE];
    inst.has(Prop::META) || copies.contains(&inst.opcode)
}

fn variant(function: &Function, inst: &Inst) -> Variant {
    let is_scalar = |operand: &RegOperand| match operand.reg {
        Reg::Phys(reg) => !reg.is_vector(),
        Reg::Virt(reg) => function[reg].class.is_some_and(|class| class.is_sgpr()),
        Reg::None => false,
    };
    let is_vgpr = |operand: &RegOperand| match operand.reg {
        Reg::Phys(reg) => reg.bank() == Bank::Vgpr,
        Reg::Virt(reg) => function[reg].class.is_some_and(|class| class.has_vgprs()),
        Reg::None => false,
    };
    let is_slower = match inst.opcode {
        op::COPY => match inst.defs().next().filter(|result| !is_scalar(result)) {
            Some(result) if bytes_of(function, result) > 32 => return Variant::Wide,
            result => result.is_some(),
        },
        op::V_ACCVGPR_WRITE_B32_e64 => inst.uses().any(is_vgpr),
        _ => return matrix_variant(inst),
    };
    if is_slower { Variant::Vector } else { Variant::Plain }
}

/// A matrix product takes longer if one of its inputs has 8 bits. Any other instruction is plain.
pub fn matrix_variant(inst: &Inst) -> Variant {
    // The formats 0 and 1 are the two 8-bit ones.
    let takes_bytes = |formats: [Role; 2]| formats.iter().any(|&role| matches!(inst.imm(role), Some(0 | 1)));
    let is_slower = (inst.has(Prop::MAI) && takes_bytes([Role::Cbsz, Role::Blgp]))
        || (inst.has(Prop::WMMA) && takes_bytes([Role::MatrixAFmt, Role::MatrixBFmt]));
    if is_slower { Variant::Vector } else { Variant::Plain }
}
