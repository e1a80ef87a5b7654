//! The control-flow graph of an IR function, and the checks that need it.

use super::error;
use crate::analysis::{Cfg, Dominators};
use crate::ir::{BlockId, Diagnostic};
use crate::llvm_ir::{Function, Op, outside_subset};

/// A block that has been emptied has no successors.
pub fn cfg(function: &Function) -> Cfg {
    Cfg::from_successors(function.blocks.len(), |block| {
        function[block].insts.last().into_iter().flat_map(|&last| &function[last].blocks).copied()
    })
}

fn sorted(blocks: &[BlockId]) -> Vec<BlockId> {
    let mut blocks = blocks.to_vec();
    blocks.sort_unstable();
    blocks
}

/// Checks what the later stages rely on: phis match their predecessors, definitions come before their uses, and
/// each cycle has one entry.
pub fn verify(function: &Function) -> Result<(), Diagnostic> {
    let cfg = cfg(function);
    let (dominators, homes) = (Dominators::new(&cfg), function.homes());
    let mut defined = vec![false; function.values.len()];
    function.arguments.iter().for_each(|id| defined[id.index()] = true);
    for &block in cfg.reverse_post_order() {
        for &id in &function[block].insts {
            let inst = &function[id];
            if inst.op == Op::Phi && sorted(&inst.blocks) != sorted(cfg.predecessors(block)) {
                return Err(error(inst.line, "a `phi` needs one value for each branch to its block, and no other"));
            }
            for (index, used) in inst.operands.iter().enumerate().filter_map(|(index, it)| Some((index, it.id()?))) {
                let place = inst.place_of_use(index, block);
                let is_ready = inst.op == Op::Phi || defined[used.index()];
                if cfg.rank(place).is_some() && !(is_ready && dominators.dominates(homes[used.index()], place)) {
                    let line = function[used].line;
                    let message = format!("the value from line {line} is not defined on every path to this use");
                    return Err(error(inst.line, message));
                }
            }
            defined[id.index()] = true;
        }
        let enters = |&next: &BlockId| cfg.rank(next) <= cfg.rank(block) && !dominators.dominates(next, block);
        if function.successors(block).iter().any(enters) {
            let line = function[function.terminator(block)].line;
            return Err(error(line, outside_subset("irreducible control flow (a cycle with two entries)")));
        }
    }
    Ok(())
}
