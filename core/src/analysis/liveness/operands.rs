//! Which instructions name each register, and what they do to it.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function, InstId, Operand, Reg, RegOperand, VirtReg};
use crate::target::{LaneMask, op};

/// A point in the layout. The instructions of a bundle share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotIndex {
    pub block: BlockId,
    /// Rises through the block.
    pub slot: u32,
    /// The instruction, or the first of its bundle.
    pub head: InstId,
}

/// All that happens to one register at one place. The reads come first.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub place: SlotIndex,
    pub reads: LaneMask,
    pub writes: LaneMask,
    /// The lanes that an `undef` definition gives up. Those that are also written have a value all the same.
    pub clears: LaneMask,
}

pub type Accesses = SmallVec<[Access; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    /// The register as a single lane, which a write to any part of it writes.
    Whole,
    Lanes(LaneMask),
}

/// A unit of the physical registers. Reads of a reserved one do not count, so it is never live.
#[derive(Clone, Copy)]
pub struct RegUnit {
    pub number: u16,
    pub is_reserved: bool,
}

pub struct RegOperands {
    places: Vec<Option<SlotIndex>>,
    /// Each operand, by its instruction and its position there. In layout order, debug instructions included.
    by_virt: Vec<SmallVec<[(InstId, u32); 3]>>,
}

impl RegOperands {
    pub fn new(function: &Function) -> Self {
        let mut places = vec![None; function.id_count()];
        let mut by_virt: Vec<SmallVec<_>> = function.virts().iter().map(|_| SmallVec::new()).collect();
        for block in function.blocks() {
            let mut last = None;
            for (slot, id) in (0..).zip(function.insts(block)) {
                if last.is_none() || !function[id].in_bundle {
                    last = Some(SlotIndex { block, slot, head: id });
                }
                places[id.index()] = last;
                for (index, operand) in (0..).zip(&function[id].operands) {
                    if let Operand::Reg(RegOperand { reg: Reg::Virt(reg), .. }) = operand {
                        by_virt[reg.index()].push((id, index));
                    }
                }
            }
        }
        Self { places, by_virt }
    }

    pub fn virts(&self) -> impl Iterator<Item = VirtReg> + use<> {
        (0..self.by_virt.len() as u32).map(VirtReg)
    }

    pub fn place(&self, id: InstId) -> Option<SlotIndex> {
        *self.places.get(id.index())?
    }

    /// Records that an operand is about to be made to name `reg`.
    pub fn add(&mut self, function: &Function, reg: Reg, id: InstId, index: usize) {
        if let Some(virt) = reg.virt().filter(|&virt| naming(function, id, index, virt).is_none()) {
            self.by_virt[virt.index()].push((id, index as u32));
        }
    }

    /// Takes an instruction out of every later answer. Until then it counts, even if it has left the function.
    pub fn forget(&mut self, id: InstId) {
        self.places[id.index()] = None;
    }

    /// Each operand that names `reg`, with its instruction and its position there.
    pub fn operands<'a>(
        &'a self,
        function: &'a Function,
        reg: VirtReg,
    ) -> impl DoubleEndedIterator<Item = (InstId, usize, &'a RegOperand)> + Clone {
        let counted = self.by_virt[reg.index()].iter().filter(|(id, _)| self.places[id.index()].is_some());
        counted.filter_map(move |&(id, index)| Some((id, index as usize, naming(function, id, index as usize, reg)?)))
    }

    /// In layout order.
    pub(super) fn accesses(&self, function: &Function, reg: VirtReg, view: View) -> Accesses {
        let whole = whole_lanes(function, reg);
        let mut accesses = Accesses::new();
        for (id, index, operand) in self.operands(function, reg) {
            let inst = &function[id];
            let (Some(mut place), false) = (self.place(id), inst.is_debug()) else { continue };
            if inst.opcode == op::PHI && operand.is_use() {
                // A PHI reads its operand at the end of the block that it comes from.
                let Some(block) = inst.operands.get(index + 1).and_then(Operand::block) else { continue };
                place = SlotIndex { block, slot: u32::MAX, ..place };
            }
            let named = operand.sub.map_or(whole, |sub| sub.lanes() & whole);
            let given_up = if operand.is_def() && operand.is_undef() { whole & !named } else { 0 };
            let [reads, writes, clears] = match view {
                View::Whole => [operand.reads(), operand.is_def(), given_up != 0].map(LaneMask::from),
                View::Lanes(lanes) if operand.is_def() => [0, named & lanes, given_up & lanes],
                View::Lanes(lanes) => [if operand.reads() { named & lanes } else { 0 }, 0, 0],
            };
            append(&mut accesses, Access { place, reads, writes, clears });
        }
        if !accesses.is_sorted_by_key(|access| access.place) {
            accesses.sort_by_key(|access| access.place);
            std::mem::take(&mut accesses).into_iter().for_each(|access| append(&mut accesses, access));
        }
        accesses
    }

    /// Adds a block's accesses to one unit of the physical registers, as a single lane.
    pub(super) fn add_unit_accesses(
        &self,
        function: &Function,
        block: BlockId,
        unit: RegUnit,
        accesses: &mut Accesses,
    ) {
        for id in function.insts(block).filter(|&id| !function[id].is_debug()) {
            let Some(place) = self.place(id) else { continue };
            let holds_unit =
                |operand: &&RegOperand| operand.reg.phys().is_some_and(|reg| reg.units().contains(&unit.number));
            for operand in function[id].regs().filter(holds_unit) {
                let reads = (!unit.is_reserved && operand.reads()).into();
                append(accesses, Access { place, reads, writes: operand.is_def().into(), clears: 0 });
            }
        }
    }
}

/// The operand at this position, unless a rewrite has made it something else than `reg`.
fn naming(function: &Function, id: InstId, index: usize, reg: VirtReg) -> Option<&RegOperand> {
    function[id].operands.get(index)?.reg().filter(|operand| operand.reg == Reg::Virt(reg))
}

fn whole_lanes(function: &Function, reg: VirtReg) -> LaneMask {
    function[reg].class.map_or(LaneMask::MAX, |class| class.lanes())
}

/// The lanes of `reg` that an operand names.
pub fn lanes_of(function: &Function, reg: VirtReg, operand: &RegOperand) -> LaneMask {
    operand.sub.map_or_else(|| whole_lanes(function, reg), |sub| sub.lanes())
}

#[inline]
fn append(accesses: &mut Accesses, new: Access) {
    match accesses.last_mut() {
        Some(last) if last.place == new.place => {
            last.reads |= new.reads;
            last.writes |= new.writes;
            last.clears |= new.clears;
        }
        _ if new.reads | new.writes | new.clears != 0 => accesses.push(new),
        _ => {}
    }
}
