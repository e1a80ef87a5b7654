//! The mode in which each block is entered.

use std::collections::VecDeque;

use super::{Rounding, Status};
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function};

/// LLVM's search never ends on a cycle that nothing leads into. Ours gives up after this many visits for each block.
const MAX_VISITS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub entry: Status,
    pub exit: Status,
    /// Whether `exit` takes any predecessor into account yet.
    is_reached: bool,
}

/// `changes` has what each block sets. The flag says whether the search came to an end.
///
/// The order of visits is LLVM's, since it shows in the result: at first a block goes by one predecessor only.
pub(super) fn solve(function: &Function, cfg: &Cfg, changes: &[Status]) -> (Vec<Flow>, bool) {
    let start = |&exit: &Status| Flow { entry: Status::default(), exit, is_reached: false };
    let mut flows: Vec<_> = changes.iter().map(start).collect();
    let mut queue: VecDeque<BlockId> = function.blocks().collect();
    for _ in 0..MAX_VISITS * changes.len() {
        let Some(block) = queue.pop_front() else { break };
        let old = flows[block.index()];
        let predecessors = cfg.predecessors(block);
        let mut entry = old.entry;
        let mut is_reached = predecessors.is_empty() || predecessors == [block];
        if is_reached {
            entry = Status::of(Rounding::NearestEven);
        }
        let mut must_return = false;
        for (at, &predecessor) in predecessors.iter().enumerate() {
            let before = flows[predecessor.index()];
            if before.is_reached && predecessors != [block] {
                entry = if at > 0 && old.is_reached { entry.intersect(before.exit) } else { before.exit };
                is_reached = true;
            }
            must_return |= !before.is_reached && predecessor != block;
        }
        let exit = entry.merge(changes[block.index()]);
        flows[block.index()] = Flow { entry, exit, is_reached };
        if exit != old.exit {
            queue.extend(function.successors(block));
        }
        if must_return {
            queue.push_back(block);
        }
    }
    (flows, queue.is_empty())
}
