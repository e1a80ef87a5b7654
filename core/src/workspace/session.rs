//! The function that is shown: its versions, and the report on them.

use std::ops::Range;
use std::rc::Rc;

use super::file::{File, Unit};
use super::plan::Plan;
use super::reading::Readings;
use crate::explain::respell;
use crate::findings::offsets::{Locator, in_order};
use crate::findings::{Checked, not_checked};
use crate::ir::{Diagnostic, Function};
use crate::pipeline::{self, Basis, Options, Target, Trait};
use crate::progress::{Milestone, Nth, Task};
use crate::records::{Audit, Counts, Form, Frame, OnlyIn, Pass, Report};
use crate::syntax::Source;
use crate::versions::assembly;
use crate::versions::comparison::compare;
use crate::versions::machine::Machine;
use crate::versions::pass_log::Timeline;
use crate::versions::selection::Selection;
use crate::versions::window::{Code, View, Window};
use crate::versions::written::Dumps;

const HAS_ERROR: &str = "The text has an error. Mend that first.";
const TIMELINE: &str = "A timeline is not audited. Paste one dump.";
const MATCHED_BY_TEXT: &str = "A dump has no ids, so instructions are matched from one to the next by their text.";
const NO_GPU: &str = "The log does not name its GPU. Choose one to have its waits decoded and explained.";

/// Which versions of a function an audit is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Audited {
    /// The input and the result.
    Both,
    /// The result, or the input if no pass ran.
    Last,
}

pub struct Session {
    pub plan: Plan,
    /// `None` if the function could not be read.
    code: Option<Code>,
    /// The id of each stage of `code`.
    ids: Vec<String>,
    /// The stages that make up the whole pipeline.
    whole: Range<usize>,
    window: Option<Window>,
    /// The net changes of the whole pipeline.
    pub changes: Counts,
    /// In a comparison, the text that has the function, if only one does.
    pub only_in: Option<OnlyIn>,
    /// In two logs, the place of the pass after which they are compared. `None` is the end.
    pub compared_pass: Option<usize>,
    /// Without what the [`File`] knows, and what depends on which stages are shown.
    pub report: Report,
}

impl Session {
    /// `chosen` is the function's place in the catalog.
    pub fn new(texts: &Readings, file: &File, chosen: Option<usize>) -> Self {
        Self::after_pass(texts, file, chosen, None)
    }

    pub fn after_pass(texts: &Readings, file: &File, chosen: Option<usize>, compared_pass: Option<usize>) -> Self {
        if let Some(chosen) = chosen {
            texts.monitor.reach(Milestone::Function(Nth::new(chosen, file.main.catalog.listed.len())));
        }
        let report = Report { form: file.form, function: chosen.map(|at| at as u32), ..Report::default() };
        let mut session = Self {
            plan: file.plan.clone(),
            code: None,
            ids: Vec::new(),
            whole: 0..0,
            window: None,
            changes: Counts::default(),
            only_in: None,
            compared_pass,
            report,
        };
        let (mut found, mut found_in_other) = (Vec::new(), Vec::new());
        session.code = match (file.form, &file.other) {
            (Form::Patch, _) => None,
            (_, Some(_)) => session.compare(file, [&mut found, &mut found_in_other]),
            (Form::Timeline, _) => session.replay(&file.main, &mut found),
            (Form::LlvmIr, _) => session.follow_selection(&file.main, &mut found).map(|it| Code::Machine(Box::new(it))),
            _ => session.run_passes(&file.main, &mut found).map(|machine| Code::Machine(Box::new(machine))),
        };
        session.count_changes();
        if let Some((pair, _)) = chosen.and_then(|function| file.log_pair(function)) {
            session.report.passes.clone_from(&pair.passes);
            session.report.only = compared_pass.map(|pass| pair.passes[pass].id.clone());
        }
        let mut diagnostics = texts.input.locator.diagnostics(&found);
        diagnostics.extend(texts.other.iter().flat_map(|other| other.locator.diagnostics(&found_in_other)));
        session.report.diagnostics = in_order(diagnostics);
        if session.code.is_none() {
            let own = chosen.into_iter().flat_map(|chosen| file.diagnostics_of(chosen));
            let mut said = session.report.diagnostics.iter().chain(own).chain(&file.diagnostics);
            session.report.error = said.find(|diagnostic| diagnostic.is_error()).cloned();
        }
        session
    }

    pub fn show(&mut self, only: Option<&str>) -> Report {
        let stage = self.ids.iter().position(|id| Some(id.as_str()) == only);
        self.show_stage(stage);
        let diff = self.window.as_ref().map(|window| &window.diff);
        Report {
            only: stage.map(|stage| self.ids[stage].clone()).or(self.report.only.clone()),
            counts: diff.map(|diff| diff.counts()).unwrap_or_default(),
            steps: diff.map_or(0, |diff| diff.steps().len() as u32),
            ..self.report.clone()
        }
    }

    /// `None`, or a stage that there is not, shows the whole pipeline.
    pub fn show_stage(&mut self, stage: Option<usize>) {
        let stages = stage.filter(|&stage| stage < self.ids.len()).map_or(self.whole.clone(), |stage| stage..stage + 1);
        let kept = self.window.take().filter(|window| window.stages == stages);
        self.window = kept.or_else(|| Some(Window::new(self.code.as_ref()?, stages)));
    }

    pub fn view(&self) -> Option<View<'_>> {
        Some(View { code: self.code.as_ref()?, ids: &self.ids, window: self.window.as_ref()? })
    }

    /// The run of our own passes. A timeline or a comparison has none.
    pub fn machine(&self) -> Option<&Machine> {
        if let Code::Machine(machine) = self.code.as_ref()? { Some(machine) } else { None }
    }

    /// The frame only gives the indices of rows.
    pub fn audit(&self, file: &File, text: &Locator, frame: Frame, audited: Audited) -> Audit {
        let (Some(view), Some(Machine { run, .. })) = (self.view(), self.machine()) else {
            let why = if self.code.is_some() { TIMELINE } else { HAS_ERROR };
            return Audit { not_checked: vec![why.to_owned()], ..Audit::default() };
        };
        let input = (audited == Audited::Both || run.stages.is_empty()).then(|| Checked::new(run, 0));
        let result = (!run.stages.is_empty()).then(|| Checked::new(run, run.stages.len()));
        let of_reading = self.report.function.into_iter().flat_map(|function| file.diagnostics_of(function as usize));
        let diagnostics: Vec<_> = of_reading.chain(&self.report.diagnostics).collect();
        let findings = |checked: &Checked| {
            let mut findings = checked.findings(&diagnostics, text, &|key| view.reference(frame, key));
            if self.machine().is_some_and(Machine::is_shown_as_assembly) {
                findings.listed.iter_mut().for_each(respell::finding);
            }
            findings
        };
        Audit {
            input: input.as_ref().and_then(|input| input.as_ref().ok()).map(findings),
            result: result.as_ref().and_then(|result| result.as_ref().ok()).map(findings),
            not_checked: match result.as_ref().or(input.as_ref()) {
                Some(Ok(checked)) => not_checked(checked.knows_fences, checked.knows_hazards).collect(),
                Some(Err(why)) => vec![why.clone()],
                None => Vec::new(),
            },
        }
    }

    /// The function's place in the source or the log. `None` if there is none, or if it has an error.
    fn index_in(&self, unit: &Unit) -> Option<usize> {
        unit.catalog.listed[self.report.function? as usize].index
    }

    fn run_passes(&mut self, unit: &Unit, found: &mut Vec<Diagnostic>) -> Option<Machine> {
        let (source, index, header) = (&unit.source, self.index_in(unit), self.header(unit));
        let function = index.map_or(&header, |index| &source.functions[index]);
        self.plan.suit(function);
        self.report.passes = self.plan.passes(function);
        self.report.lacking = self.plan.lacking();
        let Some(machine) = index.and_then(|index| run(source, index, self.plan.options.clone(), found)) else {
            let target = Target::choose(source, function, &self.plan.options, &mut Vec::new());
            let named = target.filter(|target| target.basis != Basis::Default);
            self.report.gpu = named.map(|target| self.plan.gpu(&target, function));
            return None;
        };
        machine.run.start(Task::Diff);
        self.report.is_incomplete = !machine.run.input.is_understood();
        self.report.can_show_assembly = assembly::suits(function);
        found.extend(machine.debug.diagnostics(source, &machine.run));
        found.extend(machine.far_branches());
        self.report.gpu = Some(self.plan.gpu(&machine.run.target, function));
        if self.report.form == Form::Mir {
            self.report.llc_command =
                Some(self.plan.llc_command(&machine.run.target, function, !source.repairs.is_empty()));
        }
        for (stage, pass) in self.report.passes.iter_mut().filter(|pass| pass.enabled).enumerate() {
            pass.changed = machine.retouched(stage);
        }
        Some(machine)
    }

    /// What is known of the function without its code, which stands in for one that has an error.
    fn header(&self, unit: &Unit) -> Function {
        let Some(listed) = self.report.function.map(|at| &unit.catalog.listed[at as usize]) else {
            return Function::default();
        };
        let mut header = Function::new(&listed.info.name, listed.info.line);
        header.assembly = listed.assembly;
        header
    }

    /// Runs the passes on what LLVM IR was compiled to.
    fn follow_selection(&mut self, unit: &Unit, found: &mut Vec<Diagnostic>) -> Option<Machine> {
        let machine = self.run_passes(unit, found);
        // llc runs the other passes only once the phis are gone.
        let follows_selection =
            |id: &str| pipeline::Pass::named(id).is_ok_and(|pass| pass.has(Trait::FollowsSelection));
        self.report.passes.retain(|pass| pass.enabled || follows_selection(&pass.id));
        self.report.passes = Selection::passes().into_iter().chain(self.report.passes.drain(..)).collect();
        let mut machine = machine?;
        self.report.llc_command = Some(self.plan.llc_20_command(&machine.run.target));
        let trace = unit.tracer.as_ref()?.trace(machine.index);
        machine.selection = Some(Selection::new(Rc::clone(&unit.source), machine.index, trace));
        Some(machine)
    }

    fn replay(&mut self, unit: &Unit, found: &mut Vec<Diagnostic>) -> Option<Code> {
        let (log, index) = (unit.source.log.as_ref()?, self.index_in(unit)?);
        let history = &log.functions[index];
        found.extend(history.bodies().next_back().and_then(|body| body.missing_code()));
        let mut timeline = Timeline::new(history);
        let function = Function::new(&history.name, unit.catalog.listed[index].info.line);
        if let Some(target) = Target::choose(&unit.source, &function, &self.plan.options, found) {
            self.report.gpu = Some(self.plan.gpu(&target, &function));
            found.extend(timeline.check_debug_values(log, &target.subtarget));
            timeline.texts.subtarget = (target.basis != Basis::Default).then_some(target.subtarget);
        }
        let dumps = || Dumps { source: Rc::clone(&unit.source), function: index, options: self.plan.options.clone() };
        timeline.texts.dumps = timeline.texts.subtarget.is_some().then(dumps).map(Box::new);
        timeline.rerun(log, &self.plan.options);
        self.report.can_show_assembly = timeline.can_show_assembly();
        if self.plan.options.shows_assembly {
            timeline.show_assembly(log);
        }
        let Timeline { texts, passes, .. } = timeline;
        self.report.notes.push(MATCHED_BY_TEXT.to_owned());
        self.report.notes.extend(texts.subtarget.is_none().then(|| NO_GPU.to_owned()));
        self.report.passes = passes;
        self.whole.start = texts.first_machine_version;
        Some(Code::Texts(texts))
    }

    fn compare(&mut self, file: &File, found: [&mut Vec<Diagnostic>; 2]) -> Option<Code> {
        let sides = file.sides(self.report.function? as usize, self.compared_pass, found)?;
        self.only_in = match &sides {
            [_, None] => Some(OnlyIn::First),
            [None, _] => Some(OnlyIn::Second),
            _ => None,
        };
        let mut runs = sides.iter().flatten().map(|side| &side.machine.run);
        self.report.is_incomplete = runs.clone().any(|run| run.input.has_gap);
        self.report.can_show_assembly = runs.clone().any(|run| assembly::suits(&run.input));
        let either = runs.next()?;
        either.start(Task::Diff);
        self.report.gpu = Some(self.plan.gpu(&either.target, &either.input));
        let title = match self.only_in {
            Some(OnlyIn::First) => "Only the first text has this function",
            Some(OnlyIn::Second) => "Only the second text has this function",
            None => "From the first text to the second",
        };
        let title = title.to_owned();
        self.report.passes = vec![Pass { id: "comparison".to_owned(), title, enabled: true, ..Pass::default() }];
        Some(Code::Texts(compare(sides)))
    }

    fn count_changes(&mut self) {
        let Some(code) = &self.code else { return };
        self.ids = self.report.passes.iter().filter(|pass| pass.enabled).map(|pass| pass.id.clone()).collect();
        self.whole.end = self.ids.len();
        let early = (self.whole.start > 0).then(|| code.diff(0..self.whole.start));
        let whole = Window::new(code, self.whole.clone());
        let counts = early.iter().chain([&whole.diff]).flat_map(|diff| diff.stage_counts());
        for (pass, &counts) in self.report.passes.iter_mut().filter(|pass| pass.enabled).zip(counts) {
            pass.counts = Some(counts);
            pass.changed |= counts.total() > 0;
        }
        self.changes = whole.diff.counts();
        self.window = Some(whole);
    }
}

pub(super) fn run(source: &Rc<Source>, index: usize, options: Options, found: &mut Vec<Diagnostic>) -> Option<Machine> {
    let machine = Machine::new(source, index, options).map_err(|errors| found.extend(errors)).ok()?;
    found.extend_from_slice(&machine.run.diagnostics);
    machine.run.stages.iter().for_each(|stage| found.extend_from_slice(&stage.diagnostics));
    Some(machine)
}
