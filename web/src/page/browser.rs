//! The few services of the browser that several parts of the page use.

use gloo::utils::{body, document, document_element, window};
use js_sys::{JsString, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, HtmlElement, HtmlInputElement, ResizeObserver, Response, Storage};

/// Puts `text` on the clipboard.
pub async fn write_clipboard(text: &str) -> Result<(), JsValue> {
    // Browsers offer no clipboard to a page that is served over plain HTTP, other than on loopback.
    if !window().is_secure_context() {
        return Err("the page is not served over HTTPS".into());
    }
    JsFuture::from(window().navigator().clipboard().write_text(text)).await.map(drop)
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

/// The value of the `input` that an event happened in.
pub fn typed(event: &Event) -> String {
    event.target().map(|field| field.unchecked_into::<HtmlInputElement>().value()).unwrap_or_default()
}

/// The first element that matches a CSS selector.
pub fn find(selector: &str) -> Option<HtmlElement> {
    Some(document().query_selector(selector).ok()??.unchecked_into())
}

/// Gives the keyboard's focus to the first element that matches a CSS selector, and scrolls the page to it.
pub fn focus(selector: &str) {
    if let Some(element) = find(selector) {
        let _ = element.focus();
    }
}

/// Whether no control has the keyboard's focus, as when the one that had it was removed.
pub fn has_lost_focus() -> bool {
    document().active_element().is_none_or(|active| active == *body())
}

/// Whether a media query, such as `(prefers-color-scheme: dark)`, holds.
pub fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|query| query.matches())
}

pub fn prefers_reduced_motion() -> bool {
    matches_media("(prefers-reduced-motion: reduce)")
}

/// Calls `on_resize` whenever an element is resized, until the returned function is called.
pub fn watch_size(element: Option<Element>, on_resize: Box<dyn Fn()>) -> impl FnOnce() {
    let on_resize = Closure::wrap(on_resize);
    let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok();
    if let (Some(observer), Some(element)) = (&observer, element) {
        observer.observe(&element);
    }
    move || {
        observer.iter().for_each(ResizeObserver::disconnect);
        drop(on_resize);
    }
}

/// The message of what JavaScript threw, or else its name.
pub fn describe(error: &JsValue) -> String {
    let field = |name: &str| Reflect::get(error, &name.into()).ok()?.as_string().filter(|text| !text.is_empty());
    let reason = error.as_string().or_else(|| field("message")).or_else(|| field("name"));
    reason.unwrap_or_else(|| "no reason was given".to_owned())
}

/// `None` if the user has turned it off.
pub fn local_storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

/// What [`remember`] has kept, on this visit or an earlier one.
pub fn recall(key: &str) -> Option<String> {
    local_storage()?.get_item(key).ok()?
}

/// Keeps a value for later visits, or with `None` forgets it. False if the browser does not allow that.
pub fn remember(key: &str, value: Option<&str>) -> bool {
    local_storage().is_some_and(|storage| match value {
        Some(value) => storage.set_item(key, value).is_ok(),
        None => storage.remove_item(key).is_ok(),
    })
}

/// `light` or `dark`, whatever the system's setting is.
pub fn set_theme(theme: &str) {
    let _ = document_element().set_attribute("data-theme", theme);
}

/// The page's address, up to the first of these characters.
pub fn address_before(ends: &[char]) -> String {
    window().location().href().unwrap_or_default().split(ends).next().unwrap_or_default().to_owned()
}

/// What follows `embed` in the address's query, if the page is inside another.
pub fn embedding() -> Option<String> {
    let query = window().location().search().ok()?;
    let mut pairs = query.split(['?', '&']).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs.find(|&(key, _)| key == "embed").map(|(_, value)| value.to_owned())
}

/// Where a page of the manual, such as `hardware.md#flat`, is on the site.
pub fn manual_url(page: &str) -> String {
    format!("manual/{}", page.replacen(".md", ".html", 1))
}
