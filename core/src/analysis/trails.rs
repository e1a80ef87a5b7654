//! The paths by which things in flight have come. They share their beginnings, so one for each is cheap.
//!
//! All that is in flight takes the same step at once, and mostly in the order in which it took the last. So the trails
//! that one step makes are numbered in a row, and share one record.

use crate::ir::BlockId;

/// The steps that something has taken since it was issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trail(pub u32);

impl Trail {
    pub const START: Self = Self(0);
}

/// The trails from `first` on are those from `extends` on, each with one more step.
struct Run<Step> {
    first: u32,
    extends: u32,
    step: Step,
}

pub struct Trails<Step = BlockId> {
    runs: Vec<Run<Step>>,
    newest: u32,
}

impl<Step> Default for Trails<Step> {
    fn default() -> Self {
        Self { runs: Vec::new(), newest: Trail::START.0 }
    }
}

impl<Step: Copy + PartialEq> Trails<Step> {
    pub fn extend(&mut self, Trail(trail): Trail, step: Step) -> Trail {
        let last = self.runs.last().filter(|run| run.step == step);
        let extended = last.map(|run| run.extends + (self.newest - run.first));
        // Once all numbers are taken, paths end early.
        let Some(next) = self.newest.checked_add(1) else { return Trail(trail) };
        if extended != Some(trail) {
            if extended.is_none_or(|extended| extended + 1 != trail) {
                self.runs.push(Run { first: next, extends: trail, step });
            }
            self.newest = next;
        }
        Trail(self.newest)
    }

    /// The latest step comes first.
    pub fn back(&self, Trail(mut trail): Trail) -> impl Iterator<Item = Step> {
        std::iter::from_fn(move || {
            let run = self.runs[..self.runs.partition_point(|run| run.first <= trail)].last()?;
            trail = run.extends + (trail - run.first);
            Some(run.step)
        })
    }
}

impl Trails {
    /// In the order in which they were entered.
    pub fn blocks(&self, trail: Trail) -> Vec<BlockId> {
        let mut blocks: Vec<_> = self.back(trail).collect();
        blocks.reverse();
        blocks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_trail_keeps_its_own_steps_in_a_few_records() {
        let (mut trails, mut flying) = (Trails::default(), Vec::new());
        for block in 0..100 {
            flying.extend([Trail::START; 2]);
            flying.iter_mut().for_each(|trail| *trail = trails.extend(*trail, BlockId(block)));
        }
        for (index, &trail) in (0..).zip(&flying) {
            assert_eq!(trails.blocks(trail), (index / 2..100).map(BlockId).collect::<Vec<_>>());
        }
        assert!(trails.runs.len() <= 200);
    }
}
