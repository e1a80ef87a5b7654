//! The drafts as IndexedDB holds them.
//!
//! A draft is a [`Heading`] and a [`Source`] under one key, in two stores, so that listing drafts or toggling a pass
//! moves no large text. Records of earlier releases must still open: a new field of either needs a default.

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::oneshot;
use gloo::events::EventListener;
use gloo::utils::window;
use js_sys::{Array, Date, Math};
use mirx_core::explore::{Settings, ViewState};
use mirx_web::Source;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wasm_bindgen::prelude::*;
use web_sys::{EventTarget, IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode};

use super::{Version, is_blank};
use crate::state::lessons::LESSON;

const HEADINGS: &str = "headings";
const TEXTS: &str = "texts";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Heading {
    pub id: f64,
    /// Changes whenever the text does.
    pub(super) revision: f64,
    /// When the user last changed the draft, in milliseconds.
    pub saved: f64,
    /// The name that the user gave it, or empty.
    pub name: String,
    /// The function that was shown, or empty.
    pub title: String,
    /// The start of the text.
    pub excerpt: String,
    /// In UTF-16 code units. The first release did not record it.
    pub length: Option<u32>,
    #[serde(serialize_with = "store_settings", deserialize_with = "restore_settings")]
    pub(super) settings: Settings,
    pub view: ViewState,
}

fn store_settings<S: Serializer>(settings: &Settings, serializer: S) -> Result<S::Ok, S::Error> {
    settings.clone().to_store().serialize(serializer)
}

fn restore_settings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Settings, D::Error> {
    Settings::deserialize(deserializer).map(Settings::restored)
}

impl Heading {
    fn read(record: JsValue) -> Option<Self> {
        let mut heading: Self = serde_wasm_bindgen::from_value(record).ok()?;
        // The first release told one text from the next by the time of saving.
        if heading.revision == 0.0 {
            heading.revision = heading.saved;
        }
        Some(heading)
    }

    /// What the draft is listed as.
    pub fn label(&self) -> &str {
        let labels = [&self.name, &self.title, &self.excerpt];
        labels.into_iter().find(|label| !label.is_empty()).map_or("Untitled", String::as_str)
    }

    /// The name of the lesson that this is work on.
    pub fn lesson(&self) -> Option<&str> {
        self.view.get(LESSON)
    }
}

/// An id or a revision. The fraction tells apart those of one millisecond.
pub fn unique_number() -> f64 {
    Date::now() + Math::random()
}

/// Where [`write`] put a version.
pub struct Written {
    pub id: f64,
    /// `None` if the text is blank, and so was not stored.
    pub revision: Option<f64>,
    /// Whether a text that was under this id is there no longer.
    pub has_replaced: bool,
}

/// The drafts, latest first.
pub async fn list() -> Result<Vec<Heading>, JsValue> {
    Transaction::start(IdbTransactionMode::Readonly).await?.headings().await
}

/// The first draft, latest first, whose heading is wanted.
pub async fn find(is_wanted: &dyn Fn(&Heading) -> bool) -> Result<Option<Version>, JsValue> {
    let transaction = Transaction::start(IdbTransactionMode::Readonly).await?;
    let Some(heading) = transaction.headings().await?.into_iter().find(is_wanted) else { return Ok(None) };
    Ok(Some(Version { source: transaction.source(heading.id).await?, heading }))
}

/// Stores a version over its draft, if the text there is still one of the revisions that it `follows`. Otherwise
/// that text is another tab's, and the version becomes a draft of its own.
pub async fn write(version: &Version, follows: &[f64]) -> Result<Written, JsValue> {
    let transaction = Transaction::start(IdbTransactionMode::Readwrite).await?;
    let mut heading = version.heading.clone();
    let stored = transaction.heading(heading.id).await?;
    let is_new = stored.is_none() && follows.is_empty();
    let mut ours = stored.filter(|stored| stored.revision == heading.revision || follows.contains(&stored.revision));
    if ours.is_none() && !is_new {
        heading.id = unique_number();
    }

    if is_blank(&version.source) && ours.as_ref().is_none_or(|ours| ours.name.is_empty()) {
        transaction.delete(heading.id)?;
        transaction.finish().await?;
        return Ok(Written { id: heading.id, revision: None, has_replaced: ours.is_some() });
    }
    if ours.is_none()
        && let Some(twin) = transaction.twin(version).await?
    {
        (heading.id, heading.revision, heading.saved) = (twin.id, twin.revision, twin.saved.max(heading.saved));
        ours = Some(twin);
    }

    let has_new_text = ours.as_ref().is_none_or(|ours| ours.revision != heading.revision);
    let has_replaced = has_new_text && ours.is_some();
    heading.name = ours.map(|ours| ours.name).unwrap_or_default();
    transaction.put_heading(&heading)?;
    if has_new_text {
        transaction.texts.put_with_key(&serde_wasm_bindgen::to_value(&version.source)?, &heading.id.into())?;
    }
    transaction.finish().await?;
    Ok(Written { id: heading.id, revision: Some(heading.revision), has_replaced })
}

pub async fn rename(id: f64, name: String) -> Result<(), JsValue> {
    let transaction = Transaction::start(IdbTransactionMode::Readwrite).await?;
    let heading = transaction.heading(id).await?.ok_or("another tab has deleted it")?;
    transaction.put_heading(&Heading { name, ..heading })?;
    transaction.finish().await
}

pub async fn delete(id: f64) -> Result<(), JsValue> {
    let transaction = Transaction::start(IdbTransactionMode::Readwrite).await?;
    transaction.delete(id)?;
    transaction.finish().await
}

/// Over both stores, so that no other tab can write between a reading and the writing that rests on it.
struct Transaction {
    headings: IdbObjectStore,
    texts: IdbObjectStore,
}

impl Transaction {
    async fn start(mode: IdbTransactionMode) -> Result<Self, JsValue> {
        let names = Array::of2(&HEADINGS.into(), &TEXTS.into());
        let transaction = database().await?.transaction_with_str_sequence_and_mode(&names, mode)?;
        Ok(Self { headings: transaction.object_store(HEADINGS)?, texts: transaction.object_store(TEXTS)? })
    }

    /// Latest first.
    async fn headings(&self) -> Result<Vec<Heading>, JsValue> {
        let records: Array = result(self.headings.get_all()?).await?.unchecked_into();
        let mut headings: Vec<Heading> = records.iter().filter_map(Heading::read).collect();
        headings.sort_by(|one, other| other.saved.total_cmp(&one.saved));
        Ok(headings)
    }

    async fn heading(&self, id: f64) -> Result<Option<Heading>, JsValue> {
        Ok(Heading::read(result(self.headings.get(&id.into())?).await?))
    }

    async fn source(&self, id: f64) -> Result<Source, JsValue> {
        Ok(serde_wasm_bindgen::from_value(result(self.texts.get(&id.into())?).await?)?)
    }

    /// A draft that already has this text. One with a name is left out, since the next edit would change it.
    async fn twin(&self, version: &Version) -> Result<Option<Heading>, JsValue> {
        for heading in self.headings().await? {
            let may_match = heading.length.is_none() || heading.length == version.heading.length;
            if may_match
                && heading.name.is_empty()
                && heading.lesson() == version.heading.lesson()
                && self.source(heading.id).await.is_ok_and(|source| source == version.source)
            {
                return Ok(Some(heading));
            }
        }
        Ok(None)
    }

    fn put_heading(&self, heading: &Heading) -> Result<(), JsValue> {
        self.headings.put_with_key(&serde_wasm_bindgen::to_value(heading)?, &heading.id.into()).map(drop)
    }

    fn delete(&self, id: f64) -> Result<(), JsValue> {
        self.headings.delete(&id.into())?;
        self.texts.delete(&id.into()).map(drop)
    }

    /// A full disk fails the transaction, not its requests.
    async fn finish(self) -> Result<(), JsValue> {
        let transaction = self.headings.transaction();
        if succeeds(&transaction, "complete", "abort").await { Ok(()) } else { Err(transaction.error().into()) }
    }
}

thread_local! {
    static DATABASE: RefCell<Option<IdbDatabase>> = const { RefCell::new(None) };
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
    // Clearing the site's data closes the connection.
    EventListener::once(&database, "close", |_| disconnect()).forget();
    Ok(database)
}

/// Has the next transaction open the database anew.
pub fn disconnect() {
    DATABASE.take();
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
