//! The verdict on all functions. The worker goes through them a few at a time, between the user's keystrokes.

use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use mirx_core::explore::{FileVerdict, Settings, Summary};
use mirx_web::queries::{Aim, Cursor, Judge};
use yew::prelude::*;

use crate::state::{self, Latest, Run, State, engine, use_page};
use crate::widgets::{fine_icon, severity_icon};

/// How long typing must have paused before the other functions are looked at.
const PAUSE_MS: u32 = 150;
/// A summary links to this many functions. The picker marks all of them.
const MOST_LINKED: usize = 8;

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
        let shared = |settings: &Settings| {
            let mut settings = settings.clone();
            (settings.function, settings.only) = (None, None);
            settings
        };
        let is_fresh = self.run.number > 0
            && self.run.source == state.run.source
            && shared(&self.run.settings) == shared(&state.run.settings)
            && self.as_written == wants_as_written(state);
        (is_fresh && self.progress.is_none()).then_some(&*self.latest)
    }

    /// Whether a new text is about to move on to a function with more to show.
    pub fn is_opening(&self, state: &State) -> bool {
        may_choose_function(&state.run) && self.run.number != state.run.number && engine::has_run()
    }

    /// One of the verdict's summaries, with a link to each function that it is about.
    pub fn summary(&self, state: &State, pick: fn(&FileVerdict) -> &Summary) -> Html {
        let Some(verdict) = self.verdict(state) else {
            let (done, total) = (self.progress.unwrap_or(0), state.report().functions.len());
            return html! { <p class="summary muted">{format!("Checking all functions: {done} of {total}…")}</p> };
        };
        let Summary { phrase, severity, functions, .. } = pick(verdict);
        let linked = if verdict.functions.len() > 1 { &functions[..] } else { &[] };
        let links = linked.iter().take(MOST_LINKED).map(|&at| {
            let name = verdict.functions[at as usize].name.clone();
            let is_shown = state.report().function == Some(at);
            let label = html!(<code>{&name}</code>);
            html! {
                <button class="link" aria-current={is_shown.to_string()} onclick={move |_| show_function(name.clone())}>
                    {label}
                </button>
            }
        });
        html! {
            <p class="summary">
                {match severity {
                    Some(severity) => severity_icon(*severity),
                    None if functions.is_empty() => fine_icon("clean"),
                    None => Html::default(),
                }}
                <span>{phrase}</span>
                {for links}
                if linked.len() > MOST_LINKED { <span>{format!("and {} more", linked.len() - MOST_LINKED)}</span> }
            </p>
        }
    }
}

fn wants_as_written(state: &State) -> bool {
    state.view("audit") == Some("input")
}

pub fn may_choose_function(run: &Run) -> bool {
    run.aim == Aim::FirstChange && run.settings.function.is_none() && run.report.functions.len() > 1
}

/// Shows another function, at its first change or error.
fn show_function(name: String) {
    state::change(|state| aim_at(state, name));
}

pub fn aim_at(state: &mut State, name: String) {
    state.document.settings.function = Some(name);
    state.aim = Some(Aim::FirstChange);
}

/// What [`Judging`] hands down. Each step makes a new one, so identity is enough.
#[derive(Clone, Default)]
struct Provided(Rc<Judged>);

impl PartialEq for Provided {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub children: Html,
}

/// Judges after each run, for its children to read with [`use_verdict`].
#[component]
pub fn Judging(props: &Props) -> Html {
    let page = use_page();
    let provided = use_state(Provided::default);
    let tasks = use_memo((), |()| Latest::default());
    let (setter, latest) = (provided.setter(), Rc::clone(&provided.0.latest));
    use_effect_with((page.run.number, wants_as_written(&page)), move |_| {
        tasks.submit(async move { judge(latest, |judged| setter.set(Provided(Rc::new(judged)))).await });
    });
    html! { <ContextProvider<Provided> context={(*provided).clone()}>{props.children.clone()}</ContextProvider<Provided>> }
}

#[hook]
pub fn use_verdict() -> Rc<Judged> {
    use_context::<Provided>().unwrap_or_default().0
}

/// Gives up as soon as the text or the settings change, since the next run starts it again.
async fn judge(mut latest: Rc<FileVerdict>, report: impl Fn(Judged)) {
    let start = state::get();
    let (run, as_written) = (&start.run, wants_as_written(&start));
    if !may_choose_function(run) {
        TimeoutFuture::new(PAUSE_MS).await;
    }
    let is_wanted = || {
        let state = state::get();
        engine::has_run()
            && state.is_current()
            && state.run.number == run.number
            && wants_as_written(&state) == as_written
    };
    while is_wanted()
        && let Some(answer) = engine::ask(Judge { as_written }).await
    {
        let progress = answer.as_ref().err().copied();
        if let Ok(verdict) = answer {
            latest = Rc::new(verdict);
            if is_wanted() && may_choose_function(run) {
                open_on_first_of_note(&latest, start.cursor);
            }
        }
        report(Judged { run: Rc::clone(run), as_written, progress, latest: Rc::clone(&latest) });
        if progress.is_none() {
            break;
        }
    }
}

/// A reader who has moved from `cursor` meanwhile keeps their place.
fn open_on_first_of_note(verdict: &FileVerdict, cursor: Cursor) {
    let state = state::get();
    let other = verdict.first_of_note().filter(|first| state.run.function_name() != Some(&first.name));
    if let Some(first) = other.filter(|_| state.cursor == cursor) {
        state::update(|state| aim_at(state, first.name.clone()));
    }
}
