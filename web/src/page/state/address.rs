//! The address bar and the history, kept true to what is shown.
//!
//! An entry of the history is a permalink, an example, or a bare address whose state names a draft or an example.
//! An entry that was opened or shared stays as it is: the first change adds a working entry after it, and later
//! changes update that one. It is a permalink while the text is untouched, so only the user's own text becomes a draft.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use gloo::utils::{history, window};
use mirx_core::explore::{LLVM_VERSION, LinkError, Permalink, Severity};
use mirx_web::Source;
use mirx_web::queries::{Aim, Decode, Document, Encode, LONG_LINK};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::choices::{self, Origin};
use super::drafts::{self, Draft, Wanted};
use super::{Latest, editing, engine, examples, lessons, shrinking};
use crate::browser::{address_before, describe, embedding, write_clipboard};

/// The view's flag for the presenting mode.
pub const PRESENT: &str = "present";

/// Browsers refuse addresses that change many times a second.
const REST_MS: u32 = 350;
/// Chromium opens no longer address.
const LONGEST_LINK: usize = 2 << 20;
/// Firefox opens none that is longer than this.
const LONGEST_IN_FIREFOX: usize = 1 << 20;

thread_local! {
    /// Whether the present entry is the working one, which may be overwritten.
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
    /// Counts the moves to another entry. A task that outlives one leaves the address alone.
    static MOVES: Cell<u32> = const { Cell::new(0) };
    /// The draft that the working entry names.
    static NAMED: Cell<Option<f64>> = const { Cell::new(None) };
    static LINKS: Latest = Latest::default();
}

/// Opens what the address names, now and whenever the user goes back or forward.
pub fn start() {
    EventListener::new(&window(), "popstate", |_| visit()).forget();
    drafts::start();
    visit();
}

fn leave_entry() -> u32 {
    editing::flush();
    IS_WORKING.set(false);
    NAMED.set(None);
    MOVES.set(MOVES.get() + 1);
    MOVES.get()
}

/// A document, and what to say of it once it is open.
enum Found {
    /// With the release of LLVM that it was made for, if that is another.
    Link(Document, Aim, Option<String>),
    Example(examples::Example),
    /// `None` is an empty text, which is what is left of a draft that was blank or is deleted.
    Draft(Option<Rc<Draft>>),
}

fn visit() {
    let this_move = leave_entry();
    spawn_local(async move {
        let fragment = window().location().hash().unwrap_or_default();
        let (found, complaint) = match find(fragment.trim_start_matches('#')).await {
            Ok(found) => (Some(found), None),
            // What is open stays open. If nothing is, the visit goes on as if it had no fragment.
            Err(complaint) if super::get().opened == 0 => (find("").await.ok(), Some(complaint)),
            Err(complaint) => (None, Some(complaint)),
        };
        if MOVES.get() != this_move {
            return;
        }
        match found {
            Some(Found::Link(document, aim, other_llvm)) => {
                open(document, aim, Origin::Link);
                if let Some(llvm) = other_llvm {
                    let warning =
                        format!("This link was made for LLVM {llvm}. The passes here follow LLVM {LLVM_VERSION}.");
                    super::alert(Severity::Warning, warning);
                }
            }
            Some(Found::Example(mut example)) => {
                if fragment.is_empty() {
                    example.is_first_screen = true;
                    // Going back to this entry must show the example again, even once there is a draft.
                    let _ = history().replace_state(&example.name.as_str().into(), "");
                }
                let (document, aim) = example.open();
                open(document, aim, Origin::Example(Rc::new(example)));
            }
            Some(Found::Draft(draft)) => {
                let mut document =
                    draft.as_ref().map_or_else(|| Document::new(Source::default()), |draft| draft.document());
                // A reload goes on presenting. A later visit to the draft does not.
                if super::get().opened > 0 || history().state().is_ok_and(|named| named.as_f64().is_none()) {
                    document.view.set(PRESENT, None);
                }
                // In a lesson, a selected row could give the answer away.
                let aim = if document.view.get(lessons::LESSON).is_some() { Aim::Nowhere } else { Aim::FirstChange };
                open(document, aim, Origin::Own);
                drafts::switch_to(draft);
                if complaint.is_none() {
                    IS_WORKING.set(true);
                    follow();
                }
            }
            None => {}
        }
        if let Some(complaint) = complaint {
            super::alert(Severity::Error, complaint);
        }
    });
}

/// Presenting stays on from one document to the next.
fn open(mut document: Document, aim: Aim, origin: Origin) {
    if super::get().flag(PRESENT) {
        document.view.set(PRESENT, Some("1"));
    }
    choices::open(document, aim, origin);
}

async fn find(fragment: &str) -> Result<Found, String> {
    let is_named = fragment.starts_with("example") || fragment.starts_with("lesson");
    if is_named && Permalink::is_shortened(fragment) {
        return Err(LinkError::CutOff.to_string());
    }
    if let Some(name) = fragment.strip_prefix("example=") {
        return find_example(Some(name)).await;
    }
    if let Some(name) = fragment.strip_prefix("lesson=") {
        if embedding().is_none()
            && let Ok(Some(work)) = drafts::load(Wanted::Lesson(name)).await
        {
            return Ok(Found::Draft(Some(work)));
        }
        return Ok(Found::Link(lessons::open(name).await?, Aim::Bookmark(Default::default()), None));
    }
    if !fragment.is_empty() {
        match engine::ask(Decode(fragment.to_owned())).await.ok_or("The link could not be opened.")? {
            Ok((document, bookmark, llvm)) => {
                return Ok(match lessons::work_on(&document).await {
                    Some(work) => Found::Draft(Some(work)),
                    None => Found::Link(document, Aim::Bookmark(bookmark), llvm),
                });
            }
            Err(LinkError::NotALink) => {}
            Err(error) => return Err(error.to_string()),
        }
    }
    let named = history().state().unwrap_or_default();
    if let Some(name) = named.as_string() {
        return find_example(Some(&name)).await;
    }
    // Storage that cannot be read is reported when it first matters: on saving.
    let id = named.as_f64();
    match drafts::load(id.map_or(Wanted::Latest, Wanted::Id)).await {
        Ok(draft) if draft.is_some() || id.is_some() => Ok(Found::Draft(draft)),
        _ => find_example(None).await,
    }
}

async fn find_example(name: Option<&str>) -> Result<Found, String> {
    let failed = |error| format!("The example could not be loaded: {}", describe(&error));
    let examples = examples::list().await.map_err(failed)?;
    let example = examples.iter().find(|example| name.is_none_or(|name| name == example.name));
    let example = example.ok_or("This link names an example that the gallery does not have.")?;
    Ok(Found::Example(example.clone()))
}

/// Opens a draft in a new entry.
pub fn open_draft(id: f64) {
    leave_entry();
    write_entry(&id.into(), "");
    visit();
}

/// Opens the user's own text as a new draft, in a new entry.
pub fn open_own(document: Document) {
    leave_entry();
    open(document, Aim::FirstChange, Origin::Own);
    follow();
}

/// Opens a lesson's file in a new entry, with the draft of the work on it if there is one.
pub(super) fn open_lesson(document: Document, work: Option<Rc<Draft>>) {
    leave_entry();
    open(document, Aim::Nowhere, Origin::Own);
    drafts::switch_to(work);
    follow();
}

/// Brings the draft, or else the permalink in the address, up to date.
pub(super) fn follow() {
    if embedding().is_some() {
        return;
    }
    let state = super::get();
    let this_move = MOVES.get();
    if state.edited {
        let id = drafts::save(&state.document);
        if NAMED.replace(Some(id)) != Some(id) {
            write_entry(&id.into(), "");
            IS_WORKING.set(true);
        }
    } else {
        LINKS.with(|links| {
            links.submit(async move {
                TimeoutFuture::new(REST_MS).await;
                let is_wanted = || MOVES.get() == this_move && !super::get().edited && engine::has_run();
                if is_wanted()
                    && let Some(fragment) = permalink().await
                    && is_wanted()
                {
                    write_entry(&JsValue::NULL, &fragment);
                    IS_WORKING.set(true);
                }
            });
        });
    }
}

/// Follows a draft that was stored under another id than it had.
pub(super) fn redirect(old: f64, new: f64) {
    if history().state().is_ok_and(|named| named.as_f64() == Some(old)) {
        let _ = history().replace_state(&new.into(), "");
    }
    if NAMED.get() == Some(old) {
        NAMED.set(Some(new));
    }
}

/// The fragment, with its `#`, that opens the present view.
async fn permalink() -> Option<String> {
    let state = super::get();
    engine::ask(Encode(state.document.clone(), state.cursor)).await.map(|fragment| format!("#{fragment}"))
}

/// Overwrites the working entry, or adds an entry if the present one must stay.
fn write_entry(state: &JsValue, fragment: &str) {
    let address = address_before(&['#']) + fragment;
    let is_same = !fragment.is_empty() && window().location().href().is_ok_and(|present| present == address);
    // If the browser refuses, only the address is out of date, and the next change tries again.
    let _ = if IS_WORKING.get() || is_same {
        history().replace_state_with_url(state, "", Some(&address))
    } else {
        history().push_state_with_url(state, "", Some(&address))
    };
}

/// Copies a permalink, and makes it the present entry.
pub fn share() {
    spawn_local(async {
        let Some(fragment) = permalink().await else { return };
        let link = address_before(&['#']) + &fragment;
        let length = link.len();
        if length > LONGEST_LINK {
            let message = format!("The link would have {length} characters, more than browsers open. Share the file.");
            return shrinking::offer(message);
        }
        write_entry(&JsValue::NULL, &fragment);
        leave_entry();
        match write_clipboard(&link).await {
            Ok(()) if length <= LONG_LINK => super::toast("Link copied.".to_owned()),
            Ok(()) if length > LONGEST_IN_FIREFOX => shrinking::offer(format!(
                "Link copied. It has {length} characters, and Firefox opens no link of more than 1 MiB."
            )),
            Ok(()) => shrinking::offer(format!(
                "Link copied. It has {length} characters, and chat or mail programs may cut it."
            )),
            Err(error) if !window().location().href().is_ok_and(|address| address == link) => {
                shrinking::offer(format!(
                    "The link could not be copied ({}), and with {length} characters it is too long for the address bar.",
                    describe(&error)
                ))
            }
            Err(_) => super::toast("The link is in the address bar: copy it from there.".to_owned()),
        }
    });
}
