//! The first screen plays its example once, by itself.
//!
//! The diff is at its result all along, and the rows that are yet to come are merely covered. So no row moves under
//! the pointer when the user takes over, and neither the address nor a draft has anything to follow.

use std::cell::RefCell;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use mirx_core::explore::{RowKey, SceneKind};
use mirx_web::queries::Reveal;

use super::playback::{self, Moment};
use crate::browser::{embedding, prefers_reduced_motion};
use crate::state::address::PRESENT;
use crate::state::{self, State};

/// A click and not a press, so that the page does not change shape between the press and the release.
const INPUTS: [&str; 5] = ["click", "keydown", "wheel", "touchmove", "input"];

struct Intro {
    /// The [`State::opened`] of the example.
    opened: u32,
    /// The rows whose edits have been played.
    shown: Vec<RowKey>,
    _listeners: [EventListener; INPUTS.len()],
}

thread_local! {
    static INTRO: RefCell<Option<Intro>> = const { RefCell::new(None) };
}

/// Plays the first screen when it opens, unless the user has asked for less motion.
pub fn introduce(old: &State, new: &State) {
    let is_new = new.opened != old.opened && new.is_first_screen();
    if !is_new || new.flag(PRESENT) || embedding().is_some() || prefers_reduced_motion() {
        return;
    }
    let options = EventListenerOptions::run_in_capture_phase();
    let _listeners = INPUTS.map(|input| EventListener::new_with_options(&document(), input, options, |_| stop()));
    INTRO.set(Some(Intro { opened: new.opened, shown: Vec::new(), _listeners }));
}

pub fn is_on(state: &State) -> bool {
    !state.edited && INTRO.with_borrow(|intro| intro.as_ref().is_some_and(|intro| intro.opened == state.opened))
}

pub fn has_shown(row: RowKey) -> bool {
    INTRO.with_borrow(|intro| intro.as_ref().is_some_and(|intro| intro.shown.contains(&row)))
}

pub fn note(moment: &Moment) {
    if moment.scene().kind == SceneKind::Edit {
        INTRO.with_borrow_mut(|intro| intro.iter_mut().for_each(|intro| intro.shown.push(moment.step.row)));
    }
}

pub fn stop() {
    if INTRO.take().is_some() {
        playback::forget();
        state::redraw();
    }
}

/// Stops, and scrolls back to the example's selection.
pub fn finish() {
    if let (true, Some(row)) = (is_on(&state::get()), state::get().cursor.row) {
        state::update(|state| state.reveal.make(Reveal::Row(row)));
    }
    stop();
}
