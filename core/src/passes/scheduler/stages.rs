//! The rounds in which regions are scheduled, and when a new order is thrown away.
//!
//! A function runs with the occupancy of its worst region. The first round aims every region at the occupancy reached so
//! far. If pressure was high anywhere, a second tries the worst regions without clusters, for one more wave. If
//! occupancy has dropped, a third gives the strained regions the room that this leaves. A last round follows the
//! sinking of cheap instructions to their users.

use rustc_hash::FxHashMap;

use super::flags;
use super::graph::{Graph, overrides_clusters};
use super::list;
use super::pressure::Pressure;
use super::reason::{Attempt, Goal, Reason, Revert, Stage};
use super::region::{Item, Region};
use super::report::History;
use super::setting::{Setting, Strategy};
use crate::ir::{BlockId, Editor, Function, InstId};
use crate::target::PhysReg;

/// The registers kept in hand against the error of the estimate, and those added to them in the unclustered round.
const MARGIN: u32 = 3;
const EXTRA_MARGIN: u32 = 7;
/// The percentage of stalls that is forgiven when an unclustered order is weighed.
const STALL_ALLOWANCE: u64 = 10;
/// A function that is limited by memory may drop to this occupancy.
const MEMORY_BOUND_WAVES: u32 = 4;

pub struct Scheduler<'a, 'b> {
    pub editor: &'a mut Editor<'b, Reason>,
    pub setting: &'a Setting<'a>,
    pub regions: Vec<Region>,
    /// By region.
    pub states: Vec<State>,
    /// The occupancy of the worst region so far.
    pub lowest_waves: u32,
    /// The same, but never above what the function's attributes allow. The limits on pressure come from this.
    pub target_waves: u32,
    /// The units of the physical registers whose liveness LLVM has computed so far.
    pub known_units: Vec<bool>,
}

pub struct State {
    /// It had something to schedule at the start.
    pub exists: bool,
    pub pressure: Pressure,
    is_strained: bool,
    spills: bool,
    pub history: History,
}

impl<'a, 'b> Scheduler<'a, 'b> {
    pub fn new(editor: &'a mut Editor<'b, Reason>, setting: &'a Setting<'a>, regions: Vec<Region>) -> Self {
        let state = |region: &Region| State {
            exists: region.scheduled().next().is_some(),
            pressure: region.peak(&region.items),
            is_strained: false,
            spills: false,
            history: History::default(),
        };
        let mut known_units = vec![false; PhysReg::UNIT_COUNT];
        for unit in editor[BlockId::ENTRY].live_ins.iter().flat_map(|live_in| live_in.reg.units()) {
            known_units[usize::from(unit)] = true;
        }
        let (states, waves) = (regions.iter().map(state).collect(), setting.start_waves);
        Self { editor, setting, regions, states, lowest_waves: waves, target_waves: waves, known_units }
    }

    pub fn run(&mut self) {
        let all = 0..self.regions.len();
        all.clone().for_each(|region| self.attempt(region, Stage::Initial, None));
        if self.setting.strategy != Strategy::Occupancy {
            return;
        }
        if self.states.iter().any(|state| state.is_strained) {
            self.uncluster();
        }
        if self.lowest_waves < self.setting.start_waves {
            for region in all {
                if self.states[region].is_strained {
                    self.attempt(region, Stage::Relaxed, None);
                }
            }
        }
        self.sink();
    }

    fn uncluster(&mut self) {
        let waves = self.lowest_waves;
        let mut hope = (waves < self.setting.budget.waves.1).then_some(waves + 1);
        for region in 0..self.regions.len() {
            let state = &self.states[region];
            let limits_occupancy =
                hope.unwrap_or(self.lowest_waves) > waves && self.setting.demand(&state.pressure).waves == waves;
            if (state.spills || limits_occupancy) && self.has_choice(region) {
                if let Some(waves) = hope.take() {
                    self.raise_target(waves);
                }
                self.attempt(region, Stage::Unclustered, None);
            }
        }
    }

    pub fn raise_target(&mut self, waves: u32) {
        self.lowest_waves = waves;
        self.target_waves = self.target_waves.max(waves).min(self.setting.budget.waves.1).min(self.setting.group_waves);
    }

    fn has_choice(&self, region: usize) -> bool {
        self.states[region].exists && self.regions[region].scheduled().nth(1).is_some()
    }

    /// Schedules a region, and keeps the result unless it is worse.
    pub fn attempt(&mut self, at: usize, stage: Stage, goal: Option<Goal>) {
        if !self.has_choice(at) {
            return;
        }
        let (function, setting, explain): (&Function, _, _) = (self.editor, self.setting, self.editor.explains());
        let (region, state, target_waves) = (&self.regions[at], &mut self.states[at], self.target_waves);
        let is_directed = setting.strategy != Strategy::Clauses
            && region.items.iter().any(|item| overrides_clusters(&function[item.id]));
        let clustered = stage != Stage::Unclustered && !is_directed;
        let limits = setting.limits(
            target_waves,
            state.spills,
            MARGIN + if stage == Stage::Unclustered { EXTRA_MARGIN } else { 0 },
        );
        let schedule = |mended: &[(usize, usize)]| {
            let mut graph = Graph::new(function, setting, region, clustered, mended);
            let mut outcome = list::schedule(&mut graph, region, setting, limits, &self.known_units, explain);
            let items = outcome.lineup.items(function, region);
            (graph, outcome, items)
        };
        let (mut graph, mut outcome, mut items) = schedule(&[]);
        let offender = graph.first_offender(&items);
        if offender.is_some() {
            (graph, outcome, items) = schedule(&graph.severed);
        }
        state.is_strained |= outcome.is_strained;

        let pressure = if outcome.lineup.moved.is_empty() { state.pressure } else { region.peak(&items) };
        let (before, after) = (setting.demand(&state.pressure), setting.demand(&pressure));
        let mut reverted = None;
        if after.sgprs > limits.critical[0].cast_unsigned() || after.vgprs > limits.critical[1].cast_unsigned() {
            let [old, new] = [before, after].map(|demand| demand.waves.min(target_waves).min(setting.group_waves));
            let may_drop = setting.is_memory_bound && new < self.lowest_waves && new >= MEMORY_BOUND_WAVES;
            let waves = if may_drop { new } else { old.max(new) };
            if waves < self.lowest_waves {
                (self.lowest_waves, self.target_waves) = (waves, target_waves.min(waves));
            }
            state.spills |= setting.spills(&pressure);
            state.is_strained |= state.spills;

            let spills_more =
                state.spills && new <= setting.budget.waves.0 && !setting.is_lighter(&pressure, &state.pressure);
            reverted = match stage {
                _ if setting.strategy != Strategy::Occupancy => spills_more.then_some(Revert::MoreSpills),
                Stage::Initial | Stage::Relaxed if pressure == state.pressure => None,
                _ if new < self.lowest_waves => Some(Revert::FewerWaves),
                Stage::Unclustered if state.spills => {
                    (spills_more && new <= before.waves).then_some(Revert::MoreSpills)
                }
                Stage::Unclustered => {
                    let [was, is] = [&region.items, &items].map(|order| stall_share(&graph, order));
                    let gain = u64::from(new * 100 / before.waves.min(target_waves));
                    (gain * (was + STALL_ALLOWANCE) / is < 100).then_some(Revert::Slower)
                }
                _ if spills_more => Some(Revert::MoreSpills),
                _ => matches!(goal, Some(Goal::Waves(goal)) if new < goal).then_some(Revert::GoalMissed),
            };
        }
        if reverted.is_some() {
            outcome.lineup.revert();
            items = outcome.lineup.items(function, region);
        } else {
            state.pressure = pressure;
        }
        if explain {
            state.history.add(Attempt { stage, target_waves, before, after, reverted }, &graph, outcome.picks);
        }
        drop(graph);
        let moved = outcome.lineup.moved.iter().map(|&(item, upwards)| (region.items[item].id, upwards)).collect();
        self.commit(at, items, &moved);
        if let Some(id) = offender {
            let message = "llc moves this above a memory access or barrier that it depends on, having lost their order \
                           across the exports between them; the order is kept here, so llc's differs";
            self.editor.warn(id, message);
        }
    }

    /// Gives the function a region's new order, and the liveness flags that go with it.
    fn commit(&mut self, at: usize, items: Vec<Item>, moved: &FxHashMap<InstId, bool>) {
        let (editor, region) = (&mut *self.editor, &mut self.regions[at]);
        if !region.items.iter().map(|item| item.id).eq(items.iter().map(|item| item.id)) {
            let [old, new] = [&region.items, &items]
                .map(|items| items.iter().flat_map(|item| editor.bundle(item.id)).collect::<Vec<_>>());
            editor.reorder(&old, &new, |_| Reason::Reordered);
        }
        let earlier = std::mem::replace(&mut region.items, items);
        flags::update(editor, region, &earlier, moved);
        let named =
            moved.keys().flat_map(|&id| editor[id].regs()).filter(|operand| operand.is_def() || operand.reads());
        for reg in named.filter_map(|operand| operand.reg.phys()).filter(|&reg| !self.setting.budget.reserves(reg)) {
            reg.units().for_each(|unit| self.known_units[usize::from(unit)] = true);
        }
    }
}

/// The percentage of cycles, at least 1, that this order would spend waiting for registers.
fn stall_share(graph: &Graph, order: &[Item]) -> u64 {
    let nodes: FxHashMap<_, _> = graph.nodes.iter().zip(0..).map(|(node, at)| (node.id, at)).collect();
    let (mut issued, mut cycle) = (vec![0u64; graph.exit], 0);
    for &node in order.iter().filter_map(|item| nodes.get(&item.id)) {
        let inputs = graph.above(node).filter(|edge| edge.kind.is_data());
        issued[node] =
            inputs.map(|edge| issued[edge.from] + u64::from(graph.nodes[edge.from].latency)).fold(cycle, u64::max);
        cycle = issued[node] + 1;
    }
    ((cycle - graph.exit as u64) * 100 / cycle).max(1)
}
