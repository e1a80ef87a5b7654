//! A work list of blocks for forward analyses.

use std::collections::BinaryHeap;

/// Gives out blocks by their rank in some order. Each sweep goes to the end before the next starts, so that a nest of
/// loops is not run again for each level.
pub struct Sweeps {
    /// The complements of a sweep's number and of a rank, so that the lowest comes first.
    queue: BinaryHeap<(u32, u32)>,
    is_queued: Vec<bool>,
    /// The sweep and the rank that were given out last.
    latest: (u32, u32),
}

impl Sweeps {
    /// The first sweep has every rank below `count`.
    pub fn new(count: usize) -> Self {
        Self {
            queue: (0..count as u32).map(|rank| (!0, !rank)).collect(),
            is_queued: vec![true; count],
            latest: (0, 0),
        }
    }

    /// Has a block given out again: in this sweep if that has not passed it.
    pub fn revisit(&mut self, rank: usize) {
        if !std::mem::replace(&mut self.is_queued[rank], true) {
            let (sweep, latest) = self.latest;
            self.queue.push((!(sweep + u32::from(rank as u32 <= latest)), !(rank as u32)));
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        self.latest = self.queue.pop().map(|(sweep, rank)| (!sweep, !rank))?;
        let rank = self.latest.1 as usize;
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
