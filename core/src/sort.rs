//! One stable sort for every type. The standard library's is compiled anew for each type and key, and each copy
//! adds kilobytes to the page's download.

use std::cmp::Ordering;

pub trait Sorted<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sorted<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for (place, from) in
            swaps(self.len(), &mut |one, other| compare(&self[one], &self[other])).into_iter().enumerate()
        {
            self.swap(place, from);
        }
    }
}

/// For each place in turn, the place to swap it with. Empty if the items are in order.
fn swaps(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|&one, &other| compare(one, other));
    // Where each item now is, and which item each place now holds, as the swaps move them about.
    let mut places: Vec<usize> = (0..len).collect();
    let mut holders = places.clone();
    for (place, source) in sources.iter_mut().enumerate() {
        *source = places[*source];
        let displaced = holders[place];
        (places[displaced], holders[*source]) = (*source, displaced);
    }
    sources
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Sorted;

    proptest! {
        #[test]
        fn agrees_with_the_standard_stable_sort(items in prop::collection::vec((0..20u8, any::<u8>()), 0..200)) {
            let (mut ours, mut expected) = (items.clone(), items);
            ours.order_by_key(|item| item.0);
            expected.sort_by_key(|item| item.0);
            prop_assert_eq!(ours, expected);
        }
    }
}
