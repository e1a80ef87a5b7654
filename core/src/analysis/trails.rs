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
    /// It has taken some steps, but there was no room to keep them.
    pub const LOST: Self = Self(u32::MAX);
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
    most_runs: usize,
}

impl<Step> Default for Trails<Step> {
    fn default() -> Self {
        Self { runs: Vec::new(), newest: Trail::START.0, most_runs: usize::MAX }
    }
}

impl<Step: Copy + PartialEq> Trails<Step> {
    /// For a search whose paths nobody will ask for.
    pub fn none() -> Self {
        Self { most_runs: 0, ..Self::default() }
    }

    /// From now on, the trails that need more than so many further records are [lost](Trail::LOST).
    pub fn make_room(&mut self, runs: usize) {
        self.most_runs = self.runs.len() + runs;
    }

    pub fn extend(&mut self, Trail(trail): Trail, step: Step) -> Trail {
        let next = self.newest + 1;
        if trail == Trail::LOST.0 || next == Trail::LOST.0 || self.runs.len() >= self.most_runs {
            return Trail::LOST;
        }
        let last = self.runs.last().filter(|run| run.step == step);
        let extended = last.map(|run| run.extends + (self.newest - run.first));
        if extended != Some(trail) {
            if extended.is_none_or(|extended| extended + 1 != trail) {
                self.runs.push(Run { first: next, extends: trail, step });
            }
            self.newest = next;
        }
        Trail(self.newest)
    }

    pub fn newest(&self) -> Trail {
        Trail(self.newest)
    }

    /// Takes back the trails that were made after this one.
    pub fn forget_after(&mut self, Trail(kept): Trail) {
        self.runs.truncate(self.runs_up_to(kept));
        self.newest = kept;
    }

    fn runs_up_to(&self, trail: u32) -> usize {
        self.runs.partition_point(|run| run.first <= trail)
    }

    /// The latest step comes first. A trail that is lost has none.
    pub fn back(&self, trail: Trail) -> impl Iterator<Item = Step> {
        let Trail(mut trail) = if trail == Trail::LOST { Trail::START } else { trail };
        std::iter::from_fn(move || {
            let run = self.runs[..self.runs_up_to(trail)].last()?;
            trail = run.extends + (trail - run.first);
            Some(run.step)
        })
    }
}

impl Trails {
    /// The blocks of a trail that starts in `first`, that one included. Empty if it is lost.
    pub fn path(&self, first: BlockId, trail: Trail) -> Vec<BlockId> {
        if trail == Trail::LOST {
            return Vec::new();
        }
        let mut blocks: Vec<_> = self.back(trail).chain([first]).collect();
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
            assert_eq!(trails.path(BlockId::ENTRY, trail)[1..], (index / 2..100).map(BlockId).collect::<Vec<_>>());
        }
        assert!(trails.runs.len() <= 200);
    }

    #[test]
    fn a_trail_that_finds_no_room_is_lost_and_not_cut_short() {
        let mut trails = Trails::default();
        trails.make_room(2);
        let kept = trails.extend(Trail::START, BlockId(1));
        let lost = [2, 3, 4].into_iter().fold(kept, |trail, block| trails.extend(trail, BlockId(block)));
        assert_eq!(trails.path(BlockId::ENTRY, lost), []);
        trails.forget_after(kept);
        let other = trails.extend(kept, BlockId(5));
        assert_eq!(trails.path(BlockId::ENTRY, other), [0, 1, 5].map(BlockId));
    }
}
