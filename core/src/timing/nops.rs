//! The hazard that a nop in a loop is there for, by llc's search along the trip.

use std::collections::VecDeque;

use super::Timed;
use crate::audit::StepId;
use crate::hazards::{Conflict, Recognizer};
use crate::ir::Inst;
use crate::target::op;

/// No hazard that a nop mends reaches across more instructions.
const REACH: usize = 40;

pub fn is_nop(inst: &Inst) -> bool {
    matches!(inst.opcode, op::S_NOP | op::V_NOP_e32 | op::V_NOP_e64)
}

pub struct Nops<'a> {
    timed: &'a Timed<'a>,
    recognizer: Recognizer<'a>,
}

impl<'a> Nops<'a> {
    pub fn new(timed: &'a Timed<'a>) -> Self {
        Self { timed, recognizer: Recognizer::new(timed.function, timed.subtarget) }
    }

    /// What the next instruction would run into without the nops before it, of which the trip has one at `position`.
    pub fn hazard(&mut self, trip: &[StepId], position: usize) -> Option<Conflict> {
        let Timed { function, program, .. } = self.timed;
        let is_filler = |step: &&StepId| is_nop(self.timed.inst(**step));
        let (before, after) = trip.split_at(position);
        let consumer = program[*after.iter().chain(before).take(REACH).find(|step| !is_filler(step))?].inst;
        let earlier = before.iter().rev().chain(trip.iter().rev()).take(REACH).skip_while(is_filler);
        let past: VecDeque<_> = earlier.map(|&step| Some(program[step].inst)).collect();
        // Clauses are judged by what the recognizer has seen.
        past.iter().rev().flatten().for_each(|&id| self.recognizer.record(id, &function[id], 0));
        self.recognizer.wait_states(function, consumer, &mut &past)
    }
}
