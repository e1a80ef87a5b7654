//! The record of one loop: where its cycles go, and its waits with their causes.

use std::cmp::Reverse;

use super::mix;
use super::words::Words;
use crate::audit::{StepId, StepKind};
use crate::explain::counted;
use crate::ir::BlockId;
use crate::records::{Loop, LoopWait, Share};
use crate::target::Prop;
use crate::timing::{Advice, Adviser, Needs, Nops, SteadyState, Timed, Trip, Trips, is_nop};

/// What the loops of one function share.
pub struct Study<'a> {
    timed: &'a Timed<'a>,
    adviser: Adviser<'a>,
    /// Made for the first nop.
    nops: Option<Nops<'a>>,
    words: Words<'a>,
    pub lists_every_wait: bool,
}

impl<'a> Study<'a> {
    pub fn new(timed: &'a Timed<'a>, trips: &'a Trips<'a>) -> Self {
        Self {
            timed,
            adviser: Adviser::new(timed, trips),
            nops: None,
            words: Words::new(timed),
            lists_every_wait: true,
        }
    }

    /// It lists as many waits as there is room for, and at least the longest.
    pub fn record(&mut self, trip: &Trip, room: usize) -> Loop {
        let timed = self.timed;
        let steps = timed.steps(&trip.blocks);
        let steady = SteadyState::of(timed, &steps);
        let delayed = |by_nops: bool| {
            let delays = steps.iter().zip(&steady.delays).filter(|(step, _)| is_nop(timed.inst(**step)) == by_nops);
            delays.map(|(_, delay)| delay.cycles).sum()
        };
        let time = [
            ("issuing", steady.issuing),
            ("waiting for the matrix unit", steady.for_units),
            ("waiting for ALU results", steady.for_operands),
            ("waiting for memory", delayed(false)),
            ("in nops", delayed(true)),
        ];
        let needs = Needs::new(timed, &steps);
        let mut listed = longest_first(timed, &steps, &steady, &needs);
        let unlisted = listed.len().saturating_sub(room.max(1));
        listed.truncate(listed.len() - unlisted);
        self.lists_every_wait &= unlisted == 0;
        let calls = steps.iter().any(|&step| timed.inst(step).has(Prop::CALL));
        let notes = [
            (trip.blocks_left_out > 0).then(|| {
                format!("This is its costliest path, which leaves out {}.", counted(trip.blocks_left_out, "block"))
            }),
            trip.has_inner_loop.then(|| "Each loop within it counts with one trip.".to_owned()),
            calls.then(|| "The time in the functions that it calls is left out.".to_owned()),
            (unlisted > 0)
                .then(|| format!("The list is too long, and leaves out {}.", counted(unlisted, "shorter wait"))),
        ];
        Loop {
            header: self.words.header(trip.blocks[0], &steps),
            cycles: steady.cycles,
            time: time.into_iter().map(|(name, amount)| Share { name: name.to_owned(), amount }).collect(),
            mix: mix::of(timed, &steps),
            waits: self.waits(trip.blocks[0], &steps, &steady, &needs, &listed),
            notes: notes.into_iter().flatten().collect(),
        }
    }

    /// `listed` are positions in the trip.
    fn waits(
        &mut self,
        header: BlockId,
        steps: &[StepId],
        steady: &SteadyState,
        needs: &Needs,
        listed: &[usize],
    ) -> Vec<LoopWait> {
        let (timed, words) = (self.timed, &self.words);
        let mut given: Vec<Advice> = Vec::new();
        let wait = |&position: &usize| {
            let (step, delay) = (steps[position], &steady.delays[position]);
            let need = needs.behind(position, delay);
            let cause = if is_nop(timed.inst(step)) {
                words.nop(self.nops.get_or_insert_with(|| Nops::new(timed)).hazard(steps, position))
            } else {
                words.cause(delay, need)
            };
            let advice =
                if delay.cycles > 0 { need.and_then(|need| self.adviser.advise(header, steps, need)) } else { None };
            // One change to the source serves all the waits with that cause, so only the costliest has the advice.
            let advice = advice.filter(|advice| !given.iter().any(|known| advice.is_like(*known)));
            given.extend(advice);
            let advice = advice.map(|advice| words.advice(advice));
            LoopWait { row: words.row(step), text: words.text(step), stall: delay.cycles, cause, advice }
        };
        listed.iter().map(wait).collect()
    }
}

/// The positions of the waits, of the nops, and of whatever else stalls.
fn longest_first(timed: &Timed, steps: &[StepId], steady: &SteadyState, needs: &Needs) -> Vec<usize> {
    let is_listed = |&position: &usize| {
        let (step, delay) = (steps[position], &steady.delays[position]);
        let is_other_wait = || timed.inst(step).has(Prop::SOPP) && needs.behind(position, delay).is_some();
        delay.cycles > 0 || timed.program[step].kind == StepKind::Wait || is_nop(timed.inst(step)) || is_other_wait()
    };
    let mut positions: Vec<usize> = (0..steps.len()).filter(is_listed).collect();
    positions.sort_by_cached_key(|&position| Reverse(steady.delays[position].cycles));
    positions
}
