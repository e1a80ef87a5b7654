//! One wave, or two that meet at barriers and share LDS.

use super::{Collision, Move, Operation, Status, Wave};
use crate::analysis::values::Trace;
use crate::audit::StepId;
use crate::audit::lds::{Encounter, RaceKind};

#[derive(Clone)]
pub struct Workgroup<'a> {
    pub waves: Vec<Wave<'a>>,
    /// The number of the wave that moves.
    pub turn: usize,
    /// What the second wave starts as.
    fresh: Wave<'a>,
}

impl<'a> Workgroup<'a> {
    pub fn new(wave: Wave<'a>) -> Self {
        let trace = wave.trace.as_ref().map(|first| Trace::new(first.plan, 1));
        Self { waves: vec![wave.clone()], turn: 0, fresh: Wave { trace, ..wave } }
    }

    pub fn wave(&self) -> &Wave<'a> {
        &self.waves[self.turn]
    }

    /// The wave that does not move, with its number.
    pub fn other(&self) -> Option<(usize, &Wave<'a>)> {
        Some((1 - self.turn, self.waves.get(1 - self.turn)?))
    }

    /// A second wave can start until the first has passed a barrier without it.
    pub fn can_grow(&self) -> bool {
        matches!(&self.waves[..], [only] if only.barriers.passed == 0)
    }

    /// Makes a move. One that is not possible now changes nothing, and returns false.
    pub fn play(&mut self, next: Move) -> bool {
        let is_possible = match next {
            Move::Switch(number) => self.switch(number as usize),
            _ => self.waves[self.turn].play(next),
        };
        if is_possible && let [first, second] = &mut self.waves[..] {
            let signalled = |wave: &Wave| {
                if matches!(wave.status(), Status::Ended) { usize::MAX } else { wave.barriers.signals.len() }
            };
            (first.barriers.open, second.barriers.open) = (signalled(second), signalled(first));
            let (wave, other) = if self.turn == 0 { (first, second) } else { (second, first) };
            if let Some(step) = wave.ran {
                let found = collisions_between(wave, step, other);
                wave.collisions.extend(found);
            }
        }
        is_possible
    }

    fn switch(&mut self, number: usize) -> bool {
        if number == 1 && self.can_grow() {
            self.waves.push(self.fresh.clone());
        }
        let Some(wave) = self.waves.get_mut(number) else { return false };
        wave.collisions.clear();
        wave.finished.clear();
        (wave.ran, wave.overruled, wave.moves_for_caller, self.turn) = (None, None, 0, number);
        true
    }
}

/// What the step that `wave` has just run met of the other wave's operations.
fn collisions_between(wave: &Wave, second: StepId, other: &Wave) -> Vec<Collision> {
    let collision = |operation: &Operation| {
        let first = operation.producer?;
        let find = |kind, at, younger| wave.lds_collision(Encounter { kind, first, at, younger, second }, operation);
        let across = |(barrier, younger)| find(RaceKind::Barrier, barrier, younger);
        if let Some(exposure) = other.barriers.exposure(wave.barriers.passed, operation) {
            return across(exposure);
        }
        // Code outside the function may finish a barrier that was only signalled.
        let leaving = other.barriers.exposure(wave.barriers.signals.len(), operation).and_then(across);
        let leaving = leaving.filter(|collision| collision.lds.is_some_and(|conflict| conflict.second.is_none()));
        leaving.or_else(|| find(RaceKind::NoBarrier, second, 0))
    };
    other.in_flight.iter().filter_map(collision).collect()
}
