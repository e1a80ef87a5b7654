//! The dependence graph of a region, as `ScheduleDAGInstrs` builds it and AMDGPU's mutations change it.
//!
//! Nodes are numbered in the region's present order, and `ExitSU` stands for all that follows it. The order of a
//! node's edges matters: it is the order in which the list scheduler releases nodes.

mod clusters;
mod dual_issue;
mod exports;
mod igroup_lp;
mod memory;
mod registers;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::function_info::{FunctionInfo, Strategy};
use super::node::SUnit;
use super::reason::{Dependence, Side};
use super::region::Region;
use crate::analysis::pointers::Pointers;
use crate::ir::Function;

pub use igroup_lp::{LdsWrites, Phase, SchedGroupMask, caveat, overrides_clusters};

/// LLVM's `SDep`.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: Dependence,
    pub latency: u32,
}

#[derive(Default)]
struct Links {
    /// Positions in [`ScheduleDag::edges`].
    preds: SmallVec<[u32; 4]>,
    succs: SmallVec<[u32; 4]>,
}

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
        let clustered = clustered && info.strategy != Strategy::MaxIlp;
        if clustered {
            dag.cluster_mem_ops(info, &pointers);
        }
        if !clustered || info.strategy == Strategy::MaxOccupancy {
            dag.apply_igroup_lp(info, phase);
        }
        if clustered {
            if info.strategy == Strategy::MaxOccupancy {
                dag.fuse_macro_ops();
            }
            dag.cluster_exports();
            dag.add_barrier_latency(info);
        }
        dag
    }

    /// As [`Self::new`], with the mutations of `postmisched`.
    pub fn after_allocation(
        function: &'a Function,
        info: &'a FunctionInfo<'a>,
        region: &Region,
        clustered: bool,
    ) -> Self {
        let pointers = Pointers::new(info.ir, &function.name, &info.captures);
        let mut dag = Self::unmutated(function, info, &pointers, region);
        if clustered {
            dag.cluster_mem_ops(info, &pointers);
        }
        dag.apply_igroup_lp(info, Phase::PostRa);
        if clustered {
            dag.pair_for_dual_issue(info.subtarget);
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
            edges: Vec::new(),
            links: (0..=exit).map(|_| Links::default()).collect(),
            order: (0..=exit).collect(),
            ranks: (0..=exit).collect(),
            visits: vec![0; exit + 1],
            search: 0,
            lost_orders: Vec::new(),
            stack: Vec::new(),
        };
        let mut registers = registers::RegisterDeps::new(&dag, info, region.block);
        let mut memory = memory::MemoryDeps::new(info, pointers);
        for node in (0..exit).rev() {
            registers.visit(&mut dag, node);
            memory.visit(&mut dag, node);
        }
        dag
    }

    /// A node's successor edges when scheduling from the top, and its predecessor edges from the bottom.
    pub fn edges_from(&self, node: usize, side: Side) -> impl ExactSizeIterator<Item = Edge> + Clone {
        let Links { preds, succs } = &self.links[node];
        let edges = if side == Side::Top { succs } else { preds };
        edges.iter().map(|&edge| self.edges[edge as usize])
    }

    pub fn preds(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges_from(node, Side::Bottom)
    }

    pub fn succs(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges_from(node, Side::Top)
    }

    pub fn has_cluster_edges(&self) -> bool {
        self.edges.iter().any(|edge| edge.kind == Dependence::Cluster)
    }

    /// The edges that join two nodes, as positions in `edges`.
    fn between(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        let (succs, preds) = (&self.links[from].succs, &self.links[to].preds);
        let shorter = if succs.len() < preds.len() { succs } else { preds };
        let edges = shorter.iter().map(|&edge| edge as usize);
        edges.filter(move |&edge| (self.edges[edge].from, self.edges[edge].to) == (from, to))
    }

    fn push(&mut self, edge: Edge) {
        self.links[edge.from].succs.push(self.edges.len() as u32);
        self.links[edge.to].preds.push(self.edges.len() as u32);
        self.edges.push(edge);
    }

    /// Adds an edge during the walk up the region, where the edges from one node are all added together. One that is
    /// already there keeps the longer latency.
    fn add_dep(&mut self, from: usize, to: usize, kind: Dependence, latency: u32) {
        let recent = self.links[to].preds.iter().rev().map(|&edge| edge as usize);
        let mut from_here = recent.take_while(|&edge| self.edges[edge].from == from);
        match from_here.find(|&edge| self.edges[edge].kind == kind) {
            Some(edge) => self.edges[edge].latency = self.edges[edge].latency.max(latency),
            None => self.push(Edge { from, to, kind, latency }),
        }
    }

    /// Adds an edge with no latency, unless that would close a cycle. An artificial edge is left out where the two
    /// nodes are joined already.
    fn try_add_edge(&mut self, from: usize, to: usize, kind: Dependence) -> bool {
        if from == to || self.reaches(to, from) {
            return false;
        }
        if self.ranks[to] < self.ranks[from] {
            // The search that just failed has marked all that must move behind `from`.
            let span = self.ranks[to]..self.ranks[from] + 1;
            self.order[span.clone()].sort_by_key(|&node| self.visits[node] == self.search);
            span.for_each(|rank| self.ranks[self.order[rank]] = rank);
        }
        if !self.between(from, to).any(|edge| kind.is_artificial() || self.edges[edge].kind == kind) {
            self.push(Edge { from, to, kind, latency: 0 });
        }
        true
    }

    /// Gives `to` artificial edges to the successors of `from` (for the top), or from its predecessors (for the
    /// bottom).
    fn copy_edges(&mut self, from: usize, to: usize, side: Side) {
        self.search += 1;
        let links = &self.links[to];
        for &edge in if side == Side::Top { &links.succs } else { &links.preds } {
            self.visits[side.far_end(&self.edges[edge as usize])] = self.search;
        }
        let others = self.edges_from(from, side).map(|edge| side.far_end(&edge));
        for other in others.filter(|&other| self.visits[other] != self.search).collect::<Vec<_>>() {
            let (first, second) = if side == Side::Top { (to, other) } else { (other, to) };
            self.try_add_edge(first, second, Dependence::Artificial);
        }
    }

    /// Takes back every edge but the first `count`.
    fn truncate_edges(&mut self, count: usize) {
        for Edge { from, to, .. } in self.edges.drain(count..).rev() {
            self.links[from].succs.pop();
            self.links[to].preds.pop();
        }
    }

    fn remove(&mut self, edge: usize) {
        let Edge { from, to, .. } = self.edges[edge];
        self.links[from].succs.retain(|other| *other as usize != edge);
        self.links[to].preds.retain(|other| *other as usize != edge);
    }

    /// Whether a path leads from one node to another.
    fn reaches(&mut self, from: usize, to: usize) -> bool {
        if self.ranks[from] >= self.ranks[to] {
            return false;
        }
        self.search += 1;
        self.visits[from] = self.search;
        self.stack.clear();
        self.stack.push(from);
        while let Some(node) = self.stack.pop() {
            for next in self.links[node].succs.iter().map(|&edge| self.edges[edge as usize].to) {
                if next == to {
                    return true;
                }
                if self.ranks[next] < self.ranks[to] && self.visits[next] != self.search {
                    self.visits[next] = self.search;
                    self.stack.push(next);
                }
            }
        }
        false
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

impl Side {
    /// An edge's successor when scheduling from the top, and its predecessor from the bottom.
    pub(super) fn far_end(self, edge: &Edge) -> usize {
        if self == Self::Top { edge.to } else { edge.from }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Top { Self::Bottom } else { Self::Top }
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
