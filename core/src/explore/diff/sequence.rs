//! The two subsequence problems that a diff comes down to.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::FxHashMap;

/// The index pairs of a long common subsequence, in order.
pub fn common_subsequence<T: Hash + Eq>(
    before: impl Iterator<Item = T>,
    after: impl Iterator<Item = T>,
) -> Vec<(usize, usize)> {
    let mut numbers = FxHashMap::default();
    let mut intern = |item| {
        let next = numbers.len() as u32;
        Token(*numbers.entry(item).or_insert(next))
    };
    let before: Vec<_> = before.map(&mut intern).collect();
    let after: Vec<_> = after.map(&mut intern).collect();
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &before, &after, numbers.len() as u32);
    let kept = (0..before.len()).filter(|&at| !diff.is_removed(at as u32));
    kept.zip((0..after.len()).filter(|&at| !diff.is_added(at as u32))).collect()
}

/// The indices of a longest increasing subsequence, in order.
///
/// Of two neighbours that are swapped, it keeps the one that now comes second: a load that is hoisted over its
/// neighbour counts as the one that moved.
pub fn longest_increasing(values: &[usize]) -> Vec<usize> {
    // `ends[n]` is the index of the least value that ends a subsequence of length n + 1.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(values.len());
    for (at, &value) in values.iter().enumerate() {
        let length = ends.partition_point(|&end| values[end] < value);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut kept: Vec<_> = std::iter::successors(ends.last().copied(), |&at| previous[at]).collect();
    kept.reverse();
    kept
}
