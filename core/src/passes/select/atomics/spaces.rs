//! Lets a flat access use the global or LDS address that its own was cast from.

use rustc_hash::FxHashMap;

use crate::ir::AddressSpace;
use crate::llvm_ir::{Cast, Function, Instruction, Op, Type, Value, ValueId};
use crate::passes::select::{Log, Reason, graph};

/// Follows casts and `getelementptr`. Each of the latter gets a twin in the known space; the unused one goes later.
pub fn infer(function: &mut Function, log: &mut Log) {
    let mut specific: FxHashMap<ValueId, Value> = FxHashMap::default();
    for &block in graph::cfg(function).reverse_post_order() {
        for id in std::mem::take(&mut function[block].insts) {
            let inst = &function[id];
            let known = |index: usize| specific.get(&inst.operands[index].id()?).copied();
            let is_volatile = inst.op.access().is_some_and(|access| access.volatile);
            if inst.op == Op::Cast(Cast::AddressSpace) && inst.ty == Type::Ptr(AddressSpace::FLAT) {
                specific.insert(id, inst.operands[0]);
            } else if matches!(inst.op, Op::Gep(_))
                && let Some(base) = known(0)
            {
                let mut twin = Instruction { ty: function.type_of(base), name: None, origin: Some(id), ..inst.clone() };
                twin.operands[0] = base;
                let twin = function.add(twin);
                function[block].insts.push(twin);
                specific.insert(id, Value::Of(twin));
                log.push((twin, Reason::KnownSpace));
            } else if !is_volatile
                && let Some(index) = inst.op.address()
                && let Some(address) = known(index)
            {
                function[id].operands[index] = address;
                log.push((id, Reason::KnownSpace));
            }
            function[block].insts.push(id);
        }
    }
}
