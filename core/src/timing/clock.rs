//! The wave's time as it issues one step after another.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Timed;
use crate::analysis::timing::{is_transient, latency_of, timing_of};
use crate::audit::StepId;
use crate::audit::hardware::{Token, reads};
use crate::ir::{Inst, RegOperand};
use crate::target::{Counter, Model, Timing, op};

/// No [`Timing::delay`] is longer, so a result that has been ready for this long holds nothing up.
const LONGEST_DELAY: u64 = 4;

/// A memory operation that has not finished.
#[derive(Clone, Copy)]
struct Flight<'a> {
    step: StepId,
    token: &'a Token,
    counter: Counter,
    start: u64,
    end: u64,
}

/// A result of an ALU.
struct Written<'a> {
    operand: &'a RegOperand,
    ready: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StallCause {
    Wait,
    /// The counter has no room for the step's own operation.
    FullCounter,
    /// The step needs an operation in flight, and no wait says so.
    MissingWait,
}

/// The wave stands still for a memory operation.
#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub cause: StallCause,
    pub cycles: u64,
    pub counter: Counter,
    /// The operation whose end lets the wave go on.
    pub producer: StepId,
    /// How long that had been in flight when the stall began.
    pub lead: u64,
}

/// Where the time of one step went, in order.
pub struct Issue {
    pub arrival: u64,
    pub stall: Option<Stall>,
    /// The cycles for which it then waited for a busy unit, and after those for an ALU's result.
    pub for_unit: u64,
    pub for_operand: u64,
    pub start: u64,
    /// The cycles that it takes to issue.
    pub cycles: u64,
    /// When its memory operations end, if it has any.
    pub lands: Option<u64>,
}

pub struct Clock<'a> {
    timed: &'a Timed<'a>,
    /// When the last step has issued.
    pub now: u64,
    /// By their ends, and then oldest first. The counters' capacities bound their number.
    flights: Vec<Flight<'a>>,
    written: Vec<Written<'a>>,
    /// When each of the model's units is free.
    units: [u64; Model::MAX_UNITS],
}

impl<'a> Clock<'a> {
    /// Nothing is in flight at the start: what a caller left is taken to be done.
    pub fn new(timed: &'a Timed<'a>) -> Self {
        Self { timed, now: 0, flights: Vec::new(), written: Vec::new(), units: [0; Model::MAX_UNITS] }
    }

    pub fn issue(&mut self, step: StepId) -> Issue {
        let (timed, arrival) = (self.timed, self.now);
        let inst = timed.inst(step);
        let timing = timing_of(timed.function, timed.model, inst);
        let units = timing.map_or(&[][..], |timing| timing.units);

        let stall = self.stall(step);
        let awake = arrival + stall.map_or(0, |stall| stall.cycles);
        let free = units.iter().map(|&(unit, _)| self.units[unit]).fold(awake, u64::max);
        let start = self.operands_ready(inst, timing).max(free);

        let slots = match timing {
            _ if inst.opcode == op::S_NOP => inst.wait_states(),
            Some(timing) => timing.slots,
            None => u32::from(!is_transient(inst)),
        };
        let cycles = self.cycles(slots);
        for &(unit, busy) in units {
            self.units[unit] = start + self.cycles(busy);
        }
        let lands = self.launch(step, start);
        self.write(inst, timing, start, lands.is_some());
        self.now = start + cycles;
        let (now, longest_delay) = (self.now, LONGEST_DELAY * u64::from(timed.issue));
        self.flights.retain(|flight| flight.end > now);
        self.written.retain(|written| written.ready + longest_delay > now);
        Issue { arrival, stall, for_unit: free - awake, for_operand: start - free, start, cycles, lands }
    }

    /// The same for two clocks that will time the same steps alike from here on.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.flights.iter().for_each(|flight| (flight.step, flight.end - self.now).hash(&mut hasher));
        for written in &self.written {
            (written.operand, written.ready.wrapping_sub(self.now)).hash(&mut hasher);
        }
        self.units.map(|free| free.saturating_sub(self.now)).hash(&mut hasher);
        hasher.finish()
    }

    /// Of some cycles of LLVM's model.
    fn cycles(&self, count: u32) -> u64 {
        u64::from(count) * u64::from(self.timed.issue)
    }

    /// The longest of the stalls that a step meets.
    fn stall(&self, step: StepId) -> Option<Stall> {
        let (timed, subtarget) = (self.timed, self.timed.subtarget);
        let mut longest: Option<(StallCause, Flight)> = None;
        let mut meet = |cause, flight: Option<Flight<'a>>| {
            if flight.map(|flight| flight.end) > longest.map(|(_, known)| known.end) {
                longest = flight.map(|flight| (cause, flight));
            }
        };
        for (counter, count) in timed.program[step].effects.wait.iter() {
            meet(StallCause::Wait, self.last_to_finish(counter, count));
        }
        for token in &timed.program[step].effects.tokens {
            let counter = token.stream.counter(subtarget);
            meet(StallCause::FullCounter, self.last_to_finish(counter, counter.max(subtarget).saturating_sub(1)));
        }
        let lacks_lds_wait = !timed.has_lds_waits && timed.accesses_lds(step);
        for &flight in &self.flights {
            let for_register = flight.token.doubt.is_none() && timed.needs_register(step, flight.step, flight.token);
            if for_register || (lacks_lds_wait && timed.may_need_lds(step, flight.step)) {
                meet(StallCause::MissingWait, Some(flight));
            }
        }
        let (cause, Flight { step: producer, counter, start, end, .. }) = longest?;
        Some(Stall { cause, cycles: end - self.now, counter, producer, lead: self.now - start })
    }

    /// The operation with whose end a counter falls to `count`. `None` if it is there already.
    fn last_to_finish(&self, counter: Counter, count: u32) -> Option<Flight<'a>> {
        let counted = || self.flights.iter().filter(|flight| flight.counter == counter);
        let excess = counted().count().checked_sub(count as usize + 1)?;
        let end = counted().nth(excess)?.end;
        counted().find(|flight| flight.end == end).copied()
    }

    fn operands_ready(&self, inst: &Inst, timing: Option<&Timing>) -> u64 {
        let mut ready = 0;
        for (index, used) in inst.uses().enumerate() {
            let delay = if index == 0 { self.cycles(timing.map_or(0, |timing| timing.delay)) } else { 0 };
            for written in self.written.iter().rev().filter(|written| reads(used, written.operand)) {
                ready = ready.max(written.ready + delay);
                if covers(written.operand, used) {
                    break;
                }
            }
        }
        ready
    }

    /// Returns when the last of the step's operations ends.
    fn launch(&mut self, step: StepId, start: u64) -> Option<u64> {
        let timed = self.timed;
        let effects = &timed.program[step].effects;
        if effects.calls {
            self.flights.retain(|flight| flight.token.stream.outlives_calls());
        }
        // An instruction that is not known may raise any counter, which says nothing of its time.
        if timed.inst(step).is_unknown() {
            return None;
        }
        let mut lands = None;
        for token in &effects.tokens {
            let stream = token.stream;
            let ahead = self.flights.iter().rfind(|other| other.token.stream == stream && stream.is_ordered());
            let end = (start + timed.latency(stream)).max(ahead.map_or(0, |ahead| ahead.end));
            let place = self.flights.partition_point(|other| other.end <= end);
            self.flights.insert(place, Flight { step, token, counter: stream.counter(timed.subtarget), start, end });
            lands = lands.max(Some(end));
        }
        lands
    }

    /// A load's results are left to its operation in flight.
    fn write(&mut self, inst: &'a Inst, timing: Option<&Timing>, start: u64, is_memory: bool) {
        for (index, operand) in inst.defs().enumerate() {
            self.written.retain(|old| !covers(operand, old.operand));
            if !is_memory {
                let listed = timing.and_then(|timing| timing.latencies.get(index).copied());
                let latency = listed.unwrap_or_else(|| latency_of(inst, timing));
                self.written.push(Written { operand, ready: start + self.cycles(latency) });
            }
        }
    }
}

/// Whether a result replaces all of what another operand names.
fn covers(result: &RegOperand, other: &RegOperand) -> bool {
    result.reg.contains(other.reg) && result.sub == other.sub
}
