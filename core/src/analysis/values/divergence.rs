//! What may differ between the waves of a workgroup: all that comes from a work-item's id, or from a branch on it.

use rustc_hash::FxHashSet;

use super::action::{Slot, Slots};
use super::{Code, Fuel};
use crate::analysis::{PostDominators, Sweeps};
use crate::ir::{BlockId, Inst};
use crate::target::{Bank, PhysReg, Prop, op};

pub struct Divergence {
    /// For each instruction, whether its inputs may differ.
    pub differs: Vec<bool>,
    /// For a block at which waves meet again, the registers that may have been written while they were apart.
    pub rejoined: Vec<Option<Box<Slots>>>,
    /// For each block, whether some waves may run it and others not.
    pub is_parted: Vec<bool>,
    /// Whether some waves may pass a barrier instruction and others not.
    pub skips_barrier: bool,
    /// Whether those others may then come to another.
    pub parts_barriers: bool,
}

impl Divergence {
    pub fn new(code: &Code, fuel: &mut Fuel) -> Option<Self> {
        let (function, count) = (code.function, code.blocks.len());
        let mut this = Self {
            differs: vec![false; code.insts.len()],
            rejoined: vec![None; count],
            is_parted: vec![false; count],
            skips_barrier: false,
            parts_barriers: false,
        };
        let regions = Regions::new(code);
        let mut starts = vec![Slots::NONE; count];
        for &root in &code.roots {
            starts[root.index()] = at_entry(root == BlockId::ENTRY && function.is_entry_function());
        }
        let mut is_fork = vec![false; count];
        let mut sweeps = Sweeps::new(code.order.len());
        while let Some(rank) = sweeps.pop() {
            let block = code.order[rank];
            fuel.spend(code.blocks[block.index()].len())?;
            let (mut differing, mut forks) = (starts[block.index()].clone(), false);
            for (at, inst) in code.insts_of(block) {
                let differs = inputs_differ(inst, &differing);
                this.differs[at as usize] = differs;
                forks |= differs && inst.has(Prop::BRANCH);
                if inst.has(Prop::CALL) || inst.is_unknown() {
                    differing = Slots::ALL;
                }
                // A lane that is off keeps its old value, but nothing is known of such a lane.
                written(inst).for_each(|slot| differing.set(slot, differs));
            }
            let mut flow = |to: BlockId, slots: &Slots| {
                if let Some(rank) = code.rank(to)
                    && starts[to.index()].add_all(slots)
                {
                    sweeps.revisit(rank);
                }
            };
            function.successors(block).for_each(|next| flow(next, &differing));
            if forks && !std::mem::replace(&mut is_fork[block.index()], true) {
                let region = regions.after(block, fuel)?;
                this.skips_barrier |= region.has_barrier;
                this.parts_barriers |=
                    region.has_barrier && function.successors(block).all(|next| regions.reaches_barrier[next.index()]);
                region.blocks.iter().for_each(|block| this.is_parted[block.index()] = true);
                if let Some(end) = region.end {
                    flow(end, &region.written);
                    this.rejoined[end.index()].get_or_insert(Box::new(Slots::NONE)).add_all(&region.written);
                }
            }
        }
        Some(this)
    }
}

/// A kernel's SGPRs start the same in each wave. The trap temporaries may hold the wave's id.
fn at_entry(is_kernel: bool) -> Slots {
    let mut differing = Slots::ALL;
    if is_kernel {
        let named = [PhysReg::EXEC, PhysReg::VCC, PhysReg::M0, PhysReg::SCC, PhysReg::MODE];
        (0..).map_while(PhysReg::sgpr).chain(named).flat_map(Slot::all_of).for_each(|slot| differing.set(slot, false));
    }
    differing
}

fn written(inst: &Inst) -> impl Iterator<Item = Slot> {
    let regs = inst.defs().filter_map(|def| def.reg.phys()).filter(|&reg| reg != PhysReg::MODE);
    regs.flat_map(Slot::all_of)
}

fn inputs_differ(inst: &Inst, differing: &Slots) -> bool {
    let is_constant_mask = |reg: &PhysReg| {
        // `exec & flag` is how code branches on a flag that is the same in all lanes.
        let is_and = matches!(inst.opcode, op::S_AND_B32 | op::S_AND_B64 | op::S_ANDN2_B32 | op::S_ANDN2_B64);
        is_and && reg.overlaps(PhysReg::EXEC) && !inst.defines_phys(PhysReg::EXEC)
    };
    let reads = inst.uses().filter_map(|operand| operand.reg.phys());
    let mut reads = reads.filter(|reg| !reg.overlaps(PhysReg::SGPR_NULL) && !is_constant_mask(reg));
    let is_data = inst.defs().any(|def| def.reg.phys().is_some_and(|reg| reg.bank() != Bank::Special));
    let asks_the_hardware = (inst.has_side_effects() && is_data) || inst.opcode.is_barrier_scc_write();
    let counts_lanes = matches!(
        inst.opcode,
        op::V_MBCNT_LO_U32_B32_e32
            | op::V_MBCNT_LO_U32_B32_e64
            | op::V_MBCNT_HI_U32_B32_e32
            | op::V_MBCNT_HI_U32_B32_e64
    );
    asks_the_hardware
        || counts_lanes
        || (inst.may_load() && (inst.may_store() || !inst.has(Prop::SMRD)))
        || reads.any(|reg| Slot::all_of(reg).any(|slot| differing.contains(slot)))
}

/// The blocks that waves may run while a branch has parted them.
struct Region {
    blocks: FxHashSet<BlockId>,
    written: Slots,
    has_barrier: bool,
    /// Where they meet again.
    end: Option<BlockId>,
}

struct Regions<'a> {
    code: &'a Code<'a>,
    post_dominators: PostDominators,
    written: Vec<Slots>,
    has_barrier: Vec<bool>,
    reaches_barrier: Vec<bool>,
}

impl<'a> Regions<'a> {
    fn new(code: &'a Code) -> Self {
        let insts = |block| code.insts_of(block).map(|(_, inst)| inst);
        let written_in = |block| {
            let mut slots = Slots::NONE;
            insts(block).flat_map(written).for_each(|slot| slots.set(slot, true));
            slots
        };
        let blocks = code.function.blocks();
        let has_barrier: Vec<bool> =
            blocks.clone().map(|block| insts(block).any(|inst| inst.opcode.is_barrier_start())).collect();
        Self {
            code,
            post_dominators: PostDominators::with_cfg(code.function, code.cfg),
            written: blocks.map(written_in).collect(),
            reaches_barrier: code.cfg.reaching(has_barrier.clone()),
            has_barrier,
        }
    }

    fn after(&self, fork: BlockId, fuel: &mut Fuel) -> Option<Region> {
        let mut region = Region { blocks: FxHashSet::default(), written: Slots::NONE, has_barrier: false, end: None };
        let mut stack: Vec<BlockId> = self.code.function.successors(fork).collect();
        while let Some(block) = stack.pop() {
            fuel.spend(1)?;
            if block != fork && self.post_dominators.dominates(block, fork) {
                region.end = Some(block);
            } else if region.blocks.insert(block) {
                region.written.add_all(&self.written[block.index()]);
                region.has_barrier |= self.has_barrier[block.index()];
                stack.extend(self.code.function.successors(block));
            }
        }
        Some(region)
    }
}
