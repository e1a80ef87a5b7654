//! Playing, stepping and scrubbing through the edits.

use gloo::timers::callback::Timeout;
use mirx_core::explore::{Arrow, Change};
use mirx_web::queries::{Reveal, StepAt};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::viewport::Shown;
use crate::state::{self, Latest, State, engine, use_page, use_query};
use crate::widgets::{Icon, icon};

/// How long an edit stays before the next is played, and how long a pick that moves nothing.
const EDIT_MS: u32 = 900;
const PICK_MS: u32 = 350;

thread_local! {
    static FOLLOWING: Latest = Latest::default();
}

fn played(state: &State) -> u32 {
    state.cursor.step.unwrap_or(state.report().steps)
}

/// Shows the frame after `number` steps, and selects the row of the last.
fn go_to(number: u32, playing: bool) {
    state::change(|state| {
        let steps = state.report().steps;
        state.cursor.step = Some(number).filter(|&number| number < steps);
        state.playing = playing && number < steps;
        state.request_reveal(Reveal::Step(number.min(steps)));
    });
    FOLLOWING.with(|tasks| {
        tasks.submit(async {
            let asked = state::get();
            if let Some(step) = engine::ask_about(&asked.run, StepAt(played(&asked))).await {
                state::change(|state| state.cursor.row = step.map(|step| step.row.key));
            }
        });
    });
}

pub fn step_by(steps: i32) {
    go_to(played(&state::get()).saturating_add_signed(steps), false);
}

/// Goes one scene on or back.
pub fn advance(scenes: i32) {
    step_by(scenes);
}

/// Plays the first screen's example once.
pub fn introduce() {}

/// The arrows to draw, given those of the selection.
pub fn arrows(of_selection: Vec<Arrow>) -> Vec<Arrow> {
    of_selection
}

/// What the player draws over the rows.
pub fn overlay(_: &Shown) -> Html {
    Html::default()
}

/// From the end, playing starts over.
pub fn play_or_pause() {
    let state = state::get();
    if state.playing {
        state::update(|state| state.playing = false);
    } else {
        go_to(state.cursor.step.map_or(0, |played| played + 1), true);
    }
}

#[component]
pub fn Player() -> Html {
    let page = use_page();
    let (number, steps) = (played(&page), page.report().steps);
    let answer = use_query((number > 0).then_some(StepAt(number)));
    let step = answer.as_deref().and_then(Option::as_ref);

    let is_edit = step.is_some_and(|step| step.change != Change::Same);
    use_effect_with((page.playing, number, is_edit), |&(playing, number, is_edit)| {
        let pause = if is_edit { EDIT_MS } else { PICK_MS };
        // On a busy machine the timer can fire between a click on Pause and the redraw that ends it.
        let play_on = move || {
            if state::get().playing {
                go_to(number + 1, true);
            }
        };
        let timer = playing.then(|| Timeout::new(pause, play_on));
        move || drop(timer)
    });

    // A button that is merely at its limit keeps the keyboard's focus, which a disabled one would lose.
    let button = |label: &'static str, shape, is_at_limit: bool, action: fn()| {
        html! {
            <button
                class="quiet"
                aria-label={label}
                title={label}
                aria-disabled={is_at_limit.to_string()}
                disabled={steps == 0}
                onclick={move |_| action()}
            >
                {icon(shape)}
            </button>
        }
    };
    let (play_label, play_icon) = if page.playing { ("Pause", Icon::Pause) } else { ("Play", Icon::Play) };
    let scrub =
        |event: InputEvent| go_to(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u32, false);
    let slider = use_node_ref();
    // Set here, once `max` is: a browser clamps the value to the range that the slider has at that moment.
    use_effect_with((slider.clone(), number, steps), |(slider, number, _)| {
        slider.cast::<HtmlInputElement>().iter().for_each(|slider| slider.set_value_as_number(f64::from(*number)));
    });
    let caption = match step {
        _ if page.report().error.is_some() => "Nothing ran, because of the error.",
        _ if steps == 0 && page.report().is_incomplete => "No edits in what was understood.",
        _ if steps == 0 => "No edits.",
        Some(step) if number == steps && page.cursor.row != Some(step.row.key) => {
            "The result. Play, or step back, to see it come about."
        }
        Some(step) => &step.caption,
        None => "The code before any edit.",
    };

    html! {
        <>
            <div class="player" role="group" aria-label="Edits">
                {button("Before the first edit", Icon::First, number == 0, || go_to(0, false))}
                {button("Previous edit", Icon::Previous, number == 0, || step_by(-1))}
                {button(play_label, play_icon, false, play_or_pause)}
                {button("Next edit", Icon::Next, number == steps, || step_by(1))}
                {button("After the last edit", Icon::Last, number == steps, || go_to(u32::MAX, false))}
                <input
                    ref={slider}
                    type="range"
                    aria-label="Edits played"
                    min="0"
                    max={steps.to_string()}
                    disabled={steps == 0}
                    oninput={scrub}
                />
                <span class="position">{format!("edit {number} / {steps}")}</span>
            </div>
            <p class="step-caption" aria-live="polite" title={caption.to_owned()}>{caption}</p>
        </>
    }
}
