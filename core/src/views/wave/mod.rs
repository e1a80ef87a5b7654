//! The wave stepper as records. Each question runs the wave from its start, so no state is kept for it.

mod lanes;
mod moves;
mod queues;
mod rows;
mod timeline;
mod words;

pub use lanes::listed as lanes_in_words;
pub use timeline::timelines;

use std::cmp::Reverse;

use self::queues::queues;
use crate::analysis::values::{Plan, Trace};
use crate::audit::stepper::{self, Move, Script, Status, Workgroup};
use crate::audit::{Finding, Kind, Program, Step};
use crate::findings::Checked;
use crate::ir::InstId;
use crate::records::{RowKey, Wave};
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

    /// `None` if some of the function was not read, since that may change any value.
    fn plan(&self) -> Option<Plan<'a>> {
        let run = &self.machine.run;
        let function = run.before(self.version);
        let convention = self.machine.source.ir.function(&function.name).and_then(|it| it.calling_convention());
        let is_shader = convention.is_some_and(|name| !name.ends_with("_kernel"));
        (!function.has_gap).then(|| Plan::new(self.program.code(function, &run.target.subtarget), is_shader))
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
    let plan = course.plan();
    let mut group = Workgroup::new(course.wave().follow(plan.as_ref()));
    let script = Script::play(script, &mut group);
    let (wave, turn) = (group.wave(), group.turn as u32);
    let status = wave.status();
    let words = words::Words::new(&course, &group);
    let other_queues = group.other().map_or_else(Vec::new, |(number, other)| {
        let finish = |moves: Vec<Move>| {
            script.then([Move::Switch(number as u32)].into_iter().chain(moves).chain([Move::Switch(turn)]))
        };
        queues(other, &words, &finish).into_iter().filter(|queue| !queue.operations.is_empty()).collect()
    });
    let pick = |number| script.then((number != turn).then_some(Move::Switch(number)));
    let room = Script::MAX_MOVES - script.0.len();
    let then = |moves: Vec<Move>| (1..=room).contains(&moves.len()).then(|| script.then(moves));
    let known_way = wave.known_way().map(|(number, _)| number);
    let ways = (0..).zip(wave.ways()).filter(|&(way, _)| matches!(status, Status::Choosing) && Some(way) != known_way);
    let mut unwritten: Vec<_> = wave.in_flight.iter().flat_map(|operation| words.results(operation)).collect();
    unwritten.dedup();
    let lanes = lanes::lanes(&group, &words, &script);
    let has_own_lanes = lanes.is_some() && plan.as_ref().is_some_and(|plan| plan.has_ids);
    let is_stalled = matches!(status, Status::Stalled(..));
    Wave {
        listing: rows::rows(&course, &group, &words),
        status: words.status(lanes.as_ref()),
        is_stalled: is_stalled || matches!(status, Status::AtBarrier),
        stalled_at: if is_stalled { wave.next().map(|step| course.program[step].inst.into()) } else { None },
        lanes,
        queues: queues(wave, &words, &|moves| script.then(moves)),
        unwritten,
        collisions: wave.collisions.iter().map(|collision| words.collision(collision)).collect(),
        has_new_race: moves::has_new_race(wave),
        moves: script.0.len() as u32,
        back: script.back(wave.moves_for_caller.max(1)).map(|earlier| earlier.to_string()),
        step: then(moves::step(&group)),
        run: then(moves::run(group.clone(), room)),
        play: then(moves::play(&group)),
        ways: ways.map(|(way, &block)| (words.block(block), script.then([Move::Take(way)]))).collect(),
        second_wave: if group.other().is_none() { with_second_wave(&course, &script, has_own_lanes) } else { None },
        waves: if group.other().is_some() { vec![pick(0), pick(1)] } else { Vec::new() },
        number: turn,
        other_queues,
    }
}

/// Each instruction that the first wave runs until it comes to an open branch, with `exec` before it if that is known.
pub fn exec_trail(machine: &Machine, after: bool) -> Vec<(InstId, Option<u64>)> {
    let course = Course::new(machine, after);
    let plan = course.plan();
    let (mut group, mut trail) = (Workgroup::new(course.wave().follow(plan.as_ref())), Vec::new());
    for _ in 0..Script::MAX_MOVES {
        let wave = group.wave();
        let Some(next) = wave.own_move() else { break };
        if let Some(step) = wave.next()
            && !matches!(wave.status(), Status::Stalled(..))
        {
            let exec = wave.trace.as_ref().map(Trace::exec).filter(|exec| exec.unknown == 0);
            trail.push((course.program[step].inst, exec.map(|exec| exec.on)));
        }
        group.play(next);
    }
    trail
}

/// The script with a second wave, if that has lanes of its own or a barrier to meet at. The first wave goes back to
/// before it passed one.
fn with_second_wave(course: &Course, script: &Script, has_own_lanes: bool) -> Option<String> {
    let wave = course.wave();
    let is_barrier = |step: &Step| step.instruction(wave.function).opcode.is_barrier_start();
    if !has_own_lanes && !course.program.all_steps().any(is_barrier) {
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
    let audit = checked.audit;
    let at_row = audit.findings.iter().filter(|found| RowKey::from(audit.program[found.step].inst) == row);
    let mut at_row: Vec<&Finding> = at_row.collect();
    at_row.sort_by_cached_key(|found| (Reverse(found.severity()), !matches!(found.kind, Kind::Lds(_))));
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
