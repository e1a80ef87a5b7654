//! The wave stepper as records. Each question runs the wave from its start, so no state is kept for it.

mod rows;
mod timeline;
mod words;

pub use timeline::timelines;

use std::collections::BTreeSet;

use crate::audit::stepper::{self, Move, Operation, Script, Status};
use crate::audit::{Kind, Program};
use crate::findings::Checked;
use crate::records::{RowKey, Wave, WaveOperation, WaveQueue};
use crate::target::Counter;
use crate::versions::machine::Machine;

/// One version of the function that is shown, ready for a wave.
struct Course<'a> {
    machine: &'a Machine,
    version: usize,
    program: &'a Program,
}

impl<'a> Course<'a> {
    fn new(machine: &'a Machine, after: bool) -> Self {
        let version = if after { machine.run.stages.len() } else { 0 };
        Self { machine, version, program: machine.program(version) }
    }

    fn wave(&self) -> stepper::Wave<'_> {
        let run = &self.machine.run;
        stepper::Wave::new(run.before(self.version), self.program, &run.target.subtarget)
    }
}

/// A wave in the function that is shown, before the passes or after them, once it has made a script's moves.
/// Moves that are no longer possible are dropped.
pub fn wave(machine: &Machine, after: bool, script: &str) -> Wave {
    let course = Course::new(machine, after);
    let mut wave = course.wave();
    let script = Script::play(script, &mut wave);
    let status = wave.status();
    let words = words::Words::new(&course, &wave);
    let can_step = matches!(status, Status::Ready(_) | Status::Stalled(..)) && script.0.len() < Script::MAX_MOVES;
    let ways = (0..).zip(wave.ways()).filter(|_| matches!(status, Status::Choosing));
    let mut unwritten: Vec<_> = wave.in_flight.iter().flat_map(|operation| words.results(operation)).collect();
    unwritten.dedup();
    Wave {
        listing: rows::rows(&course, &wave, &words),
        status: words.status(),
        is_stalled: matches!(status, Status::Stalled(..)),
        queues: queues(&wave, &words, &script),
        unwritten,
        collisions: wave.collisions.iter().map(|collision| words.collision(collision)).collect(),
        moves: script.0.len() as u32,
        back: script.0.split_last().map(|(_, earlier)| Script(earlier.to_vec()).to_string()),
        step: can_step.then(|| script.then([Move::Step])),
        run: can_step.then(|| script.then(vec![Move::Step; steps_to_next_event(wave.clone())])),
        ways: ways.map(|(way, &block)| (words.block(block), script.then([Move::Take(way)]))).collect(),
    }
}

/// The script that makes a missing wait show. `row` is the finding's.
pub fn replay(machine: &Machine, after: bool, row: RowKey) -> Option<String> {
    let run = &machine.run;
    let checked = Checked::new(run, if after { run.stages.len() } else { 0 }).ok()?;
    let audit = &checked.audit;
    let at_row = audit.findings.iter().filter(|found| RowKey::from(audit.program[found.step].inst) == row);
    let missing_waits = at_row.filter_map(|found| {
        if let Kind::MissingWait(missing) = &found.kind { Some((found.step, missing)) } else { None }
    });
    let (at_risk, missing) = missing_waits.min_by_key(|(_, missing)| missing.doubt)?;
    let wave = stepper::Wave::new(checked.function, &audit.program, &run.target.subtarget);
    stepper::replay(wave, &audit.path(missing), missing.producer, at_risk).map(|script| script.to_string())
}

/// How many steps lead to the next collision, branch or new stall.
fn steps_to_next_event(mut wave: stepper::Wave) -> usize {
    let mut steps = 0;
    while steps < Script::MAX_MOVES && wave.play(Move::Step) {
        steps += 1;
        let has_just_stalled = wave.finished.is_empty() && matches!(wave.status(), Status::Stalled(..));
        if has_just_stalled || !wave.collisions.is_empty() {
            break;
        }
    }
    steps
}

/// A queue for each counter that the function uses, or that has something in it.
fn queues(wave: &stepper::Wave, words: &words::Words, script: &Script) -> Vec<WaveQueue> {
    let steps = wave.function.blocks().flat_map(|block| wave.program.steps(block));
    let tokens = steps.flat_map(|step| &wave.program[step].effects.tokens);
    let tokens = tokens.chain(wave.in_flight.iter().map(|operation| &operation.token));
    let used: BTreeSet<Counter> = tokens.map(|token| token.stream.counter(wave.subtarget)).collect();

    let entry = |operation: &Operation| WaveOperation {
        key: operation.serial,
        label: words.label(operation),
        opcode: words.opcode(operation),
        line: operation.producer.map(|step| words.line(step)),
        finish: wave.can_finish(operation).then(|| script.then([Move::Finish(operation.serial)])),
    };
    let record = |counter: Counter| {
        let operations: Vec<_> =
            wave.in_flight.iter().filter(|operation| operation.counter == counter).map(entry).collect();
        let limits = wave.next().into_iter().flat_map(|step| wave.limits(step));
        let binding =
            limits.filter(|stall| stall.counter == counter && (!stall.is_full || wave.count(counter) > stall.limit));
        WaveQueue {
            counter: counter.name(wave.subtarget).to_owned(),
            limit: binding.map(|stall| stall.limit).min(),
            in_order: operations.iter().filter(|operation| operation.finish.is_some()).count() <= 1,
            operations,
        }
    };
    used.into_iter().map(record).collect()
}
