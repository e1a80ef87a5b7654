//! Carries the state along every edge until nothing changes.

use std::collections::BTreeSet;

use super::flight::{Flight, Pending};
use super::path::Trails;
use super::program::Program;
use crate::ir::BlockId;

/// The state at the start of each block. `transfer` moves a state through one block.
pub fn solve(program: &Program, trails: &mut Trails, mut transfer: impl FnMut(BlockId, &mut Flight)) -> Vec<Flight> {
    let mut starts = vec![Flight::default(); program.block_count()];
    let mut ranks = vec![0; program.block_count()];
    for (rank, block) in program.order().iter().enumerate() {
        ranks[block.index()] = rank;
    }
    if let Some(first) = starts.first_mut() {
        *first = program.at_entry().clone();
        first.0.sort_unstable_by_key(|pending| pending.claim);
    }

    let mut dirty: BTreeSet<usize> = (0..program.order().len()).collect();
    while let Some(rank) = dirty.pop_first() {
        let block = program.order()[rank];
        let mut flight = starts[block.index()].clone();
        transfer(block, &mut flight);
        flight.0.sort_unstable_by_key(|pending| pending.claim);
        for &next in program.successors(block) {
            if join(&mut starts[next.index()], &flight, next, trails) {
                dirty.insert(ranks[next.index()]);
            }
        }
    }
    starts
}

/// Both are sorted by claim, and stay so. Says whether `start` grew.
fn join(start: &mut Flight, arriving: &Flight, block: BlockId, trails: &mut Trails) -> bool {
    let known = start.0.len();
    let mut changed = false;
    for pending in &arriving.0 {
        let mut entered = || Pending { trail: trails.extend(pending.trail, block), ..*pending };
        match start.0[..known].binary_search_by_key(&pending.claim, |known| known.claim) {
            Ok(index) if pending.age < start.0[index].age => changed |= start.0[index].absorb(&entered()),
            Ok(index) => changed |= start.0[index].absorb(pending),
            Err(_) => start.0.push(entered()),
        }
    }
    if start.0.len() > known {
        start.0.sort_unstable_by_key(|pending| pending.claim);
    }
    changed || start.0.len() > known
}
