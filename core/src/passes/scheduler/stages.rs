//! `GCNSchedStage`: the stages in which regions are scheduled, and when a new order is reverted.
//!
//! A function runs with the occupancy of its worst region. The first stage aims every region at the occupancy reached
//! so far. If pressure was high anywhere, a second tries the worst regions without clusters, for one more wave. If
//! occupancy has dropped, a third gives the regions with high pressure the room that this leaves. The last
//! rematerializes.

use rustc_hash::FxHashMap;

use super::dag::{Phase, ScheduleDag, overrides_clusters};
use super::function_info::{FunctionInfo, Strategy};
use super::pressure::{RegPressure, SGPR, VGPR};
use super::reason::{Attempt, Goal, Reason, Revert, Stage};
use super::region::{Item, Region};
use super::report::History;
use super::{LOST_ORDER, flags, list, order};
use crate::ir::{BlockId, Editor, Function, InstId};
use crate::progress::{Milestone, Nth};
use crate::target::PhysReg;

/// How far the limits are lowered for the error of the estimate, and how much further in the unclustered stage.
const ERROR_MARGIN: u32 = 3;
const HIGH_RP_BIAS: u32 = 7;
/// The percentage of stalls that is forgiven when an unclustered order is weighed.
const SCHEDULE_METRIC_BIAS: u64 = 10;
/// A function that is limited by memory may drop to this occupancy.
const MEMORY_BOUND_WAVES: u32 = 4;

pub struct Scheduler<'a, 'b> {
    pub editor: &'a mut Editor<'b, Reason>,
    pub info: &'a FunctionInfo<'a>,
    pub regions: Vec<Region>,
    /// By region.
    pub states: Vec<State>,
    /// The occupancy of the worst region so far.
    pub min_occupancy: u32,
    /// The same, but never above what the function's attributes allow. The limits on pressure come from this.
    pub target_occupancy: u32,
    /// The units of the physical registers whose liveness LLVM has computed so far.
    pub known_units: Vec<bool>,
}

pub struct State {
    /// It had something to schedule at the start.
    pub exists: bool,
    pub pressure: RegPressure,
    has_high_pressure: bool,
    spills: bool,
    pub history: History,
}

impl<'a, 'b> Scheduler<'a, 'b> {
    pub fn new(editor: &'a mut Editor<'b, Reason>, info: &'a FunctionInfo<'a>, regions: Vec<Region>) -> Self {
        let state = |region: &Region| State {
            exists: region.scheduled().next().is_some(),
            pressure: region.peak(&region.items),
            has_high_pressure: false,
            spills: false,
            history: History::default(),
        };
        let mut known_units = vec![false; PhysReg::UNIT_COUNT];
        for unit in editor[BlockId::ENTRY].live_ins.iter().flat_map(|live_in| live_in.reg.units()) {
            known_units[usize::from(unit)] = true;
        }
        let (states, waves) = (regions.iter().map(state).collect(), info.start_occupancy);
        Self { editor, info, regions, states, min_occupancy: waves, target_occupancy: waves, known_units }
    }

    pub fn run(&mut self) {
        let all = 0..self.regions.len();
        all.clone().for_each(|region| self.schedule_region(region, Stage::OccInitial, None));
        if self.info.strategy != Strategy::MaxOccupancy {
            return;
        }
        if self.states.iter().any(|state| state.has_high_pressure) {
            self.unclustered_stage();
        }
        if self.min_occupancy < self.info.start_occupancy {
            for region in all {
                if self.states[region].has_high_pressure {
                    self.schedule_region(region, Stage::ClusteredLowOcc, None);
                }
            }
        }
        self.rematerialize();
    }

    fn unclustered_stage(&mut self) {
        let waves = self.min_occupancy;
        // The target is raised only once a region is found that is worth another try.
        let mut next_target = (waves < self.info.budget.waves.1).then_some(waves + 1);
        for region in 0..self.regions.len() {
            let state = &self.states[region];
            let limits_occupancy =
                next_target.unwrap_or(self.min_occupancy) > waves && self.info.usage(&state.pressure).waves == waves;
            if (state.spills || limits_occupancy) && self.is_scheduled(region) {
                if let Some(waves) = next_target.take() {
                    self.raise_target(waves);
                }
                self.schedule_region(region, Stage::UnclusteredHighRp, None);
            }
        }
    }

    pub fn raise_target(&mut self, waves: u32) {
        self.min_occupancy = waves;
        let highest = self.info.budget.waves.1.min(self.info.group_waves);
        self.target_occupancy = self.target_occupancy.max(waves).min(highest);
    }

    /// LLVM skips a region of one instruction, but counts debug instructions too.
    fn is_scheduled(&self, region: usize) -> bool {
        let Region { items, .. } = &self.regions[region];
        self.states[region].exists && items.len() > 1 && items.iter().any(|item| item.is_scheduled)
    }

    /// Schedules a region, and keeps the result unless it is worse (`checkScheduling`, `shouldRevertScheduling`).
    pub fn schedule_region(&mut self, at: usize, stage: Stage, goal: Option<Goal>) {
        if !self.is_scheduled(at) {
            return;
        }
        self.editor.monitor.reach(Milestone::Region(Nth::new(at, self.regions.len())));
        let (function, info, explain): (&Function, _, _) = (self.editor, self.info, self.editor.explains());
        let (region, state, target_occupancy) = (&self.regions[at], &mut self.states[at], self.target_occupancy);
        let has_igroup_lp = info.strategy != Strategy::MaxMemoryClause
            && region.items.iter().any(|item| overrides_clusters(&function[item.id]));
        let clustered = stage != Stage::UnclusteredHighRp && !has_igroup_lp;
        let phase = if stage == Stage::OccInitial { Phase::Initial } else { Phase::PreRaReentry };
        let bias = if stage == Stage::UnclusteredHighRp { HIGH_RP_BIAS } else { 0 };
        let limits = info.limits(target_occupancy, state.spills, ERROR_MARGIN + bias);
        let mut dag = ScheduleDag::new(function, info, region, phase, clustered);
        if let Some(error) = dag.refusal() {
            drop(dag);
            return self.editor.report(error);
        }
        let mut outcome = list::schedule(&mut dag, region, info, limits, &self.known_units, explain);
        let mut items = outcome.order.items(function, region);
        state.has_high_pressure |= outcome.has_high_pressure;

        let pressure = if outcome.order.moved.is_empty() { state.pressure } else { region.peak(&items) };
        let (before, after) = (info.usage(&state.pressure), info.usage(&pressure));
        let (mut reverted, mut is_lone_limit) = (None, false);
        // An order within the critical limits is always kept.
        if after.sgprs > limits.critical[SGPR].cast_unsigned() || after.vgprs > limits.critical[VGPR].cast_unsigned() {
            let [old, new] = [before, after].map(|usage| usage.waves.min(target_occupancy).min(info.group_waves));
            let may_drop = info.is_memory_bound && new < self.min_occupancy && new >= MEMORY_BOUND_WAVES;
            let waves = if may_drop { new } else { old.max(new) };
            if waves < self.min_occupancy {
                (self.min_occupancy, self.target_occupancy) = (waves, target_occupancy.min(waves));
                is_lone_limit = dag.exit == 1;
            }
            state.spills |= info.spills(&pressure);
            state.has_high_pressure |= state.spills;

            let spills_more = state.spills && new <= info.budget.waves.0 && !info.is_less(&pressure, &state.pressure);
            reverted = match stage {
                _ if info.strategy != Strategy::MaxOccupancy => spills_more.then_some(Revert::MoreSpills),
                Stage::OccInitial | Stage::ClusteredLowOcc if pressure == state.pressure => None,
                _ if new < self.min_occupancy => Some(Revert::FewerWaves),
                Stage::UnclusteredHighRp if state.spills => {
                    (spills_more && new <= before.waves).then_some(Revert::MoreSpills)
                }
                Stage::UnclusteredHighRp => {
                    let [old_stalls, new_stalls] = [&region.items, &items].map(|order| stall_metric(&dag, order));
                    let waves_percent = u64::from(new * 100 / before.waves.min(target_occupancy));
                    let profit_percent = waves_percent * (old_stalls + SCHEDULE_METRIC_BIAS) / new_stalls;
                    (profit_percent < 100).then_some(Revert::Slower)
                }
                _ if spills_more => Some(Revert::MoreSpills),
                _ => matches!(goal, Some(Goal::Waves(goal)) if new < goal).then_some(Revert::GoalMissed),
            };
        }
        if reverted.is_some() {
            outcome.order.revert();
            items = outcome.order.items(function, region);
        } else {
            state.pressure = pressure;
        }
        if explain {
            let attempt = Attempt { stage, target_occupancy, before, after, reverted, is_lone_limit };
            state.history.add(attempt, &dag, outcome.picks);
        }
        let misordered = dag.first_misordered(&items);
        drop(dag);
        let moved = outcome.order.moved.iter().map(|&(item, upwards)| (region.items[item].id, upwards)).collect();
        self.commit(at, items, &moved);
        if let Some(id) = misordered {
            self.editor.warn(id, LOST_ORDER);
        }
    }

    /// Gives the function a region's new order, and the liveness flags that go with it.
    fn commit(&mut self, at: usize, items: Vec<Item>, moved: &FxHashMap<InstId, bool>) {
        let (editor, region) = (&mut *self.editor, &mut self.regions[at]);
        order::apply(editor, &region.items, &items);
        let earlier = std::mem::replace(&mut region.items, items);
        flags::update(editor, region, &earlier, moved);
        let named =
            moved.keys().flat_map(|&id| editor[id].regs()).filter(|operand| operand.is_def() || operand.reads());
        for reg in named.filter_map(|operand| operand.reg.phys()).filter(|&reg| !self.info.budget.reserves(reg)) {
            reg.units().for_each(|unit| self.known_units[usize::from(unit)] = true);
        }
    }
}

/// `ScheduleMetrics`: the percentage of cycles, at least 1, that this order would spend waiting for registers.
fn stall_metric(dag: &ScheduleDag, order: &[Item]) -> u64 {
    let (mut issued, mut cycle) = (vec![0u64; dag.exit], 0);
    for node in dag.nodes_in(order) {
        let inputs = dag.preds(node).filter(|edge| edge.kind.is_data());
        issued[node] =
            inputs.map(|edge| issued[edge.from] + u64::from(dag.nodes[edge.from].latency)).fold(cycle, u64::max);
        cycle = issued[node] + 1;
    }
    ((cycle - dag.exit as u64) * 100 / cycle).max(1)
}
