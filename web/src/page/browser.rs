//! The few services of the browser that several parts of the page use.

use gloo::utils::window;
use js_sys::{JsString, Reflect};
use mirx_core::explore::Severity;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Element, Event, Response};

use crate::state;

/// Puts `text` on the clipboard.
pub async fn write_clipboard(text: &str) -> Result<(), JsValue> {
    // Browsers offer no clipboard to a page that is served over plain HTTP, other than on loopback.
    if !window().is_secure_context() {
        return Err("the page is not served over HTTPS".into());
    }
    JsFuture::from(window().navigator().clipboard().write_text(text)).await.map(drop)
}

/// Copies `text`, and tells the user how that went. `what` names it: "the output".
pub fn copy(text: &str, what: &'static str) {
    let text = text.to_owned();
    spawn_local(async move {
        match write_clipboard(&text).await {
            Ok(()) => state::toast(format!("Copied {what}.")),
            Err(error) => state::alert(Severity::Warning, format!("Could not copy {what}: {}", describe(&error))),
        }
    });
}

/// A file of the site, by its path from index.html.
pub async fn fetch_text(path: &str) -> Result<JsString, JsValue> {
    let response: Response = JsFuture::from(window().fetch_with_str(path)).await?.unchecked_into();
    if !response.ok() {
        return Err(format!("status {}", response.status()).into());
    }
    Ok(JsFuture::from(response.text()?).await?.unchecked_into())
}

/// The element that an event happened in, by a CSS selector.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// The message of what JavaScript threw.
pub fn describe(error: &JsValue) -> String {
    let message = || Reflect::get(error, &"message".into()).ok()?.as_string();
    error.as_string().or_else(message).unwrap_or_else(|| "no reason was given".to_owned())
}

/// Where a page of the manual, such as `hardware.md#flat`, is on the site.
pub fn manual_url(page: &str) -> String {
    format!("manual/{}", page.replacen(".md", ".html", 1))
}
