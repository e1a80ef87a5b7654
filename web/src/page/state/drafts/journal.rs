//! What a page that is going away has not yet written.
//!
//! The browser abandons the IndexedDB writes of such a page. Local storage is written at once, but holds only a few
//! megabytes, so a large text is noted there as a patch to a stored one. The next page to load finishes the writing.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{JSON, JsString};
use mirx_web::{Source, Text};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::{Serializer, from_value};
use wasm_bindgen::prelude::*;

use super::database::{self, Heading};
use super::{Draft, Version, length};
use crate::browser::{local_storage, recall, remember};

const KEY_PREFIX: &str = "mirx-unsaved-";
/// A text shorter than this is noted whole, so that it depends on no other.
const SHORT: u32 = 200_000;

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    fn difference(old: &JsString, new: &JsString) -> JsValue;
}

thread_local! {
    static KEY: String = format!("{KEY_PREFIX}{}", database::unique_number().to_bits());
    static IS_WRITTEN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Serialize, Deserialize)]
struct Entry {
    heading: Heading,
    /// A write was perhaps under way, so there is a patch for either outcome.
    patches: Vec<Patch>,
    /// The revisions that it may be written over.
    follows: Vec<f64>,
    /// All of the source that the patches do not give.
    rest: Source,
}

#[derive(Serialize, Deserialize)]
struct Patch {
    /// The revision that it applies to. `None` is an empty text.
    base: Option<f64>,
    text: Splice,
    other: Option<Splice>,
}

#[derive(Serialize, Deserialize)]
struct Splice {
    from: u32,
    to: u32,
    insert: Text,
}

impl Splice {
    fn between(old: &Text, new: &Text) -> Result<Self, JsValue> {
        Ok(from_value(difference(&old.0, &new.0))?)
    }

    fn apply(&self, Text(old): &Text) -> Text {
        Text(old.slice(0, self.from).concat(&self.insert.0).concat(&old.slice(self.to, old.length())))
    }
}

impl Patch {
    fn between(base: Option<&Version>, new: &Source) -> Result<Self, JsValue> {
        let old = base.map(|base| base.source.clone()).unwrap_or_default();
        let old_other = old.other.unwrap_or_default();
        Ok(Self {
            base: base.map(|base| base.heading.revision),
            text: Splice::between(&old.text, &new.text)?,
            other: new.other.as_ref().map(|other| Splice::between(&old_other, other)).transpose()?,
        })
    }
}

impl Entry {
    fn of(draft: &Draft) -> Result<Self, JsValue> {
        let Version { heading, mut source } = draft.latest();
        let mut patches = Vec::new();
        if length(&source) < SHORT {
            patches.push(Patch::between(None, &source)?);
        } else {
            patches.push(Patch::between(draft.stored.borrow().as_ref(), &source)?);
            if let Some(writing) = &*draft.writing.borrow() {
                patches.push(Patch::between(Some(writing), &source)?);
            }
        }
        (source.text, source.other) = (Text::default(), None);
        Ok(Self { heading, patches, follows: draft.follows(), rest: source })
    }

    /// `None` if the page lived to write a later text over those that the patches apply to.
    async fn restore(self) -> Result<Option<Rc<Draft>>, JsValue> {
        for patch in &self.patches {
            let old = match patch.base {
                None => Source::default(),
                Some(base) => match database::find(&|heading| heading.revision == base).await? {
                    Some(version) => version.source,
                    None => continue,
                },
            };
            let mut source = self.rest;
            source.text = patch.text.apply(&old.text);
            source.other = patch.other.as_ref().map(|splice| splice.apply(&old.other.unwrap_or_default()));
            let draft = Draft::new(Version { heading: self.heading, source });
            let is_followed = |heading: &Heading| heading.id == draft.id() && self.follows.contains(&heading.revision);
            // A database that cannot be read is reported when the draft is written.
            draft.stored.replace(database::find(&is_followed).await.unwrap_or_default());
            return Ok(Some(draft));
        }
        Ok(None)
    }
}

/// Notes the latest version of each draft.
pub fn write(drafts: &[Rc<Draft>]) -> Result<(), JsValue> {
    let entries = drafts.iter().map(|draft| Entry::of(draft)).collect::<Result<Vec<_>, _>>()?;
    let json = String::from(JSON::stringify(&entries.serialize(&Serializer::json_compatible())?)?);
    let storage = local_storage().ok_or(JsValue::NULL)?;
    IS_WRITTEN.set(true);
    KEY.with(|key| storage.set_item(key, &json))
}

/// Removes this page's journal, once the database has all that is in it.
pub fn discard() {
    if IS_WRITTEN.take() {
        KEY.with(|key| remove(key));
    }
}

/// The keys of the journals that other pages have left.
pub fn left_behind() -> Vec<String> {
    let Some(storage) = local_storage() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    keys.filter(|key| key.starts_with(KEY_PREFIX) && KEY.with(|ours| key != ours)).collect()
}

pub async fn read(key: &str) -> Result<Vec<Rc<Draft>>, JsValue> {
    let json = recall(key).ok_or(JsValue::NULL)?;
    let mut drafts = Vec::new();
    for entry in from_value::<Vec<Entry>>(JSON::parse(&json)?)? {
        drafts.extend(entry.restore().await?);
    }
    Ok(drafts)
}

pub fn remove(key: &str) {
    remember(key, None);
}
