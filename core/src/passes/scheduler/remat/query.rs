//! Whether an instruction could run somewhere else, and where its result is live.

use crate::analysis::Cfg;
use crate::analysis::liveness::{LiveRange, LiveRangeCalc, RegOperands, SlotIndex, View, lanes_of};
use crate::analysis::overlap::Access;
use crate::ir::{Function, Inst, InstFlags, InstId, MemFlags, Reg, RegOperand, VirtReg};
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::region::Region;
use crate::target::{LaneMask, PhysReg, Prop, op};

pub struct RematQuery<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    info: &'a FunctionInfo<'a>,
    mentions: RegOperands,
    flow: LiveRangeCalc<'a>,
    /// By unit of the physical registers: whether the function writes it.
    is_written: Vec<bool>,
    /// By block: each region's number, and where it starts.
    starts: Vec<Vec<(usize, SlotIndex)>>,
}

impl<'a> RematQuery<'a> {
    pub fn new(function: &'a Function, info: &'a FunctionInfo<'a>, cfg: &'a Cfg, regions: &[Region]) -> Self {
        let mut is_written = vec![false; PhysReg::UNIT_COUNT];
        for id in function.all_insts() {
            for reg in function[id].defs().filter_map(|def| def.reg.phys()) {
                reg.units().for_each(|unit| is_written[usize::from(unit)] = true);
            }
        }
        let mentions = RegOperands::new(function);
        let mut starts = vec![Vec::new(); function.block_count()];
        for (at, region) in regions.iter().enumerate() {
            let start = region.scheduled().next().and_then(|item| mentions.place(item.id));
            starts[region.block.index()].extend(start.map(|start| (at, start)));
        }
        Self { function, cfg, info, mentions, flow: LiveRangeCalc::new(function, cfg), is_written, starts }
    }

    /// An instruction's result and its user, if it is rematerializable, the only definition, and has one user.
    pub fn sole_user(&self, id: InstId) -> Option<(VirtReg, InstId)> {
        let inst = &self.function[id];
        let reg = inst.defs().next()?.reg.virt()?;
        if !self.is_rematerializable(id) {
            return None;
        }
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
    pub fn all_uses_available_at(&mut self, inst: InstId, user: InstId) -> bool {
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
    pub fn live_range(&mut self, reg: VirtReg, inst: InstId, user: InstId) -> (LaneMask, Vec<usize>) {
        let function = self.function;
        let lanes_in = |id: InstId| {
            let named = function[id].regs().filter(|operand| operand.reg == Reg::Virt(reg));
            let operands = named.filter(|operand| operand.is_def() || operand.reads());
            operands.fold(0, |lanes, operand| lanes | lanes_of(function, reg, operand))
        };
        let range = LiveRange::of_virt(function, &self.mentions, &mut self.flow, reg, View::Whole);
        let candidates =
            range.blocks_entered().chain(function.block_of(inst)).flat_map(|block| &self.starts[block.index()]);
        let mut live_into: Vec<_> =
            candidates.filter(|(_, start)| range.is_live_before(*start)).map(|&(at, _)| at).collect();
        live_into.sort_unstable();
        live_into.dedup();
        (lanes_in(inst) & lanes_in(user), live_into)
    }
}
