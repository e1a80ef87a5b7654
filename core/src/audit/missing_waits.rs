//! Finds the races: on each path, the first touch of what an operation holds.

use super::finding::{Finding, Kind, Race};
use super::fixpoint::{Solution, solve};
use super::flight::{Flight, Hit, Pending};
use super::hardware::Doubt;
use super::path::Trails;
use super::program::{Program, StepId, StepKind};
use crate::ir::BlockId;
use crate::sort::Sorted;
use crate::target::{Feature, Subtarget, Wait};

fn pass_through(program: &Program, block: BlockId, flight: &mut Flight, subtarget: &Subtarget) {
    program.steps(block).for_each(|step| advance(program, step, flight, subtarget, |_| {}));
}

/// What may be in flight at the end of each block.
pub fn in_flight_at_exits(program: &Program, subtarget: &Subtarget) -> Vec<Vec<Pending>> {
    let mut exits = vec![Vec::new(); program.block_count()];
    solve(program, |block, flight| {
        pass_through(program, block, flight, subtarget);
        exits[block.index()] = flight.0.iter().filter(|pending| !pending.is_pushed_out(subtarget)).copied().collect();
    });
    exits
}

pub fn find(program: &Program, subtarget: &Subtarget) -> (Vec<Finding>, Trails) {
    let Solution { mut starts, trails, .. } =
        solve(program, |block, flight| pass_through(program, block, flight, subtarget));

    let mut findings = Vec::new();
    for &block in program.order() {
        let mut flight = std::mem::take(&mut starts[block.index()]);
        for step in program.steps(block) {
            let mut hits = Vec::new();
            advance(program, step, &mut flight, subtarget, |hit| hits.push(hit));
            let about_itself = match program[step].kind {
                StepKind::Unknown => Some(Kind::Unknown),
                StepKind::HiddenBranch => Some(Kind::HiddenBranch),
                StepKind::Plain | StepKind::Wait => None,
            };
            findings.extend(about_itself.into_iter().chain(judge(hits, subtarget)).map(|kind| Finding { step, kind }));
        }
    }
    findings.order_by_key(|finding| finding.step);
    fold_repeats(&mut findings, Doubt::Caller);
    if !tells_global_from_flat(subtarget) {
        fold_repeats(&mut findings, Doubt::Flat);
    }
    (findings, trails)
}

fn advance(program: &Program, id: StepId, flight: &mut Flight, subtarget: &Subtarget, mut hit: impl FnMut(Hit)) {
    let effects = &program[id].effects;
    if !effects.wait.is_empty() {
        flight.0.retain(|pending| pending.retired_by(&effects.wait, subtarget).is_none());
    }
    flight.stall(effects, subtarget);
    flight.touch(effects, |found| {
        hit(found);
        false
    });
    flight.issue(&effects.tokens, Some(id), subtarget);
}

/// Without global instructions, compilers use FLAT ones for all of memory, and most never reach LDS.
fn tells_global_from_flat(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::FlatGlobalInsts)
}

/// Makes one finding of the hits of a step that hang on the same doubt.
fn judge(mut hits: Vec<Hit>, subtarget: &Subtarget) -> Vec<Kind> {
    let pushed_out: Vec<Hit> = hits.extract_if(.., |hit| hit.pending.is_pushed_out(subtarget)).collect();
    hits.order_by_key(|hit| (hit.doubt, hit.pending.age));
    let mut races: Vec<Race> = hits.chunk_by(|a, b| a.doubt == b.doubt).map(|hits| race(hits, subtarget)).collect();
    // What is wrong wherever a FLAT access goes needs no warning besides, and its fix should hold wherever it goes.
    if let [sure @ Race { doubt: None, .. }, flat @ Race { doubt: Some(Doubt::Flat), .. }, ..] = &mut races[..] {
        if tells_global_from_flat(subtarget) {
            sure.fix = sure.fix.combine(flat.fix);
        }
        races.remove(1);
    }
    if races.is_empty() {
        let sure = pushed_out.iter().find(|hit| hit.doubt.is_none());
        return sure.map(|&hit| Kind::Capacity(race(&[hit], subtarget))).into_iter().collect();
    }
    races.into_iter().map(Kind::Race).collect()
}

/// The first hit is the one to show.
fn race(hits: &[Hit], subtarget: &Subtarget) -> Race {
    let mut fix = Wait::NONE;
    for Hit { pending, .. } in hits {
        if let Some(counter) = pending.claim.stream.waitcnt_counter(subtarget) {
            fix.require(counter, u32::from(pending.age).min(counter.max(subtarget) - 1));
        }
    }
    let Hit { pending, touch, doubt } = hits[0];
    Race {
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

/// Keeps the first race that hangs on `doubt`, and counts the others in it.
fn fold_repeats(findings: &mut Vec<Finding>, doubt: Doubt) {
    let hangs = |finding: &Finding| matches!(&finding.kind, Kind::Race(race) if race.doubt == Some(doubt));
    let Some(first) = findings.iter().position(hangs) else { return };
    let repeats = findings.extract_if(first + 1.., |finding| hangs(finding)).count();
    if let Kind::Race(race) = &mut findings[first].kind {
        race.repeats = repeats as u32;
    }
}
