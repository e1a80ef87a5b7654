//! The mutations round exports, fences and barriers: `AMDGPUExportClustering.cpp` and `AMDGPUBarrierLatency.cpp`.

use super::{Edge, ScheduleDag};
use crate::ir::InstId;
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::reason::Dependence;
use crate::passes::scheduler::region::{Item, immediate};
use crate::target::{Prop, Role, export, op};

/// The latency added between a load and a fence, so that other work is put in between.
const FENCE_LATENCY: u32 = 2000;
/// The same between signalling a barrier and waiting for it.
const SIGNAL_LATENCY: u32 = 16;

impl ScheduleDag<'_> {
    fn is_export(&self, node: usize) -> bool {
        self.nodes.get(node).is_some_and(|node| node.inst.has(Prop::EXP))
    }

    /// Frees other instructions from the exports, and chains the exports into one cluster, positions first.
    pub(super) fn cluster_exports(&mut self) {
        let exports: Vec<_> = (0..self.exit).filter(|&node| self.is_export(node)).collect();
        self.find_lost_orders(&exports);
        for &export in &exports {
            self.remove_export_deps(export);
            for follower in self.succs(export).map(|edge| edge.to).collect::<Vec<_>>() {
                self.remove_export_deps(follower);
            }
        }
        let is_position = |target| (export::POS0..=export::POS_LAST).contains(&target);
        let (positions, others): (Vec<_>, _) =
            exports.into_iter().partition(|&node| self.nodes[node].inst.imm(Role::Tgt).is_some_and(is_position));
        let exports = [positions, others].concat();
        for pair in exports.windows(2) {
            let inputs =
                self.preds(pair[1]).filter(|edge| edge.kind != Dependence::Cluster && !self.is_export(edge.from));
            for input in inputs.collect::<Vec<_>>() {
                self.try_add_edge(input.from, exports[0], Dependence::Artificial);
            }
            self.try_add_edge(pair[0], pair[1], Dependence::Barrier);
            self.try_add_edge(pair[0], pair[1], Dependence::Cluster);
        }
    }

    /// Finds the orders that LLVM loses. A node inherits the barrier edges of the export just above it, but not those
    /// of an export above that one, so two exports in a row disconnect the nodes above them from those below.
    fn find_lost_orders(&mut self, exports: &[usize]) {
        let (mut passed, mut lost_orders): (Vec<usize>, _) = (Vec::new(), Vec::new());
        // How many of `passed` are above the latest two exports in a row.
        let mut cut_off = 0;
        let is_barrier = |edge: &Edge| edge.kind == Dependence::Barrier;
        for &export in exports {
            let preds = self.preds(export).filter(is_barrier).map(|edge| edge.from);
            let count = passed.len();
            passed.extend(preds.filter(|&node| !self.is_export(node)));
            if passed.len() == count {
                cut_off = count;
            }
            for to in self.succs(export).filter(is_barrier).map(|edge| edge.to).filter(|&node| !self.is_export(node)) {
                let later = &self.nodes[to].access;
                let conflicts = |&&from: &&usize| {
                    let earlier = &self.nodes[from].access;
                    earlier.is_ordered() || later.is_ordered() || earlier.may_alias(later, |_, _| false)
                };
                lost_orders.extend(passed[..cut_off].iter().filter(conflicts).map(|&from| (from, to)));
            }
        }
        self.lost_orders = lost_orders;
    }

    /// The first node that this order wrongly moves up across a run of exports.
    pub fn first_misordered(&self, order: &[Item]) -> Option<InstId> {
        if self.lost_orders.is_empty() {
            return None;
        }
        let mut places = vec![0; self.exit + 1];
        self.nodes_in(order).into_iter().enumerate().for_each(|(place, node)| places[node] = place);
        self.lost_orders.iter().find(|&&(from, to)| places[to] < places[from]).map(|&(_, to)| self.nodes[to].id)
    }

    /// Frees a node from the exports above it, but not from the barriers above those.
    fn remove_export_deps(&mut self, node: usize) {
        let edges = self.links[node].preds.iter().filter_map(|link| link.position());
        let is_from_export =
            |&edge: &usize| self.edges[edge].kind == Dependence::Barrier && self.is_export(self.edges[edge].from);
        let from_exports: Vec<_> = edges.filter(is_from_export).collect();
        let further = from_exports.iter().flat_map(|&edge| self.preds(self.edges[edge].from));
        let barriers: Vec<_> =
            further.filter(|edge| edge.kind == Dependence::Barrier && !self.is_export(edge.from)).collect();
        from_exports.into_iter().for_each(|edge| self.remove(edge));
        if !self.is_export(node) {
            for barrier in barriers {
                self.try_add_edge(barrier.from, node, Dependence::Barrier);
            }
        }
    }

    pub(super) fn add_barrier_latency(&mut self, info: &FunctionInfo) {
        for (node, links) in self.nodes[..self.exit].iter().zip(&self.links) {
            let is_fence = node.inst.opcode == op::ATOMIC_FENCE && !info.is_within_wave(immediate(node.inst, 1));
            if !is_fence && node.inst.opcode != op::S_BARRIER_WAIT {
                continue;
            }
            for edge in links.preds.iter().filter_map(|link| link.position()) {
                let edge = &mut self.edges[edge];
                let earlier = &self.nodes[edge.from];
                let is_load = earlier.access.loads && !earlier.access.stores;
                edge.latency += match is_fence {
                    true if is_load && edge.kind == Dependence::Barrier => FENCE_LATENCY,
                    false if earlier.inst.opcode.is_barrier_start() => SIGNAL_LATENCY,
                    _ => 0,
                };
            }
        }
    }
}
