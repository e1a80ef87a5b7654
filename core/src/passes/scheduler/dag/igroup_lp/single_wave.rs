//! `IGLP_OPT 1`, for a GEMM loop that runs one wave on each SIMD, so that no other wave hides its latencies.
//!
//! First come the LDS reads, each followed by a matrix product. Then comes each LDS write, with the loads that refill
//! the registers that it frees, again between products. A write may take its data through `V_PERM`s, and two such
//! writes may free the registers of the same loads.

use super::Plan;
use super::mask::{SchedGroupMask as Mask, is_lds_read, is_mfma_or_wmma};
use super::rule::{Kinship, Rule, is_permute};
use crate::ir::Inst;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::reason::Side;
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
        let writes = dag.nodes_where(&is_write);
        let permuted: Vec<_> = writes.iter().copied().filter(|&write| !permutes(dag, write).is_empty()).collect();
        Self { all: self.all + writes.len(), permuted: permuted.len(), paired: self.paired + paired(dag, &permuted) }
    }
}

fn permutes(dag: &ScheduleDag, write: usize) -> Vec<usize> {
    dag.neighbours_where(write, Side::Bottom, &is_permute)
}

/// A write pairs with an earlier, unpaired one if that has already claimed every load that refills its inputs.
fn paired(dag: &ScheduleDag, writes: &[usize]) -> usize {
    let is_load = |inst: &Inst| inst.has(Prop::VMEM) && inst.may_load();
    let (mut owners, mut paired) = (vec![None; dag.nodes.len()], Vec::new());
    for &write in writes {
        let (mut partner, mut has_own_load) = (None, false);
        let refills = |permute| dag.neighbours_where(permute, Side::Top, &is_load);
        for load in permutes(dag, write).into_iter().flat_map(refills) {
            match owners[load] {
                Some(owner) if !has_own_load && paired.contains(&owner) => {
                    partner = None;
                    break;
                }
                Some(owner) if !has_own_load => partner = Some(owner),
                _ => (owners[load], has_own_load) = (Some(write), true),
            }
        }
        if let Some(partner) = partner
            && !has_own_load
        {
            paired.extend([partner, write]);
        }
    }
    paired.len()
}

pub fn plan(dag: &ScheduleDag, plan: &mut Plan, writes: LdsWrites) {
    let products = dag.nodes_where(&is_mfma_or_wmma);
    // With permutes there is enough arithmetic for a pipeline of its own.
    if writes.permuted > 0 {
        for _ in &products {
            plan.product();
            plan.add(Mask::VALU, 2, Vec::new());
        }
    }

    plan.sync_id = 1;
    plan.add(Mask::DS_READ, FIRST_READS, vec![Rule::Enables(products.into_iter().take(FIRST_PRODUCTS).collect())]);
    plan.product();
    for _ in FIRST_READS..dag.nodes_where(&is_lds_read).len() {
        plan.add(Mask::DS_READ, 1, Vec::new());
        plan.product();
    }
    for _ in writes.paired..writes.permuted {
        plan.permuted_write();
        plan.refill(1);
        plan.refill(3);
    }
    for _ in writes.permuted..writes.all {
        plan.add(Mask::DS_WRITE, 1, Vec::new());
        plan.add(Mask::VMEM_READ, LOADS_PER_GROUP, vec![Rule::FitsLoadGroup]);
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
        self.add(Mask::MFMA, 1, Vec::new());
    }

    fn permuted_write(&mut self) {
        self.add(Mask::VALU, PERMUTES_PER_WRITE, vec![Rule::PermutesFor(Vec::new())]);
        self.add(Mask::DS_WRITE, 1, vec![Rule::Follows(1, Kinship::Successor)]);
    }

    /// Loads into the inputs of the write that is `distance` groups earlier, and then a product.
    fn refill(&mut self, distance: usize) {
        let rules = vec![Rule::Refills { distance, permutes: Vec::new() }, Rule::FitsLoadGroup];
        self.add(Mask::VMEM_READ, LOADS_PER_GROUP, rules);
        self.product();
    }
}
