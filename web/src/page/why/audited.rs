//! The audit of the function that is shown, which the editor, the diff and the pane all draw on.

use std::rc::Rc;

use mirx_core::explore::{Audit, Finding, Findings, Form, RowKey, Severity};
use mirx_web::queries::{Aim, AuditWaits};
use yew::prelude::*;

use crate::state::{self, Latest, Pause, Run, Signal, State, engine, use_signal};
use crate::verdict::wants_as_written;

/// An audit, with the run that it is of.
#[derive(Default)]
pub struct Audited {
    pub run: Rc<Run>,
    pub audit: Audit,
}

impl Audited {
    /// Whether it is the input's findings that are shown, rather than the result's.
    pub fn shows_input(&self, state: &State) -> bool {
        self.audit.result.is_none() || (self.audit.input.is_some() && wants_as_written(state))
    }

    pub(super) fn shown(&self, state: &State) -> Option<&Findings> {
        if self.shows_input(state) { self.audit.input.as_ref() } else { self.audit.result.as_ref() }
    }

    pub fn findings(&self, state: &State) -> &[Finding] {
        self.shown(state).map_or(&[], |findings| &findings.listed)
    }

    /// The findings at a row, worst first. Keys of another run may name other rows, so it then has none.
    pub fn at<'a>(&'a self, state: &State, row: Option<RowKey>) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let row = if self.run.number == state.run.number { row } else { None };
        self.findings(state).iter().filter(move |finding| Some(finding.row.key) == row)
    }
}

thread_local! {
    static AUDITED: Signal<Audited> = Signal::default();
    static TASKS: Latest = Latest::default();
}

#[hook]
pub fn use_audit() -> Rc<Audited> {
    use_signal(&AUDITED)
}

/// Audits after each run.
pub(super) fn follow(old: &State, new: &State) {
    if new.outdates(&AUDITED.with(Signal::get).run) {
        AUDITED.with(|signal| signal.set(Audited::default()));
    }
    let subject = |state: &State| (state.run.number, state.last_frame(), wants_as_written(state));
    if subject(old) != subject(new) {
        TASKS.with(|tasks| tasks.submit(audit()));
    }
}

async fn audit() {
    let state = state::get();
    // A compiler's input is not meant to be safe yet, but assembly is.
    let with_input = wants_as_written(&state) || state.report().form == Form::Assembly;
    if state.run.is_latest_after(Pause::Frame).await
        && let Some(audit) = engine::ask(AuditWaits { frame: state.last_frame(), with_input }).await
    {
        let audited = Audited { run: state.run.clone(), audit };
        select_first_error(&audited);
        AUDITED.with(|signal| signal.set(audited));
    }
}

/// New text in which no pass changed anything opens on its first error.
fn select_first_error(audited: &Audited) {
    let state = state::get();
    if let Some(finding) = audited.findings(&state).first()
        && finding.severity == Severity::Error
        && state.run.aim == Aim::FirstChange
        && state.cursor.row.is_none()
    {
        state::update(|state| state.select(finding.row.key));
    }
}
