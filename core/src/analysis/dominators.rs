//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use super::Cfg;
use crate::ir::BlockId;

const UNKNOWN: usize = usize::MAX;

/// Blocks are named by their rank in the reverse post-order, so a dominator is below what it dominates.
pub struct Dominators<'a> {
    cfg: &'a Cfg,
    parents: Vec<usize>,
    /// The numbers of each block's subtree in a pre-order walk.
    subtrees: Vec<std::ops::Range<usize>>,
}

impl<'a> Dominators<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        let count = cfg.reverse_post_order().len();
        let parents = (0..count).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
        let mut tree = Self { cfg, parents, subtrees: vec![0..count.min(1); count] };
        while tree.refine() {
            tree.number();
        }
        tree
    }

    /// Gives each block the nearest common dominator of its predecessors. Returns whether that changed any.
    fn refine(&mut self) -> bool {
        let Self { cfg, parents, subtrees } = self;
        let (mut known, mut changed) = (Vec::new(), false);
        for (rank, &block) in cfg.reverse_post_order().iter().enumerate().skip(1) {
            let ranks = cfg.predecessors(block).iter().filter_map(|&predecessor| cfg.rank(predecessor));
            // A back edge changes nothing, and climbing from each latch of a deep nest would take long.
            let leads_back = |from: usize| from >= rank && subtrees[rank].contains(&subtrees[from].start);
            known.extend(ranks.filter(|&from| parents[from] != UNKNOWN && !leads_back(from)));
            // Deepest first, so that a wide join climbs a long chain once, not once for each predecessor.
            known.sort_unstable();
            let common = known.drain(..).rev().reduce(|mut a, mut b| {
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
        changed
    }

    fn number(&mut self) {
        let Self { parents, subtrees, .. } = self;
        let mut sizes = vec![1; parents.len()];
        for rank in (1..parents.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        subtrees.fill(0..parents.len());
        let mut free = vec![1; parents.len()];
        for rank in 1..parents.len() {
            let start = free[parents[rank]];
            free[parents[rank]] += sizes[rank];
            free[rank] = start + 1;
            subtrees[rank] = start..start + sizes[rank];
        }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_block_dominates_what_cannot_be_reached_without_it(
            edges in prop::collection::vec(prop::collection::vec(1..9_u32, 0..4), 9),
        ) {
            let without = |removed: Option<BlockId>| {
                let targets = |block: BlockId| edges[block.index()].iter().copied().map(BlockId);
                Cfg::from_successors(9, |block| targets(block).filter(move |&next| Some(next) != removed))
            };
            let cfg = without(None);
            let dominators = Dominators::new(&cfg);
            for &dominator in &cfg.reverse_post_order()[1..] {
                let rest = without(Some(dominator));
                for &block in cfg.reverse_post_order() {
                    prop_assert_eq!(dominators.dominates(dominator, block), rest.rank(block).is_none());
                }
            }
        }
    }
}
