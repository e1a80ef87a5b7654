//! Carries the state along every edge until nothing changes.

use rustc_hash::FxHashMap;

use super::StepId;
use super::hardware::Doubt;
use super::program::Program;
use super::state::{Pending, State};
use super::states::States;
use crate::analysis::{Sweeps, Trails};
use crate::ir::BlockId;
use crate::target::Counter;

/// How many retired operations a state keeps at the start of a block, which bounds its size at a wide join.
const RETIRED_KEPT: usize = 128;

/// The waits whose retired operations were followed no further, each with the largest count that retires them all.
pub type Dropped = FxHashMap<(StepId, Counter), u8>;

struct Solver<'a> {
    /// The state at the start of each block.
    starts: States,
    trails: &'a mut Trails,
    dropped: Dropped,
}

/// `transfer` moves a state through one block. Its last call for a block has the final state.
pub fn solve(program: &Program, trails: &mut Trails, transfer: &mut dyn FnMut(BlockId, &mut State)) -> Dropped {
    let mut solver = Solver { starts: States::new(program.block_count()), trails, dropped: Dropped::default() };
    if program.block_count() > 0 {
        let mut first = program.at_entry().0.clone();
        sort_by_claim(&mut first);
        solver.starts.set(BlockId::ENTRY, &first);
    }

    let mut sweeps = Sweeps::new(program.order().len());
    while let Some(rank) = sweeps.pop() {
        let block = program.order()[rank];
        let mut state = solver.starts.get(block);
        transfer(block, &mut state);
        for &next in program.successors(block) {
            if solver.join(next, &state, Program::is_jump(block, next)) {
                sweeps.revisit(program.rank(next));
            }
        }
    }
    solver.dropped
}

fn sort_by_claim(state: &mut [Pending]) {
    state.sort_by_key(|pending| pending.claim);
}

impl Solver<'_> {
    /// Says whether the state at the start of `block` grew. That state is kept sorted by claim.
    fn join(&mut self, block: BlockId, arriving: &State, is_jump: bool) -> bool {
        let State(mut start) = self.starts.get(block);
        let known = start.len();
        let is_retired = |pending: &Pending| pending.claim.retired_by.is_some();
        let mut retired = start.iter().filter(|pending| is_retired(pending)).count();
        let mut changed = false;
        // Most of what arrives is still in the order of the state that it started from.
        let mut next = 0;
        for pending in arriving.0.iter().filter(|pending| !is_jump || Doubt::outlives_jumps(pending.claim.doubt)) {
            let mut entered = || Pending { trail: self.trails.extend(pending.trail, block), ..*pending };
            let found = match start[..known].get(next) {
                Some(expected) if expected.claim == pending.claim => Ok(next),
                _ => start[..known].binary_search_by_key(&pending.claim, |known| known.claim),
            };
            next = found.map_or_else(|index| index, |index| index + 1);
            match found {
                Ok(index) if pending.age < start[index].age => changed |= start[index].merge(&entered()),
                Ok(index) => changed |= start[index].merge(pending),
                Err(_)
                    if retired == RETIRED_KEPT
                        && let Some(wait) = pending.claim.retired_by =>
                {
                    let count = self.dropped.entry(wait).or_insert(u8::MAX);
                    *count = pending.retired_at.min(*count);
                }
                Err(_) => {
                    retired += usize::from(is_retired(pending));
                    start.push(entered());
                }
            }
        }
        if start.len() > known {
            sort_by_claim(&mut start);
            changed = true;
        }
        if changed {
            self.starts.set(block, &start);
        }
        changed
    }
}
