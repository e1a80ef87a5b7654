//! The keys of the presenting mode. They work wherever the focus is, unless a control has its own use for them.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::{Pane, leave, panes, present_view, toggle_full_screen, toggle_pane, toggle_settings};
use crate::browser::{closest, find};
use crate::shell::registry::{offered_views, shown_view};
use crate::state;
use crate::{diff, views};

pub const LEGEND: &[(&[&str], &str)] = &[
    (&["→", "Page Down"], "Next step"),
    (&["←", "Page Up"], "Step back"),
    (&["Space"], "Play or pause"),
    (&["Home"], "Back to the start"),
    (&["D", "W", "V"], "Diff, Wave, or the next view"),
    (&["T", "Y"], "Show or hide the text, and Why or the lesson"),
    (&["S"], "Show or hide the GPU, the function and the passes"),
    (&["F"], "Full screen"),
    (&["Esc"], "Leave"),
];

/// What a clicker sends.
const CLICKER: [&str; 2] = ["PageDown", "PageUp"];
/// Where keys are typed, or choose something.
const FIELDS: &str = "input:not([type=checkbox], [type=range]), select, textarea, .cm-editor, .menu-list";

/// A clicker's keys are taken before any control sees them, so that it also works just after an edit.
pub fn listen() -> [EventListener; 2] {
    [(EventListenerPhase::Capture, true), (EventListenerPhase::Bubble, false)].map(|(phase, is_for_clicker)| {
        let options = EventListenerOptions { phase, passive: false };
        EventListener::new_with_options(&document(), "keydown", options, move |event| {
            let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
            let is_plain = !(event.alt_key() || event.ctrl_key() || event.meta_key());
            if is_plain && is_for_clicker && CLICKER.contains(&&*event.key()) {
                event.stop_propagation();
                step(event);
            } else if is_plain && !is_for_clicker && closest(event, FIELDS).is_none() {
                on_key(event);
            }
        })
    })
}

fn on_key(event: &KeyboardEvent) {
    match &*event.key().to_ascii_lowercase() {
        "escape" => leave(),
        _ if event.default_prevented() => return,
        "t" => toggle_pane(Pane::Text),
        "y" => toggle_pane(Pane::Side),
        "d" => present_view("diff"),
        "w" => present_view("wave"),
        "v" => present_next_view(),
        "s" => toggle_settings(),
        "f" => toggle_full_screen(),
        " " if closest(event, "button, summary, [type=checkbox]").is_some() => return,
        _ if closest(event, "[type=range]").is_some() => return,
        _ => return step(event),
    }
    event.prevent_default();
}

fn present_next_view() {
    let state = state::get();
    let mut later = offered_views(&state).skip_while(|view| view.id != shown_view(&state).id).skip(1);
    if let Some(view) = later.next().or_else(|| offered_views(&state).next()) {
        present_view(view.id);
    }
}

/// Moves through the view that is shown, or without one through the text beside it.
fn step(event: &KeyboardEvent) {
    let state = state::get();
    let view = panes(&state).contains(&Pane::Result).then(|| shown_view(&state).id);
    let direction = match &*event.key() {
        "ArrowRight" | "PageDown" => Some(1),
        "ArrowLeft" | "PageUp" => Some(-1),
        _ => None,
    };
    match (view, direction) {
        (Some("wave"), _) => return views::wave_key(event),
        (Some("diff"), Some(direction)) => diff::advance(direction),
        (Some("diff"), None) if event.key() == " " => diff::play_or_pause(),
        (Some("diff"), None) if event.key() == "Home" => diff::step_by(i32::MIN),
        (_, Some(direction)) => turn_page(direction),
        (_, None) => return,
    }
    event.prevent_default();
}

/// Scrolls the first text that is too long for its pane.
fn turn_page(direction: i32) {
    const TEXTS: [&str; 4] =
        [".view-pane > :is(.graph, .paired, .loops, .document)", ".lesson-text", ".lesson", ".document"];
    let mut texts = TEXTS.into_iter().filter_map(find);
    if let Some(text) = texts.find(|text| text.scroll_height() > text.client_height()) {
        // The last lines stay in view.
        text.set_scroll_top(text.scroll_top() + direction * text.client_height() * 4 / 5);
    }
}
