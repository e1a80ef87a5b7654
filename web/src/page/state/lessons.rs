//! The lessons: the files of static/lessons, which the build turns into one JSON file. Progress stays in the browser.

use std::cell::OnceCell;
use std::rc::Rc;

use js_sys::JSON;
use mirx_web::queries::Document;
use mirx_web::{Source, Text};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::browser::{describe, fetch_text, local_storage};

/// The key under which a document names its lesson.
pub const LESSON: &str = "lesson";

/// `text`, `task`, `hint` and `solution` are HTML, from the site's own Markdown files.
#[derive(PartialEq, Deserialize)]
pub struct Lesson {
    pub name: String,
    pub title: String,
    pub text: String,
    pub task: String,
    pub hint: String,
    pub solution: String,
    pub start: String,
    pub answer: String,
    pub goals: String,
}

thread_local! {
    static LESSONS: OnceCell<Rc<[Lesson]>> = const { OnceCell::new() };
}

pub async fn list() -> Result<Rc<[Lesson]>, String> {
    if let Some(lessons) = LESSONS.with(|lessons| lessons.get().cloned()) {
        return Ok(lessons);
    }
    let fetched = async {
        let json = String::from(fetch_text("lessons.json").await?);
        Ok::<Vec<Lesson>, JsValue>(serde_wasm_bindgen::from_value(JSON::parse(&json)?)?)
    };
    let all = fetched.await.map_err(|error| format!("The lessons could not be loaded: {}", describe(&error)))?;
    Ok(LESSONS.with(|lessons| lessons.get_or_init(|| all.into()).clone()))
}

/// The starting point of `#lesson=NAME`.
pub(super) async fn open(name: &str) -> Result<Document, String> {
    let lessons = list().await?;
    let lesson =
        lessons.iter().find(|lesson| lesson.name == name).ok_or("This link names a lesson that is not here.")?;
    let mut document = Document::new(Source { text: lesson.starting_text(), ..Source::default() });
    document.view.set(LESSON, Some(name));
    Ok(document)
}

impl Lesson {
    pub fn starting_text(&self) -> Text {
        Text(self.start.as_str().into())
    }

    pub fn href(&self) -> String {
        format!("#lesson={}", self.name)
    }

    fn progress_key(&self) -> String {
        format!("mirx-solved-{}", self.name)
    }

    pub fn is_solved(&self) -> bool {
        local_storage().is_some_and(|storage| matches!(storage.get_item(&self.progress_key()), Ok(Some(_))))
    }

    /// False if the browser does not keep it.
    pub fn record_solved(&self) -> bool {
        local_storage().is_some_and(|storage| storage.set_item(&self.progress_key(), "").is_ok())
    }
}
