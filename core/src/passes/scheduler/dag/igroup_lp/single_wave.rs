//! `IGLP_OPT 1`, for a GEMM loop that runs one wave on each SIMD, so that no other wave hides its latencies.
//!
//! First come the LDS reads, each followed by a matrix product. Then comes each LDS write, with the loads that refill
//! the registers that it frees, again between products. A write may take its data through `V_PERM`s, and two such
//! writes may free the registers of the same loads.

use rustc_hash::FxHashMap;

use super::Plan;
use super::mask::{SchedGroupMask as Mask, is_mfma_or_wmma};
use super::rule::{Kinship, Rule, is_permute};
use crate::ir::Inst;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::target::Prop;

/// The reads that come before any product, and the products that they may feed.
const FIRST_READS: usize = 4;
const FIRST_PRODUCTS: usize = 4;
const PERMUTES_PER_WRITE: usize = 4;
const LOADS_PER_GROUP: usize = 4;

/// LLVM counts these in the first stage, and keeps them for the later ones.
#[derive(Clone, Copy, Default)]
pub struct LdsWrites {
    all: usize,
    permuted: usize,
    /// Of the permuted ones, those that share their loads with another.
    paired: usize,
}

impl LdsWrites {
    /// LLVM never resets two of the counts, so they add up over regions.
    pub fn with_those_of(self, dag: &ScheduleDag) -> Self {
        let is_write = |inst: &Inst| inst.has(Prop::DS) && inst.may_store() && !inst.may_load();
        let writes: Vec<_> = dag.nodes_where(is_write).collect();
        let permuted: Vec<_> = writes.iter().copied().filter(|&write| permutes(dag, write).next().is_some()).collect();
        Self { all: self.all + writes.len(), permuted: permuted.len(), paired: self.paired + paired(dag, &permuted) }
    }
}

fn permutes(dag: &ScheduleDag, write: usize) -> impl Iterator<Item = usize> {
    dag.preds(write).map(|edge| edge.from).filter(|&input| dag.is(input, is_permute))
}

/// A write pairs with an earlier, unpaired one if that has already claimed every load that refills its inputs.
fn paired(dag: &ScheduleDag, writes: &[usize]) -> usize {
    let is_load = |inst: &Inst| inst.has(Prop::VMEM) && inst.may_load();
    let (mut owners, mut paired) = (FxHashMap::default(), Vec::new());
    for &write in writes {
        let (mut partner, mut has_own_load) = (None, false);
        let successors = permutes(dag, write).flat_map(|permute| dag.succs(permute)).map(|edge| edge.to);
        for load in successors.filter(|&next| dag.is(next, is_load)) {
            match owners.get(&load).filter(|_| !has_own_load) {
                Some(owner) if paired.contains(owner) => {
                    partner = None;
                    break;
                }
                Some(&owner) => partner = Some(owner),
                None => {
                    owners.insert(load, write);
                    has_own_load = true;
                }
            }
        }
        if let Some(partner) = partner.filter(|_| !has_own_load) {
            paired.extend([partner, write]);
        }
    }
    paired.len()
}

pub fn plan(dag: &ScheduleDag, plan: &mut Plan, writes: LdsWrites) {
    let products: Vec<_> = dag.nodes_where(is_mfma_or_wmma).collect();
    // With permutes there is enough arithmetic for a pipeline of its own.
    if writes.permuted > 0 {
        for _ in &products {
            plan.product();
            plan.add(Mask::VALU, 2, []);
        }
    }

    plan.sync_id = 1;
    plan.add(Mask::DS_READ, FIRST_READS, [Rule::Enables(products.into_iter().take(FIRST_PRODUCTS).collect())]);
    plan.product();
    for _ in dag.nodes_where(|inst| inst.has(Prop::DS) && inst.may_load()).skip(FIRST_READS) {
        plan.add(Mask::DS_READ, 1, []);
        plan.product();
    }
    for _ in writes.paired..writes.permuted {
        plan.permuted_write();
        plan.refill(1);
        plan.refill(3);
    }
    for _ in writes.permuted..writes.all {
        plan.add(Mask::DS_WRITE, 1, []);
        plan.add(Mask::VMEM_READ, LOADS_PER_GROUP, [Rule::FitsLoadGroup]);
        plan.product();
    }
    for _ in 0..writes.paired {
        for _ in 0..2 {
            plan.permuted_write();
            plan.product();
        }
        plan.refill(2);
        plan.refill(4);
    }
}

impl Plan {
    fn product(&mut self) {
        self.add(Mask::MFMA, 1, []);
    }

    fn permuted_write(&mut self) {
        self.add(Mask::VALU, PERMUTES_PER_WRITE, [Rule::PermutesFor(Vec::new())]);
        self.add(Mask::DS_WRITE, 1, [Rule::Follows(1, Kinship::Successor)]);
    }

    /// Loads into the inputs of the write that is `distance` groups earlier, and then a product.
    fn refill(&mut self, distance: usize) {
        let rules = [Rule::Refills { distance, permutes: Vec::new() }, Rule::FitsLoadGroup];
        self.add(Mask::VMEM_READ, LOADS_PER_GROUP, rules);
        self.product();
    }
}
