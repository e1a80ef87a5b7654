//! Telling the user how something went.

use std::cell::Cell;

use gloo::timers::callback::Timeout;
use mirx_core::explore::Severity;
use wasm_bindgen_futures::spawn_local;

use super::update;
use crate::browser::{describe, write_clipboard};

const TOAST_MS: u32 = 4000;

thread_local! {
    static TOAST_TIMER: Cell<Option<Timeout>> = const { Cell::new(None) };
}

/// Shows a message until it is dismissed.
pub fn alert(severity: Severity, message: String) {
    update(|state| state.alert = Some((severity, message)));
}

/// Puts `text` on the clipboard, and tells the user how that went. `what` names it: "the output".
pub fn copy(text: String, what: &'static str) {
    spawn_local(async move {
        match write_clipboard(&text).await {
            Ok(()) => toast(format!("Copied {what}.")),
            Err(error) => alert(Severity::Warning, format!("Could not copy {what}: {}", describe(&error))),
        }
    });
}

/// Says for a moment that something went well.
pub fn toast(message: String) {
    update(|state| state.toast = Some(message));
    let timer = Timeout::new(TOAST_MS, || update(|state| state.toast = None));
    TOAST_TIMER.set(Some(timer));
}
