//! Look-ups that are built once, so that explaining every row of a function takes linear time.

use std::cell::{OnceCell, RefCell};

use super::{exec_mask, pressure};
use crate::ir::InstId;
use crate::sort::Sorted;

/// From an id or a row's key to any number of ids or positions.
#[derive(Default)]
pub struct Index(Vec<(u32, u32)>);

impl Index {
    pub fn new(mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.order_by_key(|&(key, _)| key);
        Self(pairs)
    }

    /// In the order in which they were given.
    pub fn of(&self, key: u32) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        let range = self.0.partition_point(|pair| pair.0 < key)..self.0.partition_point(|pair| pair.0 <= key);
        self.0[range].iter().map(|&(_, value)| value)
    }
}

/// A pass's log by instruction, and what its explainer keeps from one row to the next.
#[derive(Default)]
pub struct LogIndex {
    entries: Index,
    pub(super) aftermath: OnceCell<exec_mask::Aftermath>,
    pub(super) pressure: RefCell<pressure::Pressure>,
}

impl LogIndex {
    pub fn new(insts: impl Iterator<Item = InstId>) -> Self {
        Self { entries: Index::new(insts.map(|id| id.0).zip(0..).collect()), ..Self::default() }
    }

    /// The positions of the entries on an instruction.
    pub fn of(&self, inst: InstId) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.entries.of(inst.0).map(|at| at as usize)
    }
}
