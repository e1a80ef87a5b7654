//! A basic block, apart from its instructions.

use super::{InstId, Text};
use crate::target::{LaneMask, PhysReg};

/// A block's place in its function. Unless a pass has inserted blocks, it is also the number that llc prints for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: BlockId,
    /// A share of [`Successor::CERTAIN`]. `None` shares what the others leave.
    pub probability: Option<u32>,
}

impl Successor {
    pub const CERTAIN: u32 = 1 << 31;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveIn {
    pub reg: PhysReg,
    /// `LaneMask::MAX` is the whole register.
    pub lanes: LaneMask,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The IR block's name in `bb.1.name`, or the label in assembly.
    pub name: Option<Text>,
    /// What is in parentheses after the label, such as `align 4`.
    pub attributes: Vec<Text>,
    pub successors: Vec<Successor>,
    pub live_ins: Vec<LiveIn>,
    /// The line of the label in the input.
    pub line: u32,
    /// The instruction on whose account a pass added this block, or last changed its edges.
    pub edited_for: Option<InstId>,
}

impl Block {
    /// Each successor's probability; those without one share what the others leave.
    pub fn probabilities(&self) -> impl Iterator<Item = u32> {
        let known = self.successors.iter().filter_map(|successor| successor.probability);
        let unknown = (self.successors.len() - known.clone().count()).max(1) as u32;
        let share = known.fold(Successor::CERTAIN, u32::saturating_sub) / unknown;
        self.successors.iter().map(move |successor| successor.probability.unwrap_or(share))
    }

    /// Scales the successors' weights so that they add up to [`Successor::CERTAIN`].
    pub fn normalize_probabilities(&mut self) {
        let weights: Vec<u64> = self.probabilities().map(u64::from).collect();
        let sum: u64 = weights.iter().sum();
        let fills_gaps = self.successors.iter().any(|successor| successor.probability.is_none());
        let certain = u64::from(Successor::CERTAIN);
        for (successor, &weight) in self.successors.iter_mut().zip(&weights) {
            let (part, whole) = if sum == 0 { (1, weights.len() as u64) } else { (weight, sum) };
            let scaled = if fills_gaps && sum <= certain { weight } else { (part * certain + whole / 2) / whole };
            successor.probability = Some(scaled as u32);
        }
    }
}
