//! What two sequences have in common.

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
