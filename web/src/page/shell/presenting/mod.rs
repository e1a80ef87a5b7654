//! The presenting mode: large type, at most two panes, and one quiet line in the place of all the bars.
//!
//! It is a flag of the view, so a link can open in it. The styles follow `data-presenting` on the root element.

mod bar;
mod keys;

use gloo::utils::{document, document_element};
use yew::prelude::*;

use super::panes::VIEW_FOCUS;
use super::registry::show_view;
use crate::browser::focus;
use crate::state::address::PRESENT;
use crate::state::lessons::LESSON;
use crate::state::{self, State};
use crate::widgets::{Icon, icon};
pub use bar::bar;

/// The view's key for the panes that are shown.
const PANES: &str = "present-panes";
/// The view's flag for showing the pickers and the passes.
const SETTINGS: &str = "present-settings";
/// More leave no room for large type.
const MOST_PANES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Text,
    Result,
    /// Why, or the lesson.
    Side,
}

impl Pane {
    pub const ALL: [Self; 3] = [Self::Text, Self::Result, Self::Side];

    /// Its name in permalinks and in the styles.
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Result => "result",
            Self::Side => "side",
        }
    }

    pub fn names(panes: &[Self]) -> String {
        panes.iter().map(|pane| pane.name()).collect::<Vec<_>>().join(" ")
    }
}

pub fn is_on(state: &State) -> bool {
    state.flag(PRESENT)
}

pub fn shows_settings(state: &State) -> bool {
    !is_on(state) || state.flag(SETTINGS)
}

/// The panes that are shown.
pub fn panes(state: &State) -> Vec<Pane> {
    if !is_on(state) {
        return Pane::ALL.into();
    }
    let names = state.view(PANES).unwrap_or_default();
    let chosen: Vec<_> = Pane::ALL.into_iter().filter(|pane| names.contains(pane.name())).collect();
    if !chosen.is_empty() {
        return chosen;
    }
    vec![if state.flag(LESSON) { Pane::Text } else { Pane::Result }, Pane::Side]
}

/// A third pane takes the place of another, but not of the lesson or, without one, of the result.
fn toggle_pane(pane: Pane) {
    let state = state::get();
    let mut shown = panes(&state);
    if shown.contains(&pane) {
        shown.retain(|&other| other != pane);
    } else {
        if shown.len() >= MOST_PANES {
            let kept = if state.flag(LESSON) { Pane::Side } else { Pane::Result };
            shown.remove(usize::from(shown[0] == kept));
        }
        shown.push(pane);
    }
    if !shown.is_empty() {
        state::set_view(PANES, Some(&Pane::names(&shown)));
    }
}

fn present_view(id: &'static str) {
    show_view(id);
    if !panes(&state::get()).contains(&Pane::Result) {
        toggle_pane(Pane::Result);
    }
}

fn toggle_settings() {
    state::set_flag(SETTINGS, !state::get().flag(SETTINGS));
}

fn toggle_full_screen() {
    match document().fullscreen_element() {
        Some(_) => document().exit_fullscreen(),
        None if document().fullscreen_enabled() => _ = document_element().request_fullscreen(),
        None => {}
    }
}

fn leave() {
    if document().fullscreen_element().is_some() {
        document().exit_fullscreen();
    }
    state::change(|state| [PRESENT, PANES, SETTINGS].into_iter().for_each(|key| state.document.view.set(key, None)));
}

pub fn present_button() -> Html {
    let onclick = |_| state::set_flag(PRESENT, true);
    html! {
        <button id="present" aria-label="Present" title="Present: large type, and keys for a lecture" {onclick}>
            {icon(Icon::Present)}<span>{"Present"}</span>
        </button>
    }
}

/// Keeps the root element, the keys and the focus in step with the flag.
#[hook]
pub fn use_presenting(is_on: bool) {
    use_effect_with(is_on, |&is_on| {
        let was_on = document_element().has_attribute("data-presenting");
        let _ = document_element().toggle_attribute_with_force("data-presenting", is_on);
        // The button that changed the mode is gone.
        if is_on {
            focus(if panes(&state::get()).contains(&Pane::Result) { VIEW_FOCUS } else { ".lesson-text" });
        } else if was_on {
            focus("#present");
        }
        let listeners = is_on.then(keys::listen);
        move || drop(listeners)
    });
}
