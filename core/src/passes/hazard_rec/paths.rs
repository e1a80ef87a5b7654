//! Walks back from an instruction along every path that leads to it, depth first, as llc does.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::nearby::Nearby;
use crate::analysis::Cfg;
use crate::hazards::Unit;
use crate::hazards::recognizer::{Past, Question, Step};
use crate::ir::{BlockId, Function, InstId};
use crate::target::op;

/// All searches together may take this many steps for each instruction and block.
const STEPS_PER_ITEM: usize = 2000;
/// What each search may take after that.
const STEPS_WHEN_SPENT: usize = 200;
/// The most instructions of a path that a reason lists.
const MAX_TRAIL: usize = 40;

pub struct Paths {
    cfg: Cfg,
    steps_left: usize,
    first_cut_short: Option<InstId>,
    keeps_trail: bool,
    nearby: Nearby,
}

/// A block whose predecessors have yet to be tried.
struct Fork<S> {
    block: BlockId,
    tried: usize,
    state: S,
    trail_length: usize,
}

impl Paths {
    pub fn new(function: &Function, keeps_trail: bool) -> Self {
        let steps_left = STEPS_PER_ITEM.saturating_mul(function.id_count() + function.block_count());
        Self { cfg: Cfg::new(function), steps_left, first_cut_short: None, keeps_trail, nearby: Nearby::default() }
    }

    /// The first instruction whose search ran out of steps.
    pub fn first_cut_short(&self) -> Option<InstId> {
        self.first_cut_short
    }

    /// Each path has its own copy of `state`. `enter` says whether to walk a block from its end.
    /// Returns the instructions that the best path passed, latest first.
    pub fn search<S: Copy>(
        &mut self,
        function: &Function,
        from: InstId,
        mut state: S,
        mut enter: impl FnMut(BlockId, &S) -> bool,
        mut visit: impl FnMut(&mut S, InstId) -> Step,
    ) -> Vec<InstId> {
        let (mut trail, mut best) = (Vec::new(), Vec::new());
        let Some(mut block) = function.block_of(from) else { return best };
        let mut forks: SmallVec<[Fork<S>; 4]> = SmallVec::new();
        let mut next = function.prev(from);
        let mut is_walking = true;
        let allowed = self.steps_left.max(STEPS_WHEN_SPENT);

        for steps in 0.. {
            if steps == allowed {
                self.first_cut_short.get_or_insert(from);
                break;
            }
            self.steps_left = self.steps_left.saturating_sub(1);
            match next {
                Some(id) if is_walking => {
                    next = function.prev(id);
                    let step = if function[id].opcode == op::BUNDLE { Step::Continue } else { visit(&mut state, id) };
                    match step {
                        Step::Continue if self.keeps_trail && trail.len() < MAX_TRAIL && !function[id].is_debug() => {
                            trail.push(id);
                        }
                        Step::Continue => {}
                        Step::Stop => is_walking = false,
                        Step::Best => {
                            best.clone_from(&trail);
                            is_walking = false;
                        }
                        Step::Done => return trail,
                    }
                }
                None if is_walking => {
                    forks.push(Fork { block, tried: 0, state, trail_length: trail.len() });
                    is_walking = false;
                }
                _ => {
                    let Some(fork) = forks.last_mut() else { break };
                    let Some(&predecessor) = self.cfg.predecessors(fork.block).get(fork.tried) else {
                        forks.pop();
                        continue;
                    };
                    fork.tried += 1;
                    if enter(predecessor, &fork.state) {
                        (block, state, next, is_walking) = (predecessor, fork.state, function.last(predecessor), true);
                        trail.truncate(fork.trail_length);
                    }
                }
            }
        }
        best
    }

    /// Enters a block once for each state in which a path reaches it, so it misses no path.
    pub fn search_all<S: Copy + Eq + Hash>(
        &mut self,
        function: &Function,
        from: InstId,
        state: S,
        visit: impl FnMut(&mut S, InstId) -> Step,
    ) -> Vec<InstId> {
        let mut entered = FxHashSet::default();
        self.search(function, from, state, |block, state| entered.insert((block, *state)), visit)
    }
}

/// llc enters each block once, even if a later path to it is shorter. It can thus count more than the least distance.
impl Past for Paths {
    fn walk(
        &mut self,
        function: &Function,
        from: InstId,
        mut visit: impl FnMut(&mut u32, Option<InstId>) -> Step,
    ) -> Vec<InstId> {
        let mut entered = FxHashSet::default();
        self.search(function, from, 0, |block, _| entered.insert(block), |distance, id| visit(distance, Some(id)))
    }

    fn may_hold(&mut self, question: Question, reach: u32, wanted: impl FnMut(InstId) -> bool) -> bool {
        let Question { function, consumer: from, .. } = question;
        if reach > self.nearby.reach || !self.nearby.advance(function, from) {
            let (reach, mut insts) = (reach.max(self.nearby.reach), Vec::new());
            self.search_all(function, from, 0, |distance, id| {
                insts.push((id, *distance));
                *distance += Unit::WaitStates.of(&function[id]);
                if *distance < reach { Step::Continue } else { Step::Stop }
            });
            self.nearby = Nearby::new(function, from, reach, insts);
        }
        self.nearby.may_hold(question, reach, wanted)
    }
}
