//! The gallery: the files of static/examples, which web/examples.js gathers into one.

use std::cell::OnceCell;
use std::rc::Rc;

use js_sys::JSON;
use mirx_core::explore::{Place, ViewState};
use mirx_web::queries::{Aim, Bookmark, Document};
use mirx_web::{Source, Text};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::browser::fetch_text;

#[derive(Clone, PartialEq, Deserialize)]
pub struct Example {
    /// Its name in an address: `#example=NAME`.
    pub name: String,
    text: String,
    /// The heading that it is listed under.
    pub group: String,
    pub title: String,
    /// What to look at, in a sentence or two.
    pub summary: String,
    /// A second text, to compare with.
    other: Option<String>,
    /// The passes to run, if more than llc could run from its RUN line.
    passes: Option<Vec<String>>,
    /// Whether it opens as assembly.
    #[serde(default)]
    assembly: bool,
    /// The row to select, if not the first that changes.
    select: Option<Place>,
    /// What it opens with of the page's own state, by the keys of a permalink's `view`.
    #[serde(default)]
    view: ViewState,
    /// Whether a visit that named nothing opened it.
    #[serde(skip)]
    pub is_first_screen: bool,
}

thread_local! {
    static INDEX: OnceCell<Rc<[Example]>> = const { OnceCell::new() };
}

/// The first is what a first visit opens on.
pub async fn list() -> Result<Rc<[Example]>, JsValue> {
    if let Some(index) = INDEX.with(|index| index.get().cloned()) {
        return Ok(index);
    }
    let json = String::from(fetch_text("examples.json").await?);
    let examples: Vec<Example> = serde_wasm_bindgen::from_value(JSON::parse(&json)?)?;
    Ok(INDEX.with(|index| index.get_or_init(|| examples.into()).clone()))
}

impl Example {
    pub fn open(&self) -> (Document, Aim) {
        let text = |text: &str| Text::with_unix_lines(&text.into());
        let source = Source { text: text(&self.text), other: self.other.as_deref().map(text), ..Source::default() };
        let aim = match self.select.clone() {
            None => Aim::FirstChange,
            selection => Aim::Bookmark(Bookmark { step: None, selection }),
        };
        let mut document = Document::new(source);
        document.settings.passes = self.passes.clone();
        document.settings.assembly = self.assembly;
        document.view = self.view.clone();
        (document, aim)
    }
}
