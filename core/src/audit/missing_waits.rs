//! Finds the missing waits: on each path, the first touch of what an operation holds.

use super::StepId;
use super::finding::{Finding, Kind, MissingWait};
use super::fixpoint::{Solution, solve};
use super::hardware::Doubt;
use super::path::Trails;
use super::program::{Program, StepKind};
use super::state::{Hit, Pending, State};
use crate::ir::BlockId;
use crate::target::{Feature, Subtarget, Wait};

fn pass_through(program: &Program, block: BlockId, state: &mut State, subtarget: &Subtarget) {
    program.steps(block).for_each(|step| advance(program, step, state, subtarget, |_| {}));
}

/// What may be in flight at the end of each block.
pub fn in_flight_at_exits(program: &Program, subtarget: &Subtarget) -> Vec<Vec<Pending>> {
    let mut exits = vec![Vec::new(); program.block_count()];
    solve(program, |block, state| {
        pass_through(program, block, state, subtarget);
        exits[block.index()] = state.0.iter().filter(|pending| !pending.is_pushed_out(subtarget)).copied().collect();
    });
    exits
}

pub fn find(program: &Program, subtarget: &Subtarget) -> (Vec<Finding>, Trails) {
    let Solution { mut starts, trails, .. } =
        solve(program, |block, state| pass_through(program, block, state, subtarget));

    let mut findings = Vec::new();
    for &block in program.order() {
        let mut state = std::mem::take(&mut starts[block.index()]);
        for step in program.steps(block) {
            let mut hits = Vec::new();
            advance(program, step, &mut state, subtarget, |hit| hits.push(hit));
            let about_itself = match program[step].kind {
                StepKind::Unknown => Some(Kind::Unknown),
                StepKind::HiddenBranch => Some(Kind::HiddenBranch),
                StepKind::Plain | StepKind::Wait => None,
            };
            findings.extend(
                about_itself.into_iter().chain(group_by_doubt(hits, subtarget)).map(|kind| Finding { step, kind }),
            );
        }
    }
    findings.sort_by_key(|finding| finding.step);
    fold_repeats(&mut findings, Doubt::Caller);
    if !tells_global_from_flat(subtarget) {
        fold_repeats(&mut findings, Doubt::Flat);
    }
    (findings, trails)
}

fn advance(program: &Program, id: StepId, state: &mut State, subtarget: &Subtarget, mut hit: impl FnMut(Hit)) {
    let effects = &program[id].effects;
    if !effects.wait.is_empty() {
        state.0.retain(|pending| pending.retired_by(&effects.wait, subtarget).is_none());
    }
    state.stall(effects, subtarget);
    state.touch(effects, |found| {
        hit(found);
        false
    });
    state.issue(&effects.tokens, Some(id), subtarget);
}

/// Without global instructions, compilers use FLAT ones for all of memory, and most never reach LDS.
fn tells_global_from_flat(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::FlatGlobalInsts)
}

/// Makes one finding of the hits of a step that depend on the same doubt.
fn group_by_doubt(mut hits: Vec<Hit>, subtarget: &Subtarget) -> Vec<Kind> {
    let pushed_out: Vec<Hit> = hits.extract_if(.., |hit| hit.pending.is_pushed_out(subtarget)).collect();
    hits.sort_by_key(|hit| (hit.doubt, hit.pending.age));
    let mut missing_waits: Vec<MissingWait> =
        hits.chunk_by(|a, b| a.doubt == b.doubt).map(|hits| finding_of(hits, subtarget)).collect();
    // A sure error makes the FLAT warning at the same step redundant. Its fix then covers both.
    if let [sure @ MissingWait { doubt: None, .. }, flat @ MissingWait { doubt: Some(Doubt::Flat), .. }, ..] =
        &mut missing_waits[..]
    {
        if tells_global_from_flat(subtarget) {
            sure.fix = sure.fix.combine(flat.fix);
        }
        missing_waits.remove(1);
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
        if let Some(counter) = pending.claim.stream.waitcnt_counter(subtarget) {
            fix.require(counter, u32::from(pending.age).min(counter.max(subtarget) - 1));
        }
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

/// Keeps the first finding that depends on `doubt`, and counts the others in it.
fn fold_repeats(findings: &mut Vec<Finding>, doubt: Doubt) {
    let depends =
        |finding: &Finding| matches!(&finding.kind, Kind::MissingWait(missing) if missing.doubt == Some(doubt));
    let Some(first) = findings.iter().position(depends) else { return };
    let repeats = findings.extract_if(first + 1.., |finding| depends(finding)).count();
    if let Kind::MissingWait(missing) = &mut findings[first].kind {
        missing.repeats = repeats as u32;
    }
}
