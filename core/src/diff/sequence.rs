//! What two sequences have in common.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Two sequences in which equal items have equal numbers, and how many numbers there are.
pub(super) fn numbered<T: Hash + Eq + Copy>(sequences: [&[T]; 2]) -> ([Vec<Token>; 2], usize) {
    let mut numbers = FxHashMap::with_capacity_and_hasher(sequences[0].len(), FxBuildHasher);
    let mut number = |&item: &T| {
        let next = numbers.len() as u32;
        Token(*numbers.entry(item).or_insert(next))
    };
    (sequences.map(|items| items.iter().map(&mut number).collect()), numbers.len())
}

/// The index pairs of a long common subsequence, in order.
pub fn common_subsequence<T: Hash + Eq + Copy>(before: &[T], after: &[T]) -> Vec<(usize, usize)> {
    let (sequences, count) = numbered([before, after]);
    common_numbers(&sequences, count)
}

fn common_numbers([before, after]: &[Vec<Token>; 2], count: usize) -> Vec<(usize, usize)> {
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, before, after, count as u32);
    let kept = (0..before.len()).filter(|&at| !diff.is_removed(at as u32));
    kept.zip((0..after.len()).filter(|&at| !diff.is_added(at as u32))).collect()
}
