//! The instructions that run shortly before one, on any path. Most rows have no producer among them, and need no search.

use crate::hazards::{Class, Unit};
use crate::ir::{Function, InstId};
use crate::target::Prop;

/// A run of inline asm, or a wide join, can put any number within reach. Only searches have a limit on their steps.
const TOO_MANY: usize = 256;

/// It is found by a walk, and then follows the pass down its block for as long as nothing is inserted.
#[derive(Default)]
pub struct Nearby {
    /// The farthest first.
    insts: Vec<Issued>,
    /// How many of those are out of reach by now.
    expired: usize,
    at: Option<InstId>,
    /// The time at which `at` issues, in wait states.
    now: u64,
    /// What is this far away is left out.
    pub reach: u32,
    /// The function's at the time of the walk.
    id_count: usize,
}

struct Issued {
    id: InstId,
    props: Prop,
    /// The time at which the next instruction could issue.
    end: u64,
}

impl Nearby {
    /// Each of `insts` has the wait states that lie between it and `at`, which are fewer than `reach`.
    pub fn new(function: &Function, at: InstId, reach: u32, mut insts: Vec<(InstId, u32)>) -> Self {
        insts.sort_by_key(|&(_, distance)| distance);
        let now = u64::from(reach);
        let issued =
            |&(id, distance)| Issued { id, props: function[id].opcode.props(), end: now - u64::from(distance) };
        let insts = insts.iter().rev().map(issued).collect();
        Self { insts, expired: 0, at: Some(at), now, reach, id_count: function.id_count() }
    }

    /// Returns false if only a new walk can tell what is near `to`.
    pub fn advance(&mut self, function: &Function, to: InstId) -> bool {
        let is_current = function.id_count() == self.id_count;
        while let Some(passed) = self.at.filter(|&at| at != to) {
            if !is_current || function.block_of(passed) != function.block_of(to) {
                return false;
            }
            let inst = &function[passed];
            self.now += u64::from(Unit::WaitStates.of(inst));
            self.insts.push(Issued { id: passed, props: inst.opcode.props(), end: self.now });
            while self.insts.get(self.expired).is_some_and(|issued| !self.is_within(issued, self.reach)) {
                self.expired += 1;
            }
            self.at = function.next(passed);
        }
        is_current && self.at.is_some()
    }

    fn is_within(&self, issued: &Issued, reach: u32) -> bool {
        self.now - issued.end < u64::from(reach)
    }

    pub fn may_hold(&self, reach: u32, class: &Class, mut wanted: impl FnMut(InstId) -> bool) -> bool {
        let insts = &self.insts[self.expired..];
        let mut within = insts.iter().rev().take_while(|issued| self.is_within(issued, reach));
        insts.len() > TOO_MANY || within.any(|issued| class.may_be_among(issued.props) && wanted(issued.id))
    }
}
