//! `SUnit`: what the scheduler asks of an instruction, or of a bundle as a whole.

use crate::analysis::overlap::{Access, bytes_of};
use crate::ir::{Function, Inst, InstFlags, InstId, Operand, Reg, RegOperand};
use crate::target::{Bank, Model, Prop, Role, Timing, Variant, op};

/// LLVM's latency for a load that the model leaves out.
const UNMODELLED_LOAD: u32 = 4;

pub struct SUnit<'a> {
    pub id: InstId,
    pub inst: &'a Inst,
    pub timing: Option<&'static Timing>,
    /// Until its slowest result is ready.
    pub latency: u32,
    pub access: Access<'a>,
    pub may_raise_exception: bool,
}

impl<'a> SUnit<'a> {
    pub fn new(function: &'a Function, model: Option<&'static Model>, id: InstId) -> Self {
        let inst = &function[id];
        let timing = model.and_then(|model| model.timing(inst.opcode, variant(function, inst)));
        let latency = if inst.opcode == op::BUNDLE {
            let members = function.bundle(id).skip(1).map(|member| inst_latency(function, model, &function[member]));
            (members.clone().max().unwrap_or(0) + members.count() as u32).saturating_sub(1)
        } else {
            latency_of(inst, timing)
        };
        let may_raise_exception = !inst.flags.contains(InstFlags::NO_FP_EXCEPT)
            && function.bundle(id).any(|member| function[member].has(Prop::MAY_RAISE_FP_EXCEPTION));
        Self { id, inst, timing, latency, access: Access::new(function, id), may_raise_exception }
    }

    pub fn is_bundle(&self) -> bool {
        self.inst.opcode == op::BUNDLE
    }

    /// The cycles that it takes to issue.
    pub fn slots(&self) -> u32 {
        self.timing.map_or(u32::from(!is_transient(self.inst)), |timing| timing.slots)
    }

    pub fn units(&self) -> &'static [(usize, u32)] {
        self.timing.map_or(&[], |timing| timing.units)
    }

    /// From the definition at `operand` to a read of it, by an instruction and at an operand if those are known.
    pub fn latency_to(&self, operand: usize, reader: Option<(&Self, usize)>) -> u32 {
        let before = |inst: &'a Inst, operand| inst.operands.iter().take(operand).filter_map(Operand::reg);
        let result = before(self.inst, operand).filter(|reg| reg.is_def()).count();
        let Some(latency) = self.timing.and_then(|timing| timing.latencies.get(result)) else {
            return fallback_latency(self.inst, self.access.loads);
        };
        let delay = reader.and_then(|(reader, operand)| {
            let delay = reader.timing?.delay;
            (delay > 0 && !before(reader.inst, operand).any(|reg| reg.is_use() && reg.reads())).then_some(delay)
        });
        latency + delay.unwrap_or(0)
    }
}

/// The latency of one member of a bundle.
pub fn inst_latency(function: &Function, model: Option<&'static Model>, inst: &Inst) -> u32 {
    latency_of(inst, model.and_then(|model| model.timing(inst.opcode, variant(function, inst))))
}

fn latency_of(inst: &Inst, timing: Option<&Timing>) -> u32 {
    let slowest = |timing: &Timing| timing.latencies.iter().copied().max().unwrap_or(0);
    timing.map_or(fallback_latency(inst, inst.may_load()), slowest)
}

fn fallback_latency(inst: &Inst, loads: bool) -> u32 {
    match (is_transient(inst), loads) {
        (true, _) => 0,
        (false, true) => UNMODELLED_LOAD,
        (false, false) => 1,
    }
}

/// It is expected to leave no machine code.
fn is_transient(inst: &Inst) -> bool {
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
    // The formats 0 and 1 are the two 8-bit ones.
    let takes_bytes = |formats: [Role; 2]| formats.iter().any(|&role| matches!(inst.imm(role), Some(0 | 1)));
    let is_slower = match inst.opcode {
        op::COPY => match inst.defs().next().filter(|result| !is_scalar(result)) {
            Some(result) if bytes_of(function, result) > 32 => return Variant::Wide,
            result => result.is_some(),
        },
        op::V_ACCVGPR_WRITE_B32_e64 => inst.uses().any(is_vgpr),
        _ if inst.has(Prop::MAI) => takes_bytes([Role::Cbsz, Role::Blgp]),
        _ => inst.has(Prop::WMMA) && takes_bytes([Role::MatrixAFmt, Role::MatrixBFmt]),
    };
    if is_slower { Variant::Vector } else { Variant::Plain }
}
