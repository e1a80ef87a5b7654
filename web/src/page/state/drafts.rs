//! Drafts, in IndexedDB.
//!
//! The text of a draft is stored apart from its heading, so that listing drafts or toggling a pass moves no large
//! text. When another tab changes the text of our draft, ours goes on as a new one, and neither is lost.

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::oneshot;
use gloo::events::EventListener;
use gloo::utils::window;
use js_sys::{Array, Date};
use mirx_core::explore::{Settings, Severity, ViewState};
use mirx_core::sort::Sorted;
use mirx_web::queries::Document;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{
    BroadcastChannel, EventTarget, IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode, MessageEvent,
};

use super::State;
use crate::browser::describe;

/// How many drafts are kept.
pub const KEPT: usize = 10;
const NOT_SAVED: &str = "Your text is not being saved. A reload, or opening another, would lose it";
const HEADINGS: &str = "headings";
const TEXTS: &str = "texts";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Heading {
    /// When it was first saved, in milliseconds.
    pub id: f64,
    /// When it was last saved.
    pub saved: f64,
    /// The function that was shown.
    pub title: String,
    settings: Settings,
    view: ViewState,
}

/// A stored draft, as we last saw it.
#[derive(Clone)]
pub struct Handle {
    pub id: f64,
    saved: f64,
    title: String,
}

/// The draft of the open document.
#[derive(Clone)]
struct Current {
    handle: Handle,
    opened: u32,
    stored: Document,
    /// Another tab has stored its own text under this id.
    is_taken: bool,
}

thread_local! {
    static DATABASE: RefCell<Option<IdbDatabase>> = const { RefCell::new(None) };
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
    /// Carries the id of each draft whose text a tab has changed.
    static TABS: Option<BroadcastChannel> = BroadcastChannel::new("mirx-drafts").ok();
}

/// The drafts, latest first.
pub async fn list() -> Result<Vec<Heading>, JsValue> {
    let [headings, _] = stores(IdbTransactionMode::Readonly).await?;
    list_of(&headings).await
}

async fn list_of(headings: &IdbObjectStore) -> Result<Vec<Heading>, JsValue> {
    let all: Array = result(headings.get_all()?).await?.unchecked_into();
    let mut all: Vec<Heading> = all.iter().filter_map(|heading| serde_wasm_bindgen::from_value(heading).ok()).collect();
    all.order_by(|a, b| b.saved.total_cmp(&a.saved));
    Ok(all)
}

/// The draft with this id, or else the latest.
pub(super) async fn load(id: Option<f64>) -> Result<Option<(Document, Handle)>, JsValue> {
    let all = list().await?;
    let heading = all.iter().find(|heading| Some(heading.id) == id).or(all.first());
    let Some(Heading { id, saved, title, settings, view }) = heading.cloned() else { return Ok(None) };
    let [_, texts] = stores(IdbTransactionMode::Readonly).await?;
    let source = serde_wasm_bindgen::from_value(result(texts.get(&id.into())?).await?)?;
    Ok(Some((Document { source, settings, view }, Handle { id, saved, title })))
}

/// Has changes to the open document go to this draft.
pub(super) fn resume(handle: Handle, state: &State) {
    CURRENT.set(Some(Current { handle, opened: state.opened, stored: state.document.clone(), is_taken: false }));
}

/// Leaves the draft as it is stored, and has the next change start another.
pub fn branch_off() {
    CURRENT.take();
}

/// Calls `save_again` whenever another tab has replaced our text with its own.
pub(super) fn watch_other_tabs(save_again: fn()) {
    let on_message = move |event: &web_sys::Event| {
        let id = event.unchecked_ref::<MessageEvent>().data().as_f64();
        if let Some(ours) = current(&super::get()).filter(|current| Some(current.handle.id) == id) {
            CURRENT.set(Some(Current { is_taken: true, ..ours }));
            save_again();
        }
    };
    TABS.with(|tabs| tabs.as_ref().map(|tabs| EventListener::new(tabs, "message", on_message).forget()));
}

fn current(state: &State) -> Option<Current> {
    CURRENT.with_borrow(Clone::clone).filter(|current| current.opened == state.opened)
}

fn title(state: &State) -> &str {
    state.run.function_name().unwrap_or("Untitled")
}

/// Whether the document is stored under the name of the function that is shown. An edit is saved at once, and so
/// before the engine has named its function.
pub(super) fn has_title(state: &State) -> bool {
    current(state).is_some_and(|current| current.handle.title == title(state))
}

/// Saves the document, and returns the id of its draft. If that fails, it tells the user.
pub(super) async fn save(state: &State) -> Option<f64> {
    let current = current(state);
    let is_unchanged = |current: &&Current| current.stored == state.document && current.handle.title == title(state);
    let unchanged = current.as_ref().filter(is_unchanged);
    if let Some(current) = unchanged.filter(|current| !current.is_taken) {
        return Some(current.handle.id);
    }
    // A text that is only rescued must not become the latest draft.
    let saved = unchanged.map_or_else(Date::now, |current| current.handle.saved);
    match write(state, current, saved).await {
        Ok(handle) => {
            let id = handle.id;
            resume(handle, state);
            if super::get().alert.as_ref().is_some_and(|(_, message)| message.starts_with(NOT_SAVED)) {
                super::update(|state| state.alert = None);
            }
            Some(id)
        }
        Err(error) => {
            // Clearing the site's data closes the database, and the next change may open it anew.
            DATABASE.take();
            super::alert(Severity::Warning, format!("{NOT_SAVED} ({}).", describe(&error)));
            None
        }
    }
}

/// In one transaction, so that no other tab can save between the reading and the writing.
async fn write(state: &State, current: Option<Current>, saved: f64) -> Result<Handle, JsValue> {
    let [headings, texts] = stores(IdbTransactionMode::Readwrite).await?;
    let all = list_of(&headings).await?;
    let is_ours = |ours: &Handle| all.iter().any(|heading| heading.id == ours.id && heading.saved == ours.saved);
    let current = current.filter(|current| !current.is_taken && is_ours(&current.handle));
    let unused = || all.iter().map(|heading| heading.id + 1.0).fold(Date::now(), f64::max);
    let id = current.as_ref().map_or_else(unused, |current| current.handle.id);
    let Document { source, settings, view } = state.document.clone();
    let handle = Handle { id, saved, title: title(state).to_owned() };
    let heading = Heading { id, saved, title: handle.title.clone(), settings, view };

    let has_new_text = current.is_none_or(|current| current.stored.source != source);
    headings.put_with_key(&serde_wasm_bindgen::to_value(&heading)?, &id.into())?;
    if has_new_text {
        texts.put_with_key(&serde_wasm_bindgen::to_value(&source)?, &id.into())?;
    }
    for old in all.iter().filter(|heading| heading.id != id).skip(KEPT - 1) {
        headings.delete(&old.id.into())?;
        texts.delete(&old.id.into())?;
    }
    // A full disk fails the transaction, not its requests.
    let transaction = headings.transaction();
    if !succeeds(&transaction, "complete", "abort").await {
        return Err(transaction.error().into());
    }
    if has_new_text {
        TABS.with(|tabs| tabs.as_ref().map(|tabs| tabs.post_message(&id.into())));
    }
    Ok(handle)
}

/// The headings and the texts, in one transaction.
async fn stores(mode: IdbTransactionMode) -> Result<[IdbObjectStore; 2], JsValue> {
    let names = Array::of2(&HEADINGS.into(), &TEXTS.into());
    let transaction = database().await?.transaction_with_str_sequence_and_mode(&names, mode)?;
    Ok([transaction.object_store(HEADINGS)?, transaction.object_store(TEXTS)?])
}

async fn database() -> Result<IdbDatabase, JsValue> {
    if let Some(database) = DATABASE.with_borrow(Clone::clone) {
        return Ok(database);
    }
    let request = window().indexed_db()?.ok_or("this browser has no storage")?.open_with_u32("mirx", 1)?;
    let opening = request.clone();
    let _create = EventListener::new(&request, "upgradeneeded", move |_| {
        if let Ok(database) = opening.result() {
            for name in [HEADINGS, TEXTS] {
                // A store that is missing fails the first transaction, which reports it.
                let _ = database.unchecked_ref::<IdbDatabase>().create_object_store(name);
            }
        }
    });
    let database: IdbDatabase = result(request.into()).await?.unchecked_into();
    DATABASE.set(Some(database.clone()));
    Ok(database)
}

async fn result(request: IdbRequest) -> Result<JsValue, JsValue> {
    if succeeds(&request, "success", "error").await { request.result() } else { Err(request.error()?.into()) }
}

/// Waits for one of two events, and says whether it was the first.
async fn succeeds(target: &EventTarget, success: &'static str, failure: &'static str) -> bool {
    let (sender, receiver) = oneshot::channel();
    let sender = Rc::new(RefCell::new(Some(sender)));
    let _listeners = [(success, true), (failure, false)].map(|(event, outcome)| {
        let sender = sender.clone();
        EventListener::new(target, event, move |_| {
            sender.take().map(|sender| sender.send(outcome));
        })
    });
    receiver.await.unwrap_or(false)
}
