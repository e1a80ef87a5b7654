//! Which items of a reordered sequence count as moved.

/// Picks the items that stay put, so that those which move weigh as little as possible.
///
/// `items` are in their new order, each with its distinct old position and its weight. This is the heaviest
/// increasing subsequence, found in O(n log n) with a Fenwick tree of the best chain ending below each position.
pub fn stays_in_place(items: &[(usize, u64)]) -> Vec<bool> {
    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
    struct Chain {
        weight: u64,
        last: Option<usize>,
    }

    if items.is_sorted_by_key(|&(old, _)| old) {
        return vec![true; items.len()];
    }
    let size = items.iter().map(|&(old, _)| old + 2).max().unwrap_or(0);
    let mut tree = vec![Chain::default(); size];
    let mut previous = vec![None; items.len()];
    let mut best = Chain::default();
    for (index, &(old, weight)) in items.iter().enumerate() {
        let mut below = Chain::default();
        let mut node = old;
        while node > 0 {
            below = below.max(tree[node]);
            node &= node - 1;
        }
        previous[index] = below.last;
        let chain = Chain { weight: below.weight + weight, last: Some(index) };
        best = best.max(chain);
        node = old + 1;
        while node < size {
            tree[node] = tree[node].max(chain);
            node += node & node.wrapping_neg();
        }
    }
    let mut stays = vec![false; items.len()];
    for index in std::iter::successors(best.last, |&index| previous[index]) {
        stays[index] = true;
    }
    stays
}

#[cfg(test)]
mod tests {
    use super::stays_in_place;

    #[test]
    fn one_hoisted_item_is_the_only_move() {
        assert_eq!(stays_in_place(&[(3, 1), (0, 1), (1, 1), (2, 1)]), [false, true, true, true]);
    }

    #[test]
    fn a_heavy_item_stays_while_light_ones_move() {
        assert_eq!(stays_in_place(&[(2, 9), (0, 1), (1, 1)]), [true, false, false]);
    }
}
