//! Moves each computation down to the last block that dominates its uses, but never into a loop.

use crate::analysis::{Dominators, Loops};
use crate::ir::BlockId;
use crate::llvm_ir::{Function, Op, ValueId};
use crate::passes::select::{Log, Reason, graph};

/// An instruction follows its users by one round, so this bounds the time on a long chain of blocks.
const MOST_ROUNDS: usize = 8;

pub fn run(function: &mut Function, log: &mut Log) {
    let cfg = graph::cfg(function);
    let (dominators, loops) = (Dominators::new(&cfg), Loops::new(&cfg));
    let mut homes = function.homes();
    // For each value, the instructions that read it and the operands at which they do.
    let mut uses = vec![Vec::new(); homes.len()];
    for (_, user) in function.insts() {
        for (index, operand) in function[user].operands.iter().enumerate() {
            if let Some(used) = operand.id().filter(|&used| function[used].op.is_pure()) {
                uses[used.index()].push((user, index));
            }
        }
    }
    let mut arrivals: Vec<Vec<ValueId>> = vec![Vec::new(); function.blocks.len()];
    for round in 0..=MOST_ROUNDS {
        let logged = log.len();
        for block in function.layout.clone() {
            let mut insts = std::mem::take(&mut function[block].insts);
            let phis = insts.partition_point(|&id| function[id].op == Op::Phi);
            insts.splice(phis..phis, arrivals[block.index()].drain(..).rev());
            for &id in insts.iter().rev().filter(|&&id| round < MOST_ROUNDS && function[id].op.is_pure()) {
                let place = |&(user, index): &(ValueId, usize)| function[user].place_of_use(index, homes[user.index()]);
                let climb = |from: BlockId| std::iter::successors(Some(from), |&below| dominators.parent(below));
                let meet = |a, b| climb(a).find(|&above| dominators.dominates(above, b)).unwrap_or(block);
                let common = uses[id.index()].iter().map(place).reduce(meet);
                let suits = |&target: &BlockId| {
                    target == block || loops.innermost(target).is_none_or(|it| Some(it) == loops.innermost(block))
                };
                if let Some(target) = common.and_then(|common| climb(common).find(suits)).filter(|&it| it != block) {
                    homes[id.index()] = target;
                    arrivals[target.index()].push(id);
                    log.push((id, Reason::Sunk(target)));
                }
            }
            insts.retain(|id| homes[id.index()] == block);
            function[block].insts = insts;
        }
        if log.len() == logged {
            break;
        }
    }
}
