//! Post-dominance: dominance in the reversed graph, from one root that stands for every way to end.

use std::ops::Range;

use super::{Cfg, Dominators};
use crate::ir::{Block, BlockId, Function, Successor};
use crate::sort::Sorted;

pub struct PostDominators {
    /// The numbers of each block's subtree in a pre-order walk.
    subtrees: Vec<Range<usize>>,
}

impl PostDominators {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        // Block 0 is the root, so every other is numbered one higher.
        let shifted = |block: &BlockId| BlockId(block.0 + 1);
        let mut reversed = Function::default();
        let ends = ends(function, &cfg);
        for targets in [&ends[..]].into_iter().chain(function.blocks().map(|block| cfg.predecessors(block))) {
            let successors =
                targets.iter().map(|block| Successor { block: shifted(block), probability: None }).collect();
            reversed.add_block(Block { successors, ..Block::default() });
        }
        let reversed = Cfg::new(&reversed);
        let dominators = Dominators::new(&reversed);
        Self { subtrees: function.blocks().map(|block| dominators.subtree(shifted(&block)).unwrap_or(0..0)).collect() }
    }

    /// Whether every path from `block` to an end passes `later`.
    pub fn dominates(&self, later: BlockId, block: BlockId) -> bool {
        self.subtrees[later.index()].contains(&self.subtrees[block.index()].start)
    }
}

/// The blocks with no successor, and one block of each endless loop. As in LLVM, that is the last one which a search
/// from the first block that reaches no end yet would find.
fn ends(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut ends: Vec<BlockId> = function.blocks().filter(|&block| function[block].successors.is_empty()).collect();
    let mut reaches_end = vec![false; function.block_count()];
    let mark = |from: BlockId, reaches_end: &mut [bool]| {
        search(from, reaches_end, |block| cfg.predecessors(block).to_vec());
    };
    ends.iter().for_each(|&end| mark(end, &mut reaches_end));
    let returns = ends.len();
    let mut seen = vec![false; function.block_count()];
    let mut forward = |from| {
        let found = search(from, &mut seen, |block| {
            let mut successors: Vec<_> = function.successors(block).collect();
            successors.order();
            successors
        });
        found.iter().for_each(|block| seen[block.index()] = false);
        found
    };
    for block in function.blocks() {
        if !reaches_end[block.index()] {
            let furthest = forward(block).pop().unwrap_or(block);
            mark(furthest, &mut reaches_end);
            ends.push(furthest);
        }
    }
    // One that leads on to another is no end after all.
    let mut is_end = vec![false; function.block_count()];
    ends.iter().for_each(|end| is_end[end.index()] = true);
    for &end in &ends[returns..] {
        is_end[end.index()] = !forward(end)[1..].iter().any(|block| is_end[block.index()]);
    }
    ends.retain(|end| is_end[end.index()]);
    ends
}

/// The unseen blocks that a depth-first search finds, in order. It takes a block's last neighbour first.
fn search(from: BlockId, seen: &mut [bool], neighbours: impl Fn(BlockId) -> Vec<BlockId>) -> Vec<BlockId> {
    let (mut found, mut stack) = (Vec::new(), vec![from]);
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut seen[block.index()], true) {
            found.push(block);
            stack.extend(neighbours(block));
        }
    }
    found
}
