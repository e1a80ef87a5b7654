//! The moves that Step, Run and Play make. Each list is empty where there is no such move.

use crate::audit::stepper::{Move, Status, Wave, Workgroup};

/// Run is worked out before it is asked for, so a long loop must not make each step slow.
const MOST_BRANCHES: usize = 200;

/// One move, or as many as a wait needs for the caller's operations, which are shown as one.
pub fn step(group: &Workgroup) -> Vec<Move> {
    if !group.wave().waits_for_caller() {
        return group.wave().own_move().into_iter().collect();
    }
    let (mut group, mut moves) = (group.clone(), Vec::new());
    while group.wave().waits_for_caller() && group.play(Move::Step) {
        moves.push(Move::Step);
    }
    moves
}

/// At most `room` moves, up to the next race, choice, new stall or closed barrier.
pub fn run(mut group: Workgroup, room: usize) -> Vec<Move> {
    let (mut moves, mut branches) = (Vec::new(), 0);
    while moves.len() < room
        && branches < MOST_BRANCHES
        && !needs_pick(group.wave())
        && let Some(next) = group.wave().own_move().filter(|&next| group.play(next))
    {
        moves.push(next);
        branches += usize::from(next != Move::Step);
        let wave = group.wave();
        let has_just_stalled = wave.finished.is_empty() && matches!(wave.status(), Status::Stalled(..));
        if has_just_stalled || has_new_race(wave) {
            break;
        }
    }
    moves
}

/// A step. Where the wave has ended or waits at a barrier, the other one goes on.
pub fn play(group: &Workgroup) -> Vec<Move> {
    let is_held = |wave: &Wave| matches!(wave.status(), Status::AtBarrier | Status::Ended);
    match group.other() {
        Some((number, other)) if is_held(group.wave()) && !is_held(other) => vec![Move::Switch(number as u32)],
        _ if needs_pick(group.wave()) => Vec::new(),
        _ => step(group),
    }
}

/// A function that does not wait on entry may race with its caller at every step. Only the first time is news.
pub fn has_new_race(wave: &Wave) -> bool {
    wave.collisions.iter().any(|collision| collision.with.producer.is_some() || wave.races_with_caller == 1)
}

fn needs_pick(wave: &Wave) -> bool {
    wave.question().is_some_and(|question| question.steers)
}
