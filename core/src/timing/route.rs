//! The blocks that the timeline follows from the function's start to its end.

use rustc_hash::FxHashSet;

use super::trips::Weight;
use super::{Timed, Trips};
use crate::ir::{BlockId, Function};

/// Carries a route on to the function's end by the heaviest path, and goes back once in each loop on it.
pub fn complete_route(timed: &Timed, mut route: Vec<BlockId>) -> Vec<BlockId> {
    let trips = Trips::new(timed);
    let onward = heaviest_successors(timed, &trips);
    let mut visited = FxHashSet::default();
    while let Some(&block) = route.last() {
        if visited.insert(block)
            && let Some(trip) = trips.from(block)
        {
            route.extend(trip.blocks[1..].iter().chain([&block]));
        }
        // A route that was led into a loop may have to go back to its header to get out.
        let back = || timed.program.successors(block).iter().copied().find(|header| !visited.contains(header));
        let Some(next) = onward[block.index()].or_else(back) else { break };
        route.push(next);
    }
    route
}

/// For each block, the next on the heaviest path that takes no edge back. One that ends the function comes first.
fn heaviest_successors(timed: &Timed, trips: &Trips) -> Vec<Option<BlockId>> {
    let program = &timed.program;
    let mut onward = vec![None; program.block_count()];
    let mut paths = vec![(false, Weight::default()); program.block_count()];
    for &block in program.order().iter().rev() {
        let successors = program.successors(block);
        let later = successors.iter().copied().filter(|&next| program.leads_on(block, next));
        let next = later.max_by_key(|next| paths[next.index()]);
        let (ends, weight) = next.map_or((successors.is_empty(), Weight::default()), |next| paths[next.index()]);
        paths[block.index()] = (ends, weight + trips.weights[block.index()]);
        onward[block.index()] = next;
    }
    onward
}

/// The route that is most like `route`, which leads through another version of the function.
///
/// Where a pass has split a block or removed an edge, it takes the shortest way to the next block that both have.
pub fn follow_route(timed: &Timed, other: &Function, route: &[BlockId]) -> Vec<BlockId> {
    let mut own: Vec<BlockId> = Vec::new();
    for goal in route.iter().filter_map(|&block| timed.function.block_with_key(other.block_key(block))) {
        match own.last().map(|&from| timed.program.way_between(from, goal)) {
            None => own.push(goal),
            Some(Some(way)) => own.extend(way),
            Some(None) => return complete_route(timed, own),
        }
    }
    // A pass may have split the last block too.
    let is_new = |block: &BlockId| other.block_with_key(timed.function.block_key(*block)).is_none();
    let is_unfinished = own.last().is_some_and(|&last| timed.program.successors(last).iter().any(is_new));
    if is_unfinished { complete_route(timed, own) } else { own }
}
