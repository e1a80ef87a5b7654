//! Questions about one register, or one lane of it, at single instructions.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::flow::{Edges, Flow};
use super::mentions::{Access, Accesses, Mentions, Place, View};
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, VirtReg};
use crate::sort::Sorted;

/// Where a value comes from, as far as its own block can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The access at this position.
    Written(usize),
    /// The start of this block.
    Incoming(BlockId),
}

/// The live range of something that acts as one lane.
pub struct Range {
    pub(super) accesses: Accesses,
    /// What the register holds after each access; `None` once it is cleared.
    held: SmallVec<[Option<Source>; 4]>,
    /// Sorted by block.
    pub(super) edges: Vec<Edges>,
    /// The one access that changes the register, if there is just one.
    only_write: Option<usize>,
}

impl Range {
    /// `view` is the whole register or a single lane.
    pub fn of_virt(function: &Function, mentions: &Mentions, flow: &mut Flow, reg: VirtReg, view: View) -> Self {
        Self::new(function, flow, mentions.accesses(function, reg, view))
    }

    /// Reads of a reserved unit do not count, so it is never live.
    pub fn of_unit(function: &Function, mentions: &Mentions, flow: &mut Flow, unit: u16, reserved: bool) -> Self {
        let mut range = Self::new(function, flow, mentions.unit_accesses(function, unit, !reserved));
        // The caller's value can arrive as well.
        range.only_write = None;
        range
    }

    pub(super) fn new(function: &Function, flow: &mut Flow, accesses: Accesses) -> Self {
        let mut edges = flow.solve(function, &accesses);
        edges.order_by_key(|edges| edges.block);
        let mut changes = accesses.iter().enumerate().filter(|(_, access)| access.writes | access.clears != 0);
        let only_write = changes.next().filter(|(_, access)| access.writes != 0 && changes.next().is_none());
        let only_write = only_write.map(|(index, _)| index);
        let mut range = Self { accesses, held: SmallVec::new(), edges, only_write };
        for index in 0..range.accesses.len() {
            let Access { place, writes, clears, .. } = range.accesses[index];
            let kept = range.held_at(place.block, index).filter(|_| clears == 0);
            range.held.push(if writes != 0 { Some(Source::Written(index)) } else { kept });
        }
        range
    }

    pub(super) fn edges_index(&self, block: BlockId) -> Option<usize> {
        self.edges.binary_search_by_key(&block, |edges| edges.block).ok()
    }

    fn edges_of(&self, block: BlockId) -> Option<&Edges> {
        self.edges_index(block).map(|index| &self.edges[index])
    }

    /// What the register holds in `block` just before the access at position `next`.
    fn held_at(&self, block: BlockId, next: usize) -> Option<Source> {
        match next.checked_sub(1).filter(|&last| self.accesses[last].place.block == block) {
            Some(last) => self.held[last],
            None => self.edges_of(block).filter(|edges| edges.live_in != 0).map(|_| Source::Incoming(block)),
        }
    }

    /// The same, if it will be read.
    fn live_at(&self, block: BlockId, next: usize) -> Option<Source> {
        let wanted = match self.accesses.get(next).filter(|access| access.place.block == block) {
            Some(access) => access.reads != 0,
            None => self.edges_of(block).is_some_and(|edges| edges.live_out != 0),
        };
        self.held_at(block, next).filter(|_| wanted)
    }

    fn count_before(&self, place: Place) -> usize {
        self.accesses.partition_point(|access| access.place < place)
    }

    fn count_through(&self, place: Place) -> usize {
        self.accesses.partition_point(|access| access.place <= place)
    }

    pub(super) fn before(&self, place: Place) -> Option<Source> {
        self.live_at(place.block, self.count_before(place))
    }

    pub(super) fn after(&self, place: Place) -> Option<Source> {
        self.live_at(place.block, self.count_through(place))
    }

    pub(super) fn leaving(&self, block: BlockId) -> Option<Source> {
        self.live_at(block, self.accesses.partition_point(|access| access.place.block <= block))
    }

    /// The blocks that it is live into.
    pub fn blocks_entered(&self) -> impl Iterator<Item = BlockId> {
        self.edges.iter().filter(|edges| edges.live_in != 0).map(|edges| edges.block)
    }

    pub fn is_live_before(&self, place: Place) -> bool {
        self.before(place).is_some()
    }

    pub fn is_live_after(&self, place: Place) -> bool {
        self.after(place).is_some()
    }

    /// Whether a value lives up to this place and no further.
    pub fn ends_at(&self, place: Place) -> bool {
        self.before(place).is_some_and(|value| self.after(place) != Some(value))
    }

    /// The definition whose value is live into `place`, unless several meet there.
    pub fn only_definition(&self, cfg: &Cfg, place: Place) -> Option<Place> {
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
    pub fn write_between(&self, cfg: &Cfg, from: Place, to: Place) -> Option<Place> {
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
                work.extend(
                    unseen.map(|&next| (next, self.accesses.partition_point(|access| access.place.block <= next))),
                );
            }
        }
        None
    }

    /// The first access after `place` in the layout.
    pub fn access_after(&self, place: Place) -> Option<Place> {
        self.accesses.get(self.count_through(place)).map(|access| access.place)
    }

    pub(super) fn writes(&self) -> impl DoubleEndedIterator<Item = (usize, Place)> {
        self.accesses
            .iter()
            .enumerate()
            .filter(|(_, access)| access.writes != 0)
            .map(|(index, access)| (index, access.place))
    }

    pub(super) fn has_one_write(&self) -> bool {
        self.only_write.is_some()
    }
}
