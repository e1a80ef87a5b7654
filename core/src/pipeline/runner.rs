//! Runs passes on one function, and keeps every stage and every reason.

use std::cell::OnceCell;

use super::descriptor::{PassLog, Ran};
use super::{Options, Pass, Target, hazard_setting};
use crate::audit::hazards::Setting;
use crate::audit::{Audit, Fence};
use crate::ir::{Diagnostic, Function, Severity, Span};
use crate::passes::Context;
use crate::progress::{Monitor, Task};
use crate::syntax::{Source, asm, mir};

/// The result of one pass. Instructions have the same ids in every stage.
pub struct Stage {
    pub pass: Pass,
    /// The function after the pass.
    pub function: Function,
    /// Whether the pass left the code untouched, as most do.
    pub is_idle: bool,
    pub log: Box<dyn PassLog>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Run {
    pub target: Target,
    /// The function before any pass.
    pub input: Function,
    pub stages: Vec<Stage>,
    /// What came up before the first pass.
    pub diagnostics: Vec<Diagnostic>,
    /// What is known of the input's hazards.
    pub(super) hazards: Setting,
    /// By version.
    audits: Vec<OnceCell<Option<Audit>>>,
    monitor: Monitor,
}

impl Run {
    /// The function before this stage; with the number of stages, the result.
    pub fn before(&self, stage: usize) -> &Function {
        stage.checked_sub(1).and_then(|previous| self.stages.get(previous)).map_or(&self.input, |stage| &stage.function)
    }

    pub fn result(&self) -> &Function {
        self.before(self.stages.len())
    }

    /// Tells the monitor that a task on this function starts.
    pub fn start(&self, task: Task) {
        self.monitor.start(task, self.input.id_count());
    }

    /// The audit of a version, which is made once. `None` if that has virtual registers.
    pub fn audit(&self, version: usize) -> Option<&Audit> {
        let audit = || {
            self.start(Task::Audit);
            Audit::of(self.before(version), &self.target.subtarget, &self.fences(version), self.hazard_setting(version))
        };
        self.audits[version].get_or_init(audit).as_ref()
    }

    /// What the soft waits of this version and of earlier ones demand.
    pub fn fences(&self, version: usize) -> Vec<Fence> {
        // The last version that has a soft wait shows best where it stands.
        let distinct = (0..=version).rev().filter(|&at| at == 0 || !self.stages[at - 1].is_idle);
        let all = distinct.flat_map(|at| Fence::all_in(self.before(at), &self.target.subtarget));
        let mut fences: Vec<Fence> = all.collect();
        fences.sort_by_key(|fence| fence.wait);
        fences.dedup_by_key(|fence| fence.wait);
        fences
    }
}

pub(super) fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

/// Chooses the function's GPU and finishes reading it. `None` comes with an error in `diagnostics`.
pub(super) fn prepare(
    source: &Source,
    function: &mut Function,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Target> {
    let first = diagnostics.len();
    let target = Target::choose(source, function, options, diagnostics)?;
    function.dialect.named_waits |= target.triple.as_ref().is_some_and(|triple| triple.is_after_22());
    if function.assembly.is_none() {
        mir::bind(function, &target.subtarget, diagnostics);
    } else if let Some(pass) = options.passes().iter().find(|pass| pass.on_assembly.is_none()) {
        let able: Vec<_> = Pass::all().filter(|pass| pass.on_assembly.is_some()).map(Pass::name).collect();
        let message = format!("{} needs MIR; only {} runs on assembly", pass.name, able.join(" or "));
        diagnostics.push(Diagnostic::error(Span::default(), message));
    } else {
        asm::bind(function, &target.subtarget);
    }
    function.has_gap |= diagnostics[first..].iter().any(|diagnostic| diagnostic.is_gap);
    (!has_error(&diagnostics[first..])).then_some(target)
}

impl Target {
    pub fn context<'a>(&'a self, source: &'a Source, options: &Options) -> Context<'a> {
        let Options { preview_virtual, alias_info, expert_scheduling, .. } = *options;
        Context { subtarget: &self.subtarget, ir: &source.ir, preview_virtual, alias_info, expert_scheduling }
    }
}

/// [`prepare`] has seen to it that the pass can run on this function.
pub(super) fn run_pass(
    pass: Pass,
    function: &mut Function,
    context: &Context,
    monitor: &Monitor,
    explain: bool,
) -> Ran {
    monitor.start(Task::Pass(pass.name), function.id_count());
    pass.on(function).map_or(pass.on_mir, |(_, engine)| engine).run(function, context, monitor, explain)
}

/// Runs the passes on a copy of `function`, which is one of `source`'s or made from one.
pub fn run_function(source: &Source, function: &Function, options: &Options) -> Result<Run, Vec<Diagnostic>> {
    let mut input = function.clone();
    let mut diagnostics = Vec::new();
    let Some(target) = prepare(source, &mut input, options, &mut diagnostics) else { return Err(diagnostics) };
    let hazards = hazard_setting::of_input(source, &input, options);
    let audits = (0..=options.passes().len()).map(|_| OnceCell::new()).collect();
    let monitor = options.monitor.clone();
    let mut run = Run { target, input, stages: Vec::new(), diagnostics, hazards, audits, monitor };
    for &pass in options.passes() {
        let mut function = run.result().clone();
        let (log, diagnostics) =
            run_pass(pass, &mut function, &run.target.context(source, options), &run.monitor, true);
        let is_idle = function.has_code_of(run.result());
        run.stages.push(Stage { pass, function, is_idle, log, diagnostics });
    }
    Ok(run)
}
