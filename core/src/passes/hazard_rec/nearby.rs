//! The instructions that run shortly before one, on any path. Most rows have no producer among them, and need no search.

use crate::hazards::Unit;
use crate::hazards::recognizer::Question;
use crate::ir::{Function, InstId};
use crate::target::Prop;

/// A run of inline asm, or a wide join, can put any number within reach. Only searches have a limit on their steps.
const TOO_MANY: usize = 256;

/// It is found by a walk, and then follows the pass down its block for as long as nothing is inserted.
#[derive(Default)]
pub struct Nearby {
    /// The farthest first.
    insts: Vec<Issued>,
    /// By [`Rule::number`](crate::hazards::recognizer::Rule): how many of those need no second look, since they are no
    /// producers or are out of reach.
    ruled_out: Vec<usize>,
    at: Option<InstId>,
    /// The time at which `at` issues, in wait states.
    now: u64,
    /// The walk left out what was this far away.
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
        Self { insts, ruled_out: Vec::new(), at: Some(at), now, reach, id_count: function.id_count() }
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
            self.at = function.next(passed);
        }
        is_current && self.at.is_some()
    }

    pub fn may_hold(&mut self, question: Question, reach: u32, mut wanted: impl FnMut(InstId) -> bool) -> bool {
        let Question { rule, function, subtarget, .. } = question;
        let producers = &rule.hazard.producer;
        if self.ruled_out.len() <= rule.number {
            self.ruled_out.resize(rule.number + 1, 0);
        }
        let mut farthest = self.insts.len();
        for at in (self.ruled_out[rule.number]..self.insts.len()).rev() {
            let Issued { id, props, end } = self.insts[at];
            if self.now - end >= u64::from(reach) {
                break;
            }
            if self.insts.len() - at > TOO_MANY {
                return true;
            }
            if producers.may_be_among(props) && producers.has(&function[id], subtarget) {
                if wanted(id) {
                    return true;
                }
                farthest = at;
            }
        }
        self.ruled_out[rule.number] = farthest;
        false
    }
}
