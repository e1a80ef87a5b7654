//! One end of a schedule in the making: its clock, the load on each unit, and the instructions that could go next.

use std::collections::BinaryHeap;

use crate::passes::scheduler::graph::Graph;
use crate::passes::scheduler::node::Node;
use crate::passes::scheduler::reason::{Dependence, Side};
use crate::target::Model;

/// No more instructions than this are compared at once.
const QUEUE_LIMIT: usize = 256;

/// Cycles of work: for each unit, and last for the issue slot that all share.
pub type Load = [u32; Model::MAX_UNITS + 1];
pub const ISSUE: usize = Model::MAX_UNITS;

/// A node as seen from one end.
#[derive(Clone, Copy, Default)]
pub struct View {
    /// The latency of the longest path to it from this end, and from it to the other.
    pub behind: u32,
    pub ahead: u32,
    /// The cycle at which its inputs from this end are ready.
    pub ready: u32,
    /// The edges from this end whose other node is not yet placed here: those that bind, and those of clusters.
    pub blockers: u32,
    pub wishes: u32,
    place: Place,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Nowhere,
    Available,
    Pending(u32),
}

pub struct Zone {
    side: Side,
    model: Option<&'static Model>,
    pub views: Vec<View>,
    pub available: Vec<usize>,
    /// Free of blockers, but held back: by a busy unit, by a full queue or, with no model, by its latency.
    pub pending: Vec<usize>,
    recheck_pending: bool,
    /// All that have been queued, by `ahead`.
    by_path: BinaryHeap<(u32, u32)>,
    pub cycle: u32,
    earliest_ready: u32,
    /// The greatest `behind` of the nodes placed here, and what is left of the greatest `ahead`.
    covered: u32,
    outstanding: u32,
    pub load: Load,
    pub busiest: usize,
    /// The busiest unit, and not latency, is what holds this end up.
    pub is_overloaded: bool,
    /// For a blocking unit: from the top, the cycle at which it is free; from the bottom, that of its last use.
    booked: [Option<u32>; Model::MAX_UNITS],
    /// The cluster of the last pick.
    pub cluster: Option<u32>,
}

impl Zone {
    pub fn new(graph: &Graph, model: Option<&'static Model>, side: Side, behind: &[u32], ahead: &[u32]) -> Self {
        let mut views: Vec<_> =
            behind.iter().zip(ahead).map(|(&behind, &ahead)| View { behind, ahead, ..View::default() }).collect();
        for edge in (0..graph.exit).flat_map(|node| graph.below(node)) {
            let view = &mut views[side.far_end(&edge)];
            *if edge.kind == Dependence::Cluster { &mut view.wishes } else { &mut view.blockers } += 1;
        }
        Self {
            side,
            model,
            views,
            available: Vec::new(),
            pending: Vec::new(),
            recheck_pending: false,
            by_path: BinaryHeap::new(),
            cycle: 0,
            earliest_ready: u32::MAX,
            covered: 0,
            outstanding: 0,
            load: Load::default(),
            busiest: ISSUE,
            is_overloaded: false,
            booked: Default::default(),
            cluster: None,
        }
    }

    /// The latency that the schedule so far hides.
    pub fn elapsed(&self) -> u32 {
        self.covered.max(self.cycle)
    }

    /// The longest latency that is still to come from this end.
    pub fn latency_left(&mut self) -> u32 {
        while self.by_path.peek().is_some_and(|&(_, node)| self.views[node as usize].place == Place::Nowhere) {
            self.by_path.pop();
        }
        self.by_path.peek().map_or(0, |&(ahead, _)| ahead).max(self.outstanding)
    }

    fn is_blocking(&self, unit: usize) -> bool {
        self.model.is_some_and(|model| model.units[unit].blocking)
    }

    /// The cycles that an instruction would wait for its inputs. One that only uses blocking units is not counted.
    pub fn stall(&self, graph: &Graph, node: usize) -> u32 {
        let wait = self.views[node].ready.saturating_sub(self.cycle);
        if wait > 0 && graph.nodes[node].units().iter().any(|&(unit, _)| !self.is_blocking(unit)) { wait } else { 0 }
    }

    /// The first cycle from now on at which an instruction finds its units free.
    fn units_free(&self, node: &Node) -> u32 {
        let free =
            |&(unit, cycles): &(usize, u32)| Some(self.booked[unit]? + if self.side == Side::Top { 0 } else { cycles });
        node.units().iter().filter_map(free).fold(self.cycle, u32::max)
    }

    fn can_issue(&mut self, graph: &Graph, node: usize) -> bool {
        let ready = self.views[node].ready;
        self.earliest_ready = self.earliest_ready.min(ready);
        (self.model.is_some() || ready <= self.cycle)
            && self.available.len() < QUEUE_LIMIT
            && self.units_free(&graph.nodes[node]) == self.cycle
    }

    fn enqueue(&mut self, node: usize, is_available: bool) {
        self.views[node].place =
            if is_available { Place::Available } else { Place::Pending(self.pending.len() as u32) };
        if is_available { &mut self.available } else { &mut self.pending }.push(node);
    }

    /// Takes in a node whose last blocker has been placed.
    pub fn release(&mut self, graph: &Graph, node: usize) {
        let is_available = self.can_issue(graph, node);
        self.enqueue(node, is_available);
        self.by_path.push((self.views[node].ahead, node as u32));
    }

    /// The last node of its queue takes its place.
    pub fn remove(&mut self, node: usize) {
        match std::mem::take(&mut self.views[node].place) {
            Place::Nowhere => {}
            Place::Available => {
                if let Some(at) = self.available.iter().position(|&other| other == node) {
                    self.available.swap_remove(at);
                }
            }
            Place::Pending(at) => {
                self.pending.swap_remove(at as usize);
                if let Some(&moved) = self.pending.get(at as usize) {
                    self.views[moved].place = Place::Pending(at);
                }
            }
        }
    }

    fn promote_pending(&mut self, graph: &Graph) {
        if self.available.is_empty() {
            self.earliest_ready = u32::MAX;
        }
        let mut at = 0;
        while let Some(&node) = self.pending.get(at) {
            if self.can_issue(graph, node) {
                self.remove(node);
                self.enqueue(node, true);
            } else if self.available.len() >= QUEUE_LIMIT {
                break;
            } else {
                at += 1;
            }
        }
        self.recheck_pending = false;
    }

    /// Brings the queues up to date, and lets time pass until something is available.
    pub fn refresh(&mut self, graph: &Graph) {
        if self.recheck_pending {
            self.promote_pending(graph);
        }
        let mut at = if self.booked.iter().any(Option::is_some) { 0 } else { self.available.len() };
        while let Some(&node) = self.available.get(at) {
            if self.units_free(&graph.nodes[node]) > self.cycle {
                self.available.swap_remove(at);
                self.enqueue(node, false);
            } else {
                at += 1;
            }
        }
        while self.available.is_empty() && !self.pending.is_empty() {
            self.advance(self.cycle + 1);
            self.promote_pending(graph);
        }
    }

    /// Whether pending nodes compete with the available ones.
    pub fn weighs_pending(&self) -> bool {
        self.model.is_some() && self.available.len() + self.pending.len() <= QUEUE_LIMIT
    }

    /// Lets time pass until a node that may be pending can issue.
    pub fn wait_for(&mut self, graph: &Graph, node: usize) {
        let cycle = self.units_free(&graph.nodes[node]).max(self.views[node].ready);
        if cycle > self.cycle {
            self.advance(cycle);
        }
        self.promote_pending(graph);
    }

    fn advance(&mut self, mut cycle: u32) {
        if self.model.is_none() {
            cycle = cycle.max(self.earliest_ready);
        }
        self.outstanding = self.outstanding.saturating_sub(cycle.saturating_sub(self.cycle));
        self.cycle = cycle;
        self.recheck_pending = true;
        self.is_overloaded = self.load[self.busiest] > self.elapsed();
    }

    /// Places a node at this end, and gives the cycle at which it issues.
    pub fn issue(&mut self, graph: &Graph, at: usize) -> u32 {
        let (node, view) = (&graph.nodes[at], &mut self.views[at]);
        view.ready = view.ready.max(self.cycle);
        let View { ready, behind, ahead, .. } = *view;
        let cycle = self.units_free(node).max(if self.model.is_some() { ready } else { 0 });
        self.cluster = graph.clusters[at];

        self.load[ISSUE] += node.slots();
        if self.load[ISSUE] > self.load[self.busiest] {
            self.busiest = ISSUE;
        }
        for &(unit, cycles) in node.units() {
            self.load[unit] += cycles;
            if self.load[unit] > self.load[self.busiest] {
                self.busiest = unit;
            }
            if self.is_blocking(unit) {
                self.booked[unit] = Some(cycle + if self.side == Side::Top { cycles } else { 0 });
            }
        }

        self.covered = self.covered.max(behind);
        self.outstanding = self.outstanding.max(ahead);
        self.is_overloaded = self.load[self.busiest] > self.elapsed();
        if cycle + node.slots() > self.cycle {
            self.advance(cycle + node.slots());
        }
        cycle
    }
}
