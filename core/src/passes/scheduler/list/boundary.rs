//! `SchedBoundary`: one end of a schedule, with its cycle, the use of each resource, and its ready queues.

use std::collections::BinaryHeap;

use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::node::SUnit;
use crate::passes::scheduler::reason::{Dependence, Side};
use crate::target::Model;

/// No more instructions than this are compared at once.
const READY_LIST_LIMIT: usize = 256;

/// Cycles of work: for each unit, and last for the issue slot that all share.
pub type ResourceCounts = [u32; Model::MAX_UNITS + 1];
pub const ISSUE: usize = Model::MAX_UNITS;

/// A node as seen from one end.
#[derive(Clone, Copy, Default)]
pub struct NodeState {
    /// The latency of the longest path to it from this end, and from it to the other. So the bottom swaps the two.
    pub depth: u32,
    pub height: u32,
    /// The cycle at which its inputs from this end are ready.
    pub ready_cycle: u32,
    /// The edges from this end whose other node is not yet placed here. Cluster edges are weak, and counted apart.
    pub edges_left: u32,
    pub weak_edges_left: u32,
    queue: Queue,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Queue {
    #[default]
    None,
    Available,
    Pending(u32),
}

#[derive(Default)]
pub struct SchedBoundary {
    side: Side,
    model: Option<&'static Model>,
    pub states: Vec<NodeState>,
    pub available: Vec<usize>,
    /// Released, but held back: by a busy unit, by a full queue or, with no model, by its latency.
    pub pending: Vec<usize>,
    check_pending: bool,
    /// All that have been queued, by `height`.
    by_height: BinaryHeap<(u32, u32)>,
    pub cycle: u32,
    min_ready_cycle: u32,
    /// The greatest `depth` of the nodes placed here, and what is left of the greatest `height`.
    expected_latency: u32,
    dependent_latency: u32,
    pub executed: ResourceCounts,
    pub critical_unit: usize,
    /// The critical unit, and not latency, is what holds this end up.
    pub is_resource_limited: bool,
    /// For a blocking unit: from the top, the cycle at which it is free; from the bottom, that of its last use.
    reserved_cycles: [Option<u32>; Model::MAX_UNITS],
    /// The cluster of the last pick.
    pub cluster: Option<u32>,
}

impl SchedBoundary {
    pub fn new(dag: &ScheduleDag, model: Option<&'static Model>, side: Side, depth: &[u32], height: &[u32]) -> Self {
        let state = |(&depth, &height)| NodeState { depth, height, ..NodeState::default() };
        let mut states: Vec<_> = depth.iter().zip(height).map(state).collect();
        for edge in (0..dag.exit).flat_map(|node| dag.succs(node)) {
            let state = &mut states[side.far_end(&edge)];
            match edge.kind {
                Dependence::Cluster => state.weak_edges_left += 1,
                _ => state.edges_left += 1,
            }
        }
        Self { side, model, states, min_ready_cycle: u32::MAX, critical_unit: ISSUE, ..Self::default() }
    }

    /// The latency that the schedule so far hides.
    pub fn scheduled_latency(&self) -> u32 {
        self.expected_latency.max(self.cycle)
    }

    /// The longest latency that is still to come from this end.
    pub fn remaining_latency(&mut self) -> u32 {
        while self.by_height.peek().is_some_and(|&(_, node)| self.states[node as usize].queue == Queue::None) {
            self.by_height.pop();
        }
        self.by_height.peek().map_or(0, |&(height, _)| height).max(self.dependent_latency)
    }

    fn is_blocking(&self, unit: usize) -> bool {
        self.model.is_some_and(|model| model.units[unit].blocking)
    }

    /// The cycles that an instruction would wait for its inputs. One that only uses blocking units is not counted.
    pub fn stall(&self, dag: &ScheduleDag, node: usize) -> u32 {
        let wait = self.states[node].ready_cycle.saturating_sub(self.cycle);
        if wait > 0 && dag.nodes[node].units().iter().any(|&(unit, _)| !self.is_blocking(unit)) { wait } else { 0 }
    }

    /// The first cycle from now on at which an instruction finds its units free.
    fn next_resource_cycle(&self, node: &SUnit) -> u32 {
        let is_top = self.side == Side::Top;
        let free = |&(unit, cycles): &(usize, u32)| Some(self.reserved_cycles[unit]? + if is_top { 0 } else { cycles });
        node.units().iter().filter_map(free).fold(self.cycle, u32::max)
    }

    fn can_issue(&mut self, dag: &ScheduleDag, node: usize) -> bool {
        let ready_cycle = self.states[node].ready_cycle;
        self.min_ready_cycle = self.min_ready_cycle.min(ready_cycle);
        (self.model.is_some() || ready_cycle <= self.cycle)
            && self.available.len() < READY_LIST_LIMIT
            && self.next_resource_cycle(&dag.nodes[node]) == self.cycle
    }

    fn enqueue(&mut self, node: usize, is_available: bool) {
        let position = self.pending.len() as u32;
        self.states[node].queue = if is_available { Queue::Available } else { Queue::Pending(position) };
        let nodes = if is_available { &mut self.available } else { &mut self.pending };
        nodes.push(node);
    }

    pub fn release_if_root(&mut self, dag: &ScheduleDag, node: usize) {
        if self.states[node].edges_left == 0 {
            self.release(dag, node);
        }
    }

    /// Queues a node that has no edges left from this end.
    pub fn release(&mut self, dag: &ScheduleDag, node: usize) {
        let is_available = self.can_issue(dag, node);
        self.enqueue(node, is_available);
        self.by_height.push((self.states[node].height, node as u32));
    }

    /// Takes a node out of its queue. As in `ReadyQueue`, the last node fills the gap, which affects later ties.
    pub fn remove(&mut self, node: usize) {
        match std::mem::take(&mut self.states[node].queue) {
            Queue::None => {}
            Queue::Available => {
                if let Some(at) = self.available.iter().position(|&other| other == node) {
                    self.available.swap_remove(at);
                }
            }
            Queue::Pending(at) => {
                self.pending.swap_remove(at as usize);
                if let Some(&moved) = self.pending.get(at as usize) {
                    self.states[moved].queue = Queue::Pending(at);
                }
            }
        }
    }

    fn release_pending(&mut self, dag: &ScheduleDag) {
        if self.available.is_empty() {
            self.min_ready_cycle = u32::MAX;
        }
        let mut at = 0;
        while let Some(&node) = self.pending.get(at) {
            if self.can_issue(dag, node) {
                self.remove(node);
                self.enqueue(node, true);
            } else if self.available.len() >= READY_LIST_LIMIT {
                break;
            } else {
                at += 1;
            }
        }
        self.check_pending = false;
    }

    /// Brings the queues up to date, and lets time pass until something is available.
    pub fn refresh(&mut self, dag: &ScheduleDag) {
        if self.check_pending {
            self.release_pending(dag);
        }
        let mut at = if self.reserved_cycles.iter().any(Option::is_some) { 0 } else { self.available.len() };
        while let Some(&node) = self.available.get(at) {
            if self.next_resource_cycle(&dag.nodes[node]) > self.cycle {
                self.available.swap_remove(at);
                self.enqueue(node, false);
            } else {
                at += 1;
            }
        }
        while self.available.is_empty() && !self.pending.is_empty() {
            self.bump_cycle(self.cycle + 1);
            self.release_pending(dag);
        }
    }

    /// Whether pending nodes compete with the available ones.
    pub fn weighs_pending(&self) -> bool {
        self.model.is_some() && self.available.len() + self.pending.len() <= READY_LIST_LIMIT
    }

    /// Lets time pass until a node that may be pending can issue.
    pub fn wait_for(&mut self, dag: &ScheduleDag, node: usize) {
        let cycle = self.next_resource_cycle(&dag.nodes[node]).max(self.states[node].ready_cycle);
        if cycle > self.cycle {
            self.bump_cycle(cycle);
        }
        self.release_pending(dag);
    }

    fn bump_cycle(&mut self, mut cycle: u32) {
        if self.model.is_none() {
            cycle = cycle.max(self.min_ready_cycle);
        }
        self.dependent_latency = self.dependent_latency.saturating_sub(cycle.saturating_sub(self.cycle));
        self.cycle = cycle;
        self.check_pending = true;
        self.is_resource_limited = self.executed[self.critical_unit] > self.scheduled_latency();
    }

    /// Places a node at this end, and gives the cycle at which it issues.
    pub fn bump_node(&mut self, dag: &ScheduleDag, at: usize) -> u32 {
        let (node, state) = (&dag.nodes[at], &mut self.states[at]);
        state.ready_cycle = state.ready_cycle.max(self.cycle);
        let NodeState { ready_cycle, depth, height, .. } = *state;
        let cycle = self.next_resource_cycle(node).max(if self.model.is_some() { ready_cycle } else { 0 });
        self.cluster = dag.clusters[at];

        self.executed[ISSUE] += node.slots();
        if self.executed[ISSUE] > self.executed[self.critical_unit] {
            self.critical_unit = ISSUE;
        }
        for &(unit, cycles) in node.units() {
            self.executed[unit] += cycles;
            if self.executed[unit] > self.executed[self.critical_unit] {
                self.critical_unit = unit;
            }
            if self.is_blocking(unit) {
                self.reserved_cycles[unit] = Some(cycle + if self.side == Side::Top { cycles } else { 0 });
            }
        }

        self.expected_latency = self.expected_latency.max(depth);
        self.dependent_latency = self.dependent_latency.max(height);
        self.is_resource_limited = self.executed[self.critical_unit] > self.scheduled_latency();
        if cycle + node.slots() > self.cycle {
            self.bump_cycle(cycle + node.slots());
        }
        cycle
    }
}
