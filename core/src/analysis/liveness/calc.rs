//! Spreads liveness across blocks, for each bit of a mask by itself.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::operands::Access;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function};
use crate::target::LaneMask;

/// The lanes that are live at the edges of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edges {
    pub block: BlockId,
    pub live_in: LaneMask,
    pub live_out: LaneMask,
}

impl Edges {
    pub(super) fn none(block: BlockId) -> Self {
        Self { block, live_in: 0, live_out: 0 }
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    touched: bool,
    /// The lanes whose incoming value does not survive the block.
    replaced: LaneMask,
    wanted_in: LaneMask,
    wanted_out: LaneMask,
    defined_in: LaneMask,
    defined_out: LaneMask,
}

/// The solver. Its table has a cell for each block, and each problem pays only for the cells that it touches. Blocks
/// are taken in the direction of the flow, so that many bits travel together.
pub struct LiveRangeCalc<'a> {
    pub(super) cfg: &'a Cfg,
    cells: Vec<Cell>,
    touched: Vec<BlockId>,
}

impl<'a> LiveRangeCalc<'a> {
    pub fn new(function: &Function, cfg: &'a Cfg) -> Self {
        Self { cfg, cells: vec![Cell::default(); function.block_count()], touched: Vec::new() }
    }

    fn cell(&mut self, block: BlockId) -> &mut Cell {
        let cell = &mut self.cells[block.index()];
        if !std::mem::replace(&mut cell.touched, true) {
            self.touched.push(block);
        }
        cell
    }

    /// The blocks at whose edges something is live, in no order. The accesses to each lane must be in layout order.
    pub(super) fn solve(&mut self, function: &Function, accesses: &[Access]) -> Vec<Edges> {
        let (mut written, mut cleared) = (0, 0);
        for access in accesses {
            let cell = self.cell(access.place.block);
            cell.wanted_in |= access.reads & !cell.replaced;
            cell.replaced |= access.writes | access.clears;
            cell.defined_out = cell.defined_out & !access.clears | access.writes;
            written |= access.writes;
            cleared |= access.clears;
        }
        self.spread_uses();
        // LLVM looks for undefined stretches only in lanes that some `undef` definition gives up. Other lanes are
        // live wherever they are wanted, even on a path that has no definition.
        let taken_as_defined = written & !cleared;
        if written & cleared != 0 {
            self.spread_definitions(function);
        }
        let edges = |block: BlockId| {
            let cell = std::mem::take(&mut self.cells[block.index()]);
            let live_in = cell.wanted_in & (cell.defined_in | taken_as_defined);
            let live_out = cell.wanted_out & (cell.defined_out | taken_as_defined);
            (live_in | live_out != 0).then_some(Edges { block, live_in, live_out })
        };
        self.touched.drain(..).filter_map(edges).collect()
    }

    fn spread_uses(&mut self) {
        let cfg = self.cfg;
        let latest_first = |block: BlockId| (cfg.rank(block).unwrap_or(0), block);
        let readers = self.touched.iter().filter(|block| self.cells[block.index()].wanted_in != 0);
        let mut work: BinaryHeap<_> = readers.copied().map(latest_first).collect();
        while let Some((_, block)) = work.pop() {
            let wanted = self.cells[block.index()].wanted_in;
            for &predecessor in self.cfg.predecessors(block) {
                let cell = self.cell(predecessor);
                cell.wanted_out |= wanted;
                let new = wanted & !cell.replaced & !cell.wanted_in;
                if new != 0 {
                    cell.wanted_in |= new;
                    work.push(latest_first(predecessor));
                }
            }
        }
    }

    fn spread_definitions(&mut self, function: &Function) {
        let cfg = self.cfg;
        let earliest_first = |block: BlockId| (Reverse(cfg.rank(block).unwrap_or(0)), block);
        let writers = self.touched.iter().filter(|block| self.cells[block.index()].defined_out != 0);
        let mut work: BinaryHeap<_> = writers.copied().map(earliest_first).collect();
        while let Some((_, block)) = work.pop() {
            let defined = self.cells[block.index()].defined_out;
            for successor in function.successors(block) {
                let cell = &mut self.cells[successor.index()];
                cell.defined_in |= defined & cell.wanted_in;
                let new = cell.defined_in & !cell.replaced & !cell.defined_out;
                if new != 0 {
                    cell.defined_out |= new;
                    work.push(earliest_first(successor));
                }
            }
        }
    }
}
