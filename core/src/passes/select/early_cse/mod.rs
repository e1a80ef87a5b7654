//! `EarlyCSE` and the other clean-ups that llc runs between atomic expansion and structurizing.
//!
//! A walk in reverse post-order drops each instruction that is unused, that equals one of its operands, or that
//! repeats one that dominates it. Branches that decide nothing go next. Last, each computation sinks to the block
//! that needs it.

mod branches;
mod mmra;
mod sink;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::simplify::simplify;
use super::{Log, Reason, graph, llc20};
use crate::analysis::Dominators;
use crate::ir::{BlockId, Ordering};
use crate::llvm_ir::{Function, Instruction, Nodes, Op, Type, Value, ValueId};

pub fn run(function: &mut Function, nodes: &mut Nodes, log: &mut Log) {
    branches::prune(function, log);
    for _ in 0..llc20::DEAD_CODE_ROUNDS {
        walk(function, nodes, log);
    }
    branches::skip_empty_blocks(function, log);
    branches::prune(function, log);
    sink::run(function, log);
}

/// Instructions whose computations have one hash, and where they are. Only the latest [`COPIES_TRIED`] equal
/// ones are candidates.
type Copies = SmallVec<[(ValueId, BlockId); 1]>;
const COPIES_TRIED: usize = 8;

fn computation(inst: &Instruction) -> (&Op, Type, &[Value]) {
    (&inst.op, inst.ty, &inst.operands)
}

fn walk(function: &mut Function, nodes: &mut Nodes, log: &mut Log) {
    let cfg = graph::cfg(function);
    let (dominators, users) = (Dominators::new(&cfg), function.users());
    let mut replacements = FxHashMap::default();
    let mut computed: FxHashMap<_, Copies> = FxHashMap::default();
    for &block in cfg.reverse_post_order() {
        // What each address holds, since the block's last write or ordered access.
        let mut memory: FxHashMap<(Value, Type), Value> = FxHashMap::default();
        for id in std::mem::take(&mut function[block].insts) {
            function.substitute_in(id, &replacements);
            let inst = &function[id];
            let mut fate = None;
            if !inst.op.has_effect() && users[id.index()].is_empty() {
                fate = Some(Reason::Unused);
            } else if let Some(value) = simplify(function, inst).or_else(|| only_input(id, inst)) {
                fate = Some(Reason::Equals(value));
            } else if inst.op.is_pure() {
                let copies = computed.entry(FxBuildHasher.hash_one(computation(inst))).or_default();
                let equal = copies.iter().rev().filter(|&&(copy, _)| computation(&function[copy]) == computation(inst));
                match equal.take(COPIES_TRIED).find(|(_, home)| dominators.dominates(*home, block)) {
                    Some(&(earlier, _)) => {
                        let flags = inst.flags;
                        function[earlier].flags &= flags;
                        fate = Some(Reason::Equals(Value::Of(earlier)));
                    }
                    None => copies.push((id, block)),
                }
            } else {
                fate = track(function, id, &mut memory);
                if let Some(Reason::Equals(Value::Of(earlier))) = fate
                    && matches!(function[earlier].op, Op::Load(_))
                {
                    mmra::merge(function, nodes, earlier, id);
                }
            }
            if let Some(Reason::Equals(value)) = fate {
                replacements.insert(id, value);
            }
            match fate {
                Some(reason) => log.push((id, reason)),
                None => function[block].insts.push(id),
            }
        }
    }
    function.substitute(&replacements);
}

/// The one value that a phi takes, apart from its own.
fn only_input(id: ValueId, phi: &Instruction) -> Option<Value> {
    let mut inputs = phi.operands.iter().filter(|&&input| input != Value::Of(id));
    inputs.next().copied().filter(|&first| phi.op == Op::Phi && inputs.all(|&input| input == first))
}

/// Notes what an instruction does to memory, or else says why it is needless.
fn track(function: &Function, id: ValueId, memory: &mut FxHashMap<(Value, Type), Value>) -> Option<Reason> {
    let inst = &function[id];
    match (&inst.op, &inst.operands[..]) {
        (Op::Load(access), &[address]) if access.is_plain() => {
            let known = *memory.entry((address, inst.ty)).or_insert(Value::Of(id));
            return (known != Value::Of(id)).then_some(Reason::Equals(known));
        }
        (Op::Load(_), &[address]) => *memory = FxHashMap::from_iter([((address, inst.ty), Value::Of(id))]),
        // A later load may move up past a release.
        (Op::Fence(access), _) if access.ordering == Some(Ordering::Release) => {}
        (Op::Store(access), &[value, address]) => {
            let place = (address, function.type_of(value));
            if access.is_plain() && memory.get(&place) == Some(&value) {
                return Some(Reason::WritesBack);
            }
            *memory = FxHashMap::from_iter([(place, value)]);
        }
        _ => *memory = FxHashMap::default(),
    }
    None
}
