//! `PreRARematStage`: a rematerializable instruction moves to its only user in another region, so that its result takes
//! no register on the way.
//!
//! The goal is to spill less or, where nothing spills, to gain one wave. Instructions are taken in order until the
//! estimate says that every region meets it. If the wave is not gained after all, they are rolled back.

use rustc_hash::FxHashSet;

use super::function_info::FunctionInfo;
use super::pressure::{RegKind, RegPressure};
use super::reason::{Goal, Reason, Stage};
use super::region::{self, Tracked, weight_of};
use super::stages::Scheduler;

use crate::analysis::Cfg;
use crate::analysis::liveness::{LiveRange, LiveRangeCalc, RegOperands, SlotIndex, View, lanes_of};
use crate::analysis::overlap::Access;
use crate::ir::{Function, Inst, InstFlags, InstId, MemFlags, Position, Reg, RegOperand, VirtReg};
use crate::target::{LaneMask, PhysReg, Prop, op};

/// By block: each region's number, and where it starts.
type RegionStarts = [Vec<(usize, SlotIndex)>];

struct Remat {
    inst: InstId,
    reg: VirtReg,
    lanes: LaneMask,
    home: usize,
    user: InstId,
    /// The regions that the register is live into.
    live_into: Vec<usize>,
    /// How many of those LLVM updates. It stops at the region that completes the goal, and the rest keep the register.
    updated: usize,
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
        let (plan, is_enough) = self.plan(&cfg, &target, over);
        if plan.is_empty() || !is_enough && goal != Goal::FewerSpills {
            return;
        }

        for &Remat { inst, user, .. } in &plan {
            self.editor.move_to(inst, Position::Before(user), || Reason::Rematerialized { user, goal });
            if is_narrowed(&self.editor[inst], &self.editor[user]) {
                self.editor.warn(inst, "llc sinks this load too, but also narrows it to the part that is used");
            }
        }
        let waves = self.update_regions(&cfg, &plan);
        if waves > self.min_occupancy {
            self.raise_target(waves);
        }
        let mut changed: Vec<_> = plan.iter().flat_map(Remat::changed_regions).collect();
        changed.sort_unstable();
        changed.dedup();
        changed.into_iter().for_each(|region| self.schedule_region(region, Stage::PreRaRemat, Some(goal)));

        if let Goal::Waves(goal) = goal
            && waves.max(self.min_occupancy) < goal
        {
            for Remat { inst, home, .. } in &plan {
                let home = &self.regions[*home];
                let end = home.exit.as_ref().map_or(Position::End(home.block), |exit| Position::Before(exit.id));
                self.editor.move_to(*inst, end, || Reason::RolledBack { waves: goal });
            }
            self.regions = region::regions(self.editor, &cfg, &RegOperands::new(self.editor), budget);
        }
    }

    /// Brings the regions up to date, and gives the lowest occupancy among those where instructions left or arrived.
    fn update_regions(&mut self, cfg: &Cfg, plan: &[Remat]) -> u32 {
        let function: &Function = self.editor;
        self.regions = region::regions(function, cfg, &RegOperands::new(function), &self.info.budget);
        for remat in plan {
            let Some(weight) = weight_of(function, remat.reg) else { continue };
            for &region in &remat.live_into[remat.updated..] {
                let region = &mut self.regions[region];
                region.entry.change(weight, 0, remat.lanes);
                if let Some(reg) = region.regs.iter_mut().find(|reg| reg.reg == Tracked::Virt(remat.reg)) {
                    reg.live_in = remat.lanes;
                }
            }
        }
        let (mut waves, mut done) = (self.info.budget.waves.1, FxHashSet::default());
        for remat in plan {
            for at in remat.changed_regions() {
                let (region, state) = (&self.regions[at], &mut self.states[at]);
                if done.insert(at) {
                    state.pressure = region.peak(&region.items);
                }
                if at == remat.home || Some(region.block) == function.block_of(remat.user) {
                    waves = waves.min(self.info.usage(&state.pressure).waves);
                }
            }
        }
        waves
    }

    /// Chooses what to move, given the pressure of each region that is over the target. Also tells if that is enough.
    fn plan(&self, cfg: &Cfg, target: &RpTarget, mut over: Vec<Option<RegPressure>>) -> (Vec<Remat>, bool) {
        let mut query = RematQuery::new(self.editor, self.info, cfg);
        let mut homes = vec![None; self.editor.id_count()];
        let mut starts = vec![Vec::new(); self.editor.block_count()];
        for (at, region) in self.regions.iter().enumerate() {
            region.items.iter().for_each(|item| homes[item.id.index()] = Some(at));
            let start = region.scheduled().next().and_then(|item| query.mentions.place(item.id));
            starts[region.block.index()].extend(start.map(|start| (at, start)));
        }
        let mut left = over.iter().flatten().count();
        let (mut plan, mut moved_insts, mut moved_regs) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for (home, region) in self.regions.iter().enumerate() {
            for inst in region.scheduled().map(|item| item.id) {
                let Some((reg, user)) = query.sole_user(inst) else { continue };
                let is_chained = moved_insts.contains(&user)
                    || self.editor[inst].regs().any(|operand| moved_regs.contains(&operand.reg));
                if homes[user.index()] == Some(home) || is_chained || !query.all_uses_available_at(inst, user) {
                    continue;
                }
                let Some(weight) = weight_of(self.editor, reg) else { continue };
                let (lanes, live_into) = query.live_range(reg, [inst, user], &starts);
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
                let mut is_enough = relieve(home, if ends_home { 0 } else { lanes });
                while !is_enough && updated < live_into.len() {
                    is_enough = relieve(live_into[updated], lanes);
                    updated += 1;
                }
                if helps {
                    moved_insts.insert(inst);
                    moved_regs.insert(Reg::Virt(reg));
                    plan.push(Remat { inst, reg, lanes, home, user, live_into, updated });
                }
                if is_enough {
                    return (plan, true);
                }
            }
        }
        (plan, false)
    }
}

impl Remat {
    fn changed_regions(&self) -> impl Iterator<Item = usize> {
        self.live_into[..self.updated].iter().copied().chain([self.home])
    }
}

fn is_narrowed(load: &Inst, user: &Inst) -> bool {
    let mut uses = user.uses().filter(|used| load.defs().any(|def| def.reg == used.reg));
    matches!(load.opcode, op::S_LOAD_DWORDX8_IMM | op::S_LOAD_DWORDX16_IMM)
        && matches!((uses.next().and_then(|used| used.sub).map(|sub| sub.bits()), uses.next()), (Some(128 | 256), None))
}

/// Questions about whether an instruction could run somewhere else.
struct RematQuery<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    info: &'a FunctionInfo<'a>,
    mentions: RegOperands,
    flow: LiveRangeCalc<'a>,
    /// By unit of the physical registers: whether the function writes it.
    is_written: Vec<bool>,
}

impl<'a> RematQuery<'a> {
    fn new(function: &'a Function, info: &'a FunctionInfo<'a>, cfg: &'a Cfg) -> Self {
        let mut is_written = vec![false; PhysReg::UNIT_COUNT];
        for id in function.all_insts() {
            for reg in function[id].defs().filter_map(|def| def.reg.phys()) {
                reg.units().for_each(|unit| is_written[usize::from(unit)] = true);
            }
        }
        Self {
            function,
            cfg,
            info,
            mentions: RegOperands::new(function),
            flow: LiveRangeCalc::new(function, cfg),
            is_written,
        }
    }

    /// An instruction's result and its user, if it is rematerializable, the only definition, and has one user.
    fn sole_user(&self, id: InstId) -> Option<(VirtReg, InstId)> {
        let inst = &self.function[id];
        let reg = inst.defs().next()?.reg.virt().filter(|_| self.is_rematerializable(id))?;
        let (mut definitions, mut user) = (0, None);
        let operands = self.mentions.operands(self.function, reg);
        for (other, _, operand) in operands.filter(|(other, ..)| !self.function[*other].is_debug()) {
            definitions += usize::from(operand.is_def());
            if operand.is_use() && *user.get_or_insert(other) != other {
                return None;
            }
        }
        let user = user.filter(|&user| definitions == 1 && !self.function[user].in_bundle)?;
        let varies = |used: &RegOperand| used.reg.phys().is_some_and(|phys| !self.is_constant(phys));
        inst.uses().all(|used| !varies(used) || self.is_ignorable_use(inst, used, user)).then_some((reg, user))
    }

    fn is_constant(&self, reg: PhysReg) -> bool {
        let is_allocatable = reg.is_allocatable() && !self.info.budget.reserves(reg);
        PhysReg::SGPR_NULL64.overlaps(reg)
            || !is_allocatable && !reg.units().any(|unit| self.is_written[usize::from(unit)])
    }

    /// Whether this is a read of `$exec` that only says which lanes get a result.
    fn is_ignorable_use(&self, inst: &Inst, used: &RegOperand, user: InstId) -> bool {
        let masks_with_exec = |user: &Inst| match user.opcode {
            op::S_AND_SAVEEXEC_B32 | op::S_AND_SAVEEXEC_B64 => true,
            op::S_AND_B32 | op::S_AND_B64 => user.uses().any(|used| used.reg == PhysReg::EXEC.into()),
            _ => false,
        };
        used.reg == PhysReg::EXEC.into()
            && used.is_implicit()
            && inst.has(Prop::VALU)
            && inst.opcode != op::V_READFIRSTLANE_B32
            && (!inst.has(Prop::COMPARE) || masks_with_exec(&self.function[user]))
    }

    fn is_rematerializable(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        if inst.opcode == op::IMPLICIT_DEF && inst.operands.len() == 1 {
            return true;
        }
        if !inst.has(Prop::REMATERIALIZABLE)
            || inst.has(Prop::MAY_RAISE_FP_EXCEPTION) && !inst.flags.contains(InstFlags::NO_FP_EXCEPT)
        {
            return false;
        }
        let is_invariant = !inst.memory.is_empty()
            && inst.memory.iter().all(|memory| memory.flags.contains(MemFlags::LOAD | MemFlags::INVARIANT));
        let is_simple = inst.has(Prop::VOP1 | Prop::VOP2 | Prop::VOP3 | Prop::SDWA | Prop::SALU)
            || inst.has(Prop::SMRD) && is_invariant;
        let implicit = || inst.regs().filter(|operand| operand.is_implicit());
        if is_simple && implicit().all(RegOperand::is_use) && implicit().count() == inst.opcode.implicit_uses().len() {
            return true;
        }
        // Anything else must have no inputs but constant ones.
        let access = Access::new(self.function, id);
        let is_pure = !access.stores && !access.has_side_effects && (!access.loads || access.is_invariant_load());
        let is_constant =
            |used: &RegOperand| used.reg == Reg::None || used.reg.phys().is_some_and(|reg| self.is_constant(reg));
        is_pure
            && !inst.has(Prop::NOT_DUPLICABLE)
            && inst.defs().count() == 1
            && !inst.defs().any(RegOperand::reads)
            && inst.uses().all(is_constant)
    }

    /// Whether all that an instruction reads is still live, and unchanged, at another.
    fn all_uses_available_at(&mut self, inst: InstId, user: InstId) -> bool {
        let function = self.function;
        let (Some(from), Some(to)) = (self.mentions.place(inst), self.mentions.place(user)) else { return false };
        function[inst].regs().filter(|operand| operand.reads()).all(|operand| {
            let Some(reg) = operand.reg.virt() else { return true };
            let mut range = |view| LiveRange::of_virt(function, &self.mentions, &mut self.flow, reg, view);
            let whole = range(View::Whole);
            let lanes = lanes_of(function, reg, operand);
            let mut each_lane = (0..LaneMask::BITS).map(|bit| 1 << bit).filter(|lane| lanes & lane != 0);
            !whole.is_live_before(from)
                || whole.is_live_before(to)
                    && whole.write_between(self.cfg, from, to).is_none()
                    && each_lane.all(|lane| range(View::Lanes(lane)).is_live_before(to))
        })
    }

    /// The lanes that pass from a register's definition to its user, and the regions that they are live into.
    fn live_range(&mut self, reg: VirtReg, [inst, user]: [InstId; 2], starts: &RegionStarts) -> (LaneMask, Vec<usize>) {
        let function = self.function;
        let lanes_in = |id: InstId| {
            let named = function[id].regs().filter(|operand| operand.reg == Reg::Virt(reg));
            let operands = named.filter(|operand| operand.is_def() || operand.reads());
            operands.fold(0, |lanes, operand| lanes | lanes_of(function, reg, operand))
        };
        let range = LiveRange::of_virt(function, &self.mentions, &mut self.flow, reg, View::Whole);
        let candidates = range.blocks_entered().chain(function.block_of(inst)).flat_map(|block| &starts[block.index()]);
        let mut live_into: Vec<_> =
            candidates.filter(|(_, start)| range.is_live_before(*start)).map(|&(at, _)| at).collect();
        live_into.sort_unstable();
        live_into.dedup();
        (lanes_in(inst) & lanes_in(user), live_into)
    }
}
