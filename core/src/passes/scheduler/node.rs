//! `SUnit`: what the scheduler asks of an instruction, or of a bundle as a whole.

use crate::analysis::overlap::Access;
use crate::analysis::timing::{bundle_latency, fallback_latency, is_transient, latency_of, timing_of};
use crate::ir::{Function, Inst, InstFlags, InstId, Operand};
use crate::target::{Model, Prop, Timing, op};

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
        let timing = timing_of(function, model, inst);
        let latency =
            if inst.opcode == op::BUNDLE { bundle_latency(function, model, id) } else { latency_of(inst, timing) };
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

    pub fn cycles_on(&self, unit: Option<usize>) -> u32 {
        self.units().iter().find(|(own, _)| Some(*own) == unit).map_or(0, |&(_, cycles)| cycles)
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
