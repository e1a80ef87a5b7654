//! The wave stepper as records. Each question runs the wave from its start, so no state is kept for it.

mod rows;
mod timeline;
mod words;

pub use timeline::timelines;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::audit::stepper::{self, Move, Operation, Script, Status, Workgroup};
use crate::audit::{Finding, Kind, Program};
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
    let mut group = Workgroup::new(course.wave());
    let script = Script::play(script, &mut group);
    let (wave, turn) = (group.wave(), group.turn as u32);
    let status = wave.status();
    let words = words::Words::new(&course, &group);
    let other_queues = group.other().map_or_else(Vec::new, |(number, other)| {
        let finish = |serial| script.then([Move::Switch(number as u32), Move::Finish(serial), Move::Switch(turn)]);
        queues(other, &words, &finish).into_iter().filter(|queue| !queue.operations.is_empty()).collect()
    });
    let pick = |number| script.then((number != turn).then_some(Move::Switch(number)));
    let can_step = matches!(status, Status::Ready(_) | Status::Stalled(..)) && script.0.len() < Script::MAX_MOVES;
    let ways = (0..).zip(wave.ways()).filter(|_| matches!(status, Status::Choosing));
    let mut unwritten: Vec<_> = wave.in_flight.iter().flat_map(|operation| words.results(operation)).collect();
    unwritten.dedup();
    Wave {
        listing: rows::rows(&course, &group, &words),
        status: words.status(),
        is_stalled: matches!(status, Status::Stalled(..) | Status::AtBarrier),
        queues: queues(wave, &words, &|serial| script.then([Move::Finish(serial)])),
        unwritten,
        collisions: wave.collisions.iter().map(|collision| words.collision(collision)).collect(),
        moves: script.0.len() as u32,
        back: script.back().map(|earlier| earlier.to_string()),
        step: can_step.then(|| script.then([Move::Step])),
        run: can_step.then(|| script.then(vec![Move::Step; steps_to_next_event(group.clone())])),
        ways: ways.map(|(way, &block)| (words.block(block), script.then([Move::Take(way)]))).collect(),
        second_wave: if group.other().is_none() { with_second_wave(&course, &script) } else { None },
        waves: if group.other().is_some() { vec![pick(0), pick(1)] } else { Vec::new() },
        number: turn,
        other_queues,
    }
}

/// The script with a second wave, if there is a barrier to meet at. The first wave goes back to before it passed one.
fn with_second_wave(course: &Course, script: &Script) -> Option<String> {
    let wave = course.wave();
    let mut steps = wave.function.blocks().flat_map(|block| course.program.steps(block));
    if !steps.any(|step| wave.inst(step).opcode.is_barrier_start()) {
        return None;
    }
    let mut group = Workgroup::new(wave);
    let kept = script.0.iter().copied().take_while(|&made| group.play(made) && group.can_grow());
    Some(Script(kept.collect()).then([Move::Switch(1), Move::Switch(0)]))
}

/// The script that makes a race show. `row` is the finding's.
pub fn replay(machine: &Machine, after: bool, row: RowKey) -> Option<String> {
    let run = &machine.run;
    let checked = Checked::new(run, if after { run.stages.len() } else { 0 }).ok()?;
    let audit = &checked.audit;
    let at_row = audit.findings.iter().filter(|found| RowKey::from(audit.program[found.step].inst) == row);
    let mut at_row: Vec<&Finding> = at_row.collect();
    at_row.sort_by_key(|found| (Reverse(found.severity()), !matches!(found.kind, Kind::Lds(_))));
    let course = Course::new(machine, after);
    let script = at_row.iter().find_map(|found| match &found.kind {
        Kind::MissingWait(missing) => {
            stepper::replay(course.wave(), &audit.path(missing), missing.producer, found.step)
        }
        Kind::Lds(race) => {
            let conflict = race.youngest();
            stepper::replay_lds(course.wave(), &audit.blocks(Some(conflict.first), conflict.trail), conflict)
        }
        _ => None,
    });
    script.map(|script| script.to_string())
}

/// How many steps lead to the next collision, branch, new stall or closed barrier.
fn steps_to_next_event(mut group: Workgroup) -> usize {
    let mut steps = 0;
    while steps < Script::MAX_MOVES && group.play(Move::Step) {
        steps += 1;
        let wave = group.wave();
        let has_just_stalled = wave.finished.is_empty() && matches!(wave.status(), Status::Stalled(..));
        if has_just_stalled || !wave.collisions.is_empty() {
            break;
        }
    }
    steps
}

/// A queue for each counter that the function uses, or that has something in it.
fn queues(wave: &stepper::Wave, words: &words::Words, finish: &dyn Fn(u32) -> String) -> Vec<WaveQueue> {
    let steps = wave.function.blocks().flat_map(|block| wave.program.steps(block));
    let tokens = steps.flat_map(|step| &wave.program[step].effects.tokens);
    let tokens = tokens.chain(wave.in_flight.iter().map(|operation| &operation.token));
    let used: BTreeSet<Counter> = tokens.map(|token| token.stream.counter(wave.subtarget)).collect();

    let entry = |operation: &Operation| WaveOperation {
        key: operation.serial,
        label: words.label(operation),
        opcode: words.opcode(operation),
        line: operation.producer.map(|step| words.line(step)),
        finish: wave.can_finish(operation).then(|| finish(operation.serial)),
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
