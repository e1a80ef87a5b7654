//! The dependence graph of a region.
//!
//! Nodes are numbered in the region's present order, and one more stands for all that follows it. The order of a
//! node's edges matters: it is the order in which the list scheduler learns that nodes are ready.

mod clusters;
mod directives;
mod memory;
mod registers;
mod shaders;

use smallvec::SmallVec;

use super::node::Node;
use super::reason::{Dependence, Side};
use super::region::Region;
use super::setting::{Setting, Strategy};
use crate::analysis::pointers::Pointers;
use crate::ir::Function;
use crate::sort::Sorted;

pub use directives::{is_modelled, overrides_clusters};

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: Dependence,
    pub latency: u32,
}

#[derive(Default)]
struct Links {
    /// Positions in [`Graph::edges`].
    above: SmallVec<[u32; 4]>,
    below: SmallVec<[u32; 4]>,
}

pub struct Graph<'a> {
    pub function: &'a Function,
    /// The scheduled instructions, then the region's exit if it has one.
    pub nodes: Vec<Node<'a>>,
    /// The number of the node that stands for what follows, which is also the count of scheduled instructions.
    pub exit: usize,
    /// Nodes with the same number should issue one after the other.
    pub clusters: Vec<Option<u32>>,
    /// Pairs that must keep their order, though LLVM's graph forgets it.
    pub severed: Vec<(usize, usize)>,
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

impl<'a> Graph<'a> {
    /// Without `clustered`, it has only the edges that correctness and the directives call for. `mended` are
    /// the `severed` pairs of an earlier graph of the same region.
    pub fn new(
        function: &'a Function,
        setting: &'a Setting<'a>,
        region: &Region,
        clustered: bool,
        mended: &[(usize, usize)],
    ) -> Self {
        let items = region.scheduled().chain(&region.exit);
        let mut nodes = Vec::with_capacity(region.items.len() + 1);
        items.for_each(|item| nodes.push(Node::new(function, setting.model, item.id)));
        let exit = nodes.len() - usize::from(region.exit.is_some());
        let mut graph = Self {
            function,
            nodes,
            exit,
            clusters: vec![None; exit + 1],
            edges: Vec::with_capacity(3 * exit),
            links: (0..=exit).map(|_| Links::default()).collect(),
            order: (0..=exit).collect(),
            ranks: (0..=exit).collect(),
            visits: vec![0; exit + 1],
            search: 0,
            severed: Vec::new(),
            stack: Vec::new(),
        };
        let pointers = Pointers::new(setting.ir, &function.name, &setting.captures);
        let mut registers = registers::Registers::new(&graph, setting, region.block);
        let mut memory = memory::Memory::new(setting, &pointers);
        for node in (0..exit).rev() {
            registers.visit(&mut graph, node);
            memory.visit(&mut graph, node);
        }
        for &(from, to) in mended {
            graph.push(Edge { from, to, kind: Dependence::Memory, latency: 0 });
        }

        let clustered = clustered && setting.strategy != Strategy::Ilp;
        if clustered {
            graph.cluster_accesses(setting, &pointers);
        }
        if !clustered || setting.strategy == Strategy::Occupancy {
            graph.obey_directives();
        }
        if clustered {
            if setting.strategy == Strategy::Occupancy {
                graph.fuse_conditions();
            }
            graph.chain_exports();
            graph.stretch_barriers(setting);
        }
        graph
    }

    /// The edges of a node that lead away from one end of the region.
    pub fn onward(&self, node: usize, side: Side) -> impl ExactSizeIterator<Item = Edge> + Clone {
        let Links { above, below } = &self.links[node];
        if side == Side::Top { below } else { above }.iter().map(|&edge| self.edges[edge as usize])
    }

    /// The edges into a node.
    pub fn above(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.onward(node, Side::Bottom)
    }

    /// The edges out of a node.
    pub fn below(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.onward(node, Side::Top)
    }

    pub fn has_cluster_edges(&self) -> bool {
        self.edges.iter().any(|edge| edge.kind == Dependence::Cluster)
    }

    /// The edges that join two nodes, as positions in `edges`.
    fn between(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        let (below, above) = (&self.links[from].below, &self.links[to].above);
        let shorter = if below.len() < above.len() { below } else { above };
        let edges = shorter.iter().map(|&edge| edge as usize);
        edges.filter(move |&edge| (self.edges[edge].from, self.edges[edge].to) == (from, to))
    }

    fn push(&mut self, edge: Edge) {
        self.links[edge.from].below.push(self.edges.len() as u32);
        self.links[edge.to].above.push(self.edges.len() as u32);
        self.edges.push(edge);
    }

    /// Adds an edge during the walk up the region, where the edges from one node are all added together. One that is
    /// already there keeps the longer latency.
    fn depend(&mut self, from: usize, to: usize, kind: Dependence, latency: u32) {
        let recent = self.links[to].above.iter().rev().map(|&edge| edge as usize);
        let mut from_here = recent.take_while(|&edge| self.edges[edge].from == from);
        match from_here.find(|&edge| self.edges[edge].kind == kind) {
            Some(edge) => self.edges[edge].latency = self.edges[edge].latency.max(latency),
            None => self.push(Edge { from, to, kind, latency }),
        }
    }

    /// Adds an edge with no latency, unless that would close a cycle. One that only steers the schedule is left out
    /// where the two nodes are joined already.
    fn constrain(&mut self, from: usize, to: usize, kind: Dependence) -> bool {
        if from == to || self.reaches(to, from) {
            return false;
        }
        if self.ranks[to] < self.ranks[from] {
            // The search that just failed has marked all that must move behind `from`.
            let span = self.ranks[to]..self.ranks[from] + 1;
            self.order[span.clone()].order_by_key(|&node| self.visits[node] == self.search);
            span.for_each(|rank| self.ranks[self.order[rank]] = rank);
        }
        if !self.between(from, to).any(|edge| kind.is_artificial() || self.edges[edge].kind == kind) {
            self.push(Edge { from, to, kind, latency: 0 });
        }
        true
    }

    /// Makes `to` wait for all that `from` waits for or, from the top, puts all that waits for `from` behind `to`.
    fn share_edges(&mut self, from: usize, to: usize, side: Side) {
        self.search += 1;
        let links = &self.links[to];
        for &edge in if side == Side::Top { &links.below } else { &links.above } {
            self.visits[side.far_end(&self.edges[edge as usize])] = self.search;
        }
        let others = self.onward(from, side).map(|edge| side.far_end(&edge));
        for other in others.filter(|&other| self.visits[other] != self.search).collect::<Vec<_>>() {
            let (first, second) = if side == Side::Top { (to, other) } else { (other, to) };
            self.constrain(first, second, Dependence::Together);
        }
    }

    /// Takes back every edge but the first `count`.
    fn keep_first(&mut self, count: usize) {
        for Edge { from, to, .. } in self.edges.drain(count..).rev() {
            self.links[from].below.pop();
            self.links[to].above.pop();
        }
    }

    fn remove(&mut self, edge: usize) {
        let Edge { from, to, .. } = self.edges[edge];
        self.links[from].below.retain(|other| *other as usize != edge);
        self.links[to].above.retain(|other| *other as usize != edge);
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
            for next in self.links[node].below.iter().map(|&edge| self.edges[edge as usize].to) {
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
            for edge in self.below(node) {
                depths[edge.to] = depths[edge.to].max(depths[node].saturating_add(edge.latency));
            }
        }
        for &node in self.order.iter().rev() {
            heights[node] =
                self.below(node).map(|edge| heights[edge.to].saturating_add(edge.latency)).max().unwrap_or(0);
        }
        (depths, heights)
    }

    /// Where a node has several inputs, puts the edge from the deepest one first.
    pub fn favour_deep_inputs(&mut self, depths: &[u32]) {
        let mut counts = vec![0u32; self.exit + 1];
        self.edges.iter().filter(|edge| edge.kind.is_data()).for_each(|edge| counts[edge.to] += 1);
        for (node, count) in counts.into_iter().enumerate().filter(|(_, count)| *count > 1) {
            let inputs = self.above(node).enumerate().filter(|(_, edge)| edge.kind.is_data()).take(count as usize);
            let Some(first) = self.above(node).next() else { continue };
            let deeper = |best: (usize, u32), (at, edge): (usize, Edge)| {
                if depths[edge.from] > best.1 { (at, depths[edge.from]) } else { best }
            };
            let (deepest, _) = inputs.fold((0, depths[first.from]), deeper);
            self.links[node].above.swap(0, deepest);
        }
    }
}

impl Side {
    /// The node of an edge that this end reaches last.
    pub(super) fn far_end(self, edge: &Edge) -> usize {
        if self == Self::Top { edge.to } else { edge.from }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Top { Self::Bottom } else { Self::Top }
    }
}

/// The order in which LLVM's hash map gives back distinct small numbers that went in in this order. LLVM visits groups
/// in it, and where groups conflict, the first one wins.
fn hash_order(keys: impl Iterator<Item = u32>) -> Vec<u32> {
    fn insert(buckets: &mut [Option<u32>], key: u32) {
        let (mut at, mut step) = (key.wrapping_mul(37) as usize, 0);
        while buckets[at % buckets.len()].is_some() {
            step += 1;
            at = at.wrapping_add(step);
        }
        buckets[at % buckets.len()] = Some(key);
    }
    let mut buckets = vec![None; 64];
    for (count, key) in (1..).zip(keys) {
        if count * 4 >= buckets.len() * 3 {
            let larger = vec![None; buckets.len() * 2];
            std::mem::replace(&mut buckets, larger).into_iter().flatten().for_each(|old| insert(&mut buckets, old));
        }
        insert(&mut buckets, key);
    }
    buckets.into_iter().flatten().collect()
}
