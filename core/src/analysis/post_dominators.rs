//! Post-dominance: dominance in the reversed graph, from one root that stands for every exit.

use std::ops::Range;

use super::{Cfg, Dominators};
use crate::ir::{BlockId, Function};

pub struct PostDominators {
    /// The numbers of each block's subtree in a pre-order walk.
    subtrees: Vec<Range<usize>>,
}

impl PostDominators {
    pub fn new(function: &Function) -> Self {
        Self::with_cfg(function, &Cfg::new(function))
    }

    pub fn with_cfg(function: &Function, cfg: &Cfg) -> Self {
        // Block 0 is the root, so every other is numbered one higher.
        let shifted = |block: &BlockId| BlockId(block.0 + 1);
        let exits = exits(function, cfg);
        let reversed = Cfg::from_successors(cfg.block_count() + 1, |block| match block.0.checked_sub(1) {
            Some(original) => cfg.predecessors(BlockId(original)).iter().map(shifted),
            None => exits.iter().map(shifted),
        });
        let dominators = Dominators::new(&reversed);
        Self { subtrees: function.blocks().map(|block| dominators.subtree(shifted(&block)).unwrap_or(0..0)).collect() }
    }

    /// Whether every path from `block` to an exit passes `later`.
    pub fn dominates(&self, later: BlockId, block: BlockId) -> bool {
        self.subtrees[later.index()].contains(&self.subtrees[block.index()].start)
    }
}

/// The blocks with no successor, and one block of each endless loop. As in LLVM, that is the last one which a search
/// from the first block that reaches no exit yet would find.
fn exits(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut exits: Vec<BlockId> = function.blocks().filter(|&block| function[block].successors.is_empty()).collect();
    let mut reaches_exit = vec![false; function.block_count()];
    let mark = |from: BlockId, reaches_exit: &mut [bool]| {
        search(from, reaches_exit, |block| cfg.predecessors(block).to_vec());
    };
    exits.iter().for_each(|&exit| mark(exit, &mut reaches_exit));
    let returns = exits.len();
    let mut seen = vec![false; function.block_count()];
    let mut forward = |from| {
        let found = search(from, &mut seen, |block| {
            let mut successors: Vec<_> = function.successors(block).collect();
            successors.sort_unstable();
            successors
        });
        found.iter().for_each(|block| seen[block.index()] = false);
        found
    };
    for block in function.blocks() {
        if !reaches_exit[block.index()] {
            let furthest = forward(block).pop().unwrap_or(block);
            mark(furthest, &mut reaches_exit);
            exits.push(furthest);
        }
    }
    // An endless loop from which another can be reached is not an exit.
    let mut is_exit = vec![false; function.block_count()];
    exits.iter().for_each(|exit| is_exit[exit.index()] = true);
    for &exit in &exits[returns..] {
        is_exit[exit.index()] = !forward(exit)[1..].iter().any(|block| is_exit[block.index()]);
    }
    exits.retain(|exit| is_exit[exit.index()]);
    exits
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
