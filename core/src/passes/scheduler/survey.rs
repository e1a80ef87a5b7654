//! Cuts a block into [`Region`]s, and finds out which values each instruction reads and how long they live.
//!
//! A register is split into pieces at the edges of the sub-registers that the block names, so that each piece holds
//! one value at a time. One walk lists the touches, a second follows the values, a third adds up what is live.

use std::iter::successors;

use super::pressure::{File, Pressure, Weight};
use super::region::{Ending, Item, Region, RegionReg, Touch, Tracked, boundary};
use crate::analysis::liveness::{Liveness, Mentions, lanes_of};
use crate::analysis::{Budget, Cfg};
use crate::ir::{BlockId, Function, InstId, Reg, RegOperand, VirtReg};
use crate::target::{Bank, LaneMask, PhysReg, op};

/// Every region, empty ones too, in the order in which they are scheduled: block by block, each from its end.
pub fn regions(function: &Function, cfg: &Cfg, mentions: &Mentions, budget: &Budget) -> Vec<Region> {
    let liveness = Liveness::new(function, cfg, mentions);
    let (mut all, mut entry) = (Vec::new(), Pressure::default());
    let mut survey = Survey { places: vec![0; PhysReg::UNIT_COUNT + function.virts.len()], ..Survey::default() };
    for block in function.blocks() {
        liveness.changes(block, |reg, from, to| {
            weight_of(function, reg).into_iter().for_each(|weight| entry.change(weight, from, to));
        });
        let first = all.len();
        survey.list_touches(function, block, budget, &mut all);
        let regions = &mut all[first..];
        survey.follow_values(function, block, &liveness, regions);
        survey.add_up(function, block, entry, regions);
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
struct Survey {
    /// For each register, one more than its position in `regs`; 0 if the block does not name it.
    places: Vec<u32>,
    regs: Vec<BlockReg>,
    /// The value that each piece of each register holds.
    pieces: Vec<Option<u32>>,
    values: Vec<Value>,
    /// The values that the block's touches read, a run for each.
    values_read: Vec<u32>,
}

struct BlockReg {
    reg: Tracked,
    weight: Option<Weight>,
    /// The lanes at which a piece starts.
    cuts: LaneMask,
    first_piece: usize,
    live: LaneMask,
    live_out: LaneMask,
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
        self.regs.drain(..).for_each(|known| self.places[known.reg.index()] = 0);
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
        let mut add = |reg: Tracked, lanes: LaneMask, operand: &RegOperand| {
            let place = &mut self.places[reg.index()];
            if *place == 0 {
                *place = self.regs.len() as u32 + 1;
                let weight = match operand.reg {
                    Reg::Phys(reg) => Some(Weight::single(if reg.is_vector() { File::Vgpr } else { File::Sgpr })),
                    reg => reg.virt().and_then(|reg| weight_of(function, reg)),
                };
                self.regs.push(BlockReg {
                    reg,
                    weight,
                    cuts: 1,
                    first_piece: 0,
                    live: 0,
                    live_out: 0,
                    touched: 0,
                    writers: None,
                    exit_writes: false,
                    slot: None,
                });
            }
            let slot = *place - 1;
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

    fn new_value(&mut self, (piece, lanes): (usize, LaneMask), writer: Option<(usize, usize)>) {
        self.pieces[piece] = Some(self.values.len() as u32);
        self.values.push(Value { lanes, writer, last_reader: None, is_live_out: false, ending: None });
    }

    /// Until the third walk, the readings of a touch are positions in `self.values_read`.
    fn follow_values(&mut self, function: &Function, block: BlockId, liveness: &Liveness, regions: &mut [Region]) {
        self.pieces.clear();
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
            reg.first_piece = self.pieces.len();
            self.pieces.resize(reg.first_piece + reg.cuts.count_ones() as usize, None);
            reg.pieces(arrives).for_each(|piece| self.new_value(piece, None));
        }

        for (number, region) in regions.iter_mut().enumerate() {
            let exit_start = region.exit.as_ref().map_or(usize::MAX, |exit| exit.touches.start as usize);
            for (at, touch) in region.touches.iter_mut().enumerate() {
                let reg = &mut self.regs[touch.slot as usize];
                let start = self.values_read.len() as u32;
                for (piece, lanes) in reg.pieces(std::mem::take(&mut touch.reads)) {
                    let Some(value) = self.pieces[piece] else { continue };
                    self.values[value as usize].last_reader = Some((number, at));
                    self.values_read.push(value);
                    touch.reads |= lanes;
                }
                touch.readings = start..self.values_read.len() as u32;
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

        let physical = function.successors(block).flat_map(|next| &function[next].live_ins);
        for unit in physical.flat_map(|live_in| counted_units(live_in.reg)) {
            if let Some(at) = self.places[Tracked::Unit(unit).index()].checked_sub(1) {
                self.regs[at as usize].live_out = 1;
            }
        }
        for reg in &self.regs {
            for value in reg.pieces(reg.live_out).filter_map(|(piece, _)| self.pieces[piece]) {
                self.values[value as usize].is_live_out = true;
            }
        }
        for value in self.values.iter().filter(|value| value.is_live_out || value.last_reader.is_some()) {
            if let Some((number, at)) = value.writer {
                regions[number].touches[at].live_writes |= value.lanes;
            }
        }
    }

    /// `pressure` is that at the top of the block.
    fn add_up(&mut self, function: &Function, block: BlockId, mut pressure: Pressure, regions: &mut [Region]) {
        let is_loop = function.successors(block).any(|next| next == block);
        for (number, region) in regions.iter_mut().enumerate() {
            region.entry = pressure;
            region.regs.reserve_exact(region.touches.len().min(self.regs.len()));
            for (at, touch) in region.touches.iter_mut().enumerate() {
                let reg = &mut self.regs[touch.slot as usize];
                let before = reg.live | touch.reads;
                touch.slot = match reg.slot {
                    Some((owner, slot)) if owner == number => slot,
                    _ => {
                        let is_loop_carried =
                            is_loop && reg.live_out != 0 && !reg.exit_writes && reg.writers == Some((number, number));
                        let (reg, weight) = (reg.reg, reg.weight);
                        region.regs.push(RegionReg { reg, weight, live_in: before, live_out: 0, is_loop_carried });
                        region.regs.len() as u32 - 1
                    }
                };
                reg.slot = Some((number, touch.slot));

                let start = region.readings.len() as u32;
                let mut gone = touch.writes;
                for &value in &self.values_read[touch.readings.start as usize..touch.readings.end as usize] {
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
