//! Predecessors and traversal order.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function};

pub struct Cfg {
    predecessors: Vec<SmallVec<[BlockId; 2]>>,
    reverse_post_order: Vec<BlockId>,
    ranks: Vec<Option<u32>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut predecessors = vec![SmallVec::new(); function.block_count()];
        for block in function.blocks() {
            for successor in function.successors(block) {
                predecessors[successor.index()].push(block);
            }
        }

        let mut order = Vec::with_capacity(function.block_count());
        let mut seen = vec![false; function.block_count()];
        let mut stack = Vec::new();
        if let Some(entry) = seen.first_mut() {
            *entry = true;
            stack.push((BlockId::ENTRY, function.successors(BlockId::ENTRY)));
        }
        while let Some((block, successors)) = stack.last_mut() {
            match successors.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
                Some(next) => stack.push((next, function.successors(next))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();

        let mut ranks = vec![None; function.block_count()];
        for (rank, block) in (0..).zip(&order) {
            ranks[block.index()] = Some(rank);
        }
        Self { predecessors, reverse_post_order: order, ranks }
    }

    /// In layout order, unreachable ones included.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The reachable blocks, in LLVM's order: the search takes successors as they are listed.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.reverse_post_order
    }

    /// A block's place in the reverse post-order; `None` if it is unreachable.
    pub fn rank(&self, block: BlockId) -> Option<usize> {
        self.ranks[block.index()].map(|rank| rank as usize)
    }
}
