//! Changes to the text, and what undo restores with it.
//!
//! The editor keeps the history of the text. Some of its entries are steps: a paste over the text, a cut of most of it,
//! and each edit that the page makes. For each step, the rest of the document is kept here, on stacks that move in
//! time with the editor's.

use std::cell::RefCell;
use std::mem;

use mirx_core::explore::Settings;
use mirx_web::queries::{Aim, Document};
use mirx_web::{Source, Text};
use wasm_bindgen::prelude::*;

use super::{State, drafts};

#[wasm_bindgen(js_namespace = bridge)]
extern "C" {
    /// Has the editors report the typing that they hold back while it goes on in a large text.
    #[wasm_bindgen(js_name = flushEditors)]
    pub fn flush();
}

/// What the user did in an editor.
pub struct Edit {
    pub text: Text,
    /// The line that the cursor is on.
    pub line: u32,
    pub kind: EditKind,
}

/// As `EditKind` in web/ts/steps.ts.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum EditKind {
    /// Any edit that is not a step.
    Typed = "typed",
    /// Half of the text or more is gone.
    Cut = "cut",
    /// Another text has taken its place.
    Replaced = "replaced",
    Undone = "undone",
    Redone = "redone",
}

/// The document on the other side of a step.
struct Step {
    settings: Settings,
    /// The source without its first text, if the step changed that part.
    rest: Option<Source>,
    /// Whether each side has a draft of its own.
    branches: bool,
    /// Where the step is, if it is small.
    line: Option<u32>,
}

#[derive(Default)]
struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
}

thread_local! {
    static HISTORY: RefCell<History> = RefCell::default();
}

/// For another document, whose editor starts afresh.
pub(super) fn forget_steps() {
    HISTORY.take();
}

/// Makes a small edit for the user, which undo takes back, and puts the cursor of the diff at `aim`.
pub fn edit_source(aim: Aim, edit: impl FnOnce(&mut Document)) {
    edit_for_user(aim, false, edit);
}

/// As [`edit_source`], for an edit that drops text. What was there stays among the drafts.
pub fn replace_source(aim: Aim, edit: impl FnOnce(&mut Document)) {
    edit_for_user(aim, true, edit);
}

fn edit_for_user(aim: Aim, branches: bool, edit: impl FnOnce(&mut Document)) {
    flush();
    super::change(|state| {
        take_step(state, aim, branches, edit);
        state.page_edits += 1;
    });
}

/// Takes an edit of the first text.
pub fn edit_text(Edit { text, line, kind }: Edit) {
    super::change(|state| match kind {
        EditKind::Cut => take_step(state, Aim::Line(line), true, |document| document.source.text = text),
        EditKind::Replaced => {
            let replace = |document: &mut Document| {
                document.settings = settings_for(&text, &document.settings);
                document.source.text = text;
            };
            take_step(state, Aim::FirstChange, true, replace);
        }
        EditKind::Undone | EditKind::Redone => HISTORY.with_borrow_mut(|History { done, undone }| {
            let (from, to) = if kind == EditKind::Undone { (done, undone) } else { (undone, done) };
            let mut step = from.pop();
            cross(state, step.as_mut(), text);
            to.extend(step);
        }),
        _ => apply(state, Aim::Line(line), false, |document| document.source.text = text),
    });
}

/// Takes an edit of the second text. Of the settings, only its name depends on it.
pub fn edit_other(Edit { text, kind, .. }: Edit) {
    let branches = kind != EditKind::Typed;
    let edit = |document: &mut Document| {
        document.source.other = Some(text);
        if let (Some([_, name]), EditKind::Replaced) = (&mut document.settings.names, kind) {
            name.clear();
        }
    };
    super::change(|state| apply(state, Aim::FirstChange, branches, edit));
}

fn take_step(state: &mut State, aim: Aim, branches: bool, edit: impl FnOnce(&mut Document)) {
    let (settings, rest) = (shown_settings(state), without_text(&state.document.source));
    let line = if let Aim::Line(line) = aim { Some(line) } else { None };
    apply(state, aim, branches, edit);
    let has_changed_rest = rest != without_text(&state.document.source);
    HISTORY.with_borrow_mut(|history| {
        history.done.push(Step { settings, rest: has_changed_rest.then_some(rest), branches, line });
        history.undone.clear();
    });
}

/// Goes to the other side of a step, and leaves this side in it.
fn cross(state: &mut State, step: Option<&mut Step>, text: Text) {
    let aim = step.as_ref().and_then(|step| step.line).map_or(Aim::FirstChange, Aim::Line);
    let branches = step.as_ref().is_none_or(|step| step.branches);
    let settings = shown_settings(state);
    let restore = |document: &mut Document| {
        if let Some(step) = step {
            document.settings = mem::replace(&mut step.settings, settings);
            if let Some(rest) = &mut step.rest {
                *rest = without_text(&mem::replace(&mut document.source, rest.clone()));
            }
        }
        document.source.text = text;
    };
    apply(state, aim, branches, restore);
}

fn apply(state: &mut State, aim: Aim, branches: bool, edit: impl FnOnce(&mut Document)) {
    let had_second_text = has_second_text(&state.document.source);
    edit(&mut state.document);
    if branches {
        state.restart_wave();
    }
    if branches || (had_second_text && state.document.source.other.is_none()) {
        drafts::branch_off();
    }
    (state.edited, state.example, state.aim) = (true, None, Some(aim));
}

/// Whether the source has a second text that is more than a copy of the first.
pub fn has_second_text(source: &Source) -> bool {
    source.other.as_ref().is_some_and(|other| other.0.length() > 0 && *other != source.text)
}

/// The settings, with the function that is shown even if the user did not pick it.
fn shown_settings(state: &State) -> Settings {
    let mut settings = state.document.settings.clone();
    if settings.function.is_none() && state.is_current() {
        settings.function = state.run.function_name().map(str::to_owned);
    }
    settings
}

fn without_text(source: &Source) -> Source {
    Source { text: Text::default(), ..source.clone() }
}

/// Pasted text presets its own passes and function. A GPU that the user picked stays, unless the text names one.
/// Given symbols stay as the included files do, since the text is often a later version of the same kernel.
fn settings_for(text: &Text, old: &Settings) -> Settings {
    let mut settings = Settings::default();
    (settings.preview_virtual, settings.alias_info) = (old.preview_virtual, old.alias_info);
    (settings.assembly, settings.late_passes) = (old.assembly, true);
    settings.symbols.clone_from(&old.symbols);
    settings.names = old.names.clone().map(|[_, second]| [String::new(), second]);
    if !["gfx", "-mcpu"].iter().any(|name| text.0.includes(name, 0)) {
        settings.gpu.clone_from(&old.gpu);
    }
    settings
}
