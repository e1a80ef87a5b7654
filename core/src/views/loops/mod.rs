//! What each loop costs, as records.

mod mix;
mod words;

use std::cmp::Reverse;

use self::words::Words;
use crate::analysis::{Limit, Usage};
use crate::audit::{StepId, StepKind};
use crate::explain::counted;
use crate::findings::offsets::Locator;
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::llvm_ir::Facts;
use crate::pipeline::{self, Basis, Options, Pass, Run};
use crate::records::{FileLoops, FunctionLoops, Latencies, Loop, LoopWait, Resources, Share};
use crate::syntax;
use crate::target::{Counter, Prop, op};
use crate::timing::{Advice, Adviser, Needs, Nops, SteadyState, Timed, Trip, Trips, is_nop};
use crate::workspace::Workspace;

/// Times each function as the passes of `options` leave it. If they name none, allocated MIR that has no waits yet gets
/// llc's.
pub fn of_file(text: &str, options: &Options, latencies: Latencies) -> FileLoops {
    let (source, mut diagnostics) = pipeline::machine_code(syntax::read_in(text, &options.environment()), options);
    if source.functions.is_empty() && diagnostics.iter().all(|known| known.severity != Severity::Error) {
        diagnostics.push(Diagnostic::error(Span::default(), "there is no code to time"));
    }
    let mut functions = Vec::new();
    for function in &source.functions {
        let candidates = if lacks_waits(function) { Pass::all().collect() } else { Vec::new() };
        let mut options = Options { candidates, ..options.clone() };
        options.passes = Some(options.passes_for(function));
        match pipeline::run_function(&source, function, &options) {
            Ok(run) => {
                functions.push(of_run(&run, &source.ir, latencies));
                diagnostics.extend(run.diagnostics);
                diagnostics.extend(run.stages.into_iter().flat_map(|stage| stage.diagnostics));
            }
            Err(errors) => diagnostics.extend(errors),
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
        let machine = session.machine()?;
        let function = of_run(&machine.run, &machine.source.ir, latencies);
        Some((Reverse(function.loops.first()?.cycles), at, function.name))
    };
    (0..workspace.function_count()).take_while(|_| !is_late()).filter_map(costliest).min().map(|(.., name)| name)
}

/// The loops of a run's result.
pub fn of_run(run: &Run, ir: &Facts, latencies: Latencies) -> FunctionLoops {
    let (function, subtarget) = (run.result(), &run.target.subtarget);
    let timed = Timed::new(function, subtarget, ir, latencies);
    let trips = Trips::new(&timed);
    let mut study =
        Study { timed: &timed, adviser: Adviser::new(&timed, &trips), nops: None, words: Words::new(&timed) };
    let mut loops: Vec<Loop> = trips.all().map(|trip| study.record(trip)).collect();
    loops.sort_by_key(|each| Reverse(each.cycles));

    let (is_understood, is_virtual) = (function.is_understood(), function.has_virtual_registers());
    let passes: Vec<_> = run.stages.iter().map(|stage| stage.pass.name).collect();
    let notes = [
        (!is_understood)
            .then(|| "Some code was skipped or not understood, so these figures are incomplete.".to_owned()),
        (run.target.basis == Basis::Default)
            .then(|| format!("Nothing names the GPU, so it is taken to be {}.", subtarget.gpu())),
        (!passes.is_empty()).then(|| format!("This is the code after {}.", passes.join(", "))),
        is_virtual.then(|| "Its registers are not allocated yet.".to_owned()),
        (trips.too_deep > 0)
            .then(|| format!("The nest is too deep to time {}.", counted(trips.too_deep, "outer loop"))),
    ];
    FunctionLoops {
        name: function.name.clone(),
        gpu: subtarget.gpu().name().to_owned(),
        issue: timed.issue,
        resources: (!is_virtual).then(|| resources(&timed)),
        loops,
        complete: is_understood && trips.too_deep == 0,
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

/// What the loops of one function share.
struct Study<'a> {
    timed: &'a Timed<'a>,
    adviser: Adviser<'a>,
    /// Made for the first nop.
    nops: Option<Nops<'a>>,
    words: Words<'a>,
}

impl Study<'_> {
    fn record(&mut self, trip: &Trip) -> Loop {
        let timed = self.timed;
        let steps = timed.steps(&trip.blocks);
        let steady = SteadyState::of(timed, &steps);
        let delayed = |by_nops: bool| {
            let delays = steps.iter().zip(&steady.delays).filter(|(step, _)| is_nop(timed.inst(**step)) == by_nops);
            delays.map(|(_, delay)| delay.cycles).sum()
        };
        let time = [
            ("issuing", steady.issuing),
            ("waiting for the matrix unit", steady.for_units),
            ("waiting for ALU results", steady.for_operands),
            ("waiting for memory", delayed(false)),
            ("in nops", delayed(true)),
        ];
        let calls = steps.iter().any(|&step| timed.inst(step).has(Prop::CALL));
        let notes = [
            (trip.blocks_left_out > 0).then(|| {
                format!("This is its costliest path, which leaves out {}.", counted(trip.blocks_left_out, "block"))
            }),
            trip.has_inner_loop.then(|| "Each loop within it counts with one trip.".to_owned()),
            calls.then(|| "The time in the functions that it calls is left out.".to_owned()),
        ];
        Loop {
            header: self.words.header(trip.blocks[0], &steps),
            cycles: steady.cycles,
            time: time.into_iter().map(|(name, amount)| Share { name: name.to_owned(), amount }).collect(),
            mix: mix::of(timed, &steps),
            waits: self.waits(trip, &steps, &steady),
            notes: notes.into_iter().flatten().collect(),
        }
    }

    fn waits(&mut self, trip: &Trip, steps: &[StepId], steady: &SteadyState) -> Vec<LoopWait> {
        let (timed, words) = (self.timed, &self.words);
        let needs = Needs::new(timed, steps);
        let mut waits = Vec::new();
        for (position, (&step, delay)) in steps.iter().zip(&steady.delays).enumerate() {
            let need = needs.behind(position, delay);
            let is_wait =
                timed.program[step].kind == StepKind::Wait || timed.inst(step).has(Prop::SOPP) && need.is_some();
            let cause = if is_nop(timed.inst(step)) {
                words.nop(self.nops.get_or_insert_with(|| Nops::new(timed)).hazard(steps, position))
            } else if is_wait || delay.cycles > 0 {
                words.cause(delay, need)
            } else {
                continue;
            };
            let advised = need.filter(|_| delay.cycles > 0);
            let advice = advised.and_then(|need| self.adviser.advise(trip.blocks[0], steps, need));
            let wait =
                LoopWait { row: words.row(step), text: words.text(step), stall: delay.cycles, cause, advice: None };
            waits.push((wait, advice));
        }
        waits.sort_by_key(|(wait, _)| Reverse(wait.stall));

        // One change to the source serves all the waits with that cause, so only the costliest has the advice.
        let mut given = Vec::new();
        let advise = |(wait, advice): (LoopWait, Option<Advice>)| {
            let advice = advice.filter(|advice| !given.iter().any(|known| advice.is_like(*known)));
            given.extend(advice);
            LoopWait { advice: advice.map(|advice| words.advice(advice)), ..wait }
        };
        waits.into_iter().map(advise).collect()
    }
}
