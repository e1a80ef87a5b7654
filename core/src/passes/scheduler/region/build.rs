//! Cuts a block into [`Region`]s, and finds out which values each instruction reads and how long they live.
//!
//! A register is split into subranges at the edges of the sub-registers that the block names, so that each holds one
//! value at a time. One walk lists the references to registers, a second follows the values, a third adds up what is
//! live.

use super::{Item, Kill, RegRef, Region, RegionReg, Tracked, boundary, is_scheduled};
use crate::analysis::liveness::{Liveness, RegOperands, lanes_of};
use crate::analysis::{Budget, Cfg};
use crate::ir::{BlockId, Function, InstId, Reg, RegFlags, RegOperand, VirtReg};
use crate::passes::scheduler::pressure::{RegKind, RegPressure, Weight};
use crate::target::{Bank, LaneMask, PhysReg};

/// Every region, empty ones too, in the order in which they are scheduled: block by block, each from its end.
pub fn regions(function: &Function, cfg: &Cfg, mentions: &RegOperands, budget: &Budget) -> Vec<Region> {
    let liveness = Liveness::new(function, cfg, mentions);
    let (mut all, mut entry) = (Vec::new(), RegPressure::default());
    let mut builder = RegionBuilder {
        positions: vec![None; PhysReg::UNIT_COUNT + function.virts().len()],
        ..RegionBuilder::default()
    };
    for block in function.blocks() {
        liveness.changes(block, |reg, from, to| {
            if let Some(weight) = weight_of(function, reg) {
                entry.change(weight, from, to);
            }
        });
        let first = all.len();
        builder.list_refs(function, block, budget, &mut all);
        let regions = &mut all[first..];
        builder.follow_values(function, block, &liveness, regions);
        builder.add_up(function, block, entry, regions);
        regions.reverse();
    }
    all
}

pub fn weight_of(function: &Function, reg: VirtReg) -> Option<Weight> {
    function[reg].class.map(Weight::of)
}

impl Tracked {
    fn index(self) -> usize {
        match self {
            Self::Unit(unit) => unit.into(),
            Self::Virt(reg) => PhysReg::UNIT_COUNT + reg.index(),
        }
    }
}

#[derive(Default)]
struct RegionBuilder {
    /// For each register that the block names, its position in `regs`.
    positions: Vec<Option<u32>>,
    regs: Vec<BlockReg>,
    /// The value that each subrange of each register holds.
    subranges: Vec<Option<u32>>,
    values: Vec<Value>,
    /// The values that the block's references read, a run for each.
    values_read: Vec<u32>,
}

struct BlockReg {
    reg: Tracked,
    weight: Option<Weight>,
    /// The lanes at which a subrange starts.
    cuts: LaneMask,
    first_subrange: usize,
    live: LaneMask,
    live_out: LaneMask,
    /// The last reference to it so far, counted through the block from 1.
    last_ref: u32,
    /// The first and the last region that writes it, and whether an exit does.
    writers: Option<(usize, usize)>,
    exit_writes: bool,
    /// The last region that has given it a slot, and that slot.
    slot: Option<(usize, u32)>,
}

struct Value {
    lanes: LaneMask,
    /// The region and the reference that define it, unless it is live into the block.
    writer: Option<(usize, usize)>,
    last_reader: Option<(usize, usize)>,
    is_live_out: bool,
    kill: Option<u32>,
}

impl BlockReg {
    fn new(reg: Tracked, weight: Option<Weight>) -> Self {
        let (first_subrange, live, live_out, last_ref, writers, exit_writes, slot) = Default::default();
        Self { reg, weight, cuts: 1, first_subrange, live, live_out, last_ref, writers, exit_writes, slot }
    }

    /// The subranges that make up `lanes`: their positions in [`RegionBuilder::subranges`], and their lanes.
    fn subranges(&self, lanes: LaneMask) -> impl Iterator<Item = (usize, LaneMask)> + use<> {
        let (cuts, first) = (self.cuts, self.first_subrange);
        let mut starts = cuts & lanes;
        std::iter::from_fn(move || {
            let start = lowest_lane(starts)?;
            starts &= !start;
            let (earlier_cuts, later_cuts) = (cuts & (start - 1), cuts & !(start - 1) & !start);
            // A subrange runs up to the next cut, or else to the last lane.
            let end = lowest_lane(later_cuts).unwrap_or(0);
            Some((first + earlier_cuts.count_ones() as usize, end.wrapping_sub(start)))
        })
    }

    /// Starts a subrange at each edge of `lanes`.
    fn cut(&mut self, lanes: LaneMask) {
        self.cuts |= lanes ^ (lanes << 1);
    }
}

fn lowest_lane(lanes: LaneMask) -> Option<LaneMask> {
    (lanes != 0).then(|| 1 << lanes.trailing_zeros())
}

/// The units that stand for the 32-bit parts of a register in LLVM's estimate of pressure.
fn counted_units(reg: PhysReg) -> impl Iterator<Item = u16> {
    let counts = matches!(reg.bank(), Bank::Sgpr | Bank::Vgpr) || PhysReg::VCC.contains(reg);
    let base = if reg.bank() == Bank::Special { PhysReg::VCC.units() } else { reg.bank().units() }.start;
    reg.units().filter(move |unit| counts && (unit - base).is_multiple_of(2))
}

impl RegionBuilder {
    fn list_refs(&mut self, function: &Function, block: BlockId, budget: &Budget, regions: &mut Vec<Region>) {
        self.regs.drain(..).for_each(|known| self.positions[known.reg.index()] = None);
        let (mut region, mut earlier) = (Region::empty(block), 0);
        for id in function.heads(block) {
            let start = region.refs.len() as u32;
            let is_scheduled = is_scheduled(&function[id]);
            if is_scheduled {
                self.list_operands(function, id, budget, earlier, &mut region.refs);
            }
            let item = Item { id, is_scheduled, refs: start..region.refs.len() as u32 };
            if boundary(function, id).is_some() {
                region.exit = Some(item);
                earlier += region.refs.len() as u32;
                regions.push(std::mem::replace(&mut region, Region::empty(block)));
            } else {
                region.items.push(item);
            }
        }
        if !region.items.is_empty() || function.first(block).is_none() {
            regions.push(region);
        }
    }

    /// Until the third walk, the slot of a reference is a position in `self.regs`.
    fn list_operands(&mut self, function: &Function, head: InstId, budget: &Budget, base: u32, out: &mut Vec<RegRef>) {
        let start = base + out.len() as u32;
        let mut add = |reg: Tracked, lanes: LaneMask, operand: &RegOperand| {
            let slot = *self.positions[reg.index()].get_or_insert_with(|| {
                let weight = match operand.reg {
                    Reg::Phys(reg) => Some(Weight::single(if reg.is_vector() { RegKind::Vgpr } else { RegKind::Sgpr })),
                    reg => reg.virt().and_then(|reg| weight_of(function, reg)),
                };
                self.regs.push(BlockReg::new(reg, weight));
                self.regs.len() as u32 - 1
            });
            let known = &mut self.regs[slot as usize];
            known.cut(lanes);
            if known.last_ref <= start {
                out.push(RegRef { slot, ..RegRef::default() });
                known.last_ref = base + out.len() as u32;
            }
            let reg_ref = &mut out[(known.last_ref - base - 1) as usize];
            if operand.is_def() {
                reg_ref.writes |= lanes;
                reg_ref.is_defined |= !operand.is_dead();
                reg_ref.is_written_early |= operand.flags.contains(RegFlags::EARLY_CLOBBER);
                reg_ref.clobbers |= !operand.reads();
            } else {
                reg_ref.reads |= lanes;
                reg_ref.is_used = true;
            }
        };
        for inst in function.bundle(head).map(|id| &function[id]).filter(|inst| !inst.is_debug()) {
            for operand in inst.regs().filter(|operand| operand.is_def() || operand.reads()) {
                match operand.reg {
                    Reg::Virt(reg) => add(Tracked::Virt(reg), lanes_of(function, reg, operand), operand),
                    Reg::Phys(reg) if reg != PhysReg::EXEC && reg.is_allocatable() && !budget.reserves(reg) => {
                        counted_units(reg).for_each(|unit| add(Tracked::Unit(unit), 1, operand));
                    }
                    _ => {}
                }
            }
        }
    }

    fn new_value(&mut self, (subrange, lanes): (usize, LaneMask), writer: Option<(usize, usize)>) {
        self.subranges[subrange] = Some(self.values.len() as u32);
        self.values.push(Value { lanes, writer, last_reader: None, is_live_out: false, kill: None });
    }

    /// Until the third walk, the `kill_uses` of a reference are positions in `self.values_read`.
    fn follow_values(&mut self, function: &Function, block: BlockId, liveness: &Liveness, regions: &mut [Region]) {
        self.subranges.clear();
        self.values.clear();
        self.values_read.clear();
        for at in 0..self.regs.len() {
            let reg = &mut self.regs[at];
            let arrives = match reg.reg {
                Tracked::Virt(virt) => {
                    let edges = liveness.at(block, virt);
                    (reg.live, reg.live_out) = (edges.live_in, edges.live_out);
                    reg.cut(reg.live_out);
                    reg.live
                }
                Tracked::Unit(_) => 1,
            };
            reg.cut(arrives);
            reg.first_subrange = self.subranges.len();
            self.subranges.resize(reg.first_subrange + reg.cuts.count_ones() as usize, None);
            reg.subranges(arrives).for_each(|subrange| self.new_value(subrange, None));
        }

        for (number, region) in regions.iter_mut().enumerate() {
            let exit_start = region.exit.as_ref().map_or(usize::MAX, |exit| exit.refs.start as usize);
            for (at, reg_ref) in region.refs.iter_mut().enumerate() {
                let reg = &mut self.regs[reg_ref.slot as usize];
                let start = self.values_read.len() as u32;
                for (subrange, lanes) in reg.subranges(std::mem::take(&mut reg_ref.reads)) {
                    let Some(value) = self.subranges[subrange] else { continue };
                    self.values[value as usize].last_reader = Some((number, at));
                    self.values_read.push(value);
                    reg_ref.reads |= lanes;
                }
                reg_ref.kill_uses = start..self.values_read.len() as u32;
                if reg_ref.writes == 0 {
                    continue;
                }
                reg.writers = Some((reg.writers.map_or(number, |(first, _)| first), number));
                reg.exit_writes |= at >= exit_start;
                if reg_ref.clobbers {
                    self.subranges[reg.first_subrange..][..reg.cuts.count_ones() as usize].fill(None);
                }
                reg.subranges(reg_ref.writes).for_each(|subrange| self.new_value(subrange, Some((number, at))));
            }
        }

        let physical = function.successors(block).flat_map(|next| &function[next].live_ins);
        for unit in physical.flat_map(|live_in| counted_units(live_in.reg)) {
            if let Some(at) = self.positions[Tracked::Unit(unit).index()] {
                self.regs[at as usize].live_out = 1;
            }
        }
        for reg in &self.regs {
            for value in reg.subranges(reg.live_out).filter_map(|(subrange, _)| self.subranges[subrange]) {
                self.values[value as usize].is_live_out = true;
            }
        }
        for value in self.values.iter().filter(|value| value.is_live_out || value.last_reader.is_some()) {
            if let Some((number, at)) = value.writer {
                regions[number].refs[at].live_writes |= value.lanes;
            }
        }
    }

    /// `pressure` is that at the top of the block.
    fn add_up(&mut self, function: &Function, block: BlockId, mut pressure: RegPressure, regions: &mut [Region]) {
        let is_loop = function.successors(block).any(|next| next == block);
        for (number, region) in regions.iter_mut().enumerate() {
            region.entry = pressure;

            for (at, reg_ref) in region.refs.iter_mut().enumerate() {
                let reg = &mut self.regs[reg_ref.slot as usize];
                let before = reg.live | reg_ref.reads;
                reg_ref.slot = match reg.slot {
                    Some((owner, slot)) if owner == number => slot,
                    _ => {
                        let is_loop_carried =
                            is_loop && reg.live_out != 0 && !reg.exit_writes && reg.writers == Some((number, number));
                        let (reg, weight) = (reg.reg, reg.weight);
                        region.regs.push(RegionReg { reg, weight, live_in: before, live_out: 0, is_loop_carried });
                        region.regs.len() as u32 - 1
                    }
                };
                reg.slot = Some((number, reg_ref.slot));

                let start = region.kill_uses.len() as u32;
                let mut gone = reg_ref.writes;
                for &value in &self.values_read[reg_ref.kill_uses.start as usize..reg_ref.kill_uses.end as usize] {
                    let value = &mut self.values[value as usize];
                    let Some((last_region, last_ref)) = value.last_reader else { continue };
                    if last_region != number || value.is_live_out {
                        continue;
                    }
                    let kill = *value.kill.get_or_insert_with(|| {
                        region.kills.push(Kill { lanes: value.lanes, readers: 0 });
                        region.kills.len() as u32 - 1
                    });
                    region.kills[kill as usize].readers += 1;
                    region.kill_uses.push(kill);
                    gone |= if last_ref == at { value.lanes } else { 0 };
                }
                reg_ref.kill_uses = start..region.kill_uses.len() as u32;

                reg.live = before & !gone | reg_ref.live_writes;
                region.regs[reg_ref.slot as usize].live_out = reg.live;
                if let (Tracked::Virt(_), Some(weight)) = (reg.reg, reg.weight) {
                    pressure.change(weight, before, reg.live);
                }
            }
        }
    }
}
