//! Predecessors and traversal order, of a function or of any other graph whose entry is block 0.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function};

pub struct Cfg {
    predecessors: Vec<SmallVec<[BlockId; 2]>>,
    reverse_post_order: Vec<BlockId>,
    ranks: Vec<Option<u32>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        Self::from_successors(function.block_count(), |block| function.successors(block))
    }

    pub fn from_successors<I: Iterator<Item = BlockId>>(count: usize, successors: impl Fn(BlockId) -> I) -> Self {
        let mut predecessors = vec![SmallVec::new(); count];
        for block in (0..count as u32).map(BlockId) {
            successors(block).for_each(|successor| predecessors[successor.index()].push(block));
        }

        let (mut order, mut stack, mut seen) = (Vec::new(), Vec::new(), vec![false; count]);
        if let Some(entry) = seen.first_mut() {
            *entry = true;
            stack.push((BlockId::ENTRY, successors(BlockId::ENTRY)));
        }
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
                Some(next) => stack.push((next, successors(next))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();

        let mut ranks = vec![None; count];
        for (rank, block) in (0..).zip(&order) {
            ranks[block.index()] = Some(rank);
        }
        Self { predecessors, reverse_post_order: order, ranks }
    }

    pub fn block_count(&self) -> usize {
        self.ranks.len()
    }

    /// In layout order, unreachable ones included.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The reachable blocks, in LLVM's order: the search takes successors as they are listed.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.reverse_post_order
    }

    /// Marks, besides the blocks that are marked, each from which one of them can be reached.
    pub fn reaching(&self, mut marked: Vec<bool>) -> Vec<bool> {
        let mut stack: Vec<usize> = (0..marked.len()).filter(|&block| marked[block]).collect();
        while let Some(block) = stack.pop() {
            let earlier = self.predecessors[block].iter().map(|earlier| earlier.index());
            stack.extend(earlier.filter(|&earlier| !std::mem::replace(&mut marked[earlier], true)));
        }
        marked
    }

    /// A block's place in the reverse post-order; `None` if it is unreachable.
    pub fn rank(&self, block: BlockId) -> Option<usize> {
        self.ranks[block.index()].map(|rank| rank as usize)
    }
}
