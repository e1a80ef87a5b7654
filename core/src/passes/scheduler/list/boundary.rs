//! `SchedBoundary`: one end of a schedule, with its cycle, the use of each resource, and its ready queues.

use std::collections::BinaryHeap;

use crate::hazards::Recognizer;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::node::SUnit;
use crate::passes::scheduler::reason::{Dependence, Heuristic, Hold, Side};
use crate::target::Model;

/// No more instructions than this are compared at once.
const READY_LIST_LIMIT: usize = 256;

/// No hazard lasts this many cycles, so the rest of a longer stall changes nothing.
const HAZARD_HORIZON: usize = 64;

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
pub struct SchedBoundary<'a> {
    side: Side,
    model: Option<&'static Model>,
    pub states: Vec<NodeState>,
    pub available: Vec<usize>,
    /// Released, but held back: by a busy unit, by a hazard, by a full queue or, with no model, by its latency.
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
    /// Only after register allocation.
    hazards: Option<Recognizer<'a>>,
}

impl<'a> SchedBoundary<'a> {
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

    pub fn with_hazards(self, hazards: Recognizer<'a>) -> Self {
        Self { hazards: Some(hazards), ..self }
    }

    /// A node's cost under a heuristic. It is 0 under those that need more than this end's state.
    #[inline(always)]
    pub fn cost(&self, dag: &ScheduleDag, heuristic: Heuristic, node: usize) -> i64 {
        match heuristic {
            Heuristic::Stall => self.stall(dag, node).into(),
            Heuristic::Cluster => -i64::from(self.cluster.is_some() && self.cluster == dag.clusters[node]),
            Heuristic::Weak => self.states[node].weak_edges_left.into(),
            Heuristic::DepthReduce => self.states[node].depth.max(self.scheduled_latency()).into(),
            Heuristic::PathReduce => -i64::from(self.states[node].height),
            Heuristic::NodeOrder if self.side == Side::Top => node as i64,
            Heuristic::NodeOrder => -(node as i64),
            _ => 0,
        }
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
    fn stall(&self, dag: &ScheduleDag, node: usize) -> u32 {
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
            && !self.is_blocked(dag, node)
    }

    /// `checkHazard`.
    fn is_blocked(&self, dag: &ScheduleDag, node: usize) -> bool {
        self.next_resource_cycle(&dag.nodes[node]) > self.cycle
            || self.hazards.as_ref().is_some_and(|hazards| hazards.has_hazard(dag.function, dag.nodes[node].id))
    }

    fn hazard(&self, dag: &ScheduleDag, node: usize) -> Option<Hold> {
        let conflict = self.hazards.as_ref()?.conflict(dag.function, dag.nodes[node].id)?;
        Some(Hold::Hazard { rule: conflict.hazard.name, producer: conflict.producer, missing: conflict.missing() })
    }

    /// Why a node is pending at the top.
    pub fn hold(&self, dag: &ScheduleDag, node: usize) -> Hold {
        let busy = |&(unit, _): &(usize, u32)| {
            let cycles = self.reserved_cycles[unit]?.checked_sub(self.cycle).filter(|&cycles| cycles > 0)?;
            Some(Hold::Unit { name: self.model?.units[unit].name, cycles })
        };
        self.hazard(dag, node).or_else(|| dag.nodes[node].units().iter().find_map(busy)).unwrap_or(Hold::FullQueue)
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
    fn release(&mut self, dag: &ScheduleDag, node: usize) {
        let is_available = self.can_issue(dag, node);
        self.enqueue(node, is_available);
        self.by_height.push((self.states[node].height, node as u32));
    }

    /// Releases the nodes whose last edge from this end is that from `node`, and tells whether there were any.
    pub fn release_after(&mut self, dag: &ScheduleDag, node: usize, is_placed: impl Fn(usize) -> bool) -> bool {
        let (issued, mut has_released) = (self.states[node].ready_cycle, false);
        for edge in dag.edges_from(node, self.side) {
            let next = self.side.far_end(&edge);
            let state = &mut self.states[next];
            if edge.kind == Dependence::Cluster {
                state.weak_edges_left -= 1;
                continue;
            }
            state.ready_cycle = state.ready_cycle.max(issued.saturating_add(edge.latency));
            state.edges_left -= 1;
            if state.edges_left == 0 && !is_placed(next) {
                self.release(dag, next);
                has_released = true;
            }
        }
        has_released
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
        let may_block = self.hazards.is_some() || self.reserved_cycles.iter().any(Option::is_some);
        let mut at = if may_block { 0 } else { self.available.len() };
        while let Some(&node) = self.available.get(at) {
            if self.is_blocked(dag, node) {
                self.available.swap_remove(at);
                self.enqueue(node, false);
            } else {
                at += 1;
            }
        }
        while self.available.is_empty() && !self.pending.is_empty() {
            self.bump_cycle(dag, self.cycle + 1);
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
            self.bump_cycle(dag, cycle);
        }
        self.release_pending(dag);
    }

    fn bump_cycle(&mut self, dag: &ScheduleDag, mut cycle: u32) {
        if self.model.is_none() {
            cycle = cycle.max(self.min_ready_cycle);
        }
        self.dependent_latency = self.dependent_latency.saturating_sub(cycle.saturating_sub(self.cycle));
        if let Some(hazards) = &mut self.hazards {
            (self.cycle..cycle).take(HAZARD_HORIZON).for_each(|_| hazards.advance_cycle(dag.function));
        }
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
        if let Some(hazards) = &mut self.hazards {
            hazards.emit(node.id);
            self.check_pending = true;
        }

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
            self.bump_cycle(dag, cycle + node.slots());
        }
        cycle
    }
}
