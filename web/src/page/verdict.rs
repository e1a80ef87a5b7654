//! The verdict on all functions. The worker goes through them a few at a time, between the user's keystrokes.

use std::rc::Rc;

use mirx_core::explore::{FileVerdict, Settings, Summary};
use mirx_web::Source;
use mirx_web::queries::{Aim, Cursor, Judge};
use yew::prelude::*;

use crate::state::{self, Latest, Pause, Run, Signal, State, engine, use_signal};
use crate::widgets::{fine_icon, function_link, severity_icon};

/// The view's key for the tab of the audit, which is `input` for the text as it is written.
pub const AUDIT_TAB: &str = "audit";
/// The names in a summary take at most this many characters, so that it stays one line as the user types.
const LONGEST_NAMES: usize = 40;

/// How far the verdict has come.
#[derive(Default)]
pub struct Judged {
    /// What it is about.
    run: Rc<Run>,
    as_written: bool,
    /// How many functions are done, while some are left.
    progress: Option<u32>,
    /// The last whole verdict, which may be about an earlier text.
    pub latest: Rc<FileVerdict>,
}

impl Judged {
    /// The verdict on the text and the settings as they are now.
    pub fn verdict(&self, state: &State) -> Option<&FileVerdict> {
        let is_fresh = self.is_of(&state.run.source, &state.run.settings) && self.as_written == wants_as_written(state);
        (is_fresh && self.progress.is_none()).then_some(&*self.latest)
    }

    /// It makes no difference which function and which pass are shown.
    fn is_of(&self, source: &Source, settings: &Settings) -> bool {
        let shared = |settings: &Settings| {
            let mut settings = settings.clone();
            (settings.function, settings.only) = (None, None);
            settings
        };
        self.run.number > 0 && self.run.source == *source && shared(&self.run.settings) == shared(settings)
    }

    /// Whether a new text is about to move on to a function with more to show.
    pub fn is_opening(&self, state: &State) -> bool {
        may_choose_function(&state.run) && self.run.number != state.run.number && engine::has_run()
    }

    /// One of the verdict's summaries, with links to the functions that it is about.
    pub fn summary(&self, state: &State, pick: fn(&FileVerdict) -> &Summary) -> Html {
        let Some(verdict) = self.verdict(state) else {
            let (done, total) = (self.progress.unwrap_or(0), state.report().functions.len());
            return html! { <p class="summary muted">{format!("Checking all functions: {done} of {total}…")}</p> };
        };
        let Summary { phrase, severity, functions, .. } = pick(verdict);
        let linked = if verdict.functions.len() > 1 { &functions[..] } else { &[] };
        html! {
            <p class="summary">
                {match severity {
                    Some(severity) => severity_icon(*severity),
                    None if functions.is_empty() => fine_icon("clean"),
                    None => Html::default(),
                }}
                <span>{phrase}{links(verdict, linked, state.report().function)}</span>
            </p>
        }
    }
}

/// A link to each of some functions, or else to the one before `shown` and the one after it.
fn links(verdict: &FileVerdict, linked: &[u32], shown: Option<u32>) -> Html {
    let name = |at: &u32| &verdict.functions[*at as usize].name;
    if linked.len() == 1 || linked.iter().map(|at| name(at).len()).sum::<usize>() <= LONGEST_NAMES {
        return linked.iter().map(|at| function_link(name(at), shown == Some(*at), state::show_function)).collect();
    }
    let previous = linked.iter().rfind(|&&at| Some(at) < shown).or(linked.last());
    let next = linked.iter().find(|&&at| Some(at) > shown).or(linked.first());
    let step = |label: &'static str, to: Option<&u32>| {
        let to = name(to?).clone();
        Some(
            html!(<button class="link" title={to.clone()} onclick={move |_| state::show_function(to.clone())}>{label}</button>),
        )
    };
    html!(<>{step("previous", previous)}{step("next", next)}</>)
}

pub fn wants_as_written(state: &State) -> bool {
    state.view(AUDIT_TAB) == Some("input")
}

pub fn may_choose_function(run: &Run) -> bool {
    run.aim == Aim::FirstChange && run.settings.function.is_none() && run.report.functions.len() > 1
}

thread_local! {
    static JUDGED: Signal<Judged> = Signal::default();
    static TASKS: Latest = Latest::default();
}

#[hook]
pub fn use_verdict() -> Rc<Judged> {
    use_signal(&JUDGED)
}

/// Judges after each run.
pub fn follow(old: &State, new: &State) {
    let judged = JUDGED.with(Signal::get);
    if new.outdates(&judged.run) && !judged.is_of(&new.document.source, &new.document.settings) {
        JUDGED.with(|signal| signal.set(Judged::default()));
    }
    if old.run.number != new.run.number || wants_as_written(old) != wants_as_written(new) {
        TASKS.with(|tasks| tasks.submit(judge()));
    }
}

/// Gives up as soon as the text or the settings change, since the next run starts it again.
async fn judge() {
    let start = state::get();
    let (run, as_written) = (&start.run, wants_as_written(&start));
    if !run.is_latest_after(Pause::Typing).await {
        return;
    }
    let is_wanted = || run.is_latest() && wants_as_written(&state::get()) == as_written;
    while is_wanted()
        && let Some(answer) = engine::ask(Judge { as_written }).await
    {
        let progress = answer.as_ref().err().copied();
        let latest = answer.map_or_else(|_| Rc::clone(&JUDGED.with(Signal::get).latest), Rc::new);
        if progress.is_none() && is_wanted() && may_choose_function(run) {
            open_on_first_of_note(&latest, start.cursor);
        }
        JUDGED.with(|signal| signal.set(Judged { run: Rc::clone(run), as_written, progress, latest }));
        if progress.is_none() {
            break;
        }
    }
}

/// A reader who has moved from `cursor` meanwhile keeps their place.
fn open_on_first_of_note(verdict: &FileVerdict, cursor: Cursor) {
    let state = state::get();
    if let Some(first) = verdict.first_of_note()
        && state.run.function_name() != Some(&first.name)
        && state.cursor == cursor
    {
        state::update(|state| state.aim_at_function(first.name.clone()));
    }
}
