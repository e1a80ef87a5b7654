//! Playing, stepping and scrubbing through the edits. The engine tells each edit as a few scenes, which are drawn
//! here without knowing any pass.

mod intro;
mod overlay;
mod pace;
mod playback;
mod queues;

use gloo::timers::callback::{Interval, Timeout};
use gloo::utils::document;
use mirx_core::explore::{Inline, SceneKind, short_tuples};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::state::{self, State, use_page};
use crate::widgets::{Icon, icon, speed_picker};
pub use intro::introduce;
pub use overlay::{arrows, overlay, use_reached};
use playback::{Moment, go_to, played};
pub use playback::{advance, play_or_pause, step_by};

#[component]
pub fn Player() -> Html {
    let page = use_page();
    let speed = page.speed;
    let (moment, is_intro) = (playback::moment(&page), intro::is_on(&page));
    let (number, steps) = (played(&page), page.report().steps);
    let id = moment.as_ref().map(Moment::id);

    let is_running = page.playing || (is_intro && page.is_current());
    let duration = speed.scale(pace::duration_ms(moment.as_ref()));
    use_effect_with((is_running.then_some(duration), id), |&(duration, _)| {
        let timer = duration.map(|duration| Interval::new(duration, play_on));
        move || drop(timer)
    });
    let lacks_scene = moment.is_none() && page.cursor.step.is_some_and(|step| step > 0);
    use_effect_with((lacks_scene, page.run.number), |&(lacks_scene, _)| {
        if lacks_scene {
            spawn_local(playback::restore());
        }
    });
    let scene = use_node_ref();
    // Entries set off once the pointer is at their row, and by then the diff has scrolled there.
    use_effect_with((scene.clone(), id, speed.scale(pace::BEAT_MS) * 2 / 3), |(scene, id, delay)| {
        let scene = id.and(scene.cast::<Element>());
        let timer = scene.map(|scene| Timeout::new(*delay, move || queues::aim_entries(&scene)));
        move || drop(timer)
    });

    let slider = use_node_ref();
    let position = if is_intro { moment.as_ref().map_or(0, Moment::played) } else { number };
    // Set here, once `max` is: a browser clamps the value to the range that the slider has at that moment.
    use_effect_with((slider.clone(), position, steps), |(slider, position, _)| {
        slider.cast::<HtmlInputElement>().iter().for_each(|slider| slider.set_value_as_number(f64::from(*position)));
    });
    let scrub = |event: InputEvent| go_to(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u32);
    let button = |label, shape, is_at_limit, action| button(label, shape, steps == 0, is_at_limit, action);
    let (play_label, play_icon) = if page.playing { ("Pause", Icon::Pause) } else { ("Play", Icon::Play) };
    let is_still = moment.is_none() || is_intro;
    let scene_number = moment
        .as_ref()
        .map_or("scene".to_owned(), |moment| format!("{} / {}", moment.at + 1, moment.step.scenes.len()));
    let kind = moment.as_ref().map(|moment| kind_name(moment.scene().kind));

    html! {
        <>
            <div class={classes!("scene", is_running.then_some("running"))} ref={scene} data-scene={kind} style={pace::style(speed)}>
                <p class="step-caption" aria-live={if is_running { "off" } else { "polite" }}>
                    {caption(&page, moment.as_ref())}
                </p>
                if let Some(moment) = &moment { {queues::queues(moment)} }
                <div class="scene-steps" role="group" aria-label="Scenes" hidden={steps == 0}>
                    {button("Previous scene", Icon::Previous, is_still && number == 0, || advance(-1))}
                    <span>{scene_number}</span>
                    {button("Next scene", Icon::Next, false, || advance(1))}
                </div>
            </div>
            <div class="player" role="group" aria-label="Edits">
                {button("Before the first edit", Icon::First, is_still && number == 0, || go_to(0))}
                {button("Previous edit", Icon::Previous, number == 0, || step_by(-1))}
                {button(play_label, play_icon, false, play_or_pause)}
                {button("Next edit", Icon::Next, number == steps, || step_by(1))}
                {button("After the last edit", Icon::Last, is_still && number == steps, || go_to(u32::MAX))}
                <input
                    ref={slider}
                    type="range"
                    aria-label="Edits played"
                    min="0"
                    max={steps.to_string()}
                    disabled={steps == 0}
                    oninput={scrub}
                />
                <span class="position">{format!("edit {position} / {steps}")}</span>
                {speed_picker(&page)}
            </div>
        </>
    }
}

/// On a busy machine the timer can fire between a click on Pause and the redraw that ends it. Nobody sees a hidden tab.
fn play_on() {
    let state = state::get();
    if (state.playing || intro::is_on(&state)) && !document().hidden() && playback::is_idle() {
        playback::move_by(1);
    }
}

/// A button that is merely at its limit keeps the keyboard's focus, which a disabled one would lose.
fn button(label: &'static str, shape: Icon, disabled: bool, is_at_limit: bool, action: fn()) -> Html {
    let onclick = move |_| action();
    html! {
        <button class="quiet" aria-label={label} title={label} aria-disabled={is_at_limit.to_string()} {disabled} {onclick}>
            {icon(shape)}
        </button>
    }
}

fn kind_name(kind: SceneKind) -> &'static str {
    match kind {
        SceneKind::Arrival => "arrival",
        SceneKind::Issue => "issue",
        SceneKind::Cause => "cause",
        SceneKind::Edit => "edit",
        SceneKind::Drain => "drain",
    }
}

/// Rows are not links here, since a caption does not stay long enough to be clicked.
fn caption(state: &State, moment: Option<&Moment>) -> Html {
    let inline = |inline: &Inline| match inline {
        Inline::Code(code) => html!(<code>{short_tuples(code)}</code>),
        Inline::Row(row) => {
            html!(<><code>{&row.label}</code>{row.line.map(|line| html!(<small>{format!(" line\u{a0}{line}")}</small>))}</>)
        }
        words => html!(words.to_string()),
    };
    let report = state.report();
    let words = match moment {
        Some(moment) => return moment.scene().caption.iter().map(inline).collect(),
        None if report.error.is_some() => "Nothing ran, because of the error.",
        None if report.steps == 0 && report.is_incomplete => "No edits in what was understood.",
        None if report.steps == 0 => "No edits.",
        None if played(state) == 0 || intro::is_on(state) => "The code before any edit.",
        None if state.cursor.step.is_none() => "The result. Play, or step back, to see it come about.",
        None => "",
    };
    html!(words)
}

fn elements(within: &Element, selector: &str) -> impl Iterator<Item = Element> + use<> {
    let list = within.query_selector_all(selector).ok();
    (0..).map_while(move |at| Some(list.as_ref()?.item(at)?.unchecked_into()))
}
