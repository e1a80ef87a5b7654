//! The object that a front end keeps: it holds one input, and answers for one function at a time.

mod debug_check;
mod session;

use rustc_hash::FxHashMap;

use self::session::Session;
use super::diff::Versions;
use super::explain::Doc;
use super::view::View;
use super::{Explanation, Frame, Inline, Input, Place, Report, RowKey, Rows, Settings, Severity, Step, Test};
use crate::pipeline;
use crate::syntax::{self, Source};

/// One input, and the diff that the last [`run`](Self::run) made of it.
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
    pub(super) input: Input,
    pub(super) source: Source,
    other: Option<Source>,
    pub(super) test: Test,
    pub(super) session: Option<Session>,
    /// The worst diagnostic of each input line that has one.
    severities: FxHashMap<u32, Severity>,
}

impl Explorer {
    /// Reads the input. What is wrong with it is in the report of each run.
    pub fn new(input: Input) -> Self {
        let source = syntax::read(&input.text);
        let other = input.other.as_deref().map(syntax::read);
        let test = Test::new(if input.text.len() > super::MAX_INPUT_BYTES { "" } else { &input.text });
        Self { input, source, other, test, session: None, severities: FxHashMap::default() }
    }

    /// Runs the passes on one function. The other methods then answer for this run.
    pub fn run(&mut self, settings: &Settings) -> Report {
        let kept = self.session.take().filter(|session| session.suits(settings));
        let session = kept.unwrap_or_else(|| Session::new(self, settings));
        let report = self.session.insert(session).show(settings.only.as_deref());
        self.severities.clear();
        for diagnostic in &report.diagnostics {
            if let Some(location) = diagnostic.location.filter(|location| !location.in_other) {
                let worst = self.severities.entry(location.line).or_insert(diagnostic.severity);
                *worst = diagnostic.severity.max(*worst);
            }
        }
        report
    }

    pub(super) fn view(&self) -> Option<View<'_>> {
        self.session.as_ref()?.view(&self.source)
    }

    /// At most `count` rows of a frame, from index `start` on.
    pub fn rows(&self, frame: Frame, start: u32, count: u32) -> Rows {
        let Some(view) = self.view() else { return Rows::default() };
        let mut rows = view.window.diff.rows(&view, frame, start, count);
        for row in &mut rows.rows {
            row.noted = row.change == super::Change::Same && view.is_noted(row.key);
            row.severity = row.line.and_then(|line| self.severities.get(&line).copied());
        }
        rows
    }

    /// Where a row is in a frame. `None` if it is yet to be inserted, or is folded away.
    #[doc(hidden)]
    pub fn index_of(&self, frame: Frame, key: RowKey) -> Option<u32> {
        self.view()?.window.diff.index_of(frame, key)
    }

    pub fn row_at_line(&self, line: u32) -> Option<RowKey> {
        self.view()?.row_at_line(line)
    }

    /// A step, counted from 1. `context` is that of the frame in which its row's index is wanted.
    #[doc(hidden)]
    pub fn step(&self, number: u32, context: Option<u32>) -> Option<Step> {
        let view = self.view()?;
        let index = number.checked_sub(1)? as usize;
        let event = view.window.diff.steps().get(index)?;
        let frame = Frame::new(Some(number), context);
        let mut doc = view.reasons(event.stage, event.key, true);
        doc.resolve(|key| view.reference(frame, key));
        Some(Step {
            number,
            pass: view.pass(event.stage).to_owned(),
            change: event.change,
            row: view.reference(frame, event.key)?,
            caption: doc.section.headline.iter().map(Inline::to_string).collect(),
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
            doc.resolve(|key| view.reference(frame, key));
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
        let options = self.session.as_ref().map(|session| session.plan.options.clone()).unwrap_or_default();
        pipeline::run_text(&self.input.text, &options).text
    }
}
