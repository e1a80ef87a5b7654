//! One input with all that was made of it: as it was read, under the last settings, and for the function that is shown.

mod catalog;
mod checks;
mod comparison;
mod file;
mod file_audit;
pub mod patch;
pub mod plan;
mod reading;
mod session;
mod verdict;

use self::file::File;
use self::reading::Readings;
pub use self::session::Audited;
use self::session::Session;
use self::verdict::Survey;
use crate::diff::{Language, Versions, tokens};
use crate::findings::offsets::{in_order, worst_at};
use crate::ir::Use;
use crate::pipeline::{self, Options};
use crate::progress::Monitor;
use crate::records::{Audit, Change, FileVerdict, Frame, Input, Missing, Report, Row, Rows, Settings};
use crate::versions::machine::Machine;
use crate::versions::window::View;

/// [`Explorer`](crate::explore::Explorer) documents the methods that it hands on.
pub struct Workspace {
    pub texts: Readings,
    /// Of the last run.
    file: Option<File>,
    pub session: Option<Session>,
    survey: Survey,
}

impl Workspace {
    pub fn new(input: Input) -> Self {
        Self::with_monitor(input, Monitor::default())
    }

    pub fn with_monitor(input: Input, monitor: Monitor) -> Self {
        Self { texts: Readings::new(input, monitor), file: None, session: None, survey: Survey::default() }
    }

    pub fn run(&mut self, settings: &Settings) -> Report {
        let mut report = self.run_briefly(settings);
        if let Some(file) = &self.file {
            report.functions = file.main.catalog.listed.iter().map(|listed| listed.info.clone()).collect();
            let units = [&file.main].into_iter().chain(&file.other);
            report.missing = units.flat_map(|unit| &unit.source.missing).map(Missing::new).collect();
            report.preset_symbols.clone_from(&file.plan.preset_symbols);
            report.has_review = file.reviewed.is_some();
            report.notes = [&file.notes[..], &report.notes].concat();
            report.diagnostics = in_order([&file.diagnostics[..], &report.diagnostics].concat());
        }
        report
    }

    pub fn run_briefly(&mut self, settings: &Settings) -> Report {
        let kept_file = self.file.take().filter(|file| file.suits(settings));
        if kept_file.is_none() {
            (self.session, self.survey) = (None, Survey::default());
        }
        let file = kept_file.unwrap_or_else(|| File::new(&self.texts, settings));
        let chosen = file.main.catalog.choose(settings.function.as_deref());
        let pair = chosen.and_then(|function| file.log_pair(function));
        let pass = pair.and_then(|(pair, _)| pair.passes.iter().position(|it| Some(&it.id) == settings.only.as_ref()));
        let function = chosen.map(|at| at as u32);
        let kept = self.session.take().filter(|kept| kept.report.function == function && kept.compared_pass == pass);
        let session = kept.unwrap_or_else(|| Session::after_pass(&self.texts, &file, chosen, pass));
        self.file = Some(file);
        self.session.insert(session).show(settings.only.as_deref())
    }

    pub fn rows(&self, frame: Frame, start: u32, count: u32) -> Rows {
        let (Some(view), Some(file), Some(session)) = (self.view(), &self.file, &self.session) else {
            return Rows::default();
        };
        let worst = |line| worst_at(&file.diagnostics, line).max(worst_at(&session.report.diagnostics, line));
        let mut rows = view.window.diff.rows(&view, frame, start, count);
        for row in &mut rows.rows {
            match view.group(row.key) {
                Some(group) => self.fill_heading(row, &group.within),
                None => row.noted = row.change == Change::Same && view.is_noted(row.key),
            }
            row.renumbered = view.renumbered(row.key);
            // The line of a use is also that of all its rows, though few of them may be at fault.
            if row.depth == 0 || view.is_flagged(row.key) {
                row.severity = row.line.and_then(worst);
            }
        }
        rows
    }

    /// The text of the row that heads what a use gave.
    pub fn heading_text(&self, within: &Use) -> String {
        self.texts.line_at(&within.place).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn fill_heading(&self, row: &mut Row, within: &Use) {
        row.tokens = tokens(&self.heading_text(within), Language::Assembly);
        let line = within.outer.is_none().then_some(within.place.line);
        match self.texts.other {
            Some(_) => row.other_line = line,
            None => (row.line, row.is_input) = (line, line.is_some()),
        }
    }

    pub fn view(&self) -> Option<View<'_>> {
        self.session.as_ref()?.view()
    }

    /// The run of the function that is shown. A timeline or a comparison has none.
    pub fn machine(&self) -> Option<&Machine> {
        self.session.as_ref()?.machine()
    }

    pub fn function_name(&self) -> Option<&str> {
        let chosen = self.session.as_ref()?.report.function?;
        Some(&self.file.as_ref()?.main.catalog.listed[chosen as usize].info.name)
    }

    pub fn function_count(&self) -> usize {
        self.file.as_ref().map_or(0, |file| file.main.catalog.listed.len())
    }

    /// Runs a function, by its place in the catalog, without showing it.
    pub fn run_aside(&self, function: usize) -> Option<Session> {
        Some(Session::new(&self.texts, self.file.as_ref()?, Some(function)))
    }

    pub fn audit(&self, session: Option<&Session>, frame: Frame, audited: Audited) -> Audit {
        let (Some(session), Some(file)) = (session, &self.file) else { return Audit::default() };
        let of_two_texts = session.view().and_then(|view| comparison::audit(view, &self.texts, frame));
        of_two_texts.unwrap_or_else(|| session.audit(file, &self.texts.input.locator, frame, audited))
    }

    pub fn verdict(&mut self, as_written: bool, is_late: &dyn Fn() -> bool) -> Result<FileVerdict, u32> {
        let (Some(file), Some(shown)) = (&self.file, &self.session) else { return Ok(FileVerdict::default()) };
        self.survey.go_on(&self.texts, file, shown, as_written, is_late)
    }

    pub fn output(&self) -> String {
        let options = self.file.as_ref().map(|file| file.plan.options.clone()).unwrap_or_default();
        let run = |options: &Options| pipeline::run_text(self.texts.input.text(), options);
        // A function that still has a pseudo cannot be written as assembly, and must not go missing for that.
        let assembly = options.shows_assembly.then(|| run(&Options { emits_assembly: true, ..options.clone() }));
        assembly.filter(|output| !output.failed()).unwrap_or_else(|| run(&options)).text
    }
}
