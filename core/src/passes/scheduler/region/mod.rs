//! Regions: the runs of instructions between boundaries, each scheduled on its own.
//!
//! A schedule never changes which definition a read sees. So what each instruction does to each register is worked
//! out once, as its [`RegRef`]s, and liveness in any legal order follows from those by counting readers.

mod build;

use std::ops::Range;

use super::pressure::{RegPressure, Weight};
use super::reason::Boundary;
use crate::ir::{BlockId, Function, Inst, InstId, VirtReg};
use crate::target::{LaneMask, Opcode, PhysReg, Prop, op};

pub use build::{regions, weight_of};

pub struct Region {
    pub block: BlockId,
    /// In their present order. A bundle is one item.
    pub items: Vec<Item>,
    /// The boundary below, unless the region ends with its block.
    pub exit: Option<Item>,
    /// The registers that the items and the exit name.
    pub regs: Vec<RegionReg>,
    /// Of all that is live at the top, named here or not.
    pub entry: RegPressure,
    pub(super) refs: Vec<RegRef>,
    /// The values that die in the region.
    kills: Vec<Kill>,
    /// Positions in `kills`, a run for each [`RegRef`].
    kill_uses: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub id: InstId,
    /// Debug instructions and probes are not scheduled, only put back afterwards.
    pub is_scheduled: bool,
    pub(super) refs: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracked {
    Virt(VirtReg),
    /// A physical register that the allocator could use, by the unit of its low half.
    Unit(u16),
}

#[derive(Clone, Copy, Debug)]
pub struct RegionReg {
    pub reg: Tracked,
    pub weight: Option<Weight>,
    pub live_in: LaneMask,
    /// Below the exit.
    pub live_out: LaneMask,
    /// The block is a loop by itself, and only this region gives the register its value for the next iteration.
    pub is_loop_carried: bool,
}

/// All that one instruction does to one register.
#[derive(Clone, Debug, Default)]
pub struct RegRef {
    /// The position in [`Region::regs`].
    pub slot: u32,
    /// Some operand reads it, though maybe only lanes without a value.
    pub is_used: bool,
    /// Some definition of it is not marked `dead`.
    pub is_defined: bool,
    /// Some definition of it is marked `early-clobber`.
    pub is_written_early: bool,
    /// The lanes that it does not write lose their values.
    clobbers: bool,
    /// The lanes whose values are read.
    pub reads: LaneMask,
    pub writes: LaneMask,
    /// The written lanes that are read later.
    pub live_writes: LaneMask,
    kill_uses: Range<u32>,
}

/// A value that dies at whichever of its readers comes last.
#[derive(Clone, Copy, Debug)]
struct Kill {
    lanes: LaneMask,
    readers: u32,
}

/// Why nothing is moved across an instruction, if that is so.
pub fn boundary(function: &Function, head: InstId) -> Option<Boundary> {
    let inst = &function[head];
    for member in function.bundle(head).map(|id| &function[id]) {
        match member.opcode {
            Opcode::UNKNOWN => return Some(Boundary::Unknown),
            _ if member.has(Prop::CALL) => return Some(Boundary::Call),
            _ if member.has(Prop::TERMINATOR) => return Some(Boundary::Terminator),
            _ => {}
        }
    }
    match inst.opcode {
        op::INLINEASM_BR => Some(Boundary::Terminator),
        op::CFI_INSTRUCTION | op::EH_LABEL | op::GC_LABEL | op::ANNOTATION_LABEL | op::FAKE_USE => {
            Some(Boundary::Marker)
        }
        op::SCHED_BARRIER if immediate(inst, 0) == 0 => Some(Boundary::Directive),
        op::S_SETREG_B32 | op::S_SETREG_IMM32_B32 | op::S_SETPRIO | op::S_SETPRIO_INC_WG => Some(Boundary::Mode),
        op::S_SET_GPR_IDX_ON | op::S_SET_GPR_IDX_MODE | op::S_SET_GPR_IDX_OFF => Some(Boundary::Mode),
        _ => inst.defines_phys(PhysReg::EXEC).then_some(Boundary::Exec),
    }
}

/// A block's regions from the top, without what they do to registers.
pub fn split(function: &Function, block: BlockId) -> Vec<Region> {
    let (mut regions, mut region) = (Vec::new(), Region::empty(block));
    for id in function.heads(block) {
        let item = Item { id, is_scheduled: is_scheduled(&function[id]), refs: 0..0 };
        if boundary(function, id).is_some() {
            region.exit = Some(item);
            regions.push(std::mem::replace(&mut region, Region::empty(block)));
        } else {
            region.items.push(item);
        }
    }
    regions.push(region);
    regions
}

pub fn is_scheduled(inst: &Inst) -> bool {
    !inst.is_debug() && inst.opcode != op::PSEUDO_PROBE
}

/// An operand of a scheduling directive. Those have no roles.
pub fn immediate(inst: &Inst, index: usize) -> i64 {
    inst.operands.get(index).and_then(|operand| operand.imm()).unwrap_or(0)
}

impl Region {
    fn empty(block: BlockId) -> Self {
        let (items, exit, regs, entry, refs, kills, kill_uses) = Default::default();
        Self { block, items, exit, regs, entry, refs, kills, kill_uses }
    }

    pub fn scheduled(&self) -> impl DoubleEndedIterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.is_scheduled)
    }

    pub fn refs(&self, item: &Item) -> &[RegRef] {
        &self.refs[item.refs.start as usize..item.refs.end as usize]
    }

    /// Walks down `order`, and gives the pressure at each scheduled item, where its inputs and its results all count.
    pub fn walk<'a>(&self, order: impl Iterator<Item = &'a Item>, mut visit: impl FnMut(&Item, RegPressure)) {
        let mut downward = DownwardTracker::new(self);
        let mut pressure = self.entry;
        for item in order.filter(|item| item.is_scheduled) {
            let mut peak = pressure;
            for reg_ref in self.refs(item) {
                let reg = &self.regs[reg_ref.slot as usize];
                let before = downward.live[reg_ref.slot as usize];
                downward.pass(reg_ref);
                if let (Tracked::Virt(_), Some(weight)) = (reg.reg, reg.weight) {
                    peak.change(weight, before, before | reg_ref.writes);
                    pressure.change(weight, before, downward.live[reg_ref.slot as usize]);
                }
            }
            visit(item, peak);
        }
    }

    /// The highest pressure of each kind, with the items in this order.
    pub fn peak(&self, order: &[Item]) -> RegPressure {
        let mut peak = self.entry;
        self.walk(order.iter(), |_, pressure| peak = peak.max(pressure));
        peak
    }
}

/// Like `GCNDownwardRPTracker`: liveness at a point that moves down a region, whose items may come in any legal order.
pub struct DownwardTracker<'a> {
    region: &'a Region,
    /// By slot.
    pub live: Vec<LaneMask>,
    readers_left: Vec<u32>,
}

impl<'a> DownwardTracker<'a> {
    pub fn new(region: &'a Region) -> Self {
        let live = region.regs.iter().map(|reg| reg.live_in).collect();
        Self { region, live, readers_left: region.kills.iter().map(|kill| kill.readers).collect() }
    }

    fn kill_uses(&self, reg_ref: &RegRef) -> impl Iterator<Item = usize> + use<'a> {
        self.region.kill_uses[reg_ref.kill_uses.start as usize..reg_ref.kill_uses.end as usize]
            .iter()
            .map(|&at| at as usize)
    }

    /// Passes a whole instruction, and gives the lanes that are live below it, by slot.
    pub fn pass_item(&mut self, item: &Item) -> &[LaneMask] {
        self.region.refs(item).iter().for_each(|reg_ref| self.pass(reg_ref));
        &self.live
    }

    /// The lanes that nothing else below the point reads.
    pub fn last_reads(&self, reg_ref: &RegRef) -> LaneMask {
        let last = self.kill_uses(reg_ref).filter(|&at| self.readers_left[at] == 1);
        last.fold(0, |lanes, at| lanes | self.region.kills[at].lanes)
    }

    pub fn pass(&mut self, reg_ref: &RegRef) {
        let gone = self.last_reads(reg_ref) | reg_ref.writes;
        for at in self.kill_uses(reg_ref) {
            self.readers_left[at] -= 1;
        }
        let live = &mut self.live[reg_ref.slot as usize];
        *live = *live & !gone | reg_ref.live_writes;
    }
}
