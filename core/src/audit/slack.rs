//! Finds the waits that ask for more than the registers need.
//!
//! The analysis runs again, but what a wait retires stays in the state, marked with that wait and with the largest
//! count that retires it. If it is touched later, the wait needs that count. A later wait that has work of its own, and
//! would retire it too, takes over the mark. So exactly one wait is responsible for each operation, and all the counts
//! that are found are safe together.

use rustc_hash::FxHashMap;

use super::StepId;
use super::finding::{Finding, Kind, Need, Slack};
use super::fixpoint::solve;
use super::hardware::{Place, Stream};
use super::program::{Program, StepKind};
use super::state::{Claim, Pending, State};
use crate::analysis::Trails;
use crate::analysis::values::Code;
use crate::target::{Counter, Subtarget};

struct Search<'a> {
    program: &'a Program,
    subtarget: &'a Subtarget,
    needs: FxHashMap<(StepId, Counter), u8>,
    /// For each step that waits, the counters on which it may find something in flight, a bit for each.
    busy: Vec<u16>,
    /// The counters whose waits get no note. An operation on them is touched in flight, or passes a barrier so, which the
    /// values may have shown to be safe. It then hides the older ones with its claim, for which a wait may be needed.
    hidden: u16,
}

pub fn find(program: &Program, code: &Code) -> Vec<Finding> {
    let is_wait = |step: &StepId| program[*step].kind == StepKind::Wait;
    if !program.steps_in_order().any(|step| is_wait(&step)) {
        return Vec::new();
    }
    let (needs, busy) = (FxHashMap::default(), vec![0; code.insts.len()]);
    let mut search = Search { program, subtarget: code.subtarget, needs, busy, hidden: 0 };
    let dropped = solve(program, &mut Trails::none(), &mut |block, state| {
        for step in program.steps(block) {
            search.advance(step, state);
            if code.insts[step.0 as usize].is_some_and(|inst| inst.opcode.is_barrier_start()) {
                search.signal(state);
            }
        }
        state.0.retain(|pending| !search.is_settled(pending));
    });
    // What was not followed counts as touched, which can only hide notes.
    dropped.into_iter().for_each(|(wait, count)| search.require(wait, count));

    let note = |step: StepId| {
        let slack = program[step].effects.wait.iter().filter_map(|(counter, written)| {
            Some(Slack { counter, written, need: search.need(step, counter, written)? })
        });
        let slack: Vec<_> = slack.collect();
        (!slack.is_empty()).then_some(Finding { step, kind: Kind::Slack(slack) })
    };
    // The calling convention asks for the waits that a called function starts with.
    let steps = program.steps_in_order().skip_while(|step| program.has_caller() && is_wait(step));
    steps.filter(is_wait).filter_map(note).collect()
}

impl Search<'_> {
    /// `None` if the count is as it should be.
    fn need(&self, step: StepId, counter: Counter, written: u32) -> Option<Need> {
        match self.needs.get(&(step, counter)) {
            _ if self.hidden & counter.bit() != 0 => None,
            Some(&count) => (u32::from(count) > written).then_some(Need::Count(count.into())),
            // A wait for addresses also keeps an atomic from being replayed, which is not modelled.
            None if counter == Counter::X => None,
            None if !self.is_busy(step, counter) => Some(Need::Idle),
            // No register ever depends on a store, so a wait for one must be there to order memory.
            None => (counter != Counter::Store).then_some(Need::NoRegister),
        }
    }

    fn is_busy(&self, wait: StepId, counter: Counter) -> bool {
        self.busy[wait.0 as usize] & counter.bit() != 0
    }

    fn require(&mut self, wait: (StepId, Counter), count: u8) {
        let needed = self.needs.entry(wait).or_insert(count);
        *needed = count.min(*needed);
    }

    fn touch(&mut self, pending: &Pending) {
        if let Some(wait) = pending.claim.retired_by {
            self.require(wait, pending.retired_at);
        }
        let is_in_flight = pending.claim.retired_by.is_none() && !pending.is_pushed_out(self.subtarget);
        if is_in_flight && pending.producer.is_some() && pending.claim.place != Place::Lds {
            self.hidden |= pending.claim.stream.counter(self.subtarget).bit();
        }
    }

    /// A barrier needs the wave's accesses to LDS to be complete.
    fn signal(&mut self, state: &State) {
        let accesses_lds = |claim: &Claim| match claim.place {
            Place::Memory(_) => claim.stream == Stream::Lds,
            place => place == Place::Lds,
        };
        state.0.iter().filter(|pending| accesses_lds(&pending.claim)).for_each(|pending| self.touch(pending));
    }

    /// Whether its wait retires it even at the count that is known to be needed.
    fn is_settled(&self, pending: &Pending) -> bool {
        let needed = pending.claim.retired_by.and_then(|wait| self.needs.get(&wait));
        needed.is_some_and(|&count| count <= pending.retired_at)
    }

    fn advance(&mut self, step: StepId, state: &mut State) {
        let effects = &self.program[step].effects;
        if !effects.wait.is_empty() {
            self.wait(step, state);
        }
        state.stall(effects, self.subtarget);
        state.touch(effects, &mut |hit| {
            self.touch(&hit.pending);
            hit.pending.claim.retired_by.is_none()
        });
        state.issue(&effects.tokens, Some(step), self.subtarget);
    }

    fn wait(&mut self, step: StepId, state: &mut State) {
        let wait = &self.program[step].effects.wait;
        // A wait that ignores its operand was not meant to do the work of the waits after it.
        let program = self.program;
        let is_open =
            |pending: &Pending| pending.claim.retired_by.is_none_or(|(by, _)| program[by].effects.ignores_operand);
        for pending in state.0.iter().filter(|pending| is_open(pending)) {
            let counter = pending.claim.stream.counter(self.subtarget);
            self.busy[step.0 as usize] |= counter.bit();
            // Only the youngest load into LDS is known, and a wait that leaves it in flight is meant for older ones.
            if let Some(count) = wait.get(counter).filter(|&count| pending.claim.place == Place::Lds && count > 0) {
                self.needs.insert((step, counter), count as u8);
            }
        }

        let mut retired = Vec::new();
        state.0.retain(|pending| {
            if self.is_settled(pending) {
                return false;
            }
            let in_flight = is_open(pending);
            let by = pending.retired_by(wait, self.subtarget);
            let Some((counter, count)) = by.filter(|&(counter, _)| in_flight || self.is_busy(step, counter)) else {
                return true;
            };
            let claim = Claim { retired_by: Some((step, counter)), ..pending.claim };
            retired.push(Pending { claim, retired_at: count, ..*pending });
            false
        });
        retired.into_iter().for_each(|pending| state.add(pending));
    }
}
