//! The drafts that wait to be written. Each gets its turn, with the latest version that it has by then.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures_channel::oneshot;
use gloo::events::EventListener;
use mirx_core::explore::Severity;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{BroadcastChannel, MessageEvent};

use super::database::{self, Written};
use super::{Draft, Version, journal};
use crate::browser::describe;
use crate::state::{self, address};

const NOT_SAVED: &str = "Your text is not being saved. A reload, or opening another, would lose it";

thread_local! {
    /// The first is being written.
    static WAITING: RefCell<VecDeque<Rc<Draft>>> = const { RefCell::new(VecDeque::new()) };
    static IS_WRITING: Cell<bool> = const { Cell::new(false) };
    static WATCHERS: RefCell<Vec<oneshot::Sender<()>>> = const { RefCell::new(Vec::new()) };
    /// Carries the id of each draft whose text a tab has replaced or deleted.
    static TABS: Option<BroadcastChannel> = BroadcastChannel::new("mirx-drafts").ok();
}

pub fn submit(draft: &Rc<Draft>) {
    draft.is_saved.set(false);
    WAITING.with_borrow_mut(|waiting| {
        let is_in_line = waiting.iter().skip(1).any(|other| Rc::ptr_eq(other, draft));
        if !is_in_line {
            waiting.push_back(draft.clone());
        }
    });
    if !IS_WRITING.replace(true) {
        spawn_local(write_all());
    }
}

/// The drafts that wait, each once.
pub fn waiting() -> Vec<Rc<Draft>> {
    let mut drafts = Vec::from(WAITING.with_borrow(Clone::clone));
    if let [first, rest @ ..] = &drafts[..]
        && rest.iter().any(|other| Rc::ptr_eq(other, first))
    {
        drafts.remove(0);
    }
    drafts
}

/// Waits until all that was submitted has been written, or has failed.
pub async fn settled() {
    if IS_WRITING.get() {
        let (sender, receiver) = oneshot::channel::<()>();
        WATCHERS.with_borrow_mut(|watchers| watchers.push(sender));
        let _ = receiver.await;
    }
}

async fn write_all() {
    let mut failure = None;
    while let Some(draft) = WAITING.with_borrow(|waiting| waiting.front().cloned()) {
        let (version, follows) = (draft.latest(), draft.follows());
        draft.writing.replace(Some(version.clone()));
        match database::write(&version, &follows).await {
            Ok(written) => record(&draft, version, &written),
            Err(error) => {
                database::disconnect();
                failure = Some(describe(&error));
            }
        }
        draft.writing.take();
        WAITING.with_borrow_mut(VecDeque::pop_front);
    }
    IS_WRITING.set(false);
    // Dropping a sender wakes its receiver.
    WATCHERS.take();

    if let Some(reason) = failure {
        let advice = "If storage is full, delete drafts in the Open menu";
        return state::alert(Severity::Warning, format!("{NOT_SAVED} ({reason}). {advice}."));
    }
    journal::discard();
    if state::get().alert.as_ref().is_some_and(|(_, message)| message.starts_with(NOT_SAVED)) {
        state::update(|state| state.alert = None);
    }
}

fn record(draft: &Draft, mut version: Version, written: &Written) {
    let mut latest = draft.latest.borrow_mut();
    draft.is_saved.set(*latest == version);
    if written.id != version.heading.id {
        address::redirect(version.heading.id, written.id);
        latest.heading.id = written.id;
    }
    if let Some(revision) = written.revision {
        if latest.heading.revision == version.heading.revision {
            latest.heading.revision = revision;
        }
        version.heading.revision = revision;
    }
    draft.stored.replace(written.revision.map(|_| version));
    if written.has_replaced {
        tell_other_tabs(written.id);
    }
}

pub fn tell_other_tabs(id: f64) {
    TABS.with(|tabs| tabs.as_ref().map(|tabs| tabs.post_message(&id.into())));
}

/// Calls `on_taken` with the id of each draft whose text another tab replaces or deletes.
pub fn watch_other_tabs(on_taken: fn(f64)) {
    let on_message = move |event: &web_sys::Event| {
        if let Some(id) = event.unchecked_ref::<MessageEvent>().data().as_f64() {
            on_taken(id);
        }
    };
    TABS.with(|tabs| tabs.as_ref().map(|tabs| EventListener::new(tabs, "message", on_message).forget()));
}
