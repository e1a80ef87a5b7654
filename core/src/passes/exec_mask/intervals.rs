//! Live ranges as the pass sees them while it edits.
//!
//! A range is computed when it is first asked for, and then kept. As in LLVM, the instructions that are removed before
//! `S_ENDPGM` still count until the pass ends, and computing a physical register's range drops its `killed` flags.

use super::Reason;
use crate::analysis::liveness::{self, LiveRange, LiveRangeCalc, RegOperands, RegUnit, SlotIndex, View, lanes_of};
use crate::analysis::{Budget, Cfg, Dominators};
use crate::ir::{BlockId, Editor, Function, InstId, Reg, RegOperand, VirtReg};
use crate::target::{LaneMask, PhysReg};

#[derive(Clone, Copy)]
pub(super) enum Tracked {
    Virt(VirtReg, View),
    Unit(u16),
}

impl Tracked {
    /// The ranges that together describe a register.
    pub(super) fn parts_of(reg: Reg) -> impl Iterator<Item = Self> {
        let units = reg.phys().into_iter().flat_map(PhysReg::units).map(Self::Unit);
        reg.virt().map(|reg| Self::Virt(reg, View::Whole)).into_iter().chain(units)
    }
}

#[derive(Default)]
struct VirtInterval {
    ranges: Vec<(View, LiveRange)>,
    /// For sets of its lanes: whether each operand names either all or none of the set.
    undivided: Vec<(LaneMask, bool)>,
    merges: Option<Option<[SlotIndex; 2]>>,
    /// LLVM has removed its interval, and finds no reaching definition until the interval is computed again.
    is_removed: bool,
    has_stale_flags: bool,
}

struct UnitRange {
    unit: RegUnit,
    range: LiveRange,
    /// How many of [`LiveIntervals::edited`] the range reflects.
    edits_seen: usize,
    is_invalid: bool,
}

pub(super) struct LiveIntervals<'a> {
    mentions: RegOperands,
    cfg: &'a Cfg,
    budget: &'a Budget,
    flow: LiveRangeCalc<'a>,
    dominators: Option<Dominators<'a>>,
    /// By register.
    virts: Vec<VirtInterval>,
    units: Vec<UnitRange>,
    /// The blocks of the edits so far.
    edited: Vec<BlockId>,
    swept: Vec<InstId>,
}

impl<'a> LiveIntervals<'a> {
    pub(super) fn new(function: &Function, mentions: RegOperands, cfg: &'a Cfg, budget: &'a Budget) -> Self {
        Self {
            mentions,
            cfg,
            budget,
            flow: LiveRangeCalc::new(function, cfg),
            dominators: None,
            virts: function.virts().iter().map(|_| VirtInterval::default()).collect(),
            units: Vec::new(),
            edited: Vec::new(),
            swept: Vec::new(),
        }
    }

    pub(super) fn mentions(&self) -> &RegOperands {
        &self.mentions
    }

    pub(super) fn range(&mut self, function: &Function, tracked: Tracked) -> &LiveRange {
        match tracked {
            Tracked::Virt(reg, view) => self.virt_range(function, reg, view),
            Tracked::Unit(number) => self.unit_range(function, number),
        }
    }

    fn virt_range(&mut self, function: &Function, reg: VirtReg, view: View) -> &LiveRange {
        let known = &mut self.virts[reg.index()];
        known.has_stale_flags |= std::mem::take(&mut known.is_removed);
        let index = known.ranges.iter().position(|(other, _)| *other == view).unwrap_or_else(|| {
            known.ranges.reserve_exact(1);
            known.ranges.push((view, LiveRange::of_virt(function, &self.mentions, &mut self.flow, reg, view)));
            known.ranges.len() - 1
        });
        &known.ranges[index].1
    }

    fn unit_range(&mut self, function: &Function, number: u16) -> &LiveRange {
        let index = self.units.iter().position(|known| known.unit.number == number).unwrap_or_else(|| {
            let unit = RegUnit { number, is_reserved: self.budget.reserves_unit(number) };
            let range = LiveRange::of_unit(function, &self.mentions, &mut self.flow, unit);
            self.units.push(UnitRange { unit, range, edits_seen: self.edited.len(), is_invalid: false });
            self.units.len() - 1
        });
        let known = &mut self.units[index];
        if std::mem::take(&mut known.is_invalid) {
            let mut edited = self.edited[std::mem::replace(&mut known.edits_seen, self.edited.len())..].to_vec();
            edited.dedup();
            known.range.revise(function, &self.mentions, &mut self.flow, known.unit, &edited);
        }
        &known.range
    }

    /// Marks a register's ranges to be computed again when they are next asked for.
    pub(super) fn invalidate(&mut self, reg: Reg) {
        if let Reg::Virt(reg) = reg {
            let known = &mut self.virts[reg.index()];
            (known.ranges, known.merges) = (Vec::new(), None);
        } else if let Reg::Phys(reg) = reg {
            self.units.iter_mut().for_each(|known| known.is_invalid |= reg.units().contains(&known.unit.number));
        }
    }

    pub(super) fn remove_interval(&mut self, reg: Reg) {
        self.invalidate(reg);
        if let Reg::Virt(reg) = reg {
            self.virts[reg.index()].is_removed = true;
        }
    }

    /// Two definitions of `reg` whose values meet at a join, if there are any.
    pub(super) fn merging_definitions(&mut self, function: &Function, reg: VirtReg) -> Option<[SlotIndex; 2]> {
        if let Some(known) = self.virts[reg.index()].merges {
            return known;
        }
        let cfg = self.cfg;
        let found = self.virt_range(function, reg, View::Whole).merging_definitions(cfg);
        *self.virts[reg.index()].merges.insert(found)
    }

    /// Marks a register's `dead` and `undef` flags to be updated at the end of the pass.
    pub(super) fn update_flags_later(&mut self, reg: Reg) {
        if let Reg::Virt(reg) = reg {
            let known = &mut self.virts[reg.index()];
            (known.is_removed, known.has_stale_flags) = (false, true);
        }
    }

    /// Updates those flags now, for a register that is about to lose a definition.
    pub(super) fn update_flags(&mut self, editor: &mut Editor<Reason>, reg: VirtReg) {
        self.virts[reg.index()].has_stale_flags = false;
        liveness::mark_definitions(editor, &self.mentions, &mut self.flow, reg);
    }

    /// Records a change to the physical registers that an instruction names.
    pub(super) fn note_edit(&mut self, id: InstId) {
        self.edited.extend(self.mentions.place(id).map(|place| place.block));
    }

    /// Records that an operand is about to be made to name `reg`.
    pub(super) fn mention(&mut self, function: &Function, reg: Reg, id: InstId, index: usize) {
        self.note_edit(id);
        self.mentions.add(function, reg, id, index);
    }

    /// Records a removal by a fold.
    pub(super) fn forget(&mut self, id: InstId) {
        self.note_edit(id);
        self.mentions.forget(id);
    }

    /// Records a removal before `S_ENDPGM`.
    pub(super) fn remove_at_end(&mut self, id: InstId) {
        self.note_edit(id);
        self.swept.push(id);
    }

    /// The instructions that use `reg` now, debug instructions aside, once for each operand.
    pub(super) fn uses<'f>(
        &'f self,
        function: &'f Function,
        reg: VirtReg,
    ) -> impl DoubleEndedIterator<Item = (InstId, usize)> {
        let counts = |id: InstId| function.block_of(id).is_some() && !function[id].is_debug();
        let operands = self.mentions.operands(function, reg);
        operands.filter(move |(id, _, operand)| operand.is_use() && counts(*id)).map(|(id, index, _)| (id, index))
    }

    /// The instruction that gives `operand` its value at `reader`, on every path (`findReachingDef`).
    pub(super) fn reaching_def(&mut self, function: &Function, operand: &RegOperand, reader: InstId) -> Option<InstId> {
        let (cfg, at) = (self.cfg, self.mentions.place(reader)?);
        let mut latest: Option<SlotIndex> = None;
        let parts: Vec<_> = match operand.reg {
            Reg::Virt(reg) if self.virts[reg.index()].is_removed => return None,
            Reg::Virt(reg) => vec![Tracked::Virt(reg, self.lane_of(function, reg, operand)?)],
            reg => Tracked::parts_of(reg).collect(),
        };
        for part in parts {
            let place = self.range(function, part).only_definition(cfg, at)?;
            latest = latest.filter(|&latest| !self.precedes(latest, place)).or(Some(place));
        }
        latest
            .filter(|&place| self.precedes(place, at) && function.block_of(place.head).is_some())
            .map(|place| place.head)
    }

    /// One lane that stands for all that `operand` names. There is none if some operand names only a part of them.
    fn lane_of(&mut self, function: &Function, reg: VirtReg, operand: &RegOperand) -> Option<View> {
        let (lanes, known) = (lanes_of(function, reg, operand), &mut self.virts[reg.index()].undivided);
        let undivided = known.iter().find(|(other, _)| *other == lanes).map(|known| known.1).unwrap_or_else(|| {
            let counts = |id: InstId, other: &RegOperand| !function[id].is_debug() && (other.is_def() || other.reads());
            let mut others = self.mentions.operands(function, reg).filter(|(id, _, other)| counts(*id, other));
            let undivided = others.all(|(.., other)| [0, lanes].contains(&(lanes_of(function, reg, other) & lanes)));
            known.push((lanes, undivided));
            undivided
        });
        undivided.then_some(View::Lanes(lanes & lanes.wrapping_neg()))
    }

    /// Whether every path to `later` passes `earlier` first.
    fn precedes(&mut self, earlier: SlotIndex, later: SlotIndex) -> bool {
        if earlier.block == later.block {
            return earlier < later;
        }
        let dominators = self.dominators.get_or_insert_with(|| Dominators::new(self.cfg));
        self.cfg.rank(later.block).is_none() || dominators.dominates(earlier.block, later.block)
    }

    pub(super) fn finish(mut self, editor: &mut Editor<Reason>) {
        for id in self.swept {
            self.mentions.forget(id);
            for reg in editor[id].regs().filter_map(|operand| operand.reg.virt()) {
                self.virts[reg.index()].has_stale_flags = true;
            }
        }
        for reg in self.mentions.virts().filter(|reg| self.virts[reg.index()].has_stale_flags) {
            liveness::mark_definitions(editor, &self.mentions, &mut self.flow, reg);
        }
        self.units.retain(|known| !known.unit.is_reserved);
        if !self.units.is_empty() {
            let was_asked = |reg: PhysReg| self.units.iter().any(|known| reg.units().contains(&known.unit.number));
            liveness::drop_kills(editor, |reg| reg.phys().is_some_and(was_asked));
        }
    }
}
