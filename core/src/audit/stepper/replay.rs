//! Finds the moves that make a finding of the audit happen.

use super::{Collision, Move, Script, Status, Wave, Workgroup};
use crate::audit::lds::{Conflict, RaceKind};
use crate::audit::{Program, StepId};
use crate::ir::BlockId;

/// Leads a new wave to `path`, which runs from the producer's block to that of the step at risk, and along it. Waits
/// are satisfied with other operations than the producer's. The last move runs the step at risk.
pub fn replay(wave: Wave, path: &[BlockId], producer: Option<StepId>, at_risk: StepId) -> Option<Script> {
    let route = route_along(wave.program, path)?;
    let is_goal = |collision: &Collision| collision.step == at_risk && collision.with.producer == producer;
    play_until(wave, &is_goal, &|group| onward(group.wave(), &route, producer))
}

/// As [`replay`], for a race in LDS. Wave 0 makes the first access, and wave 1 the second, unless it is one wave's race.
pub fn replay_lds(wave: Wave, path: &[BlockId], conflict: &Conflict) -> Option<Script> {
    let (route, first) = (route_along(wave.program, path)?, Some(conflict.first));
    let is_shown = |collision: &Collision| {
        collision.lds.is_some_and(|met| {
            (met.first, met.second) == (conflict.first, conflict.second) && met.severity() >= conflict.severity()
        })
    };
    let with_second_wave = |own_route: &[BlockId]| {
        let is_goal = |collision: &Collision| is_shown(collision) && collision.is_between_waves();
        play_until(wave.clone(), &is_goal, &|group| match whose_turn(group, conflict) {
            turn if turn != group.turn => Some(Move::Switch(turn as u32)),
            0 => onward(group.wave(), &route, first),
            _ => out_of_own_way(group.wave()).or_else(|| onward(group.wave(), own_route, None)),
        })
    };
    // Waves that part ways meet at different barrier instructions.
    let apart = || with_second_wave(&shortest_route(wave.program, wave.program[conflict.second?].block)?);
    let by_two = if conflict.kind == RaceKind::OwnWave { None } else { with_second_wave(&route).or_else(apart) };
    // Across a barrier too, the addresses may have been shown to meet in one wave only.
    by_two.or_else(|| play_until(wave.clone(), &is_shown, &|group| onward(group.wave(), &route, first)))
}

fn play_until(
    wave: Wave,
    is_goal: &dyn Fn(&Collision) -> bool,
    pick: &dyn Fn(&Workgroup) -> Option<Move>,
) -> Option<Script> {
    let (mut group, mut script) = (Workgroup::new(wave), Script::default());
    while script.0.len() < Script::MAX_MOVES {
        let next = pick(&group)?;
        if !group.play(next) {
            return None;
        }
        script.0.push(next);
        if group.wave().collisions.iter().any(is_goal) {
            return Some(script);
        }
    }
    None
}

/// Wave 0 goes no further than it must, so that its access stays in flight.
fn whose_turn(group: &Workgroup, conflict: &Conflict) -> usize {
    let [first, second] = &group.waves[..] else { return 1 };
    let has_issued = first.in_flight.iter().any(|operation| operation.producer == Some(conflict.first));
    let is_early = if conflict.kind == RaceKind::NoBarrier { !has_issued } else { first.barriers.signals.is_empty() };
    let can_move = !matches!(first.status(), Status::AtBarrier | Status::Ended);
    let can_pass = first.is_at_barrier() && matches!(first.status(), Status::Ready(_));
    let is_awaited = matches!(second.status(), Status::AtBarrier);
    if can_pass || (can_move && (is_early || is_awaited)) { 0 } else { 1 }
}

/// Finishes a transfer that the wave's next step would meet, so that only the race with the other wave shows.
fn out_of_own_way(wave: &Wave) -> Option<Move> {
    let stream = wave.collisions_at(wave.next()?).iter().find_map(|collision| collision.lds)?.stream;
    wave.in_flight.iter().find(|operation| operation.token.stream == stream).map(|oldest| Move::Finish(oldest.serial))
}

/// The next move along a route. The operations of `spared` finish last.
fn onward(wave: &Wave, route: &[BlockId], spared: Option<StepId>) -> Option<Move> {
    match wave.status() {
        Status::Ready(_) => Some(Move::Step),
        Status::Stalled(stall) => {
            let able = wave.in_flight.iter().filter(|other| other.counter == stall.counter && wave.can_finish(other));
            Some(Move::Finish(able.min_by_key(|operation| operation.producer == spared)?.serial))
        }
        Status::Choosing => {
            // A branch that is itself at risk runs whichever way is taken.
            let next = route.get(wave.route.len());
            Some(Move::Take(wave.ways().iter().position(|way| Some(way) == next).unwrap_or(0) as u32))
        }
        Status::AtBarrier | Status::Ended => None,
    }
}

/// The blocks from the entry to the start of `path`, and those of `path`.
fn route_along(program: &Program, path: &[BlockId]) -> Option<Vec<BlockId>> {
    let mut route = shortest_route(program, *path.first()?)?;
    route.extend(&path[1..]);
    Some(route)
}

/// The blocks from the entry to `goal`, both included.
fn shortest_route(program: &Program, goal: BlockId) -> Option<Vec<BlockId>> {
    let way = if goal == BlockId::ENTRY { Vec::new() } else { program.way_between(BlockId::ENTRY, goal)? };
    Some([BlockId::ENTRY].into_iter().chain(way).collect())
}
