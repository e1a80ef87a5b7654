//! A work list of blocks for forward analyses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Gives out blocks by their rank in some order. Each sweep goes to the end before the next starts, so that a nest of
/// loops is not run again for each level.
pub struct Sweeps {
    /// A sweep's number and a rank. The lowest comes first.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    is_queued: Vec<bool>,
    /// The sweep and the rank that were given out last.
    latest: (u32, usize),
}

impl Sweeps {
    /// The first sweep has every rank below `count`.
    pub fn new(count: usize) -> Self {
        let queue = (0..count).map(|rank| Reverse((0, rank))).collect();
        Self { queue, is_queued: vec![true; count], latest: (0, 0) }
    }

    /// Queues a block again: for this sweep if the sweep has not passed it yet, or else for the next.
    pub fn revisit(&mut self, rank: usize) {
        if !std::mem::replace(&mut self.is_queued[rank], true) {
            let (sweep, latest) = self.latest;
            self.queue.push(Reverse((sweep + u32::from(rank <= latest), rank)));
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        let Reverse((sweep, rank)) = self.queue.pop()?;
        self.latest = (sweep, rank);
        self.is_queued[rank] = false;
        Some(rank)
    }
}

#[cfg(test)]
mod tests {
    use super::Sweeps;

    #[test]
    fn an_earlier_block_waits_for_the_next_sweep() {
        let (mut sweeps, mut given) = (Sweeps::new(4), Vec::new());
        while let Some(rank) = sweeps.pop() {
            given.push(rank);
            match given.len() {
                3 => [2, 1, 3].into_iter().for_each(|rank| sweeps.revisit(rank)),
                5 => [0, 3].into_iter().for_each(|rank| sweeps.revisit(rank)),
                _ => {}
            }
        }
        assert_eq!(given, [0, 1, 2, 3, 1, 2, 3, 0]);
    }
}
