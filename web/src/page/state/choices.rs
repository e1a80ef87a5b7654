//! What the user can choose: the document, its function and passes, the view, and the place in it.

use std::rc::Rc;

use mirx_core::explore::{Form, RowKey, Settings};
use mirx_web::queries::{Aim, Document};

use super::examples::Example;
use super::{VIEW, Which, change, drafts, editing, get, update};

/// Where a document comes from.
pub(super) enum Origin {
    Link,
    Example(Rc<Example>),
    /// A draft, a file or an empty text.
    Own,
}

/// Shows another document.
pub(super) fn open(document: Document, aim: Aim, origin: Origin) {
    editing::flush();
    editing::forget_steps();
    drafts::switch_to(None);
    update(|state| {
        state.document = document;
        state.opened += 1;
        state.aim = Some(aim);
        state.edited = matches!(origin, Origin::Own);
        state.example = if let Origin::Example(example) = origin { Some(example) } else { None };
        (state.alert, state.visit.wanted, state.is_wave_playing) = (None, None, false);
        state.shrinking.withdraw_offer();
    });
}

pub fn set_settings(edit: impl FnOnce(&mut Settings)) {
    change(|state| edit(&mut state.document.settings));
}

pub fn toggle_pass(id: &str) {
    let state = get();
    let passes = state.report().passes.iter().filter(|pass| pass.can_toggle);
    let enabled = passes.filter(|pass| state.is_enabled(pass) != (pass.id == id)).map(|pass| pass.id.clone());
    let enabled: Vec<_> = enabled.collect();
    // The waits of assembly are the user's own until a pass recomputes them, and its changes are what was asked for.
    let recomputes = state.report().form == Form::Assembly && enabled.iter().any(|enabled| enabled == id);
    change(|state| {
        let settings = &mut state.document.settings;
        settings.passes = Some(enabled);
        settings.only.take_if(|only| only == id);
        if recomputes {
            settings.function = state.run.function_name().map(str::to_owned);
            state.aim = Some(Aim::FirstChange);
        }
    });
}

/// Shows one pass alone, or all of them, with the cursor at `aim`.
pub fn show_pass(only: Option<String>, aim: Aim) {
    change(|state| {
        state.aim = Some(aim);
        state.document.settings.only = only;
    });
}

/// Keeps a value of a view in drafts and permalinks. `None` stands for its default.
pub fn set_view(key: &str, value: Option<&str>) {
    change(|state| state.document.view.set(key, value));
}

pub fn set_flag(key: &str, is_on: bool) {
    set_view(key, is_on.then_some("1"));
}

/// Shows another function, at its first change or error.
pub fn show_function(name: String) {
    change(|state| state.aim_at_function(name));
}

/// Selects a row, and has the middle pane show the diff.
pub fn show_in_diff(row: RowKey) {
    change(|state| {
        // Unless there is a patch to review, the diff is the default.
        state.document.view.set(VIEW, state.report().has_review.then_some("diff"));
        state.select(row);
    });
}

pub fn select(row: RowKey) {
    change(|state| state.select(row));
}

/// Shows a line in the editor, and leaves the selection of the diff alone. Line 0 only shows the text.
pub fn go_to_line(text: Which, line: u32) {
    update(|state| state.visit.make((text, line)));
}
