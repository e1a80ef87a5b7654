//! The lessons: the files of static/lessons, which the build turns into one JSON file, and those that users bring.
//! Progress stays in the browser.
//!
//! A document names its lesson. If that is not built in, the document also holds the lesson's file, which so travels in
//! links and drafts. The name of such a lesson comes from its content, and is never that of a built-in one.

use std::cell::OnceCell;
use std::rc::Rc;

use js_sys::JSON;
use mirx_core::explore::{LessonFault, LessonPart, Severity, ViewState};
use mirx_web::queries::{CheckLesson, Cursor, Document, Encode};
use mirx_web::{Source, Text};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::drafts::{self, Draft, Wanted};
use super::{address, editing, engine};
use crate::browser::{address_before, describe, embedding, fetch_text, recall, remember};

/// The key under which a document names its lesson.
pub const LESSON: &str = "lesson";
/// The key under which it holds the file of one that is not built in.
pub const LESSON_FILE: &str = "lesson-file";
/// How web/ts/lesson-reader.ts starts each name.
const OWN: &str = "own.";

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    #[wasm_bindgen(catch, js_name = readLesson)]
    async fn read_lesson(file: &str) -> Result<JsValue, JsValue>;
}

/// `text`, `task`, `hint` and `solution` are HTML, which web/ts/prose.ts has made safe. The hint, the solution and its
/// `answer` may be empty.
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
    lines: FenceLines,
}

/// Where each fence opens in the lesson's file.
#[derive(PartialEq, Deserialize)]
struct FenceLines {
    start: u32,
    goals: u32,
    answer: u32,
}

thread_local! {
    static LESSONS: OnceCell<Rc<[Rc<Lesson>]>> = const { OnceCell::new() };
}

/// The built-in lessons.
pub async fn list() -> Result<Rc<[Rc<Lesson>]>, String> {
    if let Some(lessons) = LESSONS.with(|lessons| lessons.get().cloned()) {
        return Ok(lessons);
    }
    let fetched = async {
        let json = String::from(fetch_text("lessons.json").await?);
        Ok::<Vec<Lesson>, JsValue>(serde_wasm_bindgen::from_value(JSON::parse(&json)?)?)
    };
    let all = fetched.await.map_err(|error| format!("The lessons could not be loaded: {}", describe(&error)))?;
    Ok(LESSONS.with(|lessons| lessons.get_or_init(|| all.into_iter().map(Rc::new).collect()).clone()))
}

/// The other lessons that have a draft, latest first.
pub async fn list_own() -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> = Vec::new();
    for heading in drafts::list().await.unwrap_or_default() {
        if lessons.iter().all(|known| Some(&*known.name) != heading.lesson()) {
            lessons.extend(own_in(&heading.view).await.and_then(Result::ok));
        }
    }
    lessons
}

/// The error has the line at fault, and no final stop.
async fn read(file: &str) -> Result<Lesson, String> {
    let parsed = async { Ok::<_, JsValue>(serde_wasm_bindgen::from_value(read_lesson(file).await?)?) };
    parsed.await.map_err(|error| describe(&error))
}

/// The lesson that a document holds. `None` if it names a built-in one, or none.
pub async fn own_in(view: &ViewState) -> Option<Result<Lesson, String>> {
    let name = view.get(LESSON).filter(|name| name.starts_with(OWN))?;
    Some(match read(view.get(LESSON_FILE)?).await {
        Ok(lesson) if lesson.name == name => Ok(lesson),
        Ok(_) => Err("This lesson is not the one that its link names.".to_owned()),
        Err(why) => Err(format!("This lesson cannot be opened: {why}.")),
    })
}

/// The starting point of `#lesson=NAME`.
pub(super) async fn open(name: &str) -> Result<Document, String> {
    let lessons = list().await?;
    let lesson = lessons.iter().find(|lesson| lesson.name == name);
    Ok(lesson.ok_or("This link names a lesson that is not here.")?.document(None))
}

/// Opens a lesson's file, on the work that was done on it if there is any. If it is faulty, what is open stays open.
pub async fn open_file(file_name: &str, file: &str) -> Result<(), String> {
    let lesson = read(file).await.map_err(|why| format!("{file_name}, {why}."))?;
    let part = |line, text: &str| LessonPart { line, text: text.to_owned() };
    let query = CheckLesson {
        start: part(lesson.lines.start, &lesson.start),
        goals: part(lesson.lines.goals, &lesson.goals),
        solution: (!lesson.answer.is_empty()).then(|| part(lesson.lines.answer, &lesson.answer)),
    };
    let fault = engine::ask(query).await.ok_or_else(|| format!("{file_name} could not be checked."))?.err();
    let words = |fault: &LessonFault| format!("{file_name}, line {}: {}.", fault.line, fault.message);
    if let Some(fatal) = fault.as_ref().filter(|fault| fault.is_fatal) {
        return Err(words(fatal));
    }

    editing::flush();
    let start = lesson.document(Some(file));
    let work = work_on(&start).await;
    let mut document = work.as_ref().map_or(start, |work| work.document());
    document.view.set(address::PRESENT, None);
    address::open_lesson(document, work);
    if let Some(fault) = fault {
        super::alert(Severity::Warning, words(&fault));
    }
    Ok(())
}

/// If the document is the untouched start of a lesson that it holds, the latest draft of that lesson. The draft takes
/// the document's file, whose prose may have been mended.
pub(super) async fn work_on(document: &Document) -> Option<Rc<Draft>> {
    let lesson = own_in(&document.view).await?.ok()?;
    if embedding().is_some() || document.source.text != lesson.starting_text() {
        return None;
    }
    let work = drafts::load(Wanted::Lesson(&lesson.name)).await.ok()??;
    work.set_view(LESSON_FILE, document.view.get(LESSON_FILE));
    Some(work)
}

/// Copies a link to the start of the open lesson, whatever has been typed since.
pub async fn copy_link(lesson: &Lesson) {
    let start = lesson.document(super::get().view(LESSON_FILE));
    if let Some(fragment) = engine::ask(Encode(start, Cursor::default())).await {
        super::copy(format!("{}#{fragment}", address_before(&['#'])), "the lesson's link");
    }
}

/// Keeps the text, as one of no lesson.
pub fn leave() {
    super::change(|state| [LESSON, LESSON_FILE].into_iter().for_each(|key| state.document.view.set(key, None)));
}

impl Lesson {
    pub fn starting_text(&self) -> Text {
        Text(self.start.as_str().into())
    }

    fn document(&self, file: Option<&str>) -> Document {
        let mut document = Document::new(Source { text: self.starting_text(), ..Source::default() });
        document.view.set(LESSON, Some(&self.name));
        document.view.set(LESSON_FILE, file);
        document
    }

    pub fn href(&self) -> String {
        format!("#lesson={}", self.name)
    }

    fn progress_key(&self) -> String {
        format!("mirx-solved-{}", self.name)
    }

    pub fn is_solved(&self) -> bool {
        recall(&self.progress_key()).is_some()
    }

    /// False if the browser does not keep it.
    pub fn record_solved(&self) -> bool {
        remember(&self.progress_key(), Some(""))
    }
}
