//! Holds the state, and tells all who follow it of each change.

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use super::{Signal, State, address, run, use_signal};

/// Hears of a change, with the state before it and after.
type Watcher = fn(&State, &State);

thread_local! {
    static STATE: Signal<State> = Signal::default();
    static WATCHERS: RefCell<Vec<Watcher>> = const { RefCell::new(Vec::new()) };
}

pub fn get() -> Rc<State> {
    STATE.with(Signal::get)
}

/// The state, for a component, which is drawn again whenever it changes.
#[hook]
pub fn use_page() -> Rc<State> {
    use_signal(&STATE)
}

/// For work that follows the state and belongs to no component.
pub fn watch(watcher: Watcher) {
    WATCHERS.with_borrow_mut(|watchers| watchers.push(watcher));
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

/// Draws the page again, for a change to something that is kept beside the state.
pub fn redraw() {
    update(|_| {});
}

fn replace(state: State) {
    let old = get();
    let (was, now) = (&old.document, &state.document);
    // Asked first, the worker runs while the page draws.
    if old.opened != state.opened || was.source != now.source || was.settings != now.settings {
        run();
    }
    STATE.with(|signal| signal.set(state));
    let new = get();
    WATCHERS.with_borrow(|watchers| watchers.iter().for_each(|watcher| watcher(&old, &new)));
}
