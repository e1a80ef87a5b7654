//! The instructions that run shortly before one, on any path. Most rows have no producer among them, and need no search.

use crate::hazards::Unit;
use crate::ir::{Function, InstId};

/// A run of inline asm, or a wide join, can put any number within reach. Only searches have a limit on their steps.
const TOO_MANY: usize = 256;

/// It is found by a walk, and then follows the pass down its block for as long as nothing is inserted.
#[derive(Default)]
pub struct Nearby {
    /// Each with the wait states that lie between it and `at`, the farthest first.
    insts: Vec<(InstId, u32)>,
    at: Option<InstId>,
    /// What is this far away is left out.
    pub reach: u32,
    /// The function's at the time of the walk.
    id_count: usize,
}

impl Nearby {
    pub fn new(function: &Function, at: InstId, reach: u32, mut insts: Vec<(InstId, u32)>) -> Self {
        insts.sort_by_key(|&(_, distance)| std::cmp::Reverse(distance));
        Self { insts, at: Some(at), reach, id_count: function.id_count() }
    }

    /// Returns false if only a new walk can tell what is near `to`.
    pub fn advance(&mut self, function: &Function, to: InstId) -> bool {
        let is_current = function.id_count() == self.id_count;
        while let Some(passed) = self.at.filter(|&at| at != to) {
            if !is_current || function.block_of(passed) != function.block_of(to) {
                return false;
            }
            let wait_states = Unit::WaitStates.of(&function[passed]);
            if wait_states > 0 {
                self.insts.retain_mut(|(_, distance)| {
                    *distance += wait_states;
                    *distance < self.reach
                });
            }
            self.insts.push((passed, 0));
            self.at = function.next(passed);
        }
        is_current && self.at.is_some()
    }

    pub fn may_hold(&self, reach: u32, wanted: impl FnMut(InstId) -> bool) -> bool {
        let within = self.insts.iter().rev().take_while(|&&(_, distance)| distance < reach);
        self.insts.len() > TOO_MANY || within.map(|&(id, _)| id).any(wanted)
    }
}
