//! What the settings make of the whole input, whichever function is shown.

use std::rc::Rc;

use super::catalog::Catalog;
use super::comparison::LogPairs;
use super::patch;
use super::plan::Plan;
use super::reading::{Reading, Readings};
use crate::explain::sentence;
use crate::findings::offsets::in_order;
use crate::ir;
use crate::pipeline::{Options, Tracer, traced_machine_code};
use crate::records::{Diagnostic, Form, Settings};
use crate::review::Reviewed;
use crate::syntax::{self, Source};
use crate::upgrade::llc_obstacle;

pub struct File {
    /// Without the function, or the pass to show.
    settings: Settings,
    pub plan: Plan,
    pub form: Form,
    pub main: Unit,
    pub other: Option<Unit>,
    /// Empty unless both texts are timelines.
    pub log_pairs: LogPairs,
    /// Sentences on what was repaired.
    pub notes: Vec<String>,
    /// Those of the settings and of reading.
    pub diagnostics: Vec<Diagnostic>,
    pub reviewed: Option<Reviewed>,
}

/// One text, ready for the passes.
pub struct Unit {
    /// For LLVM IR, what it is compiled to.
    pub source: Rc<Source>,
    /// For LLVM IR.
    pub tracer: Option<Tracer>,
    pub catalog: Catalog,
}

impl Unit {
    fn new(reading: &Reading, options: &Options) -> Self {
        let source = reading.source_in(options.environment());
        match traced_machine_code(&source, options) {
            Some((compiled, tracer)) => Self::of(Rc::new(compiled), Some(tracer)),
            None => Self::of(source, None),
        }
    }

    fn of(source: Rc<Source>, tracer: Option<Tracer>) -> Self {
        Self { catalog: Catalog::of_source(&source), source, tracer }
    }

    /// Returns what is wrong with the text. A timeline goes by the text alone, so what the reader made of its last
    /// dumps is no concern of it.
    fn open(&mut self, as_timeline: bool) -> &[ir::Diagnostic] {
        let (Some(log), true) = (&self.source.log, as_timeline) else { return &self.source.diagnostics };
        self.catalog = Catalog::of_log(log);
        &log.gaps
    }
}

impl File {
    pub fn new(texts: &Readings, settings: &Settings) -> Self {
        let Readings { input, test, includes, monitor, .. } = texts;
        let mut found = Vec::new();
        let mut plan = Plan::new(settings, &test.script, &mut found);
        plan.options.includes.clone_from(includes);
        plan.options.monitor = monitor.clone();
        if input.source.form == syntax::Form::LlvmIr {
            plan.suit_llvm_ir();
        }
        let main = Unit::new(input, &plan.options);
        let reviewed = patch::review(texts, &plan.options);
        let is_patch = reviewed.as_ref().is_some_and(|reviewed| patch::stands_alone(reviewed, &main.source));
        let mut file = Self {
            settings: shared(settings),
            plan,
            form: if is_patch { Form::Patch } else { form_of(texts) },
            main,
            other: None,
            log_pairs: Vec::new(),
            notes: Vec::new(),
            diagnostics: Vec::new(),
            reviewed,
        };
        if is_patch {
            // What is wrong with a RUN line's flags does not matter, as nothing runs.
            found.retain(|said| said.span.line == 0);
            file.diagnostics = input.locator.diagnostics(&found);
            file.main = Unit::of(Rc::default(), None);
        } else {
            file.open(texts, found);
        }
        file
    }

    /// Lists the functions of both texts. `found` is what is wrong with the settings.
    fn open(&mut self, texts: &Readings, mut found: Vec<ir::Diagnostic>) {
        let Readings { input, other, .. } = texts;
        found.extend(self.reviewed.as_ref().and_then(|reviewed| patch::caveat(reviewed, other.is_some())));
        if self.form == Form::Mir {
            self.plan.obstacle = llc_obstacle(&input.source, &self.plan.options);
        }
        let are_logs = input.is_timeline() && other.iter().all(Reading::is_timeline);
        found.extend_from_slice(self.main.open(are_logs));
        let mut diagnostics = input.locator.diagnostics(&found);
        if let Some(other) = other {
            let unit = self.other.insert(Unit::new(other, &self.plan.options));
            diagnostics.extend(other.locator.diagnostics(unit.open(are_logs)));
            self.main.catalog.add_missing(&unit.catalog);
            if are_logs {
                self.log_pairs.resize_with(self.main.catalog.listed.len(), Default::default);
            }
        }
        self.diagnostics = in_order(diagnostics);
        self.notes = input.source.repairs.iter().map(|repair| sentence(&repair.to_string())).collect();
    }

    pub fn run_line(&self) -> usize {
        self.settings.run_line as usize
    }

    /// The diagnostics of reading that are about a function of the first text, by its place in the catalog. Those
    /// about the input as a whole are about each.
    pub fn diagnostics_of(&self, function: usize) -> impl Iterator<Item = &Diagnostic> {
        let owner = |diagnostic: &Diagnostic| match diagnostic.location? {
            at if at.in_other => Some(usize::MAX),
            at => self.main.catalog.at_line(at.line),
        };
        let general = &self.diagnostics[..self.diagnostics.partition_point(|it| owner(it).is_none())];
        let start = self.diagnostics.partition_point(|it| owner(it) < Some(function));
        let end = self.diagnostics.partition_point(|it| owner(it) <= Some(function));
        general.iter().chain(&self.diagnostics[start..end])
    }

    pub fn side_names(&self) -> [&str; 2] {
        self.settings.side_names()
    }

    /// Whether these settings differ at most in which function and which stages they show.
    pub fn suits(&self, settings: &Settings) -> bool {
        self.settings == shared(settings)
    }
}

fn form_of(texts: &Readings) -> Form {
    match texts.input.source.form {
        _ if texts.other.is_some() => Form::Comparison,
        _ if texts.input.is_timeline() => Form::Timeline,
        syntax::Form::Mir => Form::Mir,
        syntax::Form::Dump => Form::Dump,
        syntax::Form::Assembly => Form::Assembly,
        syntax::Form::LlvmIr => Form::LlvmIr,
    }
}

fn shared(settings: &Settings) -> Settings {
    Settings { function: None, only: None, ..settings.clone() }
}
