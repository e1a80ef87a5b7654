//! Sinking: an instruction that is cheap and safe to run anywhere goes to its only user in another region, so that its
//! result takes no register on the way. LLVM calls this rematerialization.
//!
//! The goal is to spill less or, where nothing spills, to gain one wave. Instructions are taken in order until the
//! estimate says that every region meets it. If the wave is not gained after all, they go back.

use rustc_hash::FxHashSet;

use super::pressure::{File, Pressure};
use super::reason::{Goal, Reason, Stage};
use super::region::{Region, Tracked};
use super::setting::Setting;
use super::stages::Scheduler;
use super::survey::{self, weight_of};
use crate::analysis::Cfg;
use crate::analysis::liveness::{Flow, Mentions, Place, Range, View, lanes_of};
use crate::analysis::overlap::Access;
use crate::ir::{Function, Inst, InstFlags, InstId, MemFlags, Position, Reg, RegOperand, VirtReg};
use crate::sort::Sorted;
use crate::target::{LaneMask, PhysReg, Prop, op};

struct Sinking {
    inst: InstId,
    reg: VirtReg,
    lanes: LaneMask,
    home: usize,
    user: InstId,
    /// The regions that the register is live into.
    crosses: Vec<usize>,
    /// LLVM stops its search at the region that completes the goal, and goes on counting the register in the later ones.
    noticed: usize,
}

/// The most registers that a region may use to meet the goal.
struct Ceiling {
    sgprs: u32,
    /// For VGPRs and AGPRs each, and for both where they share a file.
    bank: u32,
    shared: Option<u32>,
}

impl Ceiling {
    fn new(setting: &Setting, sgprs: u32, vgprs: u32) -> Self {
        let capacity = &setting.budget.capacity;
        let shared = setting.shares_vector_file().then_some(vgprs.min(capacity.addressable_vgprs));
        Self { sgprs: sgprs.min(capacity.addressable_sgprs), bank: vgprs.min(capacity.addressable_arch_vgprs), shared }
    }

    fn is_exceeded_in(&self, pressure: &Pressure, file: File) -> bool {
        let fills_file = self.shared.is_some_and(|shared| pressure.vgprs(true) > shared);
        match file {
            File::Sgpr => pressure.sgprs() > self.sgprs,
            File::Agpr => pressure.agprs() > self.bank || fills_file,
            File::Vgpr | File::Either => pressure.plain_vgprs() > self.bank || fills_file,
        }
    }

    fn is_exceeded(&self, pressure: &Pressure) -> bool {
        [File::Sgpr, File::Vgpr, File::Agpr].into_iter().any(|file| self.is_exceeded_in(pressure, file))
    }
}

impl Scheduler<'_, '_> {
    pub(super) fn sink(&mut self) {
        let (setting, budget) = (self.setting, &self.setting.budget);
        let pressures = || self.states.iter().map(|state| Some(state.pressure).filter(|_| state.exists));
        let (mut goal, mut ceiling) = (Goal::FewerSpills, Ceiling::new(setting, budget.cautious_sgprs, budget.vgprs));
        if self.lowest_waves < budget.waves.1 && !pressures().flatten().any(|pressure| ceiling.is_exceeded(&pressure)) {
            let waves = self.lowest_waves + 1;
            goal = Goal::Waves(waves);
            ceiling =
                Ceiling::new(setting, budget.capacity.max_sgprs_at(waves, false), budget.capacity.max_vgprs_at(waves));
        }
        let over: Vec<_> =
            pressures().map(|pressure| pressure.filter(|pressure| ceiling.is_exceeded(pressure))).collect();
        if pressures().flatten().count() < 2 || over.iter().all(Option::is_none) {
            return;
        }
        let cfg = Cfg::new(self.editor);
        let (plan, is_enough) = self.plan(&cfg, &ceiling, over);
        if plan.is_empty() || !is_enough && goal != Goal::FewerSpills {
            return;
        }

        for &Sinking { inst, user, .. } in &plan {
            self.editor.move_to(inst, Position::Before(user), || Reason::Sunk { user, goal });
            if is_narrowed(&self.editor[inst], &self.editor[user]) {
                self.editor.warn(inst, "llc sinks this load too, but also narrows it to the part that is used");
            }
        }
        let waves = self.resurvey(&cfg, &plan);
        if waves > self.lowest_waves {
            self.raise_target(waves);
        }
        let mut changed: Vec<_> = plan.iter().flat_map(Sinking::changed_regions).collect();
        changed.order();
        changed.dedup();
        changed.into_iter().for_each(|region| self.attempt(region, Stage::Sunk, Some(goal)));

        if let Goal::Waves(goal) = goal
            && waves.max(self.lowest_waves) < goal
        {
            for Sinking { inst, home, .. } in &plan {
                let home = &self.regions[*home];
                let end = home.exit.as_ref().map_or(Position::End(home.block), |exit| Position::Before(exit.id));
                self.editor.move_to(*inst, end, || Reason::Returned { waves: goal });
            }
            self.regions = survey::regions(self.editor, &cfg, &Mentions::new(self.editor), budget);
        }
    }

    /// Brings the regions up to date, and gives the lowest occupancy among those where instructions left or arrived.
    fn resurvey(&mut self, cfg: &Cfg, plan: &[Sinking]) -> u32 {
        let function: &Function = self.editor;
        self.regions = survey::regions(function, cfg, &Mentions::new(function), &self.setting.budget);
        for sinking in plan {
            let Some(weight) = weight_of(function, sinking.reg) else { continue };
            for &region in &sinking.crosses[sinking.noticed..] {
                let region = &mut self.regions[region];
                region.entry.change(weight, 0, sinking.lanes);
                region
                    .regs
                    .iter_mut()
                    .filter(|reg| reg.reg == Tracked::Virt(sinking.reg))
                    .for_each(|reg| reg.live_in = sinking.lanes);
            }
        }
        let (mut waves, mut done) = (self.setting.budget.waves.1, FxHashSet::default());
        for sinking in plan {
            for at in sinking.changed_regions() {
                let (region, state) = (&self.regions[at], &mut self.states[at]);
                if done.insert(at) {
                    state.pressure = region.peak(&region.items);
                }
                if at == sinking.home || Some(region.block) == function.block_of(sinking.user) {
                    waves = waves.min(self.setting.demand(&state.pressure).waves);
                }
            }
        }
        waves
    }

    /// Chooses what to sink, given the pressure of each region that is over the ceiling. Also tells if that is enough.
    fn plan(&self, cfg: &Cfg, ceiling: &Ceiling, mut over: Vec<Option<Pressure>>) -> (Vec<Sinking>, bool) {
        let mut inquiry = Inquiry::new(self.editor, self.setting, cfg);
        let mut homes = vec![None; self.editor.id_count()];
        for (at, region) in self.regions.iter().enumerate() {
            region.items.iter().for_each(|item| homes[item.id.index()] = Some(at));
        }
        let mut starts = vec![Vec::new(); self.editor.block_count()];
        for (at, region) in self.regions.iter().enumerate() {
            starts[region.block.index()].extend(
                region.scheduled().next().and_then(|item| inquiry.mentions.place(item.id)).map(|place| (at, place)),
            );
        }
        let mut left = over.iter().flatten().count();
        let (mut plan, mut sunk_insts, mut sunk_regs) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        for (home, region) in self.regions.iter().enumerate() {
            for inst in region.scheduled().map(|item| item.id) {
                let Some((reg, user)) = inquiry.sole_user(inst) else { continue };
                let is_chained = sunk_insts.contains(&user)
                    || self.editor[inst].regs().any(|operand| sunk_regs.contains(&operand.reg));
                if homes[user.index()] == Some(home) || is_chained || !inquiry.has_inputs_at(inst, user) {
                    continue;
                }
                let Some(weight) = weight_of(self.editor, reg) else { continue };
                let (lanes, crosses) = inquiry.life(reg, [inst, user], &starts);
                let mut sinking = Sinking { inst, reg, lanes, home, user, crosses, noticed: 0 };
                let mut helps = false;
                let mut relieve = |at: usize, lanes| {
                    if let Some(pressure) =
                        over[at].as_mut().filter(|pressure| ceiling.is_exceeded_in(pressure, weight.file))
                    {
                        helps = true;
                        pressure.change(weight, lanes, 0);
                        left -= over[at].take_if(|pressure| !ceiling.is_exceeded(pressure)).iter().count();
                    }
                    left == 0
                };
                let is_enough = relieve(home, if is_exit(region, user) { 0 } else { lanes })
                    || sinking.crosses.iter().inspect(|_| sinking.noticed += 1).any(|&at| relieve(at, lanes));
                if helps {
                    sunk_insts.insert(inst);
                    sunk_regs.insert(Reg::Virt(reg));
                    plan.push(sinking);
                }
                if is_enough {
                    return (plan, true);
                }
            }
        }
        (plan, false)
    }
}

fn is_exit(region: &Region, id: InstId) -> bool {
    region.exit.as_ref().is_some_and(|exit| exit.id == id)
}

impl Sinking {
    fn changed_regions(&self) -> impl Iterator<Item = usize> {
        self.crosses[..self.noticed].iter().copied().chain([self.home])
    }
}

fn is_narrowed(load: &Inst, user: &Inst) -> bool {
    let mut uses = user.uses().filter(|used| load.defs().any(|def| def.reg == used.reg));
    matches!(load.opcode, op::S_LOAD_DWORDX8_IMM | op::S_LOAD_DWORDX16_IMM)
        && matches!((uses.next().and_then(|used| used.sub).map(|sub| sub.bits()), uses.next()), (Some(128 | 256), None))
}

/// Questions about whether an instruction could run somewhere else.
struct Inquiry<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    setting: &'a Setting<'a>,
    mentions: Mentions,
    flow: Flow<'a>,
    /// By unit of the physical registers: whether the function writes it.
    is_written: Vec<bool>,
}

impl<'a> Inquiry<'a> {
    fn new(function: &'a Function, setting: &'a Setting<'a>, cfg: &'a Cfg) -> Self {
        let mut is_written = vec![false; PhysReg::UNIT_COUNT];
        for id in function.all_insts() {
            for reg in function[id].defs().filter_map(|def| def.reg.phys()) {
                reg.units().for_each(|unit| is_written[usize::from(unit)] = true);
            }
        }
        Self { function, cfg, setting, mentions: Mentions::new(function), flow: Flow::new(function, cfg), is_written }
    }

    /// If an instruction can be repeated anywhere, and is the one definition of a register that one other uses.
    fn sole_user(&self, id: InstId) -> Option<(VirtReg, InstId)> {
        let inst = &self.function[id];
        let reg = inst.defs().next()?.reg.virt().filter(|_| self.is_repeatable(id))?;
        let (mut definitions, mut user) = (0, None);
        for (other, _, operand) in
            self.mentions.operands(self.function, reg).filter(|(other, ..)| !self.function[*other].is_debug())
        {
            definitions += usize::from(operand.is_def());
            if operand.is_use() && *user.get_or_insert(other) != other {
                return None;
            }
        }
        let reads_only_constants = inst
            .uses()
            .all(|used| used.reg.phys().is_none_or(|phys| self.is_constant(phys) || self.ignores(inst, used, user)));
        Some((reg, user.filter(|&user| definitions == 1 && reads_only_constants && !self.function[user].in_bundle)?))
    }

    fn is_constant(&self, reg: PhysReg) -> bool {
        let is_handed_out = reg.is_allocatable() && !self.setting.budget.reserves(reg);
        PhysReg::SGPR_NULL64.overlaps(reg)
            || !is_handed_out && !reg.units().any(|unit| self.is_written[usize::from(unit)])
    }

    /// Whether this is a read of `$exec` that only says which lanes get a result.
    fn ignores(&self, inst: &Inst, used: &RegOperand, user: Option<InstId>) -> bool {
        let masks_with_exec = |user: &Inst| match user.opcode {
            op::S_AND_SAVEEXEC_B32 | op::S_AND_SAVEEXEC_B64 => true,
            op::S_AND_B32 | op::S_AND_B64 => user.uses().any(|used| used.reg == PhysReg::EXEC.into()),
            _ => false,
        };
        used.reg == PhysReg::EXEC.into()
            && used.is_implicit()
            && inst.has(Prop::VALU)
            && inst.opcode != op::V_READFIRSTLANE_B32
            && (!inst.has(Prop::COMPARE) || user.is_some_and(|user| masks_with_exec(&self.function[user])))
    }

    fn is_repeatable(&self, id: InstId) -> bool {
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
    fn has_inputs_at(&mut self, inst: InstId, user: InstId) -> bool {
        let function = self.function;
        let (Some(from), Some(to)) = (self.mentions.place(inst), self.mentions.place(user)) else { return false };
        function[inst].regs().filter(|operand| operand.reads()).all(|operand| {
            let Some(reg) = operand.reg.virt() else { return true };
            let mut range = |view| Range::of_virt(function, &self.mentions, &mut self.flow, reg, view);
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
    fn life(
        &mut self,
        reg: VirtReg,
        [inst, user]: [InstId; 2],
        starts: &[Vec<(usize, Place)>],
    ) -> (LaneMask, Vec<usize>) {
        let function = self.function;
        let lanes_in = |id: InstId| {
            let operands = function[id]
                .regs()
                .filter(|operand| operand.reg == Reg::Virt(reg) && (operand.is_def() || operand.reads()));
            operands.fold(0, |lanes, operand| lanes | lanes_of(function, reg, operand))
        };
        let range = Range::of_virt(function, &self.mentions, &mut self.flow, reg, View::Whole);
        let candidates = range.blocks_entered().chain(function.block_of(inst)).flat_map(|block| &starts[block.index()]);
        let mut crosses: Vec<_> =
            candidates.filter(|(_, start)| range.is_live_before(*start)).map(|&(at, _)| at).collect();
        crosses.order();
        crosses.dedup();
        (lanes_in(inst) & lanes_in(user), crosses)
    }
}
