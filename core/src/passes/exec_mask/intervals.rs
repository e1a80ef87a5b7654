//! Live ranges as the pass sees them while it edits.
//!
//! A range is solved when it is first asked for, and then kept. As in LLVM, the instructions that are removed before
//! `S_ENDPGM` go on counting until the pass ends, and asking for a physical register costs it its `killed` flags.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Reason;
use crate::analysis::liveness::{self, Flow, Mentions, Place, Range, View};
use crate::analysis::{Budget, Cfg, Dominators};
use crate::ir::{Editor, Function, InstId, Reg, RegOperand, VirtReg};
use crate::target::{LaneMask, PhysReg};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

    fn key(self) -> Key {
        match self {
            Self::Virt(reg, _) => Key::Virt(reg),
            Self::Unit(unit) => Key::Unit(unit),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Virt(VirtReg),
    Unit(u16),
}

pub(super) struct Intervals<'a> {
    pub mentions: Mentions,
    cfg: &'a Cfg,
    budget: &'a Budget,
    flow: Flow<'a>,
    dominators: Option<Dominators<'a>>,
    ranges: FxHashMap<Key, Vec<(Tracked, Range)>>,
    /// Whether the operands of a register treat a set of its lanes alike.
    undivided: FxHashMap<(VirtReg, LaneMask), bool>,
    merges: FxHashMap<VirtReg, Option<[Place; 2]>>,
    /// Registers whose interval LLVM has thrown away. It finds no definition of them until something asks for it.
    discarded: BTreeSet<VirtReg>,
    units_asked: BTreeSet<u16>,
    /// The registers whose flags are out of date.
    stale: BTreeSet<VirtReg>,
    swept: Vec<InstId>,
}

impl<'a> Intervals<'a> {
    pub(super) fn new(function: &Function, cfg: &'a Cfg, budget: &'a Budget) -> Self {
        Self {
            mentions: Mentions::new(function),
            cfg,
            budget,
            flow: Flow::new(function, cfg),
            dominators: None,
            ranges: FxHashMap::default(),
            undivided: FxHashMap::default(),
            merges: FxHashMap::default(),
            discarded: BTreeSet::new(),
            units_asked: BTreeSet::new(),
            stale: BTreeSet::new(),
            swept: Vec::new(),
        }
    }

    pub(super) fn range(&mut self, function: &Function, tracked: Tracked) -> &Range {
        if let Tracked::Virt(reg, _) = tracked
            && self.discarded.remove(&reg)
        {
            self.stale.insert(reg);
        }
        let known = self.ranges.entry(tracked.key()).or_default();
        let index = known.iter().position(|(other, _)| *other == tracked).unwrap_or_else(|| {
            let range = match tracked {
                Tracked::Virt(reg, view) => Range::of_virt(function, &self.mentions, &mut self.flow, reg, view),
                Tracked::Unit(unit) => {
                    let reserved = self.budget.reserves_unit(unit);
                    self.units_asked.extend((!reserved).then_some(unit));
                    Range::of_unit(function, &self.mentions, &mut self.flow, unit, reserved)
                }
            };
            known.push((tracked, range));
            known.len() - 1
        });
        &known[index].1
    }

    /// Has a register's ranges solved anew when they are next asked for.
    pub(super) fn invalidate(&mut self, reg: Reg) {
        for part in Tracked::parts_of(reg) {
            self.ranges.remove(&part.key());
        }
        if let Reg::Virt(reg) = reg {
            self.merges.remove(&reg);
        }
    }

    pub(super) fn discard(&mut self, reg: Reg) {
        self.invalidate(reg);
        self.discarded.extend(reg.virt());
    }

    /// Two definitions of `reg` whose values meet at a join, if there are any.
    pub(super) fn merging_definitions(&mut self, function: &Function, reg: VirtReg) -> Option<[Place; 2]> {
        if let Some(&known) = self.merges.get(&reg) {
            return known;
        }
        let cfg = self.cfg;
        let found = self.range(function, Tracked::Virt(reg, View::Whole)).merging_definitions(cfg);
        *self.merges.entry(reg).or_insert(found)
    }

    /// Has a register's `dead` and `undef` flags brought up to date at the end.
    pub(super) fn reflag(&mut self, reg: Reg) {
        if let Reg::Virt(reg) = reg {
            self.discarded.remove(&reg);
            self.stale.insert(reg);
        }
    }

    /// The same at once, for a register that is about to lose a definition.
    pub(super) fn reflag_now(&mut self, editor: &mut Editor<Reason>, reg: VirtReg) {
        self.stale.remove(&reg);
        liveness::mark_definitions(editor, &self.mentions, &mut self.flow, reg);
    }

    /// Records a removal before `S_ENDPGM`.
    pub(super) fn sweep(&mut self, id: InstId) {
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

    /// The instruction that gives `operand` its value at `reader`, on every path.
    pub(super) fn definition(&mut self, function: &Function, operand: &RegOperand, reader: InstId) -> Option<InstId> {
        let (cfg, at) = (self.cfg, self.mentions.place(reader)?);
        let mut latest: Option<Place> = None;
        let parts: Vec<_> = match operand.reg {
            Reg::Virt(reg) if self.discarded.contains(&reg) => return None,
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
        let whole = function[reg].class.map_or(LaneMask::MAX, |class| class.lanes());
        let lanes_of = |operand: &RegOperand| operand.sub.map_or(whole, |sub| sub.lanes());
        let lanes = lanes_of(operand);
        let undivided = self.undivided.entry((reg, lanes)).or_insert_with(|| {
            let counts = |id: InstId, other: &RegOperand| !function[id].is_debug() && (other.is_def() || other.reads());
            let mut others = self.mentions.operands(function, reg).filter(|(id, _, other)| counts(*id, other));
            others.all(|(.., other)| [0, lanes].contains(&(lanes_of(other) & lanes)))
        });
        undivided.then_some(View::Lanes(lanes & lanes.wrapping_neg()))
    }

    /// Whether every path to `later` passes `earlier` first.
    fn precedes(&mut self, earlier: Place, later: Place) -> bool {
        if earlier.block == later.block {
            return earlier < later;
        }
        let dominators = self.dominators.get_or_insert_with(|| Dominators::new(self.cfg));
        self.cfg.rank(later.block).is_none() || dominators.dominates(earlier.block, later.block)
    }

    pub(super) fn finish(mut self, editor: &mut Editor<Reason>) {
        for id in self.swept {
            self.mentions.forget(id);
            self.stale.extend(editor[id].regs().filter_map(|operand| operand.reg.virt()));
        }
        for reg in self.stale {
            liveness::mark_definitions(editor, &self.mentions, &mut self.flow, reg);
        }
        if !self.units_asked.is_empty() {
            let was_asked = |reg: PhysReg| self.units_asked.range(reg.units()).next().is_some();
            liveness::drop_kills(editor, |reg| reg.phys().is_some_and(was_asked));
        }
    }
}
