//! The loops of a function, each as the blocks of one trip.
//!
//! A loop is a block that some edge leads back to, so a cycle with two entries is one too. Without those edges the graph
//! has no cycle. Which way a branch goes is not known, so a trip is the heaviest path from the header to such an edge:
//! the one through most inner loops, and of those the one whose blocks take longest when each is timed alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Clock, Timed};
use crate::audit::Program;
use crate::ir::BlockId;

/// A block is visited for each loop that holds it. The search ends after this many visits for each step of the function,
/// which only a deeper nest than this needs.
const VISITS: usize = 32;

pub struct Trip {
    /// From the header to the branch back. Each inner loop runs once.
    pub blocks: Vec<BlockId>,
    /// How many other blocks the loop has.
    pub blocks_left_out: usize,
    pub has_inner_loop: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Weight {
    loops: u32,
    cycles: u64,
}

impl std::ops::Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { loops: self.loops + other.loops, cycles: self.cycles + other.cycles }
    }
}

pub struct Trips<'a> {
    program: &'a Program,
    pub(super) weights: Vec<Weight>,
    /// By header.
    trips: Vec<Option<Trip>>,
    /// How many loops have no trip, since they hold too deep a nest.
    pub too_deep: usize,
}

impl<'a> Trips<'a> {
    pub fn new(timed: &'a Timed) -> Self {
        let (program, count) = (&timed.program, timed.program.block_count());
        let mut found = Self {
            program,
            weights: vec![Weight::default(); count],
            trips: (0..count).map(|_| None).collect(),
            too_deep: 0,
        };
        let size = |block: &BlockId| 1 + program.steps(*block).count();
        let mut visits_left = VISITS * program.order().iter().map(size).sum::<usize>();
        // A loop's blocks come after its header, so they have their weights and their trips before it.
        for &block in program.order().iter().rev() {
            let mut clock = Clock::new(timed);
            timed.steps(&[block]).into_iter().for_each(|step| _ = clock.issue(step));
            let is_header = found.latches(block).next().is_some();
            found.weights[block.index()] = Weight { loops: is_header.into(), cycles: clock.now };
            if is_header && visits_left == 0 {
                found.too_deep += 1;
            } else if is_header {
                let body = found.body(block);
                let trip = found.heaviest_trip(block, &body);
                let visits = body.len() + trip.iter().flat_map(|trip| &trip.blocks).map(size).sum::<usize>();
                visits_left = visits_left.saturating_sub(visits);
                found.trips[block.index()] = trip;
            }
        }
        found
    }

    /// In the order of the layout.
    pub fn all(&self) -> impl Iterator<Item = &Trip> {
        self.trips.iter().flatten()
    }

    pub fn from(&self, header: BlockId) -> Option<&Trip> {
        self.trips[header.index()].as_ref()
    }

    /// The predecessors of a block, but for those that lead back to it.
    pub(super) fn entries(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.program.cfg.predecessors(block).iter().copied().filter(move |&from| self.program.leads_on(from, block))
    }

    fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        let later = self.program.rank(header)..self.program.order().len();
        let leads_back = move |&from: &BlockId| later.contains(&self.program.rank(from));
        self.program.cfg.predecessors(header).iter().copied().filter(leads_back)
    }

    /// The blocks after the header that lead on to one of its latches, in order.
    fn body(&self, header: BlockId) -> Vec<BlockId> {
        let mut seen = FxHashSet::default();
        let mut work: Vec<BlockId> = self.latches(header).collect();
        while let Some(block) = work.pop() {
            if self.program.leads_on(header, block) && seen.insert(block) {
                work.extend(self.entries(block));
            }
        }
        let mut ranks: Vec<usize> = seen.into_iter().map(|block| self.program.rank(block)).collect();
        ranks.sort_unstable();
        ranks.into_iter().map(|rank| self.program.order()[rank]).collect()
    }

    /// `None` if the header does not reach its latches, as in code that only a computed jump enters.
    fn heaviest_trip(&self, header: BlockId, body: &[BlockId]) -> Option<Trip> {
        // For each block that the header reaches: the weight of the heaviest path there, and the block before it.
        let mut paths: FxHashMap<BlockId, (Weight, BlockId)> = FxHashMap::default();
        paths.insert(header, (Weight::default(), header));
        for &block in body {
            let heaviest = self.entries(block).filter_map(|from| Some((paths.get(&from)?.0, from))).max();
            paths.extend(heaviest.map(|(weight, from)| (block, (weight + self.weights[block.index()], from))));
        }
        let (weight, latch) = self.latches(header).filter_map(|latch| Some((paths.get(&latch)?.0, latch))).max()?;
        let earlier = |block: &BlockId| (*block != header).then(|| paths[block].1);
        let path: Vec<BlockId> = std::iter::successors(Some(latch), earlier).collect();
        let on_path: FxHashSet<BlockId> = path.iter().copied().collect();

        let mut blocks = Vec::new();
        for &block in path.iter().rev() {
            // The path misses the body of an inner loop that is left from its top.
            let is_missed = |inner: &&Trip| inner.blocks.last().is_some_and(|latch| !on_path.contains(latch));
            blocks.extend(self.from(block).filter(is_missed).iter().flat_map(|inner| &inner.blocks));
            blocks.push(block);
        }
        let taken: FxHashSet<BlockId> = blocks.iter().copied().collect();
        let blocks_left_out = paths.keys().filter(|block| !taken.contains(block)).count();
        Some(Trip { blocks, blocks_left_out, has_inner_loop: weight.loops > 0 })
    }
}
