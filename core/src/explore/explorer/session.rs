//! One run: the function that the settings choose, its versions, and the report on them.

use std::ops::Range;

use super::Explorer;
use crate::explore::diff::{Entry, Line};
use crate::explore::listing::{Texts, Tracker};
use crate::explore::locate::Locator;
use crate::explore::machine::Machine;
use crate::explore::places::Places;
use crate::explore::plan::Plan;
use crate::explore::selection::Selection;
use crate::explore::timeline::Timeline;
use crate::explore::view::{Code, View, Window};
use crate::explore::{Form, FunctionInfo, Pass, Report, RowKind, Settings};
use crate::ir::{Diagnostic, Function, Span};
use crate::pipeline::{Basis, Compiled, Options, Pass as Engine, Target, compile, run_function};
use crate::sort::Sorted;
use crate::syntax::dump::Log;
use crate::syntax::{self, Source};

pub struct Session {
    settings: Settings,
    pub plan: Plan,
    /// `None` if the function could not be read.
    pub code: Option<Code>,
    /// The id of each stage of `code`.
    ids: Vec<String>,
    /// The stages that make up the whole pipeline.
    whole: Range<usize>,
    window: Option<Window>,
    /// All but what depends on which stages are shown.
    report: Report,
    diagnostics: Vec<Diagnostic>,
}

impl Session {
    pub fn new(explorer: &Explorer, settings: &Settings) -> Self {
        let Explorer { input, source, other, test, .. } = explorer;
        let mut plan = Plan::new(settings, &test.script);
        let mut session = Self {
            settings: Settings { only: None, ..settings.clone() },
            diagnostics: std::mem::take(&mut plan.diagnostics),
            plan,
            code: None,
            ids: Vec::new(),
            whole: 0..0,
            window: None,
            report: Report {
                notes: source.repairs.iter().map(|repair| sentence(&repair.to_string())).collect(),
                ..Report::default()
            },
        };
        let mut others = Vec::new();
        let log = source.log.as_ref().filter(|log| log.is_timeline() && other.is_none());
        // A timeline goes by the text alone, so what the reader made of the last dumps is no concern of it.
        if log.is_none() && source.code.is_none() {
            session.diagnostics.extend_from_slice(&source.diagnostics);
        }
        match (other, log) {
            (Some(other), _) => {
                let compiled = |it: &Source| Some(compile(it, it.code.as_ref()?, &session.plan.options, true).source);
                let (first, second) = (compiled(source), compiled(other));
                session.diagnostics.extend(first.iter().flat_map(|it| it.diagnostics.clone()));
                others = session.compare(first.as_ref().unwrap_or(source), second.as_ref().unwrap_or(other));
            }
            (None, Some(log)) => session.replay(source, log),
            (None, None) => match &source.code {
                Some(module) => session.compile(compile(source, module, &session.plan.options, true)),
                None => session.run_passes(source),
            },
        }
        session.count_changes();
        session.report.diagnostics = Locator::new(&input.text, false).diagnostics(&session.diagnostics);
        session
            .report
            .diagnostics
            .extend(Locator::new(input.other.as_deref().unwrap_or_default(), true).diagnostics(&others));
        session
    }

    /// Whether these settings differ at most in which stages they show.
    pub fn suits(&self, settings: &Settings) -> bool {
        self.settings == Settings { only: None, ..settings.clone() }
    }

    pub fn function_name(&self) -> Option<&str> {
        Some(&self.report.functions.get(self.report.function? as usize)?.name)
    }

    pub fn show(&mut self, only: Option<&str>) -> Report {
        let stage = self.ids.iter().position(|id| Some(id.as_str()) == only);
        let stages = stage.map_or(self.whole.clone(), |stage| stage..stage + 1);
        let kept = self.window.take().filter(|window| window.stages == stages);
        self.window = kept.or_else(|| Some(window(self.code.as_ref()?, stages)));
        let diff = self.window.as_ref().map(|window| &window.diff);
        Report {
            only: stage.map(|stage| self.ids[stage].clone()),
            counts: diff.map(|diff| diff.counts()).unwrap_or_default(),
            steps: diff.map_or(0, |diff| diff.steps().len() as u32),
            ..self.report.clone()
        }
    }

    pub fn view<'a>(&'a self, source: &'a Source) -> Option<View<'a>> {
        let source = match &self.code {
            Some(Code::Machine(machine)) => machine.selection.as_ref().map_or(source, |it| &it.compiled.source),
            _ => source,
        };
        Some(View { source, code: self.code.as_ref()?, ids: &self.ids, window: self.window.as_ref()? })
    }

    /// Lists the functions, each with whether it has code, and returns the index of the one to show.
    fn choose(&mut self, mut functions: Vec<(FunctionInfo, bool)>) -> Option<usize> {
        let wanted = self.settings.function.as_deref();
        // Functions that have no name in the IR need one to be picked by.
        for (number, (function, _)) in functions.iter_mut().filter(|(function, _)| function.name.is_empty()).enumerate()
        {
            function.name = format!("(unnamed {})", number + 1);
        }
        let chosen = (functions.iter().position(|(function, _)| Some(function.name.as_str()) == wanted))
            .or_else(|| functions.iter().position(|&(_, has_code)| has_code))
            .or((!functions.is_empty()).then_some(0));
        self.report.functions = functions.into_iter().map(|(function, _)| function).collect();
        self.report.function = chosen.map(|index| index as u32);
        chosen
    }

    /// `None` if the chosen function has an error.
    fn choose_function<'a>(&mut self, source: &'a Source) -> Option<&'a Function> {
        let read = source.functions.iter().map(|function| (function.line, &function.name, Some(function)));
        let mut all: Vec<_> =
            read.chain(source.unread.iter().map(|unread| (unread.line, &unread.name, None))).collect();
        all.order_by_key(|&(line, ..)| line);
        let has_code = |function: &Function| function.id_count() > 0;
        let infos = all
            .iter()
            .map(|&(line, name, read)| (FunctionInfo { name: name.clone(), line }, read.is_some_and(has_code)));
        all[self.choose(infos.collect())?].2
    }

    fn run(&mut self, source: &Source, function: &Function, options: Options) -> Option<Machine> {
        let run = run_function(source, function, &options).map_err(|errors| self.diagnostics.extend(errors)).ok()?;
        let of_stages = run.stages.iter().flat_map(|stage| &stage.diagnostics);
        self.diagnostics.extend(run.diagnostics.iter().chain(of_stages).cloned());
        Some(Machine::new(run, options))
    }

    fn run_passes(&mut self, source: &Source) {
        self.report.form = match source.form {
            syntax::Form::Mir => Form::Mir,
            syntax::Form::Dump => Form::Dump,
            syntax::Form::Assembly => Form::Assembly,
            syntax::Form::LlvmIr => Form::LlvmIr,
        };
        let empty = Function::default();
        let chosen = self.choose_function(source);
        self.plan.suit(chosen.unwrap_or(&empty));
        self.report.passes = self.plan.passes(chosen.unwrap_or(&empty));
        let Some(function) = chosen else { return };
        let Some(machine) = self.run(source, function, self.plan.options.clone()) else { return };
        self.diagnostics.extend(machine.debug.diagnostics(source, &machine.run));
        self.report.gpu = Some(self.plan.gpu(&machine.run.target, function));
        if self.report.form == Form::Mir {
            self.report.llc_command =
                Some(self.plan.llc_command(&machine.run.target, function, !source.repairs.is_empty()));
        }
        for (stage, pass) in self.report.passes.iter_mut().filter(|pass| pass.enabled).enumerate() {
            pass.changed = machine.retouched(stage);
        }
        self.code = Some(Code::Machine(Box::new(machine)));
    }

    /// Runs the passes on what LLVM IR was compiled to.
    fn compile(&mut self, compiled: Compiled) {
        self.diagnostics.extend_from_slice(&compiled.source.diagnostics);
        self.plan.suit_llvm_ir();
        self.run_passes(&compiled.source);
        // llc runs the other passes only once the phis are gone.
        let follows_selection = [Engine::Legalizer, Engine::Waitcnt].map(Engine::name);
        self.report.passes.retain(|pass| pass.enabled || follows_selection.contains(&pass.id.as_str()));
        self.report.passes.splice(0..0, Selection::passes());
        let Some(Code::Machine(machine)) = &mut self.code else { return };
        self.report.llc_command = Some(self.plan.llc_20_command(&machine.run.target));
        let index = compiled.source.functions.iter().position(|function| function.name == machine.run.input.name);
        machine.selection = index.map(|index| Selection::new(compiled, index));
    }

    fn replay(&mut self, source: &Source, log: &Log) {
        self.report.form = Form::Timeline;
        let info = |history: &syntax::dump::History| {
            let line = history.bodies().next().map_or(0, |body| body.line());
            (FunctionInfo { name: history.name.clone(), line }, history.bodies().any(|body| body.is_machine_code))
        };
        let Some(chosen) = self.choose(log.functions.iter().map(info).collect()) else { return };
        self.diagnostics.extend(log.functions[chosen].bodies().next_back().and_then(|body| body.missing_code()));
        let mut timeline = Timeline::new(&log.functions[chosen]);
        let function = Function::new(&log.functions[chosen].name, self.report.functions[chosen].line);
        if let Some(target) = Target::choose(source, &function, &self.plan.options, &mut self.diagnostics) {
            self.report.gpu = Some(self.plan.gpu(&target, &function));
            if target.basis != Basis::Default {
                timeline.texts.subtarget = Some(target.subtarget);
                timeline.rerun(log, &self.plan.options);
            }
        }
        let Timeline { texts, passes, first_machine_stage, .. } = timeline;
        self.report
            .notes
            .push("A dump has no ids, so instructions are matched from one to the next by their text.".to_owned());
        if texts.subtarget.is_none() {
            self.report
                .notes
                .push("The log does not name its GPU. Choose one to have its waits decoded and explained.".to_owned());
        }
        self.report.passes = passes;
        self.whole.start = first_machine_stage;
        self.code = Some(Code::Texts(texts));
    }

    /// Returns the diagnostics of the other text.
    fn compare(&mut self, source: &Source, other: &Source) -> Vec<Diagnostic> {
        self.report.form = Form::Comparison;
        let options = Options { passes: None, ..self.plan.options.clone() };
        let function = self.choose_function(source);
        let before = function.and_then(|function| self.run(source, function, options.clone()));
        let own = std::mem::replace(&mut self.diagnostics, other.diagnostics.clone());
        let after = function.and_then(|function| {
            let namesake = other.functions.iter().find(|other| other.name == function.name);
            let only_one =
                other.functions.first().filter(|_| other.functions.len() == 1 && source.functions.len() == 1);
            if namesake.or(only_one).is_none() && other.unread.is_empty() {
                let message = format!("the second text has no function named `{}`", function.name);
                self.diagnostics.push(Diagnostic::error(Span::default(), message));
            }
            self.run(other, namesake.or(only_one)?, options)
        });
        if let Some((before, after)) = before.zip(after) {
            self.report.gpu = Some(self.plan.gpu(&before.run.target, &before.run.input));
            let mut tracker = Tracker::default();
            let mut texts =
                Texts { versions: vec![tracker.follow(listed(&before, source, |line| line)).0], ..Texts::default() };
            let (listing, edits) =
                tracker.follow(listed(&after, other, |line| Line { line: None, other_line: line.line, ..line }));
            texts.push(listing, Some(edits));
            let title = "From the first text to the second".to_owned();
            self.report.passes = vec![Pass { id: "comparison".to_owned(), title, enabled: true, ..Pass::default() }];
            self.code = Some(Code::Texts(texts));
        }
        std::mem::replace(&mut self.diagnostics, own)
    }

    fn count_changes(&mut self) {
        let Some(code) = &self.code else { return };
        self.ids = self.report.passes.iter().filter(|pass| pass.enabled).map(|pass| pass.id.clone()).collect();
        self.whole.end = self.ids.len();
        let (early, whole) =
            ((self.whole.start > 0).then(|| code.diff(0..self.whole.start)), window(code, self.whole.clone()));
        let counts = early.iter().chain([&whole.diff]).flat_map(|diff| diff.stage_counts());
        for (pass, &counts) in self.report.passes.iter_mut().filter(|pass| pass.enabled).zip(counts) {
            pass.counts = Some(counts);
            pass.changed |= counts.total() > 0;
        }
        self.window = Some(whole);
    }
}

fn window(code: &Code, stages: Range<usize>) -> Window {
    Window { diff: code.diff(stages.clone()), stages, places: Places::default() }
}

/// The lines of a run's result.
fn listed(machine: &Machine, source: &Source, adapt: impl Fn(Line) -> Line) -> Vec<(RowKind, Line)> {
    let last = machine.run.stages.len();
    let line = |entry: Entry| Some((entry.kind, adapt(machine.line(source, last, entry.key)?)));
    machine.entries(last).into_iter().filter_map(line).collect()
}

fn sentence(phrase: &str) -> String {
    let mut letters = phrase.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}
