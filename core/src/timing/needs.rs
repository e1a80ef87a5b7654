//! What each wait of a loop retires in the steady state, and what for. Time plays no part.
//!
//! The operations on a counter form an endless sequence, trip after trip. A wait for `n` retires all but the last `n`
//! of those issued before it, so its own share is what no earlier wait has retired.

use super::{Delay, Timed};
use crate::audit::StepId;
use crate::audit::hardware::Token;
use crate::ir::Inst;
use crate::target::{Counter, Prop, op};

/// No counter holds more, so older operations than these are done whatever the wait says.
const DEEPEST: i64 = 64;

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub step: StepId,
    pub token: &'a Token,
    /// How many more were issued on its counter before the wait: the largest count that retires it.
    pub younger: u32,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// This step is the first to touch a register of one of the operations, and this is the youngest that it needs.
    Register(StepId, Operation<'a>),
    /// This step accesses LDS, which one of the operations loads into.
    Lds(StepId, Operation<'a>),
    /// This barrier or cache operation comes before anything that needs them.
    Order(StepId),
    /// Nothing needs them before the next wait.
    Unknown,
}

/// One count of one wait.
pub struct Need<'a> {
    /// The wait's, in the trip.
    pub position: usize,
    pub counter: Counter,
    pub count: u32,
    /// Youngest first.
    pub retired: Vec<Operation<'a>>,
    pub purpose: Purpose<'a>,
    /// The first step after the wait that does any work.
    pub guarded: Option<StepId>,
    /// Whether no earlier wait of the trip empties the counter, so that operations from before the loop may reach it.
    pub is_first: bool,
}

/// For each counter that is waited on, in the order of the trip.
pub struct Needs<'a>(Vec<Vec<Need<'a>>>);

impl<'a> Needs<'a> {
    pub fn new(timed: &'a Timed<'a>, trip: &[StepId]) -> Self {
        let mut counters: Vec<Counter> = Vec::new();
        for (counter, _) in trip.iter().flat_map(|&step| timed.program[step].effects.wait.iter()) {
            if !counters.contains(&counter) {
                counters.push(counter);
            }
        }
        Self(counters.into_iter().map(|counter| Self::on(timed, trip, counter)).collect())
    }

    /// Of the counts that a step waits for, the one that it stalls on, or else one that retires something.
    pub fn behind(&self, position: usize, delay: &Delay) -> Option<&Need<'a>> {
        let stalled_on = delay.stall.map(|stall| stall.counter);
        let needs =
            self.0.iter().filter_map(|all| all.get(all.binary_search_by_key(&position, |it| it.position).ok()?));
        needs.max_by_key(|need| (Some(need.counter) == stalled_on, !need.retired.is_empty()))
    }

    fn on(timed: &'a Timed<'a>, trip: &[StepId], counter: Counter) -> Vec<Need<'a>> {
        struct Wait {
            position: usize,
            count: u32,
            /// How many operations the trip has issued before it.
            issued: i64,
        }
        let count_at = |step: StepId| timed.program[step].effects.wait.get(counter);
        let (mut operations, mut waits) = (Vec::new(), Vec::new());
        for (position, &step) in trip.iter().enumerate() {
            waits.extend(count_at(step).map(|count| Wait { position, count, issued: operations.len() as i64 }));
            let tokens = timed.program[step].effects.tokens.iter();
            let counted = tokens.filter(|token| token.stream.counter(timed.subtarget) == counter);
            operations.extend(counted.map(|token| (step, token)));
        }

        // Operations are numbered from the start of this trip, so those of earlier trips are below 0.
        let in_a_trip = operations.len() as i64;
        let reach = |wait: &Wait| wait.issued - i64::from(wait.count);
        let mut done = waits.iter().map(reach).max().unwrap_or(0) - in_a_trip;
        let (mut needs, mut is_first) = (Vec::with_capacity(waits.len()), true);
        for wait in &waits {
            let operation = |number: i64| {
                let (step, token) = operations[number.checked_rem_euclid(in_a_trip)? as usize];
                Some(Operation { step, token, younger: (wait.issued - 1 - number) as u32 })
            };
            let numbers = done.max(wait.issued - DEEPEST)..reach(wait);
            let retired: Vec<_> = numbers.rev().filter_map(operation).collect();
            done = done.max(reach(wait));

            // An instruction that has a wait of its own is the first that it guards.
            let (before, after) = trip.split_at(wait.position + 1);
            let later = after.iter().chain(before).copied().take_while(|&step| count_at(step).is_none());
            let mut guarded = [trip[wait.position]].into_iter().chain(later).filter(|&step| works(timed.inst(step)));
            let purpose = guarded.clone().find_map(|step| purpose(timed, step, &retired)).unwrap_or(Purpose::Unknown);
            let Wait { position, count, .. } = *wait;
            needs.push(Need { position, counter, count, retired, purpose, guarded: guarded.next(), is_first });
            is_first &= count > 0;
        }
        needs
    }
}

fn purpose<'a>(timed: &Timed, step: StepId, retired: &[Operation<'a>]) -> Option<Purpose<'a>> {
    let inst = timed.inst(step);
    if inst.opcode.is_barrier_start() || controls_cache(inst) {
        return Some(Purpose::Order(step));
    }
    retired.iter().find_map(|&operation| {
        if timed.needs_register(step, operation.step, operation.token) {
            Some(Purpose::Register(step, operation))
        } else {
            timed.may_need_lds(step, operation.step).then_some(Purpose::Lds(step, operation))
        }
    })
}

/// Waits, nops and hints are the instructions of the SOPP format, but for branches, barriers and messages.
fn works(inst: &Inst) -> bool {
    let is_control = inst.has(Prop::BRANCH) || inst.opcode.is_barrier_start() || inst.opcode.is_send_message();
    is_control || !(inst.has(Prop::SOPP) || inst.opcode.hardened() == op::S_WAITCNT_VSCNT)
}

/// Whether it writes a vector cache back or invalidates it, as only fences and atomics do.
pub fn controls_cache(inst: &Inst) -> bool {
    inst.has(Prop::BUFFER_INV)
        || matches!(inst.opcode, op::BUFFER_WBL2 | op::BUFFER_INV | op::GLOBAL_WB | op::GLOBAL_WBINV | op::GLOBAL_INV)
}
