//! Questions about one register, or one lane of it, at single instructions.

use rustc_hash::FxHashSet;
use smallvec::{Array, SmallVec};

use super::calc::{Edges, LiveRangeCalc};
use super::operands::{Access, Accesses, RegOperands, RegUnit, SlotIndex, View};
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, VirtReg};

/// Where a value comes from, as far as its own block can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The access at this position.
    Written(usize),
    /// The start of this block.
    Incoming(BlockId),
}

/// For each access, how many accesses back its block last wrote or cleared the register, if it has.
type Distances = SmallVec<[Option<u32>; 4]>;

fn since_change(accesses: &[Access]) -> Distances {
    let mut distances = Distances::new();
    for in_block in accesses.chunk_by(|one, next| one.place.block == next.place.block) {
        let mut distance = None;
        for access in in_block {
            distance = if access.writes | access.clears != 0 { Some(0) } else { distance.map(|count| count + 1) };
            distances.push(distance);
        }
    }
    distances
}

fn solve(function: &Function, flow: &mut LiveRangeCalc, accesses: &[Access]) -> Vec<Edges> {
    let mut edges = flow.solve(function, accesses);
    edges.sort_by_key(|edges| edges.block);
    edges
}

/// The live range of something that acts as one lane.
pub struct LiveRange {
    pub(super) accesses: Accesses,
    since_change: Distances,
    /// Sorted by block.
    pub(super) edges: Vec<Edges>,
    /// The one access that changes the register, if there is just one.
    only_write: Option<usize>,
}

impl LiveRange {
    /// `view` is the whole register or a single lane.
    pub fn of_virt(
        function: &Function,
        mentions: &RegOperands,
        flow: &mut LiveRangeCalc,
        reg: VirtReg,
        view: View,
    ) -> Self {
        Self::new(function, flow, mentions.accesses(function, reg, view))
    }

    pub fn of_unit(function: &Function, mentions: &RegOperands, flow: &mut LiveRangeCalc, unit: RegUnit) -> Self {
        let mut accesses = Accesses::new();
        function.blocks().for_each(|block| mentions.add_unit_accesses(function, block, unit, &mut accesses));
        // The caller's value can arrive as well.
        Self { only_write: None, ..Self::new(function, flow, accesses) }
    }

    pub(super) fn new(function: &Function, flow: &mut LiveRangeCalc, accesses: Accesses) -> Self {
        Self::with_edges(solve(function, flow, &accesses), accesses)
    }

    /// It can answer only for the blocks that `edges` covers.
    pub(super) fn with_edges(edges: Vec<Edges>, accesses: Accesses) -> Self {
        let mut changes = accesses.iter().enumerate().filter(|(_, access)| access.writes | access.clears != 0);
        let only_write = changes.next().filter(|(_, access)| access.writes != 0 && changes.next().is_none());
        let only_write = only_write.map(|(index, _)| index);
        Self { since_change: since_change(&accesses), accesses, edges, only_write }
    }

    /// Makes a unit's range what [`Self::of_unit`] would give, after edits to these blocks. A read that has moved or
    /// been added costs only the blocks that it affects.
    pub fn revise(
        &mut self,
        function: &Function,
        mentions: &RegOperands,
        flow: &mut LiveRangeCalc,
        unit: RegUnit,
        edited: &[BlockId],
    ) {
        let (mut only_grows, mut wanted) = (true, Vec::new());
        for &block in edited {
            let mut new = Accesses::new();
            mentions.add_unit_accesses(function, block, unit, &mut new);
            let old = self.span(block);
            // A repeated access changes no answer, and saves moving all the later ones.
            if new.len() < old.len()
                && let Some(&last) = new.last()
            {
                new.resize(old.len(), last);
            }
            let [(wanted_before, wrote), (wants, writes)] = [&self.accesses[old.clone()], &new].map(outline);
            only_grows &= wrote == writes && (wants || !wanted_before);
            if wants && !wanted_before {
                wanted.push(block);
            }
            replace(&mut self.since_change, old.clone(), &since_change(&new));
            replace(&mut self.accesses, old, &new);
        }
        if !only_grows {
            self.edges = solve(function, flow, &self.accesses);
        } else if !wanted.is_empty() && self.writes().next().is_some() {
            self.extend_into(flow.cfg, wanted);
        }
    }

    /// Makes it live into these blocks, and so back to its writes.
    fn extend_into(&mut self, cfg: &Cfg, mut blocks: Vec<BlockId>) {
        while let Some(block) = blocks.pop() {
            if std::mem::replace(&mut self.edges_mut(block).live_in, 1) == 0 {
                for &predecessor in cfg.predecessors(block) {
                    self.edges_mut(predecessor).live_out = 1;
                    let (_, writes) = outline(&self.accesses[self.span(predecessor)]);
                    if !writes {
                        blocks.push(predecessor);
                    }
                }
            }
        }
    }

    /// The positions of a block's accesses.
    fn span(&self, block: BlockId) -> std::ops::Range<usize> {
        self.accesses.partition_point(|access| access.place.block < block)
            ..self.accesses.partition_point(|access| access.place.block <= block)
    }

    fn edges_mut(&mut self, block: BlockId) -> &mut Edges {
        let index = self.edges.binary_search_by_key(&block, |edges| edges.block).unwrap_or_else(|index| {
            self.edges.insert(index, Edges::none(block));
            index
        });
        &mut self.edges[index]
    }

    pub(super) fn edges_index(&self, block: BlockId) -> Option<usize> {
        self.edges.binary_search_by_key(&block, |edges| edges.block).ok()
    }

    fn edges_of(&self, block: BlockId) -> Option<&Edges> {
        self.edges_index(block).map(|index| &self.edges[index])
    }

    /// What the register holds in `block` just before the access at position `next`.
    fn held_at(&self, block: BlockId, next: usize) -> Option<Source> {
        let last = next.checked_sub(1).filter(|&last| self.accesses[last].place.block == block);
        match last.and_then(|last| Some(last - self.since_change[last]? as usize)) {
            Some(change) => (self.accesses[change].writes != 0).then_some(Source::Written(change)),
            None => self.edges_of(block).filter(|edges| edges.live_in != 0).map(|_| Source::Incoming(block)),
        }
    }

    /// The same, if it will be read.
    fn live_at(&self, block: BlockId, next: usize) -> Option<Source> {
        let wanted = match self.accesses.get(next).filter(|access| access.place.block == block) {
            Some(access) => access.reads != 0,
            None => self.edges_of(block).is_some_and(|edges| edges.live_out != 0),
        };
        if wanted { self.held_at(block, next) } else { None }
    }

    fn count_before(&self, place: SlotIndex) -> usize {
        self.accesses.partition_point(|access| access.place < place)
    }

    fn count_through(&self, place: SlotIndex) -> usize {
        self.accesses.partition_point(|access| access.place <= place)
    }

    pub(super) fn before(&self, place: SlotIndex) -> Option<Source> {
        self.live_at(place.block, self.count_before(place))
    }

    pub(super) fn after(&self, place: SlotIndex) -> Option<Source> {
        self.live_at(place.block, self.count_through(place))
    }

    pub(super) fn leaving(&self, block: BlockId) -> Option<Source> {
        self.live_at(block, self.span(block).end)
    }

    /// The blocks that it is live into.
    pub fn blocks_entered(&self) -> impl Iterator<Item = BlockId> {
        self.edges.iter().filter(|edges| edges.live_in != 0).map(|edges| edges.block)
    }

    pub fn is_live_before(&self, place: SlotIndex) -> bool {
        self.before(place).is_some()
    }

    pub fn is_live_after(&self, place: SlotIndex) -> bool {
        self.after(place).is_some()
    }

    /// Whether a value lives up to this place and no further.
    pub fn ends_at(&self, place: SlotIndex) -> bool {
        self.before(place).is_some_and(|value| self.after(place) != Some(value))
    }

    /// The definition whose value is live into `place`, unless several meet there.
    pub fn only_definition(&self, cfg: &Cfg, place: SlotIndex) -> Option<SlotIndex> {
        let mut work = vec![self.before(place)?];
        if let Some(index) = self.only_write {
            return Some(self.accesses[index].place);
        }
        let mut seen = FxHashSet::default();
        let mut found = None;
        while let Some(source) = work.pop() {
            match source {
                Source::Written(index) if *found.get_or_insert(index) != index => return None,
                Source::Incoming(block) if seen.insert(block) => {
                    for &predecessor in cfg.predecessors(block) {
                        work.push(self.leaving(predecessor)?);
                    }
                }
                _ => {}
            }
        }
        found.map(|index| self.accesses[index].place)
    }

    /// A write on some path from just after `from` to just before `to`, where `from` dominates `to`.
    pub fn write_between(&self, cfg: &Cfg, from: SlotIndex, to: SlotIndex) -> Option<SlotIndex> {
        let mut seen = FxHashSet::default();
        let mut work = vec![(to.block, self.count_before(to))];
        if self.only_write.is_some_and(|index| self.only_definition(cfg, from) == Some(self.accesses[index].place)) {
            return None;
        }
        while let Some((block, end)) = work.pop() {
            let accesses = self.accesses[..end].iter().rev().take_while(|access| access.place.block == block);
            let mut between = accesses.take_while(|access| block != from.block || access.place > from);
            if let Some(write) = between.find(|access| access.writes != 0) {
                return Some(write.place);
            }
            if block != from.block {
                let unseen = cfg.predecessors(block).iter().filter(|&&predecessor| seen.insert(predecessor));
                work.extend(unseen.map(|&next| (next, self.span(next).end)));
            }
        }
        None
    }

    /// The first access after `place` in the layout.
    pub fn access_after(&self, place: SlotIndex) -> Option<SlotIndex> {
        self.accesses.get(self.count_through(place)).map(|access| access.place)
    }

    pub(super) fn writes(&self) -> impl DoubleEndedIterator<Item = (usize, SlotIndex)> {
        let writes = self.accesses.iter().enumerate().filter(|(_, access)| access.writes != 0);
        writes.map(|(index, access)| (index, access.place))
    }

    pub(super) fn has_one_write(&self) -> bool {
        self.only_write.is_some()
    }
}

/// Of a block's accesses to a unit: whether they read the incoming value, and whether they write.
fn outline(accesses: &[Access]) -> (bool, bool) {
    (accesses.first().is_some_and(|first| first.reads != 0), accesses.iter().any(|access| access.writes != 0))
}

fn replace<A: Array<Item: Copy>>(items: &mut SmallVec<A>, old: std::ops::Range<usize>, new: &[A::Item]) {
    if old.len() == new.len() {
        items[old].copy_from_slice(new);
    } else {
        items.drain(old.clone());
        items.insert_from_slice(old.start, new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Editor, Operand};
    use crate::target::PhysReg;

    #[test]
    fn a_revised_range_is_the_one_that_would_be_solved_anew() {
        let unit = RegUnit { number: PhysReg::VCC.units().start, is_reserved: false };
        let text = mirx_random::Module::with_masks(1, 100, &mirx_random::Options::unallocated()).to_string();
        for mut function in crate::syntax::read(&text).functions {
            let (cfg, mentions) = (Cfg::new(&function), RegOperands::new(&function));
            let mut flow = LiveRangeCalc::new(&function, &cfg);
            let mut range = LiveRange::of_unit(&function, &mentions, &mut flow, unit);
            let insts: Vec<_> = function.all_insts().collect();
            let mut editor = Editor::new(&mut function, false);
            for (turn, &id) in insts.iter().rev().enumerate().step_by(2) {
                let block = editor.block_of(id).unwrap();
                match turn % 6 {
                    0 => editor.rewrite(id, |inst| inst.operands.push(Operand::read(PhysReg::VCC)), || ()),
                    _ => editor.remove(id, || ()),
                }
                range.revise(&editor, &mentions, &mut flow, unit, &[block]);
                let anew = LiveRange::of_unit(&editor, &mentions, &mut flow, unit);
                assert_eq!(range.edges, anew.edges, "{}", editor.name);
                for place in insts.iter().filter_map(|&id| mentions.place(id)) {
                    let answers = |range: &LiveRange| {
                        let definition = range.only_definition(&cfg, place);
                        (range.is_live_before(place), range.is_live_after(place), range.ends_at(place), definition)
                    };
                    assert_eq!(answers(&range), answers(&anew), "{}", editor.name);
                }
            }
        }
    }
}
