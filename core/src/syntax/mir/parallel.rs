//! Shares the functions of a large file among the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use rustc_hash::FxHashMap;

/// Below this many lines, starting threads costs more than it saves.
const WORTHWHILE_LINES: usize = 5_000;

/// Hands the result for each item to `take`, in order, and early enough that few are in memory at once.
/// WebAssembly has one thread.
pub fn each<T: Sync, U: Send>(
    items: &[T],
    lines: fn(&T) -> usize,
    work: impl Fn(&T) -> U + Sync,
    mut take: impl FnMut(U),
) {
    let total: usize = items.iter().map(lines).sum();
    if cfg!(target_family = "wasm") || total < WORTHWHILE_LINES {
        return items.iter().map(work).for_each(take);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    // Outsized items go first, so that no thread is left with one at the end.
    let mut queue: Vec<_> = items.iter().enumerate().collect();
    queue.sort_by_key(|(_, item)| lines(item) < total / threads / 8);
    let turn = AtomicUsize::new(0);
    let take_turn = || queue.get(turn.fetch_add(1, Ordering::Relaxed)).map(|&(index, item)| (index, work(item)));

    std::thread::scope(|scope| {
        let (sender, finished) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads - 1) {
            scope.spawn(move || std::iter::from_fn(take_turn).try_for_each(|result| sender.send(result).ok()));
        }
        let (mut waiting, mut next) = (FxHashMap::default(), 0);
        while let Some((index, result)) = finished.try_recv().ok().or_else(take_turn).or_else(|| finished.recv().ok()) {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&next) {
                take(result);
                next += 1;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_come_in_order_whatever_the_sizes() {
        let sizes: Vec<usize> = (1..300).map(|at| if at % 100 == 99 { 50_000 + at } else { at }).collect();
        let mut taken = Vec::new();
        super::each(&sizes, |&size| size, |&size| size, |size| taken.push(size));
        assert_eq!(taken, sizes);
    }
}
