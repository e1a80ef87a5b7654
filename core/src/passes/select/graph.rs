//! The control-flow graph of an IR function, and the checks that need it.

use super::error;
use crate::analysis::{Cfg, Dominators};
use crate::ir::{self, BlockId, Diagnostic, Successor};
use crate::llvm_ir::{Function, Op, outside_subset};
use crate::sort::Sorted;

/// The blocks and edges alone, in the form that the analyses take.
pub fn shape(function: &Function) -> ir::Function {
    let mut shape = ir::Function::default();
    for block in &function.blocks {
        let targets = block.insts.last().map_or(&[][..], |&last| &function[last].blocks);
        let successors = targets.iter().map(|&block| Successor { block, probability: None }).collect();
        shape.add_block(ir::Block { successors, ..ir::Block::default() });
    }
    shape
}

pub fn cfg(function: &Function) -> Cfg {
    Cfg::new(&shape(function))
}

fn sorted(blocks: &[BlockId]) -> Vec<BlockId> {
    let mut blocks = blocks.to_vec();
    blocks.order();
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
