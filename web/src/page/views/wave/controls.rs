//! What moves the wave: its buttons, its keys, and playing.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::document;
use mirx_core::explore::Wave;
use wasm_bindgen::JsCast;
use web_sys::{FocusOptions, HtmlElement};
use yew::prelude::*;

use super::SCRIPT;
use crate::browser::{closest, focus, has_lost_focus, prefers_reduced_motion};
use crate::state;
use crate::widgets::{Icon, icon, tab};

/// How long playing stays at an ordinary instruction, and at one that stalls or changes `exec`.
const STEP_MS: u32 = 650;
const EVENT_MS: u32 = 1500;

thread_local! {
    /// The engine's last answer, while the view is shown.
    static SHOWN: RefCell<Rc<Option<Wave>>> = RefCell::default();
    static IS_PLAYING: Cell<bool> = const { Cell::new(false) };
    /// Whether a control had the focus at the last move, which may take that control away.
    static HAD_FOCUS: Cell<bool> = const { Cell::new(false) };
}

/// A move of the user's own, which ends playing.
pub fn go_to(script: &str) {
    stop_playing();
    show(script);
}

fn show(script: &str) {
    HAD_FOCUS.set(!has_lost_focus());
    state::set_view(SCRIPT, Some(script).filter(|script| !script.is_empty()));
}

pub fn stop_playing() {
    IS_PLAYING.set(false);
}

fn pause() {
    stop_playing();
    state::update(|_| {});
}

/// Where playing goes first. From the end it starts over.
fn first_played(wave: &Wave) -> Option<&str> {
    let has_ended = wave.step.is_none() && wave.ways.is_empty() && wave.back.is_some();
    wave.play.as_deref().or(has_ended.then_some(""))
}

fn play_or_pause() {
    if IS_PLAYING.get() {
        pause();
    } else if let Some(script) = Option::as_ref(&SHOWN.with_borrow(Rc::clone)).and_then(first_played) {
        IS_PLAYING.set(true);
        show(script);
    }
}

/// Takes an answer that has just been drawn. While playing, the next move is made unless the timer is dropped.
pub fn arrive(answer: Rc<Option<Wave>>) -> Option<Timeout> {
    SHOWN.set(answer.clone());
    if HAD_FOCUS.get() && has_lost_focus() {
        // On a phone, scrolling to Step would hide what has just happened.
        let (step, options) = (document().query_selector(".wave-controls .step").ok().flatten(), FocusOptions::new());
        options.set_prevent_scroll(true);
        step.map(|step| step.unchecked_into::<HtmlElement>().focus_with_options(&options));
    }
    let wave = Option::as_ref(&answer).filter(|_| IS_PLAYING.get())?;
    let Some(script) = wave.play.clone().filter(|_| !wave.has_new_race) else {
        pause();
        return None;
    };
    let is_event = wave.is_stalled || wave.lanes.iter().flat_map(|it| it.masks.first()).any(|exec| exec.changed != 0);
    // With no motion to lead the eye, each step needs as long as an event.
    let delay = if is_event || prefers_reduced_motion() { EVENT_MS } else { STEP_MS };
    let play_on = move || {
        if IS_PLAYING.get() {
            show(&script);
        }
    };
    Some(Timeout::new(delay, play_on))
}

/// The view is no longer shown.
pub fn leave() {
    stop_playing();
    HAD_FOCUS.set(false);
    SHOWN.take();
}

/// Lets a key move the wave, wherever the focus is.
pub fn wave_key(event: &KeyboardEvent) {
    let shown = SHOWN.with_borrow(Rc::clone);
    let is_taken = event.default_prevented() || event.alt_key() || event.ctrl_key() || event.meta_key();
    let Some(wave) = Option::as_ref(&shown).filter(|_| !is_taken && closest(event, "input").is_none()) else { return };
    let has_choice = wave.play.is_none() && (wave.step.is_some() || !wave.ways.is_empty());
    match &*event.key() {
        "ArrowLeft" | "PageUp" => wave.back.iter().for_each(|script| go_to(script)),
        // The key does not choose for the user: it goes round the choices.
        "ArrowRight" | "PageDown" if has_choice => {
            let is_last = document().query_selector(".wave-choice:focus ~ .wave-choice").ok().flatten().is_none();
            focus(if is_last { ".wave-choice" } else { ".wave-choice:focus ~ .wave-choice" });
        }
        "ArrowRight" | "PageDown" => wave.play.iter().for_each(|script| go_to(script)),
        "Home" => go_to(""),
        " " if closest(event, "button, summary").is_none() => play_or_pause(),
        _ => return,
    }
    event.prevent_default();
}

/// A button that is merely at its limit keeps the keyboard's focus, which a disabled one would lose.
pub fn button(class: &'static str, content: Html, title: &'static str, script: Option<&str>) -> Html {
    let script = script.map(str::to_owned);
    let is_off = script.is_none().to_string();
    let onclick = move |_| script.iter().for_each(|script| go_to(script));
    html! { <button {class} {title} aria-disabled={is_off} {onclick}>{content}</button> }
}

pub fn controls(wave: &Wave) -> Html {
    let labelled = |shape, label: &str| html!(<>{icon(shape)}<span>{label}</span></>);
    let (step, step_class) = match (wave.step.is_some(), wave.play.is_some()) {
        (true, true) => (if wave.is_stalled { "Finish the oldest" } else { "Step" }, "step primary"),
        _ => ("Step", "step"),
    };
    let (shape, play) = if IS_PLAYING.get() { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let pick = |(number, script): (u32, &String)| {
        let script = script.clone();
        tab(format!("Wave {number}").into(), number == wave.number, Callback::from(move |_| go_to(&script)))
    };
    html! {
        <>
            {button("quiet terse", labelled(Icon::First, "Restart"), "Back to the start (Home)", wave.back.as_ref().map(|_| ""))}
            {button("quiet terse", labelled(Icon::Previous, "Back"), "Undo the last move (←)", wave.back.as_deref())}
            <button
                class="quiet"
                title="Step by itself, up to a race or a choice (Space)"
                aria-disabled={first_played(wave).is_none().to_string()}
                onclick={|_| play_or_pause()}
            >
                {labelled(shape, play)}
            </button>
            {button("quiet", labelled(Icon::Last, "Run"), "On to the next stall, race or choice", wave.run.as_deref())}
            {button(step_class, labelled(Icon::Next, step), "One move (→)", wave.step.as_deref())}
            if let Some(script) = &wave.second_wave {
                {button("quiet", "Add a wave".into(), "The workgroup's second wave. Goes back to before the first barrier", Some(script))}
            }
            {for (0..).zip(&wave.waves).map(pick)}
        </>
    }
}

/// The ways at a branch. If its values give one, the others are only offered.
pub fn ways(wave: &Wave) -> Html {
    let way = |(block, script): &(String, String)| match wave.step {
        Some(_) => {
            button("link", html!(format!("Go to {block} anyway")), "Send the wave against its values", Some(script))
        }
        None => button("wave-choice", html!(format!("Go to {block}")), "Take this way", Some(script)),
    };
    wave.ways.iter().map(way).collect()
}
