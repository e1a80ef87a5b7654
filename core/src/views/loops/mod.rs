//! What each loop costs, as records.

mod mix;
mod study;
mod words;

use std::cmp::Reverse;

use self::study::Study;
use crate::analysis::{Limit, Usage};
use crate::explain::counted;
use crate::findings::offsets::Locator;
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::llvm_ir::Facts;
use crate::pipeline::{self, Basis, Options, Pass, Run, Target};
use crate::progress::{Milestone, Nth, Task};
use crate::records::{FileLoops, FunctionLoops, Latencies, Resources};
use crate::syntax;
use crate::target::{Counter, op};
use crate::timing::{SteadyState, Timed, Trip, Trips};
use crate::versions::machine::Machine;
use crate::workspace::Workspace;

/// Each loop and each of its waits has a record of about a kilobyte, and a wait has one for each loop round it. So a
/// text gets this many records, and one more for each [`BYTES_PER_RECORD`] of it.
const RECORDS: usize = 30_000;
const BYTES_PER_RECORD: usize = 200;

/// The function to time, and how it came about.
struct Subject<'a> {
    function: &'a Function,
    target: &'a Target,
    ir: &'a Facts,
    passes: Vec<Pass>,
}

/// Times each function as the passes of `options` leave it. If they name none, allocated MIR that has no waits yet gets
/// llc's.
pub fn of_file(text: &str, options: &Options, latencies: Latencies) -> FileLoops {
    options.monitor.start_reading(text);
    let (mut source, mut diagnostics) = pipeline::machine_code(syntax::read_in(text, &options.environment()), options);
    let count = source.functions.len();
    if count == 0 && diagnostics.iter().all(|known| known.severity != Severity::Error) {
        diagnostics.push(Diagnostic::error(Span::default(), "there is no code to time"));
    }
    let (mut functions, mut room) = (Vec::new(), RECORDS + text.len() / BYTES_PER_RECORD);
    for (index, mut function) in std::mem::take(&mut source.functions).into_iter().enumerate() {
        options.monitor.reach(Milestone::Function(Nth::new(index, count)));
        let candidates = if lacks_waits(&function) { Pass::all().collect() } else { Vec::new() };
        let options = Options { candidates, ..options.clone() };
        let passes = options.passes_for(&function);
        if let Some(target) = pipeline::run_passes(&source, &mut function, &options, &mut diagnostics) {
            options.monitor.start(Task::Loops, function.id_count());
            let subject = Subject { function: &function, target: &target, ir: &source.ir, passes };
            functions.push(of_function(&subject, latencies, &mut room));
        }
    }
    FileLoops { functions, diagnostics: Locator::new(text, false).diagnostics(&diagnostics) }
}

/// The wait pass leaves no soft wait, and before it only an intrinsic gives a hard one.
fn lacks_waits(function: &Function) -> bool {
    let opcodes = || function.all_insts().map(|id| function[id].opcode);
    let is_hard_wait =
        |opcode| opcode == op::S_WAITCNT || Counter::WAITCNT.iter().any(|counter| counter.wait_opcode() == opcode);
    !function.has_virtual_registers() && (opcodes().any(|opcode| opcode.is_soft_wait()) || !opcodes().any(is_hard_wait))
}

/// The name of the function with the costliest loop, of those that are timed before `is_late` says to stop.
pub fn costliest_function(workspace: &Workspace, latencies: Latencies, is_late: &dyn Fn() -> bool) -> Option<String> {
    let costliest = |at: usize| {
        let session = workspace.run_aside(at)?;
        let Machine { run, source, .. } = session.machine()?;
        let timed = Timed::new(run.result(), &run.target.subtarget, &source.ir, latencies);
        let cycles = Trips::new(&timed).all().map(|trip| cycles_of(&timed, trip)).max()?;
        Some((Reverse(cycles), at, run.result().name.clone()))
    };
    (0..workspace.function_count()).take_while(|_| !is_late()).filter_map(costliest).min().map(|(.., name)| name)
}

fn cycles_of(timed: &Timed, trip: &Trip) -> u64 {
    SteadyState::of(timed, &timed.steps(&trip.blocks)).cycles
}

/// The loops of a run's result.
pub fn of_run(run: &Run, ir: &Facts, latencies: Latencies) -> FunctionLoops {
    run.start(Task::Loops);
    let passes = run.stages.iter().map(|stage| stage.pass).collect();
    of_function(&Subject { function: run.result(), target: &run.target, ir, passes }, latencies, &mut { RECORDS })
}

/// `room` is how many records may yet be made. The costliest loop is listed whatever that is.
fn of_function(subject: &Subject, latencies: Latencies, room: &mut usize) -> FunctionLoops {
    let (function, subtarget) = (subject.function, &subject.target.subtarget);
    let timed = Timed::new(function, subtarget, subject.ir, latencies);
    let trips = Trips::new(&timed);
    let mut ranked: Vec<&Trip> = trips.all().collect();
    ranked.sort_by_cached_key(|trip| Reverse(cycles_of(&timed, trip)));
    let (mut study, mut loops) = (Study::new(&timed, &trips), Vec::new());
    for trip in &ranked {
        if *room == 0 && !loops.is_empty() {
            break;
        }
        let record = study.record(trip, *room);
        *room = room.saturating_sub(1 + record.waits.len());
        loops.push(record);
    }

    let (is_understood, is_virtual) = (function.is_understood(), timed.has_virtual_registers);
    let unlisted = ranked.len() - loops.len();
    let passes: Vec<_> = subject.passes.iter().map(|pass| pass.name).collect();
    let notes = [
        (!is_understood)
            .then(|| "Some code was skipped or not understood, so these figures are incomplete.".to_owned()),
        (subject.target.basis == Basis::Default)
            .then(|| format!("Nothing names the GPU, so it is taken to be {}.", subtarget.gpu())),
        (!passes.is_empty()).then(|| format!("This is the code after {}.", passes.join(", "))),
        is_virtual.then(|| "Its registers are not allocated yet.".to_owned()),
        (trips.too_deep > 0)
            .then(|| format!("The nest is too deep to time {}.", counted(trips.too_deep, "outer loop"))),
        (unlisted > 0).then(|| format!("The list is too long, and leaves out {}.", counted(unlisted, "cheaper loop"))),
    ];
    FunctionLoops {
        name: function.name.clone(),
        gpu: subtarget.gpu().name().to_owned(),
        issue: timed.issue,
        resources: (!is_virtual).then(|| resources(&timed)),
        loops,
        complete: is_understood && trips.too_deep == 0 && unlisted == 0 && study.lists_every_wait,
        notes: notes.into_iter().flatten().collect(),
    }
}

fn resources(timed: &Timed) -> Resources {
    let Usage { vgprs, agprs, sgprs, lds_bytes, occupancy, limit } =
        Usage::of(timed.function, timed.subtarget, timed.ir);
    let name = |limit| match limit {
        Limit::Lds => "LDS",
        Limit::Vgprs => "VGPRs",
        Limit::Sgprs => "SGPRs",
        Limit::GroupSize => "the work-group size",
    };
    let (max_occupancy, limited_by) = (timed.subtarget.max_waves(), limit.map(|limit| name(limit).to_owned()));
    Resources { vgprs, agprs, sgprs, lds_bytes, occupancy, max_occupancy, limited_by }
}
