//! Where each debug instruction stands, and which definitions its registers name there.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{BlockId, Function, InstId, Reg, RegOperand};
use crate::target::LaneMask;

/// Where the value of a register comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The last definition of each of its parts earlier in the block, in order.
    Local(SmallVec<[InstId; 2]>),
    /// Its only definition, which is in another block.
    Only(InstId),
    /// Another block or the caller.
    Incoming,
    /// Its first definition, like any other, comes later in the block.
    Ahead(InstId),
    /// A virtual register that has no definition.
    Nowhere,
}

impl Source {
    /// The definitions that are known to give the value.
    pub fn definitions(&self) -> &[InstId] {
        match self {
            Self::Local(defs) => defs,
            Self::Only(def) => std::slice::from_ref(def),
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Location {
    pub operand: RegOperand,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub struct DebugValue {
    /// The real instruction before it; `None` at the top of a block.
    pub anchor: Option<InstId>,
    /// One for each register that it names, `undef` ones aside.
    pub locations: Vec<Location>,
}

#[derive(Default)]
pub struct DebugValues {
    /// In layout order.
    values: Vec<(InstId, DebugValue)>,
    indexes: FxHashMap<InstId, usize>,
    /// Each instruction's block, and its position there.
    places: Vec<Option<(BlockId, u32)>>,
}

/// The first and the last definition of a virtual register in the layout.
type Extent = Option<(InstId, InstId)>;

/// The latest writes in one block.
#[derive(Default)]
struct Writes {
    virts: FxHashMap<Reg, SmallVec<[(LaneMask, InstId); 2]>>,
    units: FxHashMap<u16, InstId>,
}

fn lanes(operand: &RegOperand) -> LaneMask {
    operand.sub.map_or(LaneMask::MAX, |sub| sub.lanes())
}

impl Writes {
    fn record(&mut self, function: &Function, id: InstId, def: &RegOperand) {
        match def.reg {
            Reg::Phys(reg) => self.units.extend(reg.units().map(|unit| (unit, id))),
            Reg::Virt(reg) => {
                let whole = function[reg].class.map_or(LaneMask::MAX, |class| class.lanes());
                let writes = self.virts.entry(def.reg).or_default();
                writes.retain(|(held, _)| {
                    *held &= !lanes(def);
                    *held != 0
                });
                writes.push((lanes(def) & whole, id));
            }
            Reg::None => {}
        }
    }

    fn of(&self, operand: &RegOperand) -> SmallVec<[InstId; 2]> {
        let units = operand.reg.phys().into_iter().flat_map(|reg| reg.units()).filter_map(|unit| self.units.get(&unit));
        let parts = self.virts.get(&operand.reg).into_iter().flatten().filter(|(held, _)| held & lanes(operand) != 0);
        units.chain(parts.map(|(_, id)| id)).copied().collect()
    }
}

impl DebugValues {
    pub fn new(function: &Function) -> Self {
        if !function.all_insts().any(|id| function[id].is_debug()) {
            return Self::default();
        }
        let mut all = Self { places: vec![None; function.id_count()], ..Self::default() };
        let mut extents: Vec<Extent> = vec![None; function.virts().len()];
        for block in function.blocks() {
            for (position, id) in (0..).zip(function.insts(block)) {
                all.places[id.index()] = Some((block, position));
                for reg in function[id].defs().filter_map(|def| def.reg.virt()) {
                    extents[reg.index()].get_or_insert((id, id)).1 = id;
                }
            }
        }
        for block in function.blocks() {
            let (mut writes, mut anchor) = (Writes::default(), None);
            for id in function.insts(block) {
                if !function[id].is_debug() {
                    anchor = Some(id);
                    function[id].defs().for_each(|def| writes.record(function, id, def));
                    continue;
                }
                let named = function[id].regs().filter(|operand| operand.reg != Reg::None && !operand.is_undef());
                let locate =
                    |&operand: &RegOperand| Location { operand, source: all.source(id, &operand, &writes, &extents) };
                let value = DebugValue { anchor, locations: named.map(locate).collect() };
                all.indexes.insert(id, all.values.len());
                all.values.push((id, value));
            }
        }
        all
    }

    fn source(&self, at: InstId, operand: &RegOperand, writes: &Writes, extents: &[Extent]) -> Source {
        let mut local = writes.of(operand);
        local.sort_by_key(|def| self.place(*def));
        local.dedup();
        match operand.reg.virt().map(|reg| extents[reg.index()]) {
            _ if !local.is_empty() => Source::Local(local),
            Some(None) => Source::Nowhere,
            Some(Some((first, last))) if self.precedes(at, first) && self.precedes(at, last) => Source::Ahead(first),
            Some(Some((first, last))) if first == last && !self.precedes(first, at) => Source::Only(first),
            _ => Source::Incoming,
        }
    }

    fn place(&self, id: InstId) -> Option<(BlockId, u32)> {
        *self.places.get(id.index())?
    }

    /// Whether both are in one block, in this order.
    pub(super) fn precedes(&self, first: InstId, second: InstId) -> bool {
        self.place(first)
            .zip(self.place(second))
            .is_some_and(|(first, second)| first.0 == second.0 && first.1 < second.1)
    }

    pub fn get(&self, id: InstId) -> Option<&DebugValue> {
        self.indexes.get(&id).map(|&index| &self.values[index].1)
    }

    /// In layout order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (InstId, &DebugValue)> {
        self.values.iter().map(|(id, value)| (*id, value))
    }
}
