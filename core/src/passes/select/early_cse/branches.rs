//! Removes the branches that decide nothing, and the blocks that nothing reaches.

use rustc_hash::FxHashSet;

use crate::llvm_ir::{Function, Op};
use crate::passes::select::{Log, Reason, graph};

/// Afterwards a phi has one value for each predecessor, however many of a `switch`'s cases lead to its block.
pub fn prune(function: &mut Function, log: &mut Log) {
    for block in function.layout.clone() {
        let id = function.terminator(block);
        let inst = &mut function[id];
        let (&Op::Branch, &[condition], &[then, otherwise]) = (&inst.op, &inst.operands[..], &inst.blocks[..]) else {
            continue;
        };
        if condition.id().is_none() || then == otherwise {
            inst.blocks = [if condition.constant() == Some(1) { then } else { otherwise }][..].into();
            inst.operands.clear();
            log.push((id, Reason::ConstantBranch));
        }
    }
    let cfg = graph::cfg(function);
    for block in std::mem::take(&mut function.layout) {
        if cfg.rank(block).is_none() {
            log.extend(function[block].insts.drain(..).map(|id| (id, Reason::Unreachable)));
            continue;
        }
        function.layout.push(block);
        for phi in function.phis(block) {
            let mut live: FxHashSet<_> = cfg.predecessors(block).iter().filter(|&&it| cfg.rank(it).is_some()).collect();
            let kept: Vec<_> = function[phi].incoming().filter(|(_, from)| live.remove(from)).collect();
            function[phi].set_incoming(kept);
        }
    }
}

/// Lets branches go past a block that only branches on, to one that has no phis.
pub fn skip_empty_blocks(function: &mut Function, log: &mut Log) {
    let cfg = graph::cfg(function);
    for &block in cfg.reverse_post_order().iter().skip(1).rev() {
        let (&[only], &[next]) = (&function[block].insts[..], function.successors(block)) else { continue };
        if function[only].op != Op::Branch || cfg.rank(next) <= cfg.rank(block) || !function.phis(next).is_empty() {
            continue;
        }
        if cfg.predecessors(next) == [block] {
            function[next].name = function[block].name.clone();
        }
        for &before in cfg.predecessors(block) {
            let branch = function.terminator(before);
            function[branch].blocks.iter_mut().filter(|target| **target == block).for_each(|target| *target = next);
            log.push((branch, Reason::EmptyBlock));
        }
        log.push((only, Reason::EmptyBlock));
    }
}
