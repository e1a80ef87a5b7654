//! A wave's way through barriers. They are counted, not named: as in the audit, each joins all waves.

use super::Operation;
use crate::audit::StepId;
use crate::ir::Inst;

#[derive(Clone)]
pub struct Signal {
    barrier: StepId,
    /// The serial of each operation that was in flight, and how many were younger.
    in_flight: Vec<(u32, u32)>,
}

#[derive(Clone)]
pub struct Barriers {
    pub signals: Vec<Signal>,
    /// How many of those the wave has since waited for.
    pub passed: usize,
    /// How many the other wave has signalled. All are open if there is none, or if it has ended.
    pub open: usize,
}

impl Barriers {
    pub const ALL_OPEN: Self = Self { signals: Vec::new(), passed: 0, open: usize::MAX };

    /// Whether `inst` waits for a barrier that the wave has signalled.
    pub fn is_due(&self, inst: &Inst) -> bool {
        inst.opcode.is_barrier_end() && self.signals.len() > self.passed
    }

    pub fn hold(&self, inst: &Inst) -> bool {
        self.is_due(inst) && self.signals.len() > self.open
    }

    /// Signals and passes as `inst` says. Returns false if the wave has to stay there.
    pub fn arrive(&mut self, step: StepId, inst: &Inst, in_flight: &[Operation]) -> bool {
        if inst.opcode.is_barrier_start() && !self.is_due(inst) {
            let in_flight = in_flight.iter().map(|operation| (operation.serial, operation.younger)).collect();
            self.signals.push(Signal { barrier: step, in_flight });
        }
        let is_held = self.hold(inst);
        if self.is_due(inst) && !is_held {
            self.passed = self.signals.len();
        }
        !is_held
    }

    /// If `operation` was in flight at the `count`th signal: the barrier, and how many operations were younger then.
    pub fn exposure(&self, count: usize, operation: &Operation) -> Option<(StepId, u32)> {
        let signal = self.signals.get(count.checked_sub(1)?)?;
        let &(_, younger) = signal.in_flight.iter().find(|(serial, _)| *serial == operation.serial)?;
        Some((signal.barrier, younger))
    }
}
