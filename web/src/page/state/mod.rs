//! What the page shows, and the ways to change it.
//!
//! There is one [`State`], replaced whole at each change. Components read it with [`use_page`], and anything may
//! call [`update`] or [`change`]. When the text or the settings change, the engine runs again by itself.

pub mod address;
pub mod drafts;
pub mod editing;
pub mod engine;
pub mod examples;
pub mod following;
mod latest;
pub mod lessons;
mod query;
pub mod shrinking;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use mirx_core::explore::{Form, Frame, Pass, Report, RowKey, Settings, Severity, Uses};
use mirx_web::Source;
use mirx_web::queries::{self, Aim, Cursor, Document, Foreseen, Outcome, Reveal, Window};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::{describe, write_clipboard};
pub use editing::{edit_source, replace_source};
pub use latest::Latest;
pub use query::{use_loaded, use_query};
use shrinking::Shrinking;

/// How many unchanged rows stay listed around a change when the rest is folded.
const CONTEXT_ROWS: u32 = 3;
const TOAST_MS: u32 = 4000;

#[derive(Clone)]
pub struct State {
    pub document: Document,
    /// Counts the documents that have been opened.
    pub opened: u32,
    /// Whether the text is the user's own work, rather than a link's or an example's.
    pub edited: bool,
    /// Counts the edits that the page has made to the text for the user.
    pub page_edits: u32,
    /// The example that the text is, until it is edited.
    pub example: Option<examples::Example>,
    pub run: Rc<Run>,
    pub cursor: Cursor,
    /// Where the next run should put the cursor. `None` keeps the selection.
    pub aim: Option<Aim>,
    /// The last request to scroll the diff, and how many there have been.
    pub reveal: (Option<Reveal>, u32),
    /// The line of a text that the user last went to, and how many such requests there have been.
    pub visit: (Option<(Which, u32)>, u32),
    /// Whether the diff is stepping by itself.
    pub playing: bool,
    pub shrinking: Shrinking,
    pub engine: engine::Status,
    /// A message that stays until it is dismissed.
    pub alert: Option<(Severity, String)>,
    pub toast: Option<String>,
}

/// One of the texts of a [`Source`].
#[derive(Clone, PartialEq)]
pub enum Which {
    First,
    Second,
    Included(String),
}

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
}

/// The state, as the root component hands it down.
#[derive(Clone)]
pub struct Page(pub Rc<State>);

/// States are never changed in place, so identity is enough.
impl PartialEq for Page {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl State {
    pub fn report(&self) -> &Report {
        &self.run.report
    }

    /// Whether the report is about the document as it now is.
    pub fn is_current(&self) -> bool {
        let Run { number, opened, source, settings, .. } = &*self.run;
        *number > 0 && *opened == self.opened && *source == self.document.source && *settings == self.document.settings
    }

    /// Whether the text is a log, or two, so that its passes are LLVM's own.
    pub fn is_of_logs(&self) -> bool {
        let Report { form, passes, .. } = self.report();
        *form == Form::Timeline || (*form == Form::Comparison && passes.len() > 1)
    }

    /// What the user asked for, which the report echoes a moment later.
    pub fn is_enabled(&self, pass: &Pass) -> bool {
        match &self.document.settings.passes {
            Some(passes) if pass.can_toggle => passes.contains(&pass.id),
            _ => pass.enabled,
        }
    }

    /// What the diff shows.
    pub fn frame(&self) -> Frame {
        Frame::new(self.cursor.step, self.flag("fold").then_some(CONTEXT_ROWS)).with_uses(Uses::Folded)
    }

    /// The same once all steps are played.
    pub fn last_frame(&self) -> Frame {
        let mut frame = self.frame();
        frame.step = None;
        frame
    }

    /// The line to go to, if it is in this text, and the number of the request.
    pub fn line_in(&self, text: &Which) -> Option<(u32, u32)> {
        let (which, line) = self.visit.0.as_ref()?;
        (which == text).then_some((*line, self.visit.1))
    }

    /// A value of the views' own, as [`set_view`] left it.
    pub fn view(&self, key: &str) -> Option<&str> {
        self.document.view.get(key)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.view(key).is_some()
    }

    /// Selects a row, and scrolls the diff to it.
    pub fn select(&mut self, row: RowKey) {
        self.cursor.row = Some(row);
        self.request_reveal(Reveal::Row(row));
    }

    pub fn request_reveal(&mut self, reveal: Reveal) {
        self.reveal = (Some(reveal), self.reveal.1 + 1);
    }
}

struct Store {
    state: Rc<State>,
    redraw: Callback<()>,
    toast_timer: Option<Timeout>,
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::new(Store {
        state: Rc::new(State {
            document: Document::new(Source::default()),
            opened: 0,
            edited: false,
            page_edits: 0,
            example: None,
            run: Rc::default(),
            cursor: Cursor::default(),
            aim: None,
            reveal: (None, 0),
            visit: (None, 0),
            playing: false,
            shrinking: Shrinking::No,
            engine: engine::Status::Ready,
            alert: None,
            toast: None,
        }),
        redraw: Callback::noop(),
        toast_timer: None,
    });
    static RUNS: Latest = Latest::default();
    /// As the diff last measured it. It is apart from the state, so that scrolling redraws only the diff.
    pub static SCREEN: Cell<Screen> = Cell::default();
}

pub fn get() -> Rc<State> {
    STORE.with_borrow(|store| store.state.clone())
}

/// The state, for a component, which is drawn again whenever it changes.
#[hook]
pub fn use_page() -> Rc<State> {
    use_context::<Page>().map_or_else(get, |page| page.0)
}

/// Calls `redraw` after each change. For the root component, which hands the state down to [`use_page`].
pub fn subscribe(redraw: Callback<()>) {
    STORE.with_borrow_mut(|store| store.redraw = redraw);
}

/// Changes the state in a way that is not the user's doing, or that nobody would want restored.
pub fn update(edit: impl FnOnce(&mut State)) {
    let mut state = State::clone(&get());
    edit(&mut state);
    replace(state);
}

/// Changes the state on the user's behalf: the draft or the address follows.
pub fn change(edit: impl FnOnce(&mut State)) {
    update(edit);
    address::follow();
}

fn replace(state: State) {
    let old = get();
    let (was, now) = (&old.document, &state.document);
    let must_run = old.opened != state.opened || was.source != now.source || was.settings != now.settings;
    let redraw = STORE.with_borrow_mut(|store| {
        store.state = Rc::new(state);
        store.redraw.clone()
    });
    if must_run {
        run();
    }
    redraw.emit(());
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
        let (number, foreseen) = (state.run.number + 1, Cell::new(foreseen));
        let run = Run { number, opened: asked.opened, source, settings, aim, report, matrix_opcode_end, foreseen };
        let names = state.run.function_name().zip(run.function_name());
        if state.run.opened == run.opened && names.is_some_and(|(old, new)| old != new) {
            crate::views::restart_wave(&mut state.document);
        }
        state.run = Rc::new(run);
        // A key of the run before may now be another row's.
        (state.cursor, state.playing, state.reveal.0) = (cursor, false, None);
        if let (Some(row), Some(_)) = (cursor.row, &asked.aim) {
            state.request_reveal(Reveal::Row(row));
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

/// Shows another document.
fn open(document: Document, aim: Aim, adjust: impl FnOnce(&mut State)) {
    editing::flush();
    editing::forget_steps();
    drafts::switch_to(None);
    update(|state| {
        *state = State { document, opened: state.opened + 1, aim: Some(aim), ..state.clone() };
        (state.edited, state.example, state.alert, state.visit.0) = (false, None, None, None);
        state.shrinking.withdraw_offer();
        adjust(state);
    });
}

pub fn set_settings(edit: impl FnOnce(&mut Settings)) {
    change(|state| edit(&mut state.document.settings));
}

pub fn toggle_pass(id: &str) {
    let state = get();
    let passes = state.report().passes.iter().filter(|pass| pass.can_toggle);
    let enabled = passes.filter(|pass| state.is_enabled(pass) != (pass.id == id)).map(|pass| pass.id.clone());
    let enabled: Vec<_> = enabled.collect();
    // The waits of assembly are the user's own until a pass recomputes them, and its changes are what was asked for.
    let recomputes = state.report().form == Form::Assembly && enabled.iter().any(|enabled| enabled == id);
    change(|state| {
        let settings = &mut state.document.settings;
        settings.passes = Some(enabled);
        settings.only.take_if(|only| only == id);
        if recomputes {
            settings.function = state.run.function_name().map(str::to_owned);
            state.aim = Some(Aim::FirstChange);
        }
    });
}

/// Shows one pass alone, or all of them, with the cursor at `aim`.
pub fn show_pass(only: Option<String>, aim: Aim) {
    change(|state| {
        state.aim = Some(aim);
        state.document.settings.only = only;
    });
}

/// Keeps a value of a view in drafts and permalinks. `None` stands for its default.
pub fn set_view(key: &str, value: Option<&str>) {
    change(|state| state.document.view.set(key, value));
}

pub fn select(row: RowKey) {
    change(|state| state.select(row));
}

/// Shows a line in the editor, and leaves the selection of the diff alone. Line 0 only shows the text.
pub fn go_to_line(text: Which, line: u32) {
    update(|state| state.visit = (Some((text, line)), state.visit.1 + 1));
}

pub fn alert(severity: Severity, message: String) {
    update(|state| state.alert = Some((severity, message)));
}

/// Puts `text` on the clipboard, and tells the user how that went. `what` names it: "the output".
pub fn copy(text: String, what: &'static str) {
    spawn_local(async move {
        match write_clipboard(&text).await {
            Ok(()) => toast(format!("Copied {what}.")),
            Err(error) => alert(Severity::Warning, format!("Could not copy {what}: {}", describe(&error))),
        }
    });
}

/// Says for a moment that something went well.
pub fn toast(message: String) {
    update(|state| state.toast = Some(message));
    let timer = Timeout::new(TOAST_MS, || update(|state| state.toast = None));
    STORE.with_borrow_mut(|store| store.toast_timer = Some(timer));
}
