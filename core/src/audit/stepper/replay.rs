//! Finds the moves that make a finding of the audit happen.

use std::collections::VecDeque;

use super::{Move, Operation, Script, Status, Wave};
use crate::audit::{Program, StepId};
use crate::ir::BlockId;

/// Leads a new wave to `path`, which runs from the producer's block to that of the step at risk, and along it. Waits
/// are satisfied with other operations than the producer's. The last move runs the step at risk.
pub fn replay(mut wave: Wave, path: &[BlockId], producer: Option<StepId>, at_risk: StepId) -> Option<Script> {
    let mut route = shortest_route(wave.program, *path.first()?)?;
    route.extend(&path[1..]);
    let is_producer = |operation: &Operation| operation.producer == producer;
    let mut script = Script::default();
    while script.0.len() < Script::MAX_MOVES {
        let next = match wave.status() {
            Status::Ready(_) => Move::Step,
            Status::Stalled(stall) => {
                let able =
                    wave.in_flight.iter().filter(|other| other.counter == stall.counter && wave.can_finish(other));
                Move::Finish(able.min_by_key(|operation| is_producer(operation))?.serial)
            }
            Status::Choosing => {
                // A branch that is itself at risk runs whichever way is taken.
                let onward = route.get(wave.route.len());
                Move::Take(wave.ways().iter().position(|way| Some(way) == onward).unwrap_or(0) as u32)
            }
            Status::Ended => return None,
        };
        wave.play(next);
        script.0.push(next);
        if wave.collisions.iter().any(|collision| collision.step == at_risk && is_producer(&collision.with)) {
            return Some(script);
        }
    }
    None
}

/// The blocks from the entry to `goal`, both included.
fn shortest_route(program: &Program, goal: BlockId) -> Option<Vec<BlockId>> {
    let mut came_from = vec![None; program.block_count()];
    let mut frontier = VecDeque::from([BlockId::ENTRY]);
    loop {
        let block = frontier.pop_front()?;
        if block == goal {
            let mut route: Vec<_> = std::iter::successors(Some(goal), |block| came_from[block.index()]).collect();
            route.reverse();
            return Some(route);
        }
        for &next in program.successors(block) {
            if next != BlockId::ENTRY && came_from[next.index()].is_none() {
                came_from[next.index()] = Some(block);
                frontier.push_back(next);
            }
        }
    }
}
