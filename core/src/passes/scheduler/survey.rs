//! Cuts a block into [`Region`]s, and finds out which values each instruction reads and how long they live.
//!
//! A register is split into pieces at the edges of the sub-registers that the block names, so that each piece holds
//! one value at a time. One walk lists the touches, a second follows the values, a third adds up what is live.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::pressure::{File, Pressure, Weight};
use super::region::{Ending, Item, Region, RegionReg, Touch, Tracked, boundary};
use crate::analysis::Budget;
use crate::analysis::liveness::Liveness;
use crate::ir::{BlockId, Function, InstId, Reg, RegOperand, VirtReg};
use crate::target::{Bank, LaneMask, PhysReg, op};

/// Every region, empty ones too, in the order in which they are scheduled: block by block, each from its end.
pub fn regions(function: &Function, liveness: &Liveness, budget: &Budget) -> Vec<Region> {
    let mut all = Vec::new();
    let mut survey = Survey::default();
    for block in function.blocks() {
        let first = all.len();
        survey.list_touches(function, block, budget, &mut all);
        let regions = &mut all[first..];
        survey.follow_values(function, block, liveness, regions);
        survey.add_up(function, block, liveness, regions);
        regions.reverse();
    }
    all
}

pub fn weight_of(function: &Function, reg: VirtReg) -> Option<Weight> {
    function[reg].class.map(Weight::of)
}

pub fn lanes_of(function: &Function, reg: VirtReg, operand: &RegOperand) -> LaneMask {
    let whole = function[reg].class.map_or(LaneMask::MAX, |class| class.lanes());
    operand.sub.map_or(whole, |sub| sub.lanes())
}

pub fn live_lanes(live: &[(VirtReg, LaneMask)], reg: VirtReg) -> LaneMask {
    live.binary_search_by_key(&reg, |&(reg, _)| reg).map_or(0, |at| live[at].1)
}

#[derive(Default)]
struct Survey {
    places: FxHashMap<Tracked, u32>,
    regs: Vec<BlockReg>,
    /// The value that each piece of each register holds.
    pieces: Vec<Option<u32>>,
    values: Vec<Value>,
}

struct BlockReg {
    reg: Tracked,
    weight: Option<Weight>,
    /// The lanes at which a piece starts.
    cuts: LaneMask,
    first_piece: usize,
    live: LaneMask,
    is_live_out: bool,
    /// The last touch of it so far, counted through the block from 1.
    touched: u32,
    /// The first and the last region that writes it, and whether an exit does.
    writers: Option<(usize, usize)>,
    exit_writes: bool,
    /// The last region that has given it a slot, and that slot.
    slot: Option<(usize, u32)>,
}

struct Value {
    lanes: LaneMask,
    /// The region and the touch that define it, unless it is live into the block.
    writer: Option<(usize, usize)>,
    last_reader: Option<(usize, usize)>,
    is_live_out: bool,
    ending: Option<u32>,
}

impl BlockReg {
    /// The pieces that make up `lanes`: their places in [`Survey::pieces`], and their lanes.
    fn pieces(&self, lanes: LaneMask) -> impl Iterator<Item = (usize, LaneMask)> + use<> {
        let (cuts, first) = (self.cuts, self.first_piece);
        let lowest = |bits: LaneMask| bits & bits.wrapping_neg();
        let starts =
            successors(Some(cuts & lanes), move |&rest| Some(rest ^ lowest(rest))).take_while(|&rest| rest != 0);
        starts.map(lowest).map(move |start| {
            let end = lowest(cuts & !(start | (start - 1)));
            (first + (cuts & (start - 1)).count_ones() as usize, end.wrapping_sub(start))
        })
    }

    fn cut(&mut self, lanes: LaneMask) {
        self.cuts |= lanes ^ (lanes << 1);
    }
}

/// The units that stand for the 32-bit parts of a register in LLVM's estimate of pressure.
fn counted_units(reg: PhysReg) -> impl Iterator<Item = u16> {
    let counts = matches!(reg.bank(), Bank::Sgpr | Bank::Vgpr) || PhysReg::VCC.contains(reg);
    let base = if reg.bank() == Bank::Special { PhysReg::VCC.units() } else { reg.bank().units() }.start;
    reg.units().filter(move |unit| counts && (unit - base).is_multiple_of(2))
}

impl Survey {
    fn list_touches(&mut self, function: &Function, block: BlockId, budget: &Budget, regions: &mut Vec<Region>) {
        self.places.clear();
        self.regs.clear();
        let empty = || Region {
            block,
            items: Vec::new(),
            exit: None,
            regs: Vec::new(),
            entry: Pressure::default(),
            touches: Vec::new(),
            endings: Vec::new(),
            readings: Vec::new(),
        };
        let mut region = empty();
        let mut earlier = 0;
        for id in function.insts(block).filter(|&id| !function[id].in_bundle) {
            let start = region.touches.len() as u32;
            let is_scheduled = !function[id].is_debug() && function[id].opcode != op::PSEUDO_PROBE;
            if is_scheduled {
                self.list_operands(function, id, budget, earlier, &mut region.touches);
            }
            let item = Item { id, is_scheduled, touches: start..region.touches.len() as u32 };
            if boundary(function, id).is_some() {
                region.exit = Some(item);
                earlier += region.touches.len() as u32;
                regions.push(std::mem::replace(&mut region, empty()));
            } else {
                region.items.push(item);
            }
        }
        if region.items.is_empty() && function.first(block).is_some() {
            return;
        }
        regions.push(region);
    }

    /// Until the third walk, the slot of a touch is a position in `self.regs`.
    fn list_operands(&mut self, function: &Function, head: InstId, budget: &Budget, base: u32, out: &mut Vec<Touch>) {
        let start = base + out.len() as u32;
        let mut add = |reg: Tracked, weight: Option<Weight>, lanes: LaneMask, operand: &RegOperand| {
            let slot = *self.places.entry(reg).or_insert(self.regs.len() as u32);
            if slot as usize == self.regs.len() {
                self.regs.push(BlockReg {
                    reg,
                    weight,
                    cuts: 1,
                    first_piece: 0,
                    live: 0,
                    is_live_out: false,
                    touched: 0,
                    writers: None,
                    exit_writes: false,
                    slot: None,
                });
            }
            let known = &mut self.regs[slot as usize];
            known.cut(lanes);
            if known.touched <= start {
                out.push(Touch { slot, ..Touch::default() });
                known.touched = base + out.len() as u32;
            }
            let touch = &mut out[(known.touched - base - 1) as usize];
            if operand.is_def() {
                touch.writes |= lanes;
                touch.is_defined |= !operand.is_dead();
                touch.clobbers |= !operand.reads();
            } else {
                touch.reads |= lanes;
                touch.is_used = true;
            }
        };
        let members = function.bundle(head).map(|id| &function[id]).filter(|inst| !inst.is_debug());
        for operand in members.flat_map(|inst| inst.regs()).filter(|operand| operand.is_def() || operand.reads()) {
            match operand.reg {
                Reg::Virt(reg) => {
                    add(Tracked::Virt(reg), weight_of(function, reg), lanes_of(function, reg, operand), operand)
                }
                Reg::Phys(reg) if reg != PhysReg::EXEC && reg.is_allocatable() && !budget.reserves(reg) => {
                    let weight = Weight::single(if reg.is_vector() { File::Vgpr } else { File::Sgpr });
                    counted_units(reg).for_each(|unit| add(Tracked::Unit(unit), Some(weight), 1, operand));
                }
                _ => {}
            }
        }
    }

    fn new_value(&mut self, (piece, lanes): (usize, LaneMask), writer: Option<(usize, usize)>) {
        self.pieces[piece] = Some(self.values.len() as u32);
        self.values.push(Value { lanes, writer, last_reader: None, is_live_out: false, ending: None });
    }

    /// Leaves in each region's `readings` the values that its touches read.
    fn follow_values(&mut self, function: &Function, block: BlockId, liveness: &Liveness, regions: &mut [Region]) {
        self.pieces.clear();
        self.values.clear();
        for at in 0..self.regs.len() {
            let reg = &mut self.regs[at];
            let arrives = match reg.reg {
                Tracked::Virt(virt) => {
                    reg.cut(live_lanes(liveness.live_out(block), virt));
                    reg.live = live_lanes(liveness.live_in(block), virt);
                    reg.live
                }
                Tracked::Unit(_) => 1,
            };
            reg.cut(arrives);
            reg.first_piece = self.pieces.len();
            self.pieces.resize(reg.first_piece + reg.cuts.count_ones() as usize, None);
            reg.pieces(arrives).for_each(|piece| self.new_value(piece, None));
        }

        for (number, region) in regions.iter_mut().enumerate() {
            let exit_start = region.exit.as_ref().map_or(usize::MAX, |exit| exit.touches.start as usize);
            for (at, touch) in region.touches.iter_mut().enumerate() {
                let reg = &mut self.regs[touch.slot as usize];
                let start = region.readings.len() as u32;
                for (piece, lanes) in reg.pieces(std::mem::take(&mut touch.reads)) {
                    let Some(value) = self.pieces[piece] else { continue };
                    self.values[value as usize].last_reader = Some((number, at));
                    region.readings.push(value);
                    touch.reads |= lanes;
                }
                touch.readings = start..region.readings.len() as u32;
                if touch.writes == 0 {
                    continue;
                }
                reg.writers = Some((reg.writers.map_or(number, |(first, _)| first), number));
                reg.exit_writes |= at >= exit_start;
                if touch.clobbers {
                    self.pieces[reg.first_piece..][..reg.cuts.count_ones() as usize].fill(None);
                }
                reg.pieces(touch.writes).for_each(|piece| self.new_value(piece, Some((number, at))));
            }
        }

        let virts = liveness.live_out(block).iter().map(|&(reg, lanes)| (Tracked::Virt(reg), lanes));
        let physical = function.successors(block).flat_map(|next| &function[next].live_ins);
        let units = physical.flat_map(|live_in| counted_units(live_in.reg)).map(|unit| (Tracked::Unit(unit), 1));
        for (reg, lanes) in virts.chain(units) {
            let Some(reg) = self.places.get(&reg).map(|&at| &mut self.regs[at as usize]) else { continue };
            reg.is_live_out = true;
            for value in reg.pieces(lanes).filter_map(|(piece, _)| self.pieces[piece]) {
                self.values[value as usize].is_live_out = true;
            }
        }
        for value in self.values.iter().filter(|value| value.is_live_out || value.last_reader.is_some()) {
            if let Some((number, at)) = value.writer {
                regions[number].touches[at].live_writes |= value.lanes;
            }
        }
    }

    fn add_up(&mut self, function: &Function, block: BlockId, liveness: &Liveness, regions: &mut [Region]) {
        let mut pressure = Pressure::default();
        for &(reg, lanes) in liveness.live_in(block) {
            if let Some(weight) = weight_of(function, reg) {
                pressure.change(weight, 0, lanes);
            }
        }
        let is_loop = function.successors(block).any(|next| next == block);
        for (number, region) in regions.iter_mut().enumerate() {
            region.entry = pressure;
            let values_read = std::mem::take(&mut region.readings);
            for (at, touch) in region.touches.iter_mut().enumerate() {
                let reg = &mut self.regs[touch.slot as usize];
                let before = reg.live | touch.reads;
                touch.slot = match reg.slot {
                    Some((owner, slot)) if owner == number => slot,
                    _ => {
                        let is_loop_carried =
                            is_loop && reg.is_live_out && !reg.exit_writes && reg.writers == Some((number, number));
                        let (reg, weight) = (reg.reg, reg.weight);
                        region.regs.push(RegionReg { reg, weight, live_in: before, live_out: 0, is_loop_carried });
                        region.regs.len() as u32 - 1
                    }
                };
                reg.slot = Some((number, touch.slot));

                let start = region.readings.len() as u32;
                let mut gone = touch.writes;
                for &value in &values_read[touch.readings.start as usize..touch.readings.end as usize] {
                    let value = &mut self.values[value as usize];
                    let Some(last) = value.last_reader.filter(|last| last.0 == number && !value.is_live_out) else {
                        continue;
                    };
                    let ending = *value.ending.get_or_insert_with(|| {
                        region.endings.push(Ending { lanes: value.lanes, readers: 0 });
                        region.endings.len() as u32 - 1
                    });
                    region.endings[ending as usize].readers += 1;
                    region.readings.push(ending);
                    gone |= if last.1 == at { value.lanes } else { 0 };
                }
                touch.readings = start..region.readings.len() as u32;

                reg.live = before & !gone | touch.live_writes;
                region.regs[touch.slot as usize].live_out = reg.live;
                if let (Tracked::Virt(_), Some(weight)) = (reg.reg, reg.weight) {
                    pressure.change(weight, before, reg.live);
                }
            }
        }
    }
}
