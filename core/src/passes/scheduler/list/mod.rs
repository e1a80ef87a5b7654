//! List scheduling of one region, from both ends at once: `ScheduleDAGMILive::schedule` and `GenericScheduler`.

mod boundary;
mod pressure_tracker;
mod strategy;
pub mod top_down;

use rustc_hash::FxHashMap;

use super::dag::{Edge, ScheduleDag};
use super::function_info::{FunctionInfo, Limits};
use super::order::InstOrder;
use super::reason::{Dependence, Pick, ReadyList, Side};
use super::region::{Region, Tracked};
use crate::ir::{InstId, Reg};
use crate::target::{Prop, op};
use boundary::{ISSUE, ResourceCounts, SchedBoundary};
use pressure_tracker::PressureTracker;
use strategy::{Candidate, PhysRegBias};

pub struct Outcome {
    pub order: InstOrder,
    /// Some candidate came near a limit on pressure.
    pub has_high_pressure: bool,
    /// In order, if explanations are wanted.
    pub picks: Vec<(InstId, Pick)>,
}

struct ListScheduler<'a> {
    dag: &'a ScheduleDag<'a>,
    info: &'a FunctionInfo<'a>,
    limits: Limits,
    tracker: PressureTracker<'a>,
    /// By [`Side`], as are the candidates.
    zones: [SchedBoundary<'a>; 2],
    cached: [Option<Candidate>; 2],
    is_placed: Vec<bool>,
    biases: Vec<PhysRegBias>,
    has_biases: bool,
    has_clusters: bool,
    /// The resources that the unscheduled instructions need (`SchedRemainder`).
    remaining: ResourceCounts,
    critical_path: u32,
    is_acyclic_latency_limited: bool,
    has_high_pressure: bool,
}

/// `known_units` are those of the physical registers whose liveness LLVM has computed so far.
pub fn schedule(
    dag: &mut ScheduleDag,
    region: &Region,
    info: &FunctionInfo,
    limits: Limits,
    known_units: &[bool],
    explain: bool,
) -> Outcome {
    let (depths, heights) = dag.depths_and_heights();
    dag.bias_critical_path(&depths);
    let (dag, count) = (&*dag, dag.exit);
    let biases: Vec<_> = dag.nodes.iter().map(|node| PhysRegBias::of(node.inst)).collect();
    let mut list = ListScheduler {
        dag,
        info,
        limits,
        tracker: PressureTracker::new(region, dag, known_units),
        zones: [
            SchedBoundary::new(dag, info.model, Side::Top, &depths, &heights),
            SchedBoundary::new(dag, info.model, Side::Bottom, &heights, &depths),
        ],
        cached: [None; 2],
        is_placed: (0..=count).map(|node| node == count).collect(),
        has_biases: biases.iter().any(|bias| !matches!(bias, PhysRegBias::None | PhysRegBias::Copy([false, false]))),
        biases,
        has_clusters: dag.has_cluster_edges(),
        remaining: ResourceCounts::default(),
        critical_path: 0,
        is_acyclic_latency_limited: false,
        has_high_pressure: false,
    };
    list.start(region);

    let mut order = InstOrder::new(region);
    let mut picks: Vec<(InstId, Pick)> = Vec::with_capacity(if explain { count } else { 0 });
    let mut numbers = vec![0; if explain { count } else { 0 }];
    for number in 1..=count as u32 {
        let Some(choice) = list.pick_node(explain) else { break };
        let (node, side) = (choice.node, choice.side);
        let ready = explain.then(|| list.zones.each_ref().map(|zone| ready_list(dag, zone)));
        if order.place(node, side) {
            list.tracker.note_moved(node);
        }
        let cycle = list.place(node, side, choice.must_wait);
        if let Some(ready) = ready {
            numbers[node] = picks.len();
            let pick = Pick { number, side, cycle, ready, comparison: choice.comparison, moved_beside: None };
            picks.push((dag.nodes[node].id, pick));
        }
        for copy in phys_reg_copies(dag, node, side) {
            order.move_beside(copy, node, side);
            list.tracker.note_moved(copy);
            if explain {
                picks[numbers[copy]].1.moved_beside = Some(dag.nodes[node].id);
            }
        }
    }
    Outcome { order, has_high_pressure: list.has_high_pressure, picks }
}

fn ready_list(dag: &ScheduleDag, zone: &SchedBoundary) -> ReadyList {
    let nodes = zone.available.iter().chain(&zone.pending).take(ReadyList::LISTED);
    let listed = nodes.map(|&node| dag.nodes[node].id).collect();
    ReadyList { available: zone.available.len() as u32, pending: zone.pending.len() as u32, listed }
}

/// For `reschedulePhysReg`: the placed copies and constants whose only edge is a physical register shared with `node`.
fn phys_reg_copies(dag: &ScheduleDag, node: usize, side: Side) -> impl Iterator<Item = usize> {
    let is_physical = |edge: &Edge| matches!(edge.kind, Dependence::Data(Reg::Phys(_)));
    let others = dag.edges_from(node, side.other()).filter(is_physical).map(move |edge| side.other().far_end(&edge));
    others.filter(move |&other| {
        let is_copy = || dag.nodes[other].inst.opcode == op::COPY || dag.nodes[other].inst.has(Prop::MOVE_IMM);
        other != dag.exit && dag.edges_from(other, side).len() == 1 && is_copy()
    })
}

impl ListScheduler<'_> {
    fn start(&mut self, region: &Region) {
        let dag = self.dag;
        for node in &dag.nodes[..dag.exit] {
            self.remaining[ISSUE] += node.slots();
            node.units().iter().for_each(|&(unit, cycles)| self.remaining[unit] += cycles);
        }
        let [top, bottom] = &mut self.zones;
        (0..dag.exit).for_each(|node| top.release_if_root(dag, node));
        (0..dag.exit).rev().for_each(|node| bottom.release_if_root(dag, node));
        self.release_after(dag.exit, Side::Bottom);
        let bottom = &self.zones[Side::Bottom as usize];
        self.critical_path =
            bottom.available.iter().chain([&dag.exit]).map(|&node| bottom.states[node].height).max().unwrap_or(0);

        // `checkAcyclicLatency`: several iterations of the loop would have to be in flight at once to hide its latency.
        let (cyclic_path, work) = (u64::from(self.cyclic_critical_path(region)), u64::from(self.remaining[ISSUE]));
        self.is_acyclic_latency_limited = self.info.model.is_some()
            && (1..self.critical_path.into()).contains(&cyclic_path)
            && u64::from(self.critical_path) * work > cyclic_path.max(work);
    }

    /// In a block that is a loop by itself: an estimate of the longest latency from one iteration into the next.
    fn cyclic_critical_path(&self, region: &Region) -> u32 {
        let states = &self.zones[Side::Top as usize].states;
        // For each register: the nodes that read the last iteration's value, and the last node that writes it.
        let mut regs: FxHashMap<u32, (Vec<usize>, Option<usize>)> = FxHashMap::default();
        for node in 0..self.dag.exit {
            for reg_ref in self.tracker.refs[node] {
                let reg = &region.regs[reg_ref.slot as usize];
                if reg.is_loop_carried && matches!(reg.reg, Tracked::Virt(_)) {
                    let (readers, writer) = regs.entry(reg_ref.slot).or_default();
                    if writer.is_none() && reg_ref.is_used && !reg_ref.is_defined {
                        readers.push(node);
                    }
                    if reg_ref.writes != 0 {
                        *writer = Some(node);
                    }
                }
            }
        }
        let mut longest = 0;
        for (readers, writer) in regs.values().filter_map(|(readers, writer)| Some((readers, (*writer)?))) {
            let (latency, def) = (self.dag.nodes[writer].latency, states[writer]);
            for used in readers.iter().map(|&reader| states[reader]) {
                let by_depth = (def.depth + latency).saturating_sub(used.depth);
                let by_height = (used.height + latency).saturating_sub(def.height);
                longest = longest.max(by_depth.min(by_height));
            }
        }
        longest
    }

    /// Gives the cycle at which the node issues.
    fn place(&mut self, node: usize, side: Side, must_wait: bool) -> u32 {
        if must_wait {
            self.zones[side as usize].wait_for(self.dag, node);
        }
        self.zones.iter_mut().for_each(|zone| zone.remove(node));
        match side {
            Side::Top => self.tracker.advance(node),
            Side::Bottom => self.tracker.recede(node),
        }
        self.remaining[ISSUE] -= self.dag.nodes[node].slots();
        self.dag.nodes[node].units().iter().for_each(|&(unit, cycles)| self.remaining[unit] -= cycles);
        let cycle = self.zones[side as usize].bump_node(self.dag, node);
        self.is_placed[node] = true;
        self.release_after(node, side);
        cycle
    }

    fn release_after(&mut self, node: usize, side: Side) {
        if self.zones[side as usize].release_after(self.dag, node, |next| self.is_placed[next]) {
            self.cached[side as usize] = None;
        }
    }
}
