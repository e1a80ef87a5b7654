//! `UniformityAnalysis`: finds the values that may differ between the active lanes of a wave.
//!
//! Arguments, atomics and calls differ, and so may a load from scratch memory, which a flat address can be in. So does
//! whatever is computed from them, and each phi at the join of a region whose branch differs.

use rustc_hash::FxHashMap;

use super::Regions;
use crate::ir::AddressSpace;
use crate::llvm_ir::{Function, Op, ValueId};

/// By id. A branch is divergent if its condition is.
pub fn find(function: &Function, regions: &Regions) -> Vec<bool> {
    let is_source = |&id: &ValueId| match function[id].op {
        Op::Load(_) => {
            let space = function.type_of(function[id].operands[0]).space();
            matches!(space, Some(AddressSpace::FLAT | AddressSpace::PRIVATE))
        }
        Op::Rmw(..) | Op::CmpXchg(_) | Op::Call(_) => true,
        _ => false,
    };
    let joins: FxHashMap<_, _> =
        regions.all.iter().map(|it| (function.terminator(it.branch_block()), it.join)).collect();
    let users = function.users();
    let mut work: Vec<_> = function.insts().map(|(_, id)| id).filter(is_source).collect();
    work.extend(&function.arguments);
    let mut divergent = vec![false; function.values.len()];
    while let Some(id) = work.pop() {
        if !std::mem::replace(&mut divergent[id.index()], true) {
            work.extend(&users[id.index()]);
            work.extend(joins.get(&id).into_iter().flat_map(|&join| function.phis(join)));
        }
    }
    divergent
}
