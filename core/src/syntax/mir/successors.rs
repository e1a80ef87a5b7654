//! The successors that llc infers for a block that lists none, and their probabilities.

use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Diagnostic, Function, Operand, Span, Successor};
use crate::target::{Prop, op};

/// Every block that an instruction names, then the next block if the last instruction can fall through.
pub fn guess(function: &Function, block: BlockId) -> Vec<BlockId> {
    let heads = function.heads(block).map(|id| &function[id]);
    let named = heads.filter(|inst| !matches!(inst.opcode, op::PHI | op::G_PHI)).flat_map(|inst| &inst.operands);
    let last = function.heads_rev(block).find(|&id| !function[id].is_debug());
    let stops = last.is_some_and(|last| function.bundle_has(last, Prop::BARRIER));
    let mut seen = FxHashSet::default();
    let next = if stops { None } else { function.next_block(block) };
    named.filter_map(Operand::block).chain(next).filter(|&block| seen.insert(block)).collect()
}

/// Guesses the successors of the blocks that list none, and scales the others' weights to probabilities.
pub fn complete(function: &mut Function, listed: &[bool]) {
    for (block, &listed) in function.blocks().zip(listed) {
        if !listed {
            let guessed = guess(function, block).into_iter().map(|block| Successor { block, probability: None });
            function[block].successors = guessed.collect();
        }
        function[block].normalize_probabilities();
    }
}

/// The gap for the first branch to a block that `successors:` does not list, since no analysis follows it.
pub fn unlisted_target(function: &Function) -> Option<Diagnostic> {
    function.blocks().find_map(|block| {
        let listed: FxHashSet<_> = function.successors(block).collect();
        let terminators = function.insts_rev(block).map(|id| &function[id]).take_while(|it| it.has(Prop::TERMINATOR));
        let mut branches = terminators.filter(|inst| inst.has(Prop::BRANCH));
        let branch =
            branches.find(|it| it.operands.iter().filter_map(Operand::block).any(|to| !listed.contains(&to)))?;
        let message =
            "this branch's target is not among its block's `successors`, so that path is not followed; add it";
        Some(Diagnostic::gap(Span::line(branch.line), message))
    })
}
