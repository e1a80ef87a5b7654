//! The dependence graph of a region, as `ScheduleDAGInstrs` builds it and AMDGPU's mutations change it.
//!
//! Nodes are numbered in the region's present order, and `ExitSU` stands for all that follows it. The order of a
//! node's edges matters: it is the order in which the list scheduler releases nodes.

mod clusters;
mod dual_issue;
mod edges;
mod exports;
mod igroup_lp;
mod memory;
mod registers;

use rustc_hash::FxHashMap;

use super::function_info::{FunctionInfo, Strategy};
use super::node::SUnit;
use super::region::{Item, Region};
use crate::analysis::pointers::Pointers;
use crate::ir::Function;
use edges::Links;

pub use edges::Edge;
pub use igroup_lp::{LdsWrites, Phase, SchedGroupMask, caveat, overrides_clusters};

pub struct ScheduleDag<'a> {
    pub function: &'a Function,
    /// The scheduled instructions, then the region's exit if it has one.
    pub nodes: Vec<SUnit<'a>>,
    /// The number of the node that stands for what follows, which is also the count of scheduled instructions.
    pub exit: usize,
    /// Nodes with the same number should issue one after the other.
    pub clusters: Vec<Option<u32>>,
    /// Pairs of nodes that must keep their order, but whose edge LLVM's export clustering drops.
    lost_orders: Vec<(usize, usize)>,
    /// The groups that its directives ask for: for each sync id, in the order in which they should run.
    pub pipelines: Vec<Vec<igroup_lp::SchedGroup>>,
    /// Its directives ask for too many edges, so they have none.
    is_too_dense: bool,
    edges: Vec<Edge>,
    links: Vec<Links>,
    /// A topological order, which bounds the search for paths, and each node's place in it.
    order: Vec<usize>,
    ranks: Vec<usize>,
    /// The search that last reached each node.
    visits: Vec<u32>,
    search: u32,
    stack: Vec<usize>,
}

impl<'a> ScheduleDag<'a> {
    /// Without `clustered`, it has only the edges that correctness and the directives call for.
    pub fn new(
        function: &'a Function,
        info: &'a FunctionInfo<'a>,
        region: &Region,
        phase: Phase,
        clustered: bool,
    ) -> Self {
        let pointers = Pointers::new(info.ir, &function.name, &info.captures);
        let mut dag = Self::unmutated(function, info, &pointers, region);
        // The strategies are those of the scheduler before allocation. The one after it has the default's mutations.
        let strategy = if phase == Phase::PostRa { Strategy::MaxOccupancy } else { info.strategy };
        let clustered = clustered && strategy != Strategy::MaxIlp;
        if clustered {
            dag.cluster_mem_ops(info, &pointers);
        }
        if !clustered || strategy == Strategy::MaxOccupancy {
            dag.apply_igroup_lp(info, phase);
        }
        if clustered {
            if phase == Phase::PostRa {
                dag.pair_for_dual_issue(info.subtarget);
            } else if strategy == Strategy::MaxOccupancy {
                dag.fuse_macro_ops();
            }
            dag.cluster_exports();
            dag.add_barrier_latency(info);
        }
        dag
    }

    fn unmutated(function: &'a Function, info: &'a FunctionInfo<'a>, pointers: &Pointers<'a>, region: &Region) -> Self {
        let items = region.scheduled().chain(&region.exit);
        let nodes: Vec<_> = items.map(|item| SUnit::new(function, info.model, item.id)).collect();
        let exit = nodes.len() - usize::from(region.exit.is_some());
        let mut dag = Self {
            function,
            nodes,
            exit,
            clusters: vec![None; exit + 1],
            pipelines: Vec::new(),
            is_too_dense: false,
            edges: Vec::new(),
            links: (0..=exit).map(|_| Links::default()).collect(),
            order: (0..=exit).collect(),
            ranks: (0..=exit).collect(),
            visits: vec![0; exit + 1],
            search: 0,
            lost_orders: Vec::new(),
            stack: Vec::new(),
        };
        let mut registers = registers::RegisterDeps::new(&dag, info, region);
        let mut memory = memory::MemoryDeps::new(info, pointers);
        for node in (0..exit).rev() {
            registers.visit(&mut dag, node);
            memory.visit(&mut dag, node);
        }
        dag
    }

    /// The nodes of a region's items, in the order of the items.
    pub fn nodes_in(&self, order: &[Item]) -> Vec<usize> {
        let nodes: FxHashMap<_, usize> = self.nodes.iter().map(|node| node.id).zip(0..).collect();
        order.iter().filter_map(|item| nodes.get(&item.id).copied()).collect()
    }

    /// For each node, the latency of the longest path from the top to it, and from it to the bottom.
    pub fn depths_and_heights(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut depths, mut heights) = (vec![0u32; self.exit + 1], vec![0u32; self.exit + 1]);
        for &node in &self.order {
            for edge in self.succs(node) {
                depths[edge.to] = depths[edge.to].max(depths[node].saturating_add(edge.latency));
            }
        }
        for &node in self.order.iter().rev() {
            heights[node] =
                self.succs(node).map(|edge| heights[edge.to].saturating_add(edge.latency)).max().unwrap_or(0);
        }
        (depths, heights)
    }

    /// Where a node has several data predecessors, puts the edge from the deepest one first.
    pub fn bias_critical_path(&mut self, depths: &[u32]) {
        for node in 0..=self.exit {
            let inputs = || self.preds(node).enumerate().filter(|(_, edge)| edge.kind.is_data());
            let (Some(first), Some(_)) = (self.preds(node).next(), inputs().nth(1)) else { continue };
            let deeper = inputs().filter(|(_, edge)| depths[edge.from] > depths[first.from]);
            if let Some((deepest, _)) = deeper.min_by_key(|(_, edge)| std::cmp::Reverse(depths[edge.from])) {
                self.links[node].preds.swap(0, deepest);
            }
        }
    }
}

/// Groups items by key, in the order in which LLVM's `DenseMap` would give the groups back. LLVM visits groups in that
/// order, and where groups conflict, the first one wins.
fn dense_map_groups<T>(items: impl IntoIterator<Item = (u32, T)>) -> Vec<Vec<T>> {
    fn insert(buckets: &mut [Option<u32>], key: u32) {
        let (mut at, mut step) = (key.wrapping_mul(37) as usize, 0);
        while buckets[at % buckets.len()].is_some() {
            step += 1;
            at = at.wrapping_add(step);
        }
        buckets[at % buckets.len()] = Some(key);
    }
    let (mut buckets, mut groups) = (vec![None; 64], FxHashMap::<u32, Vec<T>>::default());
    for (key, item) in items {
        if !groups.contains_key(&key) {
            // The table doubles when it would be three quarters full.
            if (groups.len() + 1) * 4 >= buckets.len() * 3 {
                let larger = vec![None; buckets.len() * 2];
                std::mem::replace(&mut buckets, larger).into_iter().flatten().for_each(|old| insert(&mut buckets, old));
            }
            insert(&mut buckets, key);
        }
        groups.entry(key).or_default().push(item);
    }
    buckets.iter().flatten().filter_map(|key| groups.remove(key)).collect()
}
