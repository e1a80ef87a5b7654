//! Drafts: nothing that the user typed goes, unless they delete it or are told that it cannot be stored.
//!
//! - Only the user deletes a draft. There is no limit to their number.
//! - A stored text is overwritten only by an edit of that very text. A change that drops much of it leaves the draft
//!   as it is, and goes on in another ([`branch_off`]). So does a tab whose draft another tab has changed.
//! - Coming back to a text, as undo does, comes back to its draft. A blank text is not stored.
//! - A draft has its id before it is written, so the history can name it at once, and what is still unwritten when
//!   the page goes is in the [`journal`].

mod database;
mod journal;
mod queue;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use js_sys::Date;
use mirx_core::explore::Severity;
use mirx_web::Source;
use mirx_web::queries::Document;
use wasm_bindgen::JsValue;

use super::lessons::LESSON;
use super::{Run, editing};
use crate::browser::describe;
pub use database::Heading;

/// In UTF-16 code units.
const EXCERPT_LENGTH: u32 = 48;

/// A draft at one moment.
#[derive(Clone, PartialEq)]
struct Version {
    heading: Heading,
    source: Source,
}

/// A draft that this tab works on.
pub(super) struct Draft {
    latest: RefCell<Version>,
    /// The version that is being written.
    writing: RefCell<Option<Version>>,
    /// What this tab last read or wrote.
    stored: RefCell<Option<Version>>,
    /// Whether the latest version is the stored one.
    is_saved: Cell<bool>,
}

impl Draft {
    fn new(version: Version) -> Rc<Self> {
        Rc::new(Self { latest: version.into(), writing: None.into(), stored: None.into(), is_saved: false.into() })
    }

    fn latest(&self) -> Version {
        self.latest.borrow().clone()
    }

    fn id(&self) -> f64 {
        self.latest.borrow().heading.id
    }

    /// The revisions that the latest version was made from, and so may overwrite.
    fn follows(&self) -> Vec<f64> {
        let earlier = [self.stored.borrow(), self.writing.borrow()];
        earlier.iter().filter_map(|version| Some(version.as_ref()?.heading.revision)).collect()
    }

    fn is_blank(&self) -> bool {
        is_blank(&self.latest.borrow().source)
    }

    /// It is written with the next save.
    pub(super) fn set_view(&self, key: &str, value: Option<&str>) {
        self.latest.borrow_mut().heading.view.set(key, value);
        self.is_saved.set(false);
    }

    pub(super) fn document(&self) -> Document {
        let Version { heading, source } = self.latest();
        Document { source, settings: heading.settings, view: heading.view }
    }
}

thread_local! {
    /// The draft of the open document.
    static CURRENT: RefCell<Option<Rc<Draft>>> = const { RefCell::new(None) };
    /// The drafts that the open document has branched off from.
    static EARLIER: RefCell<Vec<Rc<Draft>>> = const { RefCell::new(Vec::new()) };
}

fn is_blank(source: &Source) -> bool {
    source.texts().all(|text| text.0.trim().length() == 0)
}

fn length(source: &Source) -> u32 {
    source.texts().map(|text| text.0.length()).sum()
}

fn excerpt(source: &Source) -> String {
    let start = String::from(source.text.0.trim_start().slice(0, EXCERPT_LENGTH));
    start.lines().next().unwrap_or_default().to_owned()
}

fn current() -> Option<Rc<Draft>> {
    CURRENT.with_borrow(Clone::clone)
}

/// The id of the open document's draft.
pub fn current_id() -> Option<f64> {
    current().map(|draft| draft.id())
}

/// Guards the open text against other tabs, and against the end of the page.
pub(super) fn start() {
    queue::watch_other_tabs(|id| {
        if let Some(draft) = current().filter(|draft| draft.id() == id) {
            draft.stored.take();
            queue::submit(&draft);
        }
    });
    let ask_to_stay = |event: &web_sys::Event| {
        if note_unwritten().is_err() {
            event.prevent_default();
        }
    };
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&window(), "beforeunload", options, ask_to_stay).forget();
    // A page that is hidden may be ended with no further event.
    EventListener::new(&document(), "visibilitychange", |_| _ = note_unwritten()).forget();
}

fn note_unwritten() -> Result<(), JsValue> {
    editing::flush();
    retry();
    let waiting = queue::waiting();
    if waiting.is_empty() { Ok(()) } else { journal::write(&waiting) }
}

/// Writes the open draft, if that has failed.
fn retry() {
    if let Some(draft) = current().filter(|draft| !draft.is_saved.get()) {
        queue::submit(&draft);
    }
}

/// Has changes to a newly opened document go to this draft, or else to a new one.
pub(super) fn switch_to(draft: Option<Rc<Draft>>) {
    CURRENT.set(draft);
    EARLIER.take();
}

/// Leaves the draft as it is, and has the next change go to another.
pub(super) fn branch_off() {
    let left = CURRENT.with_borrow_mut(|current| current.take_if(|draft| !draft.is_blank()));
    EARLIER.with_borrow_mut(|earlier| earlier.extend(left));
}

/// Saves the open document, and returns the id of its draft. If the writing fails, the user is told.
pub(super) fn save(document: &Document) -> f64 {
    let draft = draft_for(document);
    let was_current = CURRENT.replace(Some(draft.clone())).is_some_and(|current| Rc::ptr_eq(&current, &draft));
    if was_current && draft.document() == *document {
        retry();
        return draft.id();
    }
    let Document { source, settings, view } = document.clone();
    let old = draft.latest();
    let heading = Heading {
        revision: if source == old.source { old.heading.revision } else { database::unique_number() },
        saved: Date::now(),
        excerpt: excerpt(&source),
        length: Some(length(&source)),
        settings,
        view,
        ..old.heading
    };
    draft.latest.replace(Version { heading, source });
    queue::submit(&draft);
    draft.id()
}

fn draft_for(document: &Document) -> Rc<Draft> {
    let is_same_lesson = |version: &Version| version.heading.lesson() == document.view.get(LESSON);
    if let Some(latest) = current().map(|draft| draft.latest()) {
        // Erasing a text key by key deletes its draft. Any quicker way to a blank text keeps it.
        let is_wiped = is_blank(&document.source) && length(&latest.source) > length(&document.source) + 1;
        if is_wiped || !is_same_lesson(&latest) {
            branch_off();
        }
    }
    if let Some(draft) = current().filter(|draft| !draft.is_blank()) {
        return draft;
    }
    let has_this_text = |draft: &Rc<Draft>| {
        let latest = draft.latest.borrow();
        latest.source == document.source && is_same_lesson(&latest)
    };
    let earlier = EARLIER.with_borrow_mut(|earlier| Some(earlier.remove(earlier.iter().position(has_this_text)?)));
    earlier.or_else(current).unwrap_or_else(|| {
        let mut heading = Heading::default();
        (heading.id, heading.revision) = (database::unique_number(), database::unique_number());
        Draft::new(Version { heading, source: Source::default() })
    })
}

/// Lists the draft of a run's text under the function that is shown. A text is saved before the engine has read it.
pub(super) fn entitle(run: &Run) {
    let Some(title) = run.function_name() else { return };
    for draft in EARLIER.with_borrow(Clone::clone).into_iter().chain(current()) {
        let Version { heading, source } = draft.latest();
        if heading.title != title && source == run.source {
            title.clone_into(&mut draft.latest.borrow_mut().heading.title);
            queue::submit(&draft);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Latest,
    Id(f64),
    /// The latest work on this lesson.
    Lesson(&'a str),
}

/// Finishes the writing that earlier pages have left, and reads a draft.
pub(super) async fn load(wanted: Wanted<'_>) -> Result<Option<Rc<Draft>>, JsValue> {
    let mut recovered = None;
    for key in journal::left_behind() {
        let Ok(mut drafts) = journal::read(&key).await else { continue };
        drafts.iter().for_each(queue::submit);
        // Writing may give it another id, or fail, so it is opened as the journal has it.
        if let Some(index) = drafts.iter().position(|draft| matches!(wanted, Wanted::Id(id) if id == draft.id())) {
            recovered = Some(drafts.remove(index));
        }
        queue::settled().await;
        if drafts.iter().all(|draft| draft.is_saved.get()) {
            journal::remove(&key);
        }
    }
    if recovered.is_some() {
        return Ok(recovered);
    }

    queue::settled().await;
    let is_wanted = |heading: &Heading| match wanted {
        Wanted::Latest => true,
        Wanted::Id(id) => heading.id == id,
        Wanted::Lesson(name) => heading.lesson() == Some(name),
    };
    let Some(version) = database::find(&is_wanted).await? else { return Ok(None) };
    let draft = Draft::new(version.clone());
    draft.stored.replace(Some(version));
    draft.is_saved.set(true);
    Ok(Some(draft))
}

/// The drafts, latest first.
pub async fn list() -> Result<Vec<Heading>, JsValue> {
    queue::settled().await;
    database::list().await
}

/// An empty name takes the name away.
pub async fn rename(id: f64, name: String) {
    if let Err(error) = database::rename(id, name).await {
        super::alert(Severity::Warning, format!("The draft could not be named: {}.", describe(&error)));
    }
}

/// If it is the open one, an empty text takes its place.
pub async fn delete(id: f64) {
    queue::settled().await;
    if let Err(error) = database::delete(id).await {
        return super::alert(Severity::Warning, format!("The draft could not be deleted: {}.", describe(&error)));
    }
    queue::tell_other_tabs(id);
    EARLIER.with_borrow_mut(|earlier| earlier.retain(|draft| draft.id() != id));
    if current_id() == Some(id) {
        super::address::open_own(Document::new(Source::default()));
    }
    // There may be room now.
    retry();
}
