//! Finds the written waits that may be there for memory's sake, and not for a register's.

use rustc_hash::FxHashSet;

use crate::analysis::{Cfg, Sweeps};
use crate::ir::{Function, Inst, InstId};
use crate::target::{Counter, Generation, Prop, Role, Subtarget, cpol, op};

/// How far from a wait the instruction that it serves is looked for.
const REACH: usize = 32;

pub fn waits_that_may_order_memory(function: &Function, subtarget: &Subtarget) -> FxHashSet<InstId> {
    let is_kept = |&id: &InstId| {
        function[id]
            .encoded_wait(subtarget)
            .is_some_and(|wait| wait.get(Counter::Store).is_some() || is_beside_communication(function, id, subtarget))
    };
    let mut waits: FxHashSet<InstId> = function.all_insts().filter(is_kept).collect();
    waits.extend(waits_for_stores(function, subtarget, Counter::Ds, Prop::LGKM_CNT));
    if !Counter::Store.exists(subtarget) {
        waits.extend(waits_for_stores(function, subtarget, Counter::Load, Prop::VM_CNT));
    }
    waits
}

/// The waits that may retire a store, on a counter that stores share with loads.
///
/// The state is a set of ages: bit `n` is set if, on some path, a store is in flight with `n` operations after it.
fn waits_for_stores(function: &Function, subtarget: &Subtarget, counter: Counter, counted: Prop) -> FxHashSet<InstId> {
    const OLDEST: u64 = 1 << 63;
    let cfg = Cfg::new(function);
    let order = cfg.reverse_post_order();
    let mut at_start = vec![0_u64; order.len()];
    let mut found = FxHashSet::default();
    let mut sweeps = Sweeps::new(order.len());
    while let Some(rank) = sweeps.pop() {
        let mut stores = at_start[rank];
        for id in function.insts(order[rank]) {
            let inst = &function[id];
            if let Some(count) = inst.encoded_wait(subtarget).and_then(|wait| wait.get(counter)) {
                let left_in_flight = stores & ((1 << count) - 1);
                if left_in_flight != stores {
                    found.insert(id);
                }
                stores = left_in_flight;
            } else if inst.has(counted) {
                let is_store = inst.may_store() && inst.opcode.num_defs() == 0;
                stores = (stores << 1) | (stores & OLDEST) | u64::from(is_store);
            }
        }
        for next in function.successors(order[rank]).filter_map(|block| cfg.rank(block)) {
            if stores & !at_start[next] != 0 {
                at_start[next] |= stores;
                sweeps.revisit(next);
            }
        }
    }
    found
}

/// Whether the nearest memory instruction on either side is one that waves communicate by.
fn is_beside_communication(function: &Function, wait: InstId, subtarget: &Subtarget) -> bool {
    let nearest = |step: fn(&Function, InstId) -> Option<InstId>| {
        let insts = std::iter::successors(step(function, wait), |&id| step(function, id)).map(|id| &function[id]);
        insts.take(REACH).find(|inst| is_memory(inst) || signals(inst))
    };
    nearest(Function::next).is_some_and(|inst| signals(inst) || communicates(inst))
        || nearest(Function::prev).is_some_and(|inst| communicates(inst) || is_coherent(inst, subtarget))
}

fn is_memory(inst: &Inst) -> bool {
    inst.has(Prop::VM_CNT | Prop::LGKM_CNT)
}

fn signals(inst: &Inst) -> bool {
    inst.opcode.is_barrier_start() || inst.opcode == op::S_SENDMSG
}

fn communicates(inst: &Inst) -> bool {
    // LLVM marks plain LDS stores as atomics too, but they do not load.
    let is_atomic = inst.has(Prop::ATOMIC) && inst.may_load();
    // A cache operation is counted as memory is, but neither loads nor stores.
    let is_cache_operation = is_memory(inst) && !inst.has(Prop::MAY_LOAD_OR_STORE) && inst.opcode.num_defs() == 0;
    is_atomic || is_cache_operation || inst.has(Prop::GWS)
}

/// Volatile and atomic loads show only in their cache policy: as `glc` (or `sc0`), as `sc1`, or as a scope.
fn is_coherent(inst: &Inst, subtarget: &Subtarget) -> bool {
    let bits = if subtarget.generation() >= Generation::Gfx12 { cpol::SCOPE } else { cpol::GLC | cpol::SC1 };
    inst.imm(Role::Cpol).is_some_and(|policy| policy & bits != 0)
}
