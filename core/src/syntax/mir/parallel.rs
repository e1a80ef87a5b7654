//! Shares the functions of a large file among the processor's cores.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::sort::Sorted;

/// Below this many lines, starting threads costs more than it saves.
const WORTHWHILE_LINES: usize = 5_000;

/// Maps `items`, and keeps their order. WebAssembly has one thread.
pub fn map<T: Sync, U: Send>(items: &[T], lines: fn(&T) -> usize, work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    if cfg!(target_family = "wasm") || items.iter().map(lines).sum::<usize>() < WORTHWHILE_LINES {
        return items.iter().map(work).collect();
    }
    // The largest first, so that no thread is left with one at the end.
    let mut queue: Vec<_> = items.iter().enumerate().collect();
    queue.order_by_key(|(_, item)| Reverse(lines(item)));
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|turn| queue.get(turn)).map(|&(index, item)| (index, work(item))).collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(take_turns)).collect();
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.order_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
