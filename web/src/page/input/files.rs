//! Opening files, picked or dropped.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use js_sys::RegExp;
use mirx_core::explore::{MAX_INPUT_BYTES, Missing, Severity};
use mirx_web::queries::{Aim, Document};
use mirx_web::{IncludedFile, Source, Text};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DragEvent, File, FileList, HtmlInputElement};

use super::sorting::{self, Dropped};
use crate::browser::describe;
use crate::state::{self, State, address, editing, lessons};

/// What to do with files once they are read. Its error is shown to the user.
type Take = Box<dyn FnOnce(Vec<IncludedFile>) -> Result<(), String>>;

/// Opens a lesson or one source, or compares two, with the files that they include. What the open text includes is added
/// to that.
pub fn open_files(files: Option<FileList>) {
    read_then(files, Box::new(open));
}

fn open(files: Vec<IncludedFile>) -> Result<(), String> {
    if files.iter().any(|file| is_lesson(&file.text)) {
        return open_lesson(files);
    }
    editing::flush();
    let dropped = |file: &IncludedFile| Dropped { name: file.name.clone(), includes: included_names(&file.text) };
    let sources = sorting::sources(&files.iter().map(dropped).collect::<Vec<_>>(), &wanted(&state::get()));
    let text = |at: usize| files[at].text.clone();
    let mut source = match sources[..] {
        [] => return include(files),
        [only] => Source { text: text(only), ..Source::default() },
        [first, second] => Source { text: text(first), other: Some(text(second)), ..Source::default() },
        _ => return Err("Open one file, or two to compare them, with the files that they include.".to_owned()),
    };
    let names = <[usize; 2]>::try_from(&sources[..]).ok().map(|both| both.map(|at| files[at].name.clone()));
    let included = files.into_iter().enumerate().filter(|(at, _)| !sources.contains(at));
    included.for_each(|(_, file)| source.include(file));
    let mut document = Document::new(source);
    document.settings.names = names.filter(|[first, second]| first != second);
    address::open_own(document);
    Ok(())
}

/// Other Markdown, such as a bug report, is read for the code in its fences.
fn is_lesson(text: &Text) -> bool {
    text.0.search(&RegExp::new(r"^ {0,3}(```+|~~~+)[ \t]*(\w+[ \t]+)?(start|goals)[ \t]*$", "im")) >= 0
}

fn open_lesson(files: Vec<IncludedFile>) -> Result<(), String> {
    let Ok([file]) = <[_; 1]>::try_from(files) else {
        return Err("Open a lesson alone, with no other file.".to_owned());
    };
    spawn_local(async move {
        if let Err(message) = lessons::open_file(&file.name, &String::from(&file.text.0)).await {
            state::alert(Severity::Error, message);
        }
    });
    Ok(())
}

/// Asks for a file, and takes it for a lesson whatever it holds.
pub fn choose_lesson() {
    choose(false, Box::new(open_lesson));
}

/// Asks for files to include. With a `name` it asks for one, which gets that name whatever its own is.
pub fn choose_includes(name: Option<String>) {
    let takes_several = name.is_none();
    let take = move |mut files: Vec<IncludedFile>| {
        if let Some(name) = name {
            files[0].name = name;
        }
        include(files)
    };
    choose(takes_several, Box::new(take));
}

fn choose(takes_several: bool, take: Take) {
    let Ok(chooser) = document().create_element("input") else { return };
    let chooser: HtmlInputElement = chooser.unchecked_into();
    chooser.set_type("file");
    chooser.set_multiple(takes_several);
    let chosen = chooser.clone();
    EventListener::once(&chooser, "change", move |_| read_then(chosen.files(), take)).forget();
    chooser.click();
}

/// Adds files to the open text, as one step of undo.
fn include(files: Vec<IncludedFile>) -> Result<(), String> {
    editing::flush();
    let mut source = state::get().document.source.clone();
    let before = source.includes.len();
    let message = match &files[..] {
        [file] => format!("Included {}.", file.name),
        _ => format!("Included {} files.", files.len()),
    };
    let count = files.len();
    for mut file in files {
        // A link from the command line names a file with its folders, and a browser tells none.
        let mut same = source.includes.iter().filter(|old| sorting::names_file(&old.name, &file.name));
        let is_missing = state::get().report().missing.contains(&Missing::File(file.name.clone()));
        if let (Some(old), None, false) = (same.next(), same.next(), is_missing) {
            file.name.clone_from(&old.name);
        }
        source.include(file);
    }
    // Each UTF-16 code unit is at least a byte.
    if source.texts().map(|text| text.0.length() as usize).sum::<usize>() > MAX_INPUT_BYTES {
        return Err(too_large("With those files, the text is"));
    }
    let replaces = source.includes.len() < before + count;
    let edit = |document: &mut Document| document.source = source;
    if replaces {
        state::replace_source(Aim::FirstChange, edit);
    } else {
        state::edit_source(Aim::FirstChange, edit);
    }
    state::toast(message);
    Ok(())
}

/// The names of the files that the open text includes or lacks.
fn wanted(state: &State) -> Vec<String> {
    let source = &state.document.source;
    let missing = state.report().missing.iter().filter_map(|missing| match missing {
        Missing::File(name) => Some(name.clone()),
        _ => None,
    });
    let given = source.includes.iter().map(|file| file.name.clone());
    source.texts().flat_map(included_names).chain(missing).chain(given).collect()
}

/// The names that `.include` directives write, whether or not the assembler would reach them.
fn included_names(text: &Text) -> Vec<String> {
    let directives = text.0.match_(&RegExp::new(r#"\.include[ \t]*"[^"\n]*""#, "gi"));
    let directives = directives.map(|all| all.unchecked_into::<js_sys::Array>()).unwrap_or_default();
    directives.iter().filter_map(|directive| Some(directive.as_string()?.split('"').nth(1)?.to_owned())).collect()
}

fn too_large(subject: &str) -> String {
    format!("{subject} larger than {} MiB, the most that mirx reads.", MAX_INPUT_BYTES >> 20)
}

/// Hands `take` the texts of one or more files. Any error is shown, and what is open stays open.
fn read_then(files: Option<FileList>, take: Take) {
    let files: Vec<_> = files.iter().flat_map(|files| (0..files.length()).filter_map(|at| files.get(at))).collect();
    if files.is_empty() {
        return;
    }
    spawn_local(async move {
        if let Err(message) = read(files).await.and_then(take) {
            state::alert(Severity::Error, message);
        }
    });
}

async fn read(files: Vec<File>) -> Result<Vec<IncludedFile>, String> {
    if files.iter().map(|file| file.size()).sum::<f64>() > MAX_INPUT_BYTES as f64 {
        return Err(match &files[..] {
            [file] => too_large(&format!("{} is", file.name())),
            _ => too_large("Together, those files are"),
        });
    }
    let mut texts = Vec::new();
    for file in files {
        let text = JsFuture::from(file.text()).await;
        let text = text.map_err(|error| format!("{} could not be read: {}", file.name(), describe(&error)))?;
        texts.push(IncludedFile { name: file.name(), text: Text::with_unix_lines(text.unchecked_ref()) });
    }
    Ok(texts)
}

/// Opens what is dropped anywhere on the page, which the browser would otherwise leave the page for.
pub fn accept_dropped_files() {
    for name in ["dragover", "drop"] {
        let listen = move |event: &web_sys::Event| {
            let transfer = event.unchecked_ref::<DragEvent>().data_transfer();
            if let Some(transfer) = transfer.filter(|transfer| transfer.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
                if name == "drop" {
                    open_files(transfer.files());
                }
            }
        };
        EventListener::new_with_options(&window(), name, EventListenerOptions::enable_prevent_default(), listen)
            .forget();
    }
}
