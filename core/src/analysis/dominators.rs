//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use std::cmp::Reverse;

use super::Cfg;
use crate::ir::BlockId;

/// Blocks are named by their rank in the reverse post-order, so a dominator is below what it dominates.
pub struct Dominators<'a> {
    cfg: &'a Cfg,
    parents: Vec<usize>,
    /// The numbers of each block's subtree in a pre-order walk.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl<'a> Dominators<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        let parents = parents(cfg);
        let mut sizes = vec![1; parents.len()];
        for rank in (1..parents.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        let mut subtrees = vec![0..parents.len(); parents.len()];
        let mut free = vec![1; parents.len()];
        for rank in 1..parents.len() {
            let start = free[parents[rank]];
            free[parents[rank]] += sizes[rank];
            free[rank] = start + 1;
            subtrees[rank] = start..start + sizes[rank];
        }
        Self { cfg, parents, subtrees }
    }

    /// The immediate dominator. `None` for the entry and for an unreachable block.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        let rank = self.cfg.rank(block).filter(|&rank| rank > 0)?;
        Some(self.cfg.reverse_post_order()[self.parents[rank]])
    }

    /// The numbers of the blocks that `block` dominates. The first is its own.
    pub(super) fn subtree(&self, block: BlockId) -> Option<std::ops::Range<usize>> {
        Some(self.subtrees[self.cfg.rank(block)?].clone())
    }

    /// Whether every path to `block` passes `dominator`. False if either is unreachable.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (Some(dominator), Some(block)) = (self.cfg.rank(dominator), self.cfg.rank(block)) else { return false };
        self.subtrees[dominator].contains(&self.subtrees[block].start)
    }
}

/// Each block's immediate dominator.
fn parents(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let order = cfg.reverse_post_order();
    let mut parents: Vec<usize> = (0..order.len()).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
    let mut known = Vec::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let ranks = cfg.predecessors(block).iter().filter_map(|&predecessor| cfg.rank(predecessor));
            known.extend(ranks.filter(|&rank| parents[rank] != UNKNOWN));
            // Deepest first, so that a wide join climbs a long chain once, not once for each predecessor.
            known.sort_by_key(|&rank| Reverse(rank));
            let common = known.drain(..).reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                a
            });
            if let Some(common) = common.filter(|&common| common != parents[rank]) {
                parents[rank] = common;
                changed = true;
            }
        }
    }
    parents
}
