//! Finds the missing waits: on each path, the first touch of what an operation holds.

use std::cmp::Reverse;

use super::finding::{Finding, Kind, MissingWait};
use super::fixpoint::{Solution, solve};
use super::folding::{fold_repeats, note_other_convention, tells_global_from_flat};
use super::hardware::{Doubt, Place};
use super::program::{Program, StepKind};
use super::state::{Hit, State, capacity};
use super::{States, StepId, feasible};
use crate::analysis::Trails;
use crate::analysis::values::Code;
use crate::ir::BlockId;
use crate::target::{Subtarget, Wait};

fn pass_through(program: &Program, block: BlockId, state: &mut State, subtarget: &Subtarget) {
    program.steps(block).for_each(|step| advance(program, step, state, subtarget, |_| {}));
}

/// What may be in flight at the end of each block.
pub fn states_at_exits(program: &Program, subtarget: &Subtarget) -> States {
    let mut exits = States::new(program.block_count());
    solve(program, |block, state| {
        pass_through(program, block, state, subtarget);
        let in_flight = state.0.iter().filter(|pending| !pending.is_pushed_out(subtarget));
        exits.set(block, &in_flight.copied().collect::<Vec<_>>());
    });
    exits
}

pub fn find(program: &Program, code: &Code) -> (Vec<Finding>, Trails) {
    let subtarget = code.subtarget;
    let Solution { starts, mut trails, .. } =
        solve(program, |block, state| pass_through(program, block, state, subtarget));

    let (mut findings, mut hits) = (Vec::new(), Vec::new());
    for &block in program.order() {
        let mut state = starts.get(block);
        for step in program.steps(block) {
            advance(program, step, &mut state, subtarget, |hit| hits.push((step, hit)));
            let about_itself = match program[step].kind {
                StepKind::Unknown => Some(Kind::Unknown),
                StepKind::HiddenBranch => Some(Kind::HiddenBranch),
                StepKind::Plain | StepKind::Wait | StepKind::Fence => None,
            };
            findings.extend(about_itself.map(|kind| Finding { step, kind }));
        }
    }
    // Races in LDS have a search of their own, which knows addresses.
    hits.retain(|(_, hit)| hit.pending.claim.place != Place::Lds);
    // What follows a branch in inline asm may not run, so its values cannot be trusted.
    if !findings.iter().any(|finding| matches!(finding.kind, Kind::HiddenBranch)) {
        feasible::confirm(program, code, &mut hits, &mut trails);
    }
    hits.sort_by_key(|(step, hit)| (*step, Reverse(hit.pending.producer)));
    for same in hits.chunk_by(|a, b| a.0 == b.0) {
        let kinds = group_by_doubt(same.iter().map(|(_, hit)| *hit).collect(), subtarget);
        findings.extend(kinds.into_iter().map(|kind| Finding { step: same[0].0, kind }));
    }
    findings.sort_by_key(|finding| finding.step);
    note_other_convention(program, &mut findings);
    fold_repeats(&mut findings, subtarget);
    (findings, trails)
}

pub(super) fn advance(
    program: &Program,
    id: StepId,
    state: &mut State,
    subtarget: &Subtarget,
    mut hit: impl FnMut(Hit),
) {
    let effects = &program[id].effects;
    state.arrive(effects, subtarget, |found| {
        hit(found);
        false
    });
    state.issue(&effects.tokens, Some(id), subtarget);
}

/// Makes one finding of the hits of a step that depend on the same doubt.
fn group_by_doubt(mut hits: Vec<Hit>, subtarget: &Subtarget) -> Vec<Kind> {
    let pushed_out: Vec<Hit> = hits.extract_if(.., |hit| hit.pending.is_pushed_out(subtarget)).collect();
    hits.sort_by_key(|hit| (hit.doubt, hit.pending.age));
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
