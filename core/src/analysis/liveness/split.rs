//! The unconnected values of one virtual register: `ConnectedVNInfoEqClasses` and `splitSeparateComponents`.
//!
//! When a register has a dead definition, LLVM gives each such group of values a register of its own. Which group keeps
//! the old number follows from the order in which LLVM happens to number values; `numbering` reproduces it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::operands::{RegOperands, SlotIndex, lanes_of};
use super::range::{LiveRange, Source};
use crate::analysis::Cfg;
use crate::ir::{Editor, Function, InstId, RegOperand, VirtInfo, VirtReg};
use crate::target::LaneMask;

/// An operand was given a new register, since its value is unrelated to the others of the old one.
#[derive(Clone, Copy, Debug)]
pub struct Renamed {
    pub from: VirtReg,
    pub to: VirtReg,
    /// A definition of the old register that nothing reads, which made LLVM look.
    pub dead: InstId,
}

/// Disjoint sets of a range's sources.
struct Groups<'a> {
    range: &'a LiveRange,
    parents: Vec<usize>,
}

impl<'a> Groups<'a> {
    /// Joins each block's incoming value to those that its predecessors hand on.
    fn across_edges(range: &'a LiveRange, cfg: &Cfg) -> Self {
        let mut groups = Self { range, parents: (0..range.accesses.len() + range.edges.len()).collect() };
        for edges in range.edges.iter().filter(|edges| edges.live_in != 0) {
            for handed_on in cfg.predecessors(edges.block).iter().filter_map(|&block| range.leaving(block)) {
                groups.join(Source::Incoming(edges.block), handed_on);
            }
        }
        groups
    }

    fn find(&mut self, source: Source) -> usize {
        let mut node = match source {
            Source::Written(index) => index,
            Source::Incoming(block) => self.range.accesses.len() + self.range.edges_index(block).unwrap_or(0),
        };
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    fn join(&mut self, a: Source, b: Source) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a] = b;
    }
}

impl LiveRange {
    /// Two definitions whose values meet at a join, if there are any.
    pub fn merging_definitions(&self, cfg: &Cfg) -> Option<[SlotIndex; 2]> {
        if self.has_one_write() {
            return None;
        }
        let mut groups = Groups::across_edges(self, cfg);
        let mut seen = FxHashMap::default();
        self.writes().find_map(|(index, place)| Some([seen.insert(groups.find(Source::Written(index)), place)?, place]))
    }
}

/// Renames all groups of `reg`'s values but the first. `range` is that of the whole register.
pub(super) fn separate<R>(
    editor: &mut Editor<R>,
    (cfg, mentions): (&Cfg, &RegOperands),
    (reg, range): (VirtReg, &LiveRange),
    dead: InstId,
    reason: impl Fn(Renamed) -> R,
) {
    let mut groups = Groups::across_edges(range, cfg);
    let mut written = FxHashMap::default();
    for (index, place) in range.writes() {
        written.insert(place, Source::Written(index));
        if let Some(earlier) = range.before(place) {
            groups.join(Source::Written(index), earlier);
        }
    }

    let mut names = FxHashMap::default();
    for source in numbering(editor, mentions, reg).iter().filter_map(|place| written.get(place)) {
        let first = names.is_empty();
        names.entry(groups.find(*source)).or_insert_with(|| {
            if first { reg } else { editor.add_virt(VirtInfo { name: None, written: None, ..editor[reg].clone() }) }
        });
    }

    let new_name = |(id, index, operand): (InstId, usize, &RegOperand)| {
        let place = mentions.place(id)?;
        let source = match editor[id].is_debug() {
            true => range.after(place),
            false if operand.reads() => range.before(place),
            false => written.get(&place).copied(),
        };
        let to = *names.get(&groups.find(source?))?;
        (to != reg).then_some((id, index, to))
    };
    let renames: Vec<_> = mentions.operands(editor, reg).filter_map(new_name).collect();
    for same in renames.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2)) {
        let (id, _, to) = same[0];
        let rename = |inst: &mut crate::ir::Inst| {
            for (_, index, _) in same {
                if let Some(operand) = inst.operands[*index].reg_mut() {
                    operand.reg = to.into();
                }
            }
        };
        editor.rewrite(id, rename, || reason(Renamed { from: reg, to, dead }));
    }
}

/// The definitions of `reg` in the order of LLVM's value numbers: for each set of lanes that the operands tell apart,
/// newest set first, its definitions from last to first.
fn numbering(function: &Function, mentions: &RegOperands, reg: VirtReg) -> Vec<SlotIndex> {
    let lanes = |operand: &RegOperand| lanes_of(function, reg, operand);
    let operands = mentions.operands(function, reg).filter(|(id, ..)| !function[*id].is_debug());
    let defs: Vec<_> = operands.clone().rev().filter(|(.., operand)| operand.is_def()).collect();
    let reads = operands.filter(|(.., operand)| operand.is_use() && operand.reads());

    let mut sets: Vec<LaneMask> = Vec::new();
    for named in defs.iter().copied().chain(reads).map(|(.., operand)| lanes(operand)) {
        let mut uncovered = named;
        for index in (0..sets.len()).rev() {
            let common = sets[index] & named;
            uncovered &= !common;
            if common != 0 && common != sets[index] {
                sets[index] &= !common;
                sets.push(common);
            }
        }
        if uncovered != 0 {
            sets.push(uncovered);
        }
    }

    let mut seen = FxHashSet::default();
    let of_set = |&set: &LaneMask| defs.iter().filter(move |(.., operand)| lanes(operand) & set != 0);
    let places = sets.iter().rev().flat_map(of_set).filter_map(|(id, ..)| mentions.place(*id));
    places.filter(|&place| seen.insert(place)).collect()
}
