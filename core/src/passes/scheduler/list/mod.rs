//! List scheduling of one region, from both ends at once.

mod choice;
mod estimate;
mod zone;

use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph};
use super::lineup::Lineup;
use super::reason::{Dependence, Pick, Side};
use super::region::{Region, Tracked};
use super::setting::{Limits, Setting};
use crate::ir::{InstId, Reg};
use crate::target::{Prop, op};
use choice::{Candidate, Tie};
use estimate::Estimate;
use zone::{ISSUE, Load, Zone};

pub struct Outcome {
    pub lineup: Lineup,
    /// Some candidate came near a limit on pressure.
    pub is_strained: bool,
    /// In order, if explanations are wanted.
    pub picks: Vec<(InstId, Pick)>,
}

struct List<'a> {
    graph: &'a Graph<'a>,
    setting: &'a Setting<'a>,
    limits: Limits,
    estimate: Estimate<'a>,
    /// By [`Side`].
    zones: [Zone; 2],
    standing: [Option<Candidate>; 2],
    is_placed: Vec<bool>,
    ties: Vec<Tie>,
    has_ties: bool,
    has_clusters: bool,
    /// Of the instructions that neither end has.
    load_left: Load,
    critical_path: u32,
    is_latency_bound_loop: bool,
    is_strained: bool,
}

/// `known_units` are those of the physical registers whose liveness LLVM has computed so far.
pub fn schedule(
    graph: &mut Graph,
    region: &Region,
    setting: &Setting,
    limits: Limits,
    known_units: &[bool],
    explain: bool,
) -> Outcome {
    let (depths, heights) = graph.depths_and_heights();
    graph.favour_deep_inputs(&depths);
    let (graph, count) = (&*graph, graph.exit);
    let ties: Vec<_> = graph.nodes.iter().map(|node| Tie::of(node.inst)).collect();
    let mut list = List {
        graph,
        setting,
        limits,
        estimate: Estimate::new(region, graph, known_units),
        zones: [
            Zone::new(graph, setting.model, Side::Top, &depths, &heights),
            Zone::new(graph, setting.model, Side::Bottom, &heights, &depths),
        ],
        standing: [None; 2],
        is_placed: (0..=count).map(|node| node == count).collect(),
        has_ties: ties.iter().any(|tie| !matches!(tie, Tie::None | Tie::Copy([false, false]))),
        ties,
        has_clusters: graph.has_cluster_edges(),
        load_left: Load::default(),
        critical_path: 0,
        is_latency_bound_loop: false,
        is_strained: false,
    };
    list.start(region);

    let mut lineup = Lineup::new(region);
    let mut picks: Vec<(InstId, Pick)> = Vec::new();
    let mut numbers = vec![0; if explain { count } else { 0 }];
    for number in 1..=count as u32 {
        let Some(choice) = list.choose(explain) else { break };
        let (node, side) = (choice.node, choice.side);
        if lineup.place(node, side) {
            list.estimate.learn(node);
        }
        let cycle = list.place(node, side, choice.must_wait);
        if explain {
            numbers[node] = picks.len();
            picks.push((graph.nodes[node].id, Pick { number, side, cycle, contest: choice.contest, drawn_to: None }));
        }
        for copy in sole_copies(graph, node, side) {
            lineup.draw(copy, node, side);
            list.estimate.learn(copy);
            if explain {
                picks[numbers[copy]].1.drawn_to = Some(graph.nodes[node].id);
            }
        }
    }
    Outcome { lineup, is_strained: list.is_strained, picks }
}

/// The copies and constants, placed before `node` at this end, whose only tie is a physical register shared with it.
fn sole_copies(graph: &Graph, node: usize, side: Side) -> impl Iterator<Item = usize> {
    let is_physical = |edge: &Edge| matches!(edge.kind, Dependence::Data(Reg::Phys(_)));
    let others = graph.onward(node, side.other()).filter(is_physical).map(move |edge| side.other().far_end(&edge));
    others.filter(move |&other| {
        let is_copy = || graph.nodes[other].inst.opcode == op::COPY || graph.nodes[other].inst.has(Prop::MOVE_IMM);
        other != graph.exit && graph.onward(other, side).len() == 1 && is_copy()
    })
}

impl List<'_> {
    fn start(&mut self, region: &Region) {
        let graph = self.graph;
        for node in &graph.nodes[..graph.exit] {
            self.load_left[ISSUE] += node.slots();
            node.units().iter().for_each(|&(unit, cycles)| self.load_left[unit] += cycles);
        }
        let [top, bottom] = &mut self.zones;
        for (first, last) in (0..graph.exit).zip((0..graph.exit).rev()) {
            for (zone, node) in [(&mut *top, first), (&mut *bottom, last)] {
                if zone.views[node].blockers == 0 {
                    zone.release(graph, node);
                }
            }
        }
        self.release_after(graph.exit, Side::Bottom);
        let bottom = &self.zones[Side::Bottom as usize];
        self.critical_path =
            bottom.available.iter().chain([&graph.exit]).map(|&node| bottom.views[node].ahead).max().unwrap_or(0);

        // In a loop whose rounds could overlap, the processor would have to hold several at once to hide the latency.
        let (recurrence, work) = (u64::from(self.recurrence(region)), u64::from(self.load_left[ISSUE]));
        self.is_latency_bound_loop = self.setting.model.is_some()
            && (1..self.critical_path.into()).contains(&recurrence)
            && u64::from(self.critical_path) * work > recurrence.max(work);
    }

    /// In a block that is a loop by itself: an estimate of the longest latency from one round into the next.
    fn recurrence(&self, region: &Region) -> u32 {
        let views = &self.zones[Side::Top as usize].views;
        // For each register: the nodes that read the last round's value, and the last node that writes it.
        let mut regs: FxHashMap<u32, (Vec<usize>, Option<usize>)> = FxHashMap::default();
        for node in 0..self.graph.exit {
            for touch in self.estimate.touches[node] {
                let reg = &region.regs[touch.slot as usize];
                if reg.is_loop_carried && matches!(reg.reg, Tracked::Virt(_)) {
                    let (readers, writer) = regs.entry(touch.slot).or_default();
                    readers.extend((writer.is_none() && touch.is_used && !touch.is_defined).then_some(node));
                    *writer = (touch.writes != 0).then_some(node).or(*writer);
                }
            }
        }
        let pairs =
            regs.values().flat_map(|(readers, writer)| readers.iter().filter_map(|&reader| Some((reader, (*writer)?))));
        let slack = |(reader, writer): (usize, usize)| {
            let (latency, reader, writer) = (self.graph.nodes[writer].latency, views[reader], views[writer]);
            (writer.behind + latency)
                .saturating_sub(reader.behind)
                .min((reader.ahead + latency).saturating_sub(writer.ahead))
        };
        pairs.map(slack).max().unwrap_or(0)
    }

    /// Gives the cycle at which the node issues.
    fn place(&mut self, node: usize, side: Side, must_wait: bool) -> u32 {
        if must_wait {
            self.zones[side as usize].wait_for(self.graph, node);
        }
        self.zones.iter_mut().for_each(|zone| zone.remove(node));
        match side {
            Side::Top => self.estimate.place_at_top(node),
            Side::Bottom => self.estimate.place_at_bottom(node),
        }
        self.load_left[ISSUE] -= self.graph.nodes[node].slots();
        self.graph.nodes[node].units().iter().for_each(|&(unit, cycles)| self.load_left[unit] -= cycles);
        let cycle = self.zones[side as usize].issue(self.graph, node);
        self.is_placed[node] = true;
        self.release_after(node, side);
        cycle
    }

    fn release_after(&mut self, node: usize, side: Side) {
        let zone = &mut self.zones[side as usize];
        let issued = zone.views[node].ready;
        for edge in self.graph.onward(node, side) {
            let next = side.far_end(&edge);
            let view = &mut zone.views[next];
            if edge.kind == Dependence::Cluster {
                view.wishes -= 1;
                continue;
            }
            view.ready = view.ready.max(issued.saturating_add(edge.latency));
            view.blockers -= 1;
            if view.blockers == 0 && !self.is_placed[next] {
                zone.release(self.graph, next);
                self.standing[side as usize] = None;
            }
        }
    }
}
