//! The paths that show missing waits. They share their beginnings, so one for each operation is cheap.

use crate::ir::BlockId;

/// The blocks that an operation has entered since it was issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trail(Option<u32>);

impl Trail {
    pub const START: Self = Self(None);
}

#[derive(Default)]
pub struct Trails(Vec<(Trail, BlockId)>);

impl Trails {
    pub fn extend(&mut self, trail: Trail, block: BlockId) -> Trail {
        self.0.push((trail, block));
        Trail(Some(self.0.len() as u32 - 1))
    }

    pub fn blocks(&self, trail: Trail) -> Vec<BlockId> {
        let link = |trail: Trail| trail.0.map(|index| self.0[index as usize]);
        let mut blocks: Vec<_> =
            std::iter::successors(link(trail), |&(earlier, _)| link(earlier)).map(|(_, block)| block).collect();
        blocks.reverse();
        blocks
    }
}
