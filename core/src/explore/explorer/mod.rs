//! The object that a front end keeps: it holds one input, and answers for one function at a time.

mod catalog;
mod debug_check;
mod file;
mod session;
mod verdict;

use std::cell::RefCell;
use std::rc::Rc;

pub(super) use self::catalog::Catalog;
use self::file::File;
pub(super) use self::session::Session;
use self::verdict::Survey;
use super::locate::{Locator, in_order, worst_at};
use super::machine::Machine;
use super::view::View;
use super::{Change, Diagnostic, Explanation, Frame, Input, Place, Report, RowKey, Rows, Settings, Step, Test};
use crate::diff::Versions;
use crate::explain::{Doc, plain};
use crate::pipeline;
use crate::syntax::asm::{self, Environment};
use crate::syntax::{self, Source};

/// One input, and the diff that the last [`run`](Self::run) made of it. It stays on the thread that made it.
///
/// ```
/// use mirx_core::explore::{Change, Explorer, Frame, Input, Settings};
///
/// let mut explorer = Explorer::new(Input::new("bb.0:\n  S_SETPC_B64_return undef $sgpr30_sgpr31"));
/// let report = explorer.run(&Settings::default());
/// assert_eq!(report.counts.inserted, 1);
/// let rows = explorer.rows(Frame::default(), 0, 50).rows;
/// let wait = rows.iter().find(|row| row.change == Change::Inserted).unwrap();
/// assert_eq!(wait.wait.as_deref(), Some("vmcnt(0) expcnt(0) lgkmcnt(0)"));
/// ```
pub struct Explorer {
    pub(super) input: Reading,
    pub(super) other: Option<Reading>,
    pub(super) test: Test,
    includes: Vec<asm::Include>,
    /// Of the last run.
    file: Option<File>,
    pub(super) session: Option<Session>,
    survey: Survey,
}

/// A text, and what was read from it.
pub(super) struct Reading {
    pub locator: Locator<'static>,
    /// Assembly has no functions here, since they depend on the settings.
    pub source: Rc<Source>,
    /// What assembly was last read as.
    assembly: RefCell<Option<(Environment, Rc<Source>)>>,
}

impl Reading {
    fn new(text: String, is_other: bool) -> Self {
        let source = Rc::new(syntax::read_unless_assembly(&text));
        Self { source, locator: Locator::new(text, is_other), assembly: RefCell::default() }
    }

    fn source_in(&self, environment: Environment) -> Rc<Source> {
        if self.source.form != syntax::Form::Assembly {
            return Rc::clone(&self.source);
        }
        let kept = self.assembly.take().filter(|(last, _)| *last == environment);
        let source = kept.map_or_else(|| Rc::new(syntax::read_in(self.text(), &environment)), |(_, source)| source);
        self.assembly.replace(Some((environment, Rc::clone(&source))));
        source
    }

    pub fn text(&self) -> &str {
        self.locator.text()
    }
}

impl Explorer {
    /// Reads the input. What is wrong with it is in the report of each run.
    pub fn new(Input { text, other, includes }: Input) -> Self {
        let test = Test::new(&text);
        let (input, other) = (Reading::new(text, false), other.map(|other| Reading::new(other, true)));
        let includes = includes.iter().map(super::Include::shared).collect();
        Self { input, other, test, includes, file: None, session: None, survey: Survey::default() }
    }

    /// Runs the passes on one function. The other methods then answer for this run.
    pub fn run(&mut self, settings: &Settings) -> Report {
        let mut report = self.run_briefly(settings);
        if let Some(file) = &self.file {
            report.functions = file.main.catalog.listed.iter().map(|listed| listed.info.clone()).collect();
            let units = [&file.main].into_iter().chain(&file.other);
            report.missing = units.flat_map(|unit| &unit.source.missing).map(super::Missing::new).collect();
            report.notes = [&file.notes[..], &report.notes].concat();
            report.diagnostics = in_order([&file.diagnostics[..], &report.diagnostics].concat());
        }
        report
    }

    /// [`run`](Self::run) without what is the same for every function: the list of functions, and the notes and
    /// diagnostics of reading. It is cheap enough to ask of every function.
    pub fn run_briefly(&mut self, settings: &Settings) -> Report {
        let kept_file = self.file.take().filter(|file| file.suits(settings));
        let kept = self.session.take().filter(|_| kept_file.is_some());
        if kept_file.is_none() {
            self.survey = Survey::default();
        }
        let file = kept_file.unwrap_or_else(|| File::new(self, settings));
        let chosen = file.main.catalog.choose(settings.function.as_deref());
        let kept = kept.filter(|session| session.report.function == chosen.map(|at| at as u32));
        let session = kept.unwrap_or_else(|| Session::new(self, &file, chosen));
        self.file = Some(file);
        self.session.insert(session).show(settings.only.as_deref())
    }

    pub(super) fn view(&self) -> Option<View<'_>> {
        self.session.as_ref()?.view()
    }

    /// The run of the function that is shown. A timeline or a comparison has none.
    pub(super) fn machine(&self) -> Option<&Machine> {
        self.session.as_ref()?.machine()
    }

    /// The diagnostics that are about a function: those of reading it, and those of its run.
    pub(super) fn diagnostics_of<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = &'a Diagnostic> {
        let function = self.file.as_ref().zip(session.report.function);
        let of_reading = function.into_iter().flat_map(|(file, function)| file.diagnostics_of(function as usize));
        of_reading.chain(&session.report.diagnostics)
    }

    /// Runs a function, by its place in the catalog, without showing it.
    pub(super) fn run_aside(&self, function: usize) -> Option<Session> {
        Some(Session::new(self, self.file.as_ref()?, Some(function)))
    }

    pub(super) fn function_name(&self) -> Option<&str> {
        let chosen = self.session.as_ref()?.report.function?;
        Some(&self.file.as_ref()?.main.catalog.listed[chosen as usize].info.name)
    }

    /// At most `count` rows of a frame, from index `start` on.
    pub fn rows(&self, frame: Frame, start: u32, count: u32) -> Rows {
        let (Some(view), Some(file), Some(session)) = (self.view(), &self.file, &self.session) else {
            return Rows::default();
        };
        let worst = |line| worst_at(&file.diagnostics, line).max(worst_at(&session.report.diagnostics, line));
        let mut rows = view.window.diff.rows(&view, frame, start, count);
        for row in &mut rows.rows {
            row.noted = row.change == Change::Same && view.is_noted(row.key);
            row.severity = row.line.and_then(worst);
        }
        rows
    }

    /// Where a row is in a frame. `None` if it is yet to be inserted, or is folded away.
    #[doc(hidden)]
    pub fn index_of(&self, frame: Frame, key: RowKey) -> Option<u32> {
        let view = self.view()?;
        view.window.diff.index_of(&view, frame, key)
    }

    /// The row that the input has at this line, if it is in the function that is shown.
    pub fn row_at_line(&self, line: u32) -> Option<RowKey> {
        self.view()?.row_at_line(line)
    }

    /// The row of the first step that changes something.
    #[doc(hidden)]
    pub fn first_change(&self) -> Option<RowKey> {
        Some(self.view()?.window.diff.steps().iter().find(|step| step.change != Change::Same)?.key)
    }

    /// A step, counted from 1. `context` is that of the frame in which its row's index is wanted.
    #[doc(hidden)]
    pub fn step(&self, number: u32, context: Option<u32>) -> Option<Step> {
        let view = self.view()?;
        let index = number.checked_sub(1)? as usize;
        let event = view.window.diff.steps().get(index)?;
        let frame = Frame::new(Some(number), context);
        let mut doc = view.reasons(event.stage, event.key, true);
        doc.resolve(&|key| view.reference(frame, key));
        Some(Step {
            number,
            pass: view.pass(event.stage).to_owned(),
            change: event.change,
            row: view.reference(frame, event.key)?,
            caption: plain(&doc.section.headline),
            place: view.place_of_step(index),
        })
    }

    /// Why a row is as it is after all the shown passes. The frame only gives the indices of the rows that it names.
    pub fn explain(&self, frame: Frame, key: RowKey) -> Option<Explanation> {
        self.explanation(frame, key, false)
    }

    /// [`explain`](Self::explain) with only the headlines and arrows, which is cheap enough to ask of every row.
    pub fn explain_briefly(&self, frame: Frame, key: RowKey) -> Option<Explanation> {
        self.explanation(frame, key, true)
    }

    fn explanation(&self, frame: Frame, key: RowKey, brief: bool) -> Option<Explanation> {
        let view = self.view()?;
        let mut explanation =
            Explanation { row: view.reference(frame, key)?, place: view.place_of_row(key)?, ..Explanation::default() };
        let reasons = (0..view.window.stages.len()).map(|stage| view.reasons(stage, key, brief));
        for mut doc in reasons.chain((!brief).then(|| view.facts(frame, key))).filter(|doc: &Doc| !doc.is_empty()) {
            doc.section.parts.retain(|_| !brief);
            doc.resolve(&|key| view.reference(frame, key));
            explanation.sections.push(doc.section);
            explanation.arrows.append(&mut doc.arrows);
        }
        Some(explanation)
    }

    #[doc(hidden)]
    pub fn find_row(&self, place: &Place) -> Option<RowKey> {
        self.view()?.find_row(place)
    }

    /// The number of the step at a place. The default place is step 0, the input.
    #[doc(hidden)]
    pub fn find_step(&self, place: &Place) -> Option<u32> {
        if *place == Place::default() { Some(0) } else { Some(self.view()?.find_step(place)? as u32 + 1) }
    }

    /// Every function after the passes of the last run, as `mirx run` prints it.
    #[doc(hidden)]
    pub fn output(&self) -> String {
        let options = self.file.as_ref().map(|file| file.plan.options.clone()).unwrap_or_default();
        pipeline::run_text(self.input.text(), &options).text
    }
}
