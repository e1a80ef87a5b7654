//! Finds the missing waits: on each path, the first touch of what an operation holds.

use std::cmp::Reverse;

use super::finding::{Finding, Kind, MissingWait, sort_by_step};
use super::fixpoint::solve;
use super::folding::{fold_repeats, note_other_convention, tells_global_from_flat};
use super::hardware::{Doubt, Place};
use super::program::{Program, StepKind};
use super::state::{Hit, State, capacity};
use super::{ROOM_FOR_PATHS, States, StepId, feasible};
use crate::analysis::Trails;
use crate::analysis::values::Code;
use crate::target::{Subtarget, Wait};

/// What may be in flight at the end of each block.
pub fn states_at_exits(program: &Program, subtarget: &Subtarget) -> States {
    let mut exits = States::new(program.block_count());
    solve(program, &mut Trails::none(), &mut |block, state| {
        program.steps(block).for_each(|step| advance(program, step, state, subtarget, &mut |_| {}));
        let in_flight = state.0.iter().filter(|pending| !pending.is_pushed_out(subtarget));
        exits.set(block, &in_flight.copied().collect::<Vec<_>>());
    });
    exits
}

pub fn find(program: &Program, code: &Code, trails: &mut Trails) -> Vec<Finding> {
    let subtarget = code.subtarget;
    let about_itself = |step: StepId| match program[step].kind {
        StepKind::Unknown => Some(Finding { step, kind: Kind::Unknown }),
        StepKind::HiddenBranch => Some(Finding { step, kind: Kind::HiddenBranch }),
        StepKind::Plain | StepKind::Wait | StepKind::Fence => None,
    };
    let mut findings: Vec<Finding> = program.steps_in_order().filter_map(about_itself).collect();
    trails.make_room(ROOM_FOR_PATHS);
    let mut hits = hits_on_all_paths(program, subtarget, trails);
    // What follows a branch in inline asm may not run, so its values cannot be trusted.
    if !findings.iter().any(|finding| matches!(finding.kind, Kind::HiddenBranch)) {
        trails.make_room(ROOM_FOR_PATHS);
        feasible::confirm(program, code, &mut hits, trails);
    }
    // Of those that depend on one doubt, the youngest operation is the one to show.
    hits.sort_by_key(|(step, hit)| (*step, hit.doubt, hit.pending.age, Reverse(hit.pending.producer)));
    for same in hits.chunk_by(|a, b| a.0 == b.0) {
        let kinds = group_by_doubt(same.iter().map(|(_, hit)| *hit).collect(), subtarget);
        findings.extend(kinds.into_iter().map(|kind| Finding { step: same[0].0, kind }));
    }
    sort_by_step(&mut findings);
    note_other_convention(program, &mut findings);
    fold_repeats(&mut findings, subtarget);
    findings
}

fn hits_on_all_paths(program: &Program, subtarget: &Subtarget, trails: &mut Trails) -> Vec<(StepId, Hit)> {
    let mut by_block = vec![Vec::new(); program.block_count()];
    solve(program, trails, &mut |block, state| {
        let hits = &mut by_block[block.index()];
        hits.clear();
        for step in program.steps(block) {
            advance(program, step, state, subtarget, &mut |hit| {
                // Races in LDS have a search of their own, which knows addresses.
                if hit.pending.claim.place != Place::Lds {
                    hits.push((step, hit));
                }
            });
        }
    });
    by_block.concat()
}

pub(super) fn advance(
    program: &Program,
    id: StepId,
    state: &mut State,
    subtarget: &Subtarget,
    hit: &mut dyn FnMut(Hit),
) {
    let effects = &program[id].effects;
    state.arrive(effects, subtarget, &mut |found| {
        hit(found);
        false
    });
    state.issue(&effects.tokens, Some(id), subtarget);
}

/// Makes one finding of the hits of a step that depend on the same doubt. They are sorted by that.
fn group_by_doubt(mut hits: Vec<Hit>, subtarget: &Subtarget) -> Vec<Kind> {
    let pushed_out: Vec<Hit> = hits.extract_if(.., |hit| hit.pending.is_pushed_out(subtarget)).collect();
    let mut missing_waits: Vec<MissingWait> =
        hits.chunk_by(|a, b| a.doubt == b.doubt).map(|hits| finding_of(hits, subtarget)).collect();
    // A sure error makes the FLAT warnings at the same step redundant. Its fix then covers them.
    if missing_waits.first().is_some_and(|first| first.doubt.is_none()) {
        let is_flat = |missing: &mut MissingWait| matches!(missing.doubt, Some(Doubt::Flat | Doubt::FlatInMemory));
        let flat: Vec<_> = missing_waits.extract_if(.., is_flat).collect();
        for likely in flat.iter().filter(|flat| flat.doubt != Some(Doubt::Flat) || tells_global_from_flat(subtarget)) {
            missing_waits[0].fix = missing_waits[0].fix.combine(likely.fix);
        }
    }
    if missing_waits.is_empty() {
        let sure = pushed_out.iter().find(|hit| hit.doubt.is_none());
        return sure.map(|&hit| Kind::Capacity(finding_of(&[hit], subtarget))).into_iter().collect();
    }
    missing_waits.into_iter().map(Kind::MissingWait).collect()
}

/// The first hit is the one to show.
fn finding_of(hits: &[Hit], subtarget: &Subtarget) -> MissingWait {
    let mut fix = Wait::NONE;
    for Hit { pending, .. } in hits {
        let stream = pending.claim.stream;
        fix.require(stream.counter(subtarget), pending.age.min(capacity(stream, subtarget) - 1).into());
    }
    let Hit { pending, touch, doubt } = hits[0];
    MissingWait {
        touch,
        producer: pending.producer,
        held: pending.claim.place,
        hold: pending.claim.hold,
        stream: pending.claim.stream,
        younger: pending.age.into(),
        doubt,
        fix,
        repeats: 0,
        trail: pending.trail,
    }
}
