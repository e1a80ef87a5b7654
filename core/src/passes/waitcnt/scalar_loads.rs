//! Scalar and vector memory keep no order with each other, so a store waits for scalar loads from the same pointer.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::brackets::WaitcntBrackets;
use super::inst_ref::InstRef;
use super::lds_dma::ir_pointer;
use super::needs::Needs;
use super::reason::Rule;
use crate::analysis::PostDominators;
use crate::ir::{Function, InstId, MemFlags, Pointer};

#[derive(Default)]
pub struct ScalarLoads {
    /// The first load seen through each IR pointer, until a store that surely follows it. As in llc, all loads with no
    /// pointer share one entry, and the table follows the order of visits, not the control flow.
    by_pointer: FxHashMap<Option<Pointer>, InstId>,
    post_dominators: OnceCell<PostDominators>,
}

impl ScalarLoads {
    pub fn add(&mut self, load: InstRef) {
        for access in load.memory.iter().filter(|access| !access.flags.contains(MemFlags::INVARIANT)) {
            self.by_pointer.entry(ir_pointer(access).cloned()).or_insert(load.id);
        }
    }

    pub fn require(&mut self, brackets: &WaitcntBrackets, needs: &mut Needs, function: &Function, inst: InstRef) {
        if self.by_pointer.is_empty() {
            return;
        }
        for store in inst.memory.iter().filter(|access| access.is_store()) {
            let pointer = ir_pointer(store).cloned();
            let Some(&load) = self.by_pointer.get(&pointer) else { continue };
            needs.drain(
                brackets,
                [brackets.model.scalar],
                Rule::StoreAfterScalarLoad { load, same_pointer: pointer.is_some() },
            );
            let Some((here, there)) = function.block_of(inst.id).zip(function.block_of(load)) else { continue };
            if here == there
                || self.post_dominators.get_or_init(|| PostDominators::new(function)).dominates(here, there)
            {
                self.by_pointer.remove(&pointer);
            }
        }
    }
}
