//! `PreRARematStage`: a rematerializable instruction moves to its only user in another region, so that its result takes
//! no register on the way.
//!
//! The goal is to spill less or, where nothing spills, to gain one wave. Instructions are taken in order until the
//! estimate says that every region meets it. If the wave is not gained after all, they are rolled back.

mod query;

use fixedbitset::FixedBitSet;

use super::function_info::FunctionInfo;
use super::pressure::{RegKind, RegPressure};
use super::reason::{Goal, Reason, Stage};
use super::region::{self, Tracked, weight_of};
use super::stages::Scheduler;
use crate::analysis::Cfg;
use crate::analysis::liveness::RegOperands;
use crate::ir::{Diagnostic, Function, Inst, InstId, Position, Span, VirtReg};
use crate::target::{LaneMask, op};
use query::RematQuery;

/// LLVM takes each candidate through every region that its result is live into, and the plan depends on each of those
/// steps. So their number can grow with the square of a function's size.
const MAX_STEPS: usize = 5_000_000;

struct Remat {
    inst: InstId,
    home: usize,
    user: InstId,
}

struct Plan {
    remats: Vec<Remat>,
    /// The regions that lose a register, and those of them where an instruction leaves or may arrive.
    relieved: FixedBitSet,
    edited: FixedBitSet,
    /// LLVM stops at the region that completes the goal. The last register stays live into the later ones.
    stale: Option<(VirtReg, LaneMask, Vec<usize>)>,
    meets_goal: bool,
}

/// `GCNRPTarget`: the most registers that a region may use to meet the goal.
struct RpTarget {
    sgprs: u32,
    /// For VGPRs and AGPRs each, and for both where they share a file.
    bank: u32,
    shared: Option<u32>,
}

impl RpTarget {
    fn new(info: &FunctionInfo, sgprs: u32, vgprs: u32) -> Self {
        let capacity = &info.budget.capacity;
        let shared = info.shares_vector_file().then_some(vgprs.min(capacity.addressable_vgprs));
        Self { sgprs: sgprs.min(capacity.addressable_sgprs), bank: vgprs.min(capacity.addressable_arch_vgprs), shared }
    }

    fn is_exceeded_in(&self, pressure: &RegPressure, kind: RegKind) -> bool {
        let fills_file = self.shared.is_some_and(|shared| pressure.vgprs(true) > shared);
        match kind {
            RegKind::Sgpr => pressure.sgprs() > self.sgprs,
            RegKind::Agpr => pressure.agprs() > self.bank || fills_file,
            RegKind::Vgpr | RegKind::Avgpr => pressure.plain_vgprs() > self.bank || fills_file,
        }
    }

    fn is_exceeded(&self, pressure: &RegPressure) -> bool {
        [RegKind::Sgpr, RegKind::Vgpr, RegKind::Agpr].into_iter().any(|kind| self.is_exceeded_in(pressure, kind))
    }
}

impl Scheduler<'_, '_> {
    pub(super) fn rematerialize(&mut self) {
        let (info, budget) = (self.info, &self.info.budget);
        let pressures = || self.states.iter().map(|state| state.exists.then_some(state.pressure));
        let (mut goal, mut target) = (Goal::FewerSpills, RpTarget::new(info, budget.cautious_sgprs, budget.vgprs));
        if self.min_occupancy < budget.waves.1 && !pressures().flatten().any(|pressure| target.is_exceeded(&pressure)) {
            let waves = self.min_occupancy + 1;
            goal = Goal::Waves(waves);
            target =
                RpTarget::new(info, budget.capacity.max_sgprs_at(waves, false), budget.capacity.max_vgprs_at(waves));
        }
        let over: Vec<_> =
            pressures().map(|pressure| pressure.filter(|pressure| target.is_exceeded(pressure))).collect();
        if pressures().flatten().count() < 2 || over.iter().all(Option::is_none) {
            return;
        }
        let cfg = Cfg::new(self.editor);
        let Some(plan) = self.plan(&cfg, &target, over) else {
            let message = format!(
                "sinking cheap instructions to their users would take over {} million steps, which is mirx's limit; \
                 none is sunk, so llc's order may differ",
                MAX_STEPS / 1_000_000
            );
            return self.editor.report(Diagnostic::warning(Span::line(self.editor.line), message));
        };
        if plan.remats.is_empty() || !plan.meets_goal && goal != Goal::FewerSpills {
            return;
        }

        for &Remat { inst, user, .. } in &plan.remats {
            self.editor.move_to(inst, Position::Before(user), || Reason::Rematerialized { user, goal });
            if is_narrowed(&self.editor[inst], &self.editor[user]) {
                self.editor.warn(inst, "llc sinks this load too, but also narrows it to the part that is used");
            }
        }
        let waves = self.update_regions(&cfg, &plan);
        if waves > self.min_occupancy {
            self.raise_target(waves);
        }
        plan.relieved.ones().for_each(|region| self.schedule_region(region, Stage::PreRaRemat, Some(goal)));

        if let Goal::Waves(goal) = goal
            && waves.max(self.min_occupancy) < goal
        {
            for Remat { inst, home, .. } in &plan.remats {
                let home = &self.regions[*home];
                let end = home.exit.as_ref().map_or(Position::End(home.block), |exit| Position::Before(exit.id));
                self.editor.move_to(*inst, end, || Reason::RolledBack { waves: goal });
            }
            self.regions = region::regions(self.editor, &cfg, &RegOperands::new(self.editor), budget);
        }
    }

    /// Brings the regions up to date, and gives the lowest occupancy among those where instructions left or arrived.
    fn update_regions(&mut self, cfg: &Cfg, plan: &Plan) -> u32 {
        let function: &Function = self.editor;
        self.regions = region::regions(function, cfg, &RegOperands::new(function), &self.info.budget);
        if let Some((reg, lanes, stale)) = &plan.stale
            && let Some(weight) = weight_of(function, *reg)
        {
            for &region in stale {
                let region = &mut self.regions[region];
                region.entry.change(weight, 0, *lanes);
                if let Some(named) = region.regs.iter_mut().find(|named| named.reg == Tracked::Virt(*reg)) {
                    named.live_in = *lanes;
                }
            }
        }
        for at in plan.relieved.ones() {
            self.states[at].pressure = self.regions[at].peak(&self.regions[at].items);
        }
        let waves = plan.edited.ones().map(|at| self.info.usage(&self.states[at].pressure).waves);
        waves.fold(self.info.budget.waves.1, u32::min)
    }

    /// Chooses what to move, given the pressure of each region that is over the target. `None` past [`MAX_STEPS`].
    fn plan(&self, cfg: &Cfg, target: &RpTarget, mut over: Vec<Option<RegPressure>>) -> Option<Plan> {
        let function: &Function = self.editor;
        let mut query = RematQuery::new(function, self.info, cfg, &self.regions);
        let mut homes = vec![None; function.id_count()];
        for (at, region) in self.regions.iter().enumerate() {
            region.items.iter().for_each(|item| homes[item.id.index()] = Some(at));
        }
        let (mut left, mut steps) = (over.iter().flatten().count(), 0);
        let none = FixedBitSet::with_capacity(self.regions.len());
        let mut plan =
            Plan { remats: Vec::new(), relieved: none.clone(), edited: none, stale: None, meets_goal: false };
        let mut moved_insts = FixedBitSet::with_capacity(function.id_count());
        let mut moved_regs = FixedBitSet::with_capacity(function.virts().len());
        for (home, region) in self.regions.iter().enumerate() {
            for inst in region.scheduled().map(|item| item.id) {
                let Some((reg, user)) = query.sole_user(inst) else { continue };
                let mut named = function[inst].regs().filter_map(|operand| operand.reg.virt());
                let is_chained = moved_insts[user.index()] || named.any(|reg| moved_regs[reg.index()]);
                if homes[user.index()] == Some(home) || is_chained || !query.all_uses_available_at(inst, user) {
                    continue;
                }
                let Some(weight) = weight_of(function, reg) else { continue };
                let (lanes, mut live_into) = query.live_range(reg, inst, user);
                steps += live_into.len();
                if steps > MAX_STEPS {
                    return None;
                }
                let (mut helps, mut updated) = (false, 0);
                // Takes the lanes out of a region's pressure, and tells whether every region now meets the goal.
                let mut relieve = |at: usize, lanes| {
                    if let Some(pressure) = over[at].as_mut().filter(|it| target.is_exceeded_in(it, weight.kind)) {
                        helps = true;
                        pressure.change(weight, lanes, 0);
                        if !target.is_exceeded(pressure) {
                            over[at] = None;
                            left -= 1;
                        }
                    }
                    left == 0
                };
                let ends_home = region.exit.as_ref().is_some_and(|exit| exit.id == user);
                plan.meets_goal = relieve(home, if ends_home { 0 } else { lanes });
                while !plan.meets_goal && updated < live_into.len() {
                    plan.meets_goal = relieve(live_into[updated], lanes);
                    updated += 1;
                }
                if helps {
                    moved_insts.insert(inst.index());
                    moved_regs.insert(reg.index());
                    plan.remats.push(Remat { inst, home, user });
                    for &at in live_into[..updated].iter().chain([&home]) {
                        plan.relieved.insert(at);
                        if at == home || Some(self.regions[at].block) == function.block_of(user) {
                            plan.edited.insert(at);
                        }
                    }
                }
                if plan.meets_goal {
                    return Some(Plan { stale: Some((reg, lanes, live_into.split_off(updated))), ..plan });
                }
            }
        }
        Some(plan)
    }
}

fn is_narrowed(load: &Inst, user: &Inst) -> bool {
    let mut uses = user.uses().filter(|used| load.defs().any(|def| def.reg == used.reg));
    matches!(load.opcode, op::S_LOAD_DWORDX8_IMM | op::S_LOAD_DWORDX16_IMM)
        && matches!((uses.next().and_then(|used| used.sub).map(|sub| sub.bits()), uses.next()), (Some(128 | 256), None))
}
