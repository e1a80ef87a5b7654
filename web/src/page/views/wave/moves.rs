//! Moving the wave, by hand and by playing.
//!
//! The state has the script of all moves so far, and the engine's answer has the script that each next move leads to.
//! So a move that comes before that answer waits for it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use mirx_core::explore::Wave;
use mirx_web::queries::Stepped;
use web_sys::FocusOptions;

use super::wave_at;
use crate::browser::{find, focus, has_lost_focus, prefers_reduced_motion};
use crate::state::{self, WAVE_SCRIPT};

/// How long playing stays at an ordinary instruction, and at one that stalls or changes `exec`, at normal speed.
const STEP_MS: u32 = 650;
const EVENT_MS: u32 = 1500;

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Restart,
    Back,
    Step,
    /// What playing does next. It does not choose for the user: at a choice it goes round the answers.
    Forward,
    Run,
    PlayOrPause,
}

impl Move {
    /// Where it leads, if it can be made.
    pub fn script(self, wave: &Wave) -> Option<&str> {
        let has_ended = wave.step.is_none() && wave.ways.is_empty();
        match self {
            Self::Restart => wave.back.as_ref().map(|_| ""),
            Self::Back => wave.back.as_deref(),
            Self::Step => wave.step.as_deref(),
            Self::Run => wave.run.as_deref(),
            Self::PlayOrPause if has_ended && wave.play.is_none() => Self::Restart.script(wave),
            Self::Forward | Self::PlayOrPause => wave.play.as_deref(),
        }
    }
}

thread_local! {
    /// The engine's last answer, while the view is shown.
    static SHOWN: RefCell<Option<Rc<Stepped>>> = const { RefCell::new(None) };
    static WAITING: RefCell<VecDeque<Move>> = const { RefCell::new(VecDeque::new()) };
    /// Whether a control had the focus at the last move, which may take that control away.
    static HAD_FOCUS: Cell<bool> = const { Cell::new(false) };
}

/// The last answer, if it is for all the moves so far.
fn current() -> Option<Rc<Stepped>> {
    SHOWN.with_borrow(Clone::clone).filter(|shown| shown.at == wave_at(&state::get()))
}

pub fn is_behind() -> bool {
    current().is_none()
}

/// Goes straight to a script, and stops playing.
pub fn go_to(script: &str) {
    WAITING.take();
    show(script, false);
}

fn show(script: &str, plays_on: bool) {
    HAD_FOCUS.set(!has_lost_focus());
    state::change(|state| {
        state.is_wave_playing = plays_on;
        state.document.view.set(WAVE_SCRIPT, (!script.is_empty()).then_some(script));
    });
}

fn pause() {
    state::update(|state| state.is_wave_playing = false);
}

pub fn make(wanted: Move) {
    if wanted == Move::PlayOrPause && state::get().is_wave_playing {
        return pause();
    }
    WAITING.with_borrow_mut(|waiting| waiting.push_back(wanted));
    catch_up();
}

fn catch_up() {
    while let Some(shown) = current()
        && let Some(wanted) = WAITING.with_borrow_mut(VecDeque::pop_front)
    {
        match shown.wave.as_ref().and_then(|wave| wanted.script(wave)) {
            Some(script) => show(script, wanted == Move::PlayOrPause),
            None if wanted == Move::Forward => focus_next_choice(),
            None => {}
        }
    }
}

fn focus_next_choice() {
    const NEXT: &str = ".wave-choice:focus ~ .wave-choice";
    focus(if find(NEXT).is_some() { NEXT } else { ".wave-choice" });
}

/// Takes an answer that has just been drawn. While playing, the next move is made unless the timer is dropped.
pub fn arrive(answer: Rc<Stepped>) -> Option<Timeout> {
    SHOWN.set(Some(answer));
    if HAD_FOCUS.get()
        && has_lost_focus()
        && let Some(step) = find(".wave-controls .step")
    {
        // On a phone, scrolling to Step would hide what has just happened.
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        let _ = step.focus_with_options(&options);
    }
    catch_up();

    let (shown, state) = (current()?, state::get());
    let (Some(wave), true) = (&shown.wave, state.is_wave_playing) else { return None };
    let (Some(script), false) = (wave.play.clone(), wave.has_new_race) else {
        pause();
        return None;
    };
    let is_event = wave.is_stalled || wave.lanes.iter().flat_map(|it| it.masks.first()).any(|exec| exec.changed != 0);
    // With no motion to lead the eye, each step needs as long as an event.
    let delay = if is_event || prefers_reduced_motion() { EVENT_MS } else { STEP_MS };
    let play_on = move || {
        if state::get().is_wave_playing && !is_behind() {
            show(&script, true);
        }
    };
    Some(Timeout::new(state.speed.scale(delay), play_on))
}

/// The view is no longer shown.
pub fn leave() {
    pause();
    HAD_FOCUS.set(false);
    SHOWN.take();
    WAITING.take();
}
