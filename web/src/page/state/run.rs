//! Running the engine on the document, and taking in its answer.

use std::cell::Cell;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use js_sys::Date;
use mirx_core::explore::{Report, Settings};
use mirx_web::Source;
use mirx_web::queries::{self, Aim, Document, Foreseen, Outcome, Reveal, Window};

use super::{Latest, State, drafts, engine, following, get, update};

/// What a question waits for after a run. The worker answers one at a time, so a question that is under way holds
/// up the rows of the diff, and the next keystroke.
#[derive(Clone, Copy)]
pub enum Pause {
    /// For the diff to be painted.
    Frame,
    /// For a pause in typing. This suits work that grows with the whole text.
    Typing,
}

const FRAME_MS: u32 = 40;
/// Longer than from one key to the next.
const TYPING_MS: u32 = 350;

/// The engine's last answer, with what it was asked.
#[derive(Default)]
pub struct Run {
    /// Counts the runs. 0 is before the first.
    pub number: u32,
    /// The [`State::opened`] of its document.
    pub opened: u32,
    pub source: Source,
    pub settings: Settings,
    pub aim: Aim,
    pub report: Report,
    /// As [`Outcome::matrix_opcode_end`].
    pub matrix_opcode_end: u32,
    /// For the diff to take.
    pub foreseen: Cell<Option<Foreseen>>,
    /// When the answer came, in milliseconds.
    ended: f64,
    /// Whether it was for a keystroke.
    is_typed: bool,
}

/// The rows of the diff that can be seen.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Screen {
    pub top: u32,
    pub height: u32,
}

impl Run {
    pub fn function_name(&self) -> Option<&str> {
        Some(&self.report.functions.get(self.report.function? as usize)?.name)
    }

    /// Whether it is about the document as that now is.
    pub(super) fn is_of(&self, state: &State) -> bool {
        let Document { source, settings, .. } = &state.document;
        self.number > 0 && self.opened == state.opened && self.source == *source && self.settings == *settings
    }

    /// Whether questions to the engine are about this run, and no later one is on its way.
    pub fn is_latest(&self) -> bool {
        let state = get();
        engine::has_run() && state.run.number == self.number && state.is_current()
    }

    pub async fn is_latest_after(&self, pause: Pause) -> bool {
        let length = match pause {
            Pause::Frame => FRAME_MS,
            Pause::Typing if self.is_typed => TYPING_MS,
            Pause::Typing => 2 * FRAME_MS,
        };
        let left = length.saturating_sub((Date::now() - self.ended) as u32);
        if left > 0 {
            TimeoutFuture::new(left).await;
        }
        self.is_latest()
    }
}

thread_local! {
    static RUNS: Latest = Latest::default();
    /// As the diff last measured it. It is apart from the state, so that scrolling redraws only the diff.
    pub static SCREEN: Cell<Screen> = Cell::default();
}

/// Runs the engine on the document as it is once the engine is free.
pub fn run() {
    RUNS.with(|runs| runs.submit(run_now()));
}

async fn run_now() {
    let asked = get();
    let Document { source, settings, .. } = asked.document.clone();
    let is_read = engine::has_run() && source == asked.run.source;
    let aim = asked.aim.clone().or(asked.cursor.row.map(Aim::Keep)).unwrap_or_default();
    let Screen { top, height } = SCREEN.get();
    let frame = asked.last_frame();
    let window = matches!(aim, Aim::Line(_)).then_some(Window { frame, top, height, pin: None, reveal: None });
    let is_same_function = asked.run.settings.function == settings.function
        || settings.function.as_deref().is_some_and(|name| asked.run.function_name() == Some(name));
    let query = queries::Run {
        source: (!is_read).then(|| source.clone()),
        settings: settings.clone(),
        aim: aim.clone(),
        keeps_uses_open: asked.run.opened == asked.opened && is_same_function && (is_read || aim != Aim::FirstChange),
        window,
    };
    let Some(Outcome { mut report, cursor, foreseen, matrix_opcode_end }) = engine::ask(query).await else { return };
    if report.error.is_some()
        && asked.run.opened == asked.opened
        && asked.run.settings == settings
        && aim != Aim::FirstChange
    {
        keep_choices(&mut report, &asked.run.report);
    }
    update(|state| {
        let run = Run {
            number: state.run.number + 1,
            opened: asked.opened,
            ended: Date::now(),
            is_typed: !is_read && matches!(aim, Aim::Line(_)),
            foreseen: Cell::new(foreseen),
            source,
            settings,
            aim,
            report,
            matrix_opcode_end,
        };
        let names = state.run.function_name().zip(run.function_name());
        if state.run.opened == run.opened && names.is_some_and(|(old, new)| old != new) {
            state.restart_wave();
        }
        state.run = Rc::new(run);
        // A key of the run before may now be another row's.
        (state.cursor, state.playing, state.reveal.wanted) = (cursor, false, None);
        if let (Some(row), Some(_)) = (cursor.row, &asked.aim) {
            state.reveal.make(Reveal::Row(row));
        }
        if state.is_current() {
            state.aim = None;
        }
    });
    let state = get();
    drafts::entitle(&state.run);
    // An edit at a line that has no row here may be in another function.
    if let (Aim::Line(line), None, false) = (&state.run.aim, cursor.row, is_read) {
        following::show_function_at(&state, *line).await;
    }
}

/// A function with an error does not show which GPU and which passes it is for, so those of before the edit stay.
fn keep_choices(report: &mut Report, before: &Report) {
    report.gpu = report.gpu.take().or_else(|| before.gpu.clone());
    report.passes.clone_from(&before.passes);
    report.lacking.clone_from(&before.lacking);
    report.can_show_assembly = before.can_show_assembly;
    for pass in &mut report.passes {
        (pass.counts, pass.changed) = (None, false);
    }
}
