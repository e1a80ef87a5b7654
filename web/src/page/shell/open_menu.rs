//! The menus that open another text: the gallery, and the user's drafts.

use js_sys::Date;
use wasm_bindgen::JsValue;
use yew::prelude::*;
use yew::suspense::use_future;

use super::menu_item;
use crate::browser::describe;
use crate::state::{address, drafts, examples};

/// The entries of the Examples menu. They are links, so each can be opened in a new tab.
#[component]
pub fn ExampleList() -> HtmlResult {
    let examples = use_future(examples::list)?;
    let examples = match &*examples {
        Ok(examples) => examples,
        Err(error) => return Ok(html! { <p>{"The examples could not be loaded: "}{describe(error)}</p> }),
    };
    let groups = examples.chunk_by(|a, b| a.group == b.group).map(|group| {
        let entries = group.iter().map(|example| {
            let href = format!("#example={}", example.name());
            html! { <a class="menu-item" {href} title={example.summary.clone()}>{&example.title}</a> }
        });
        html! { <section><h2>{&group[0].group}</h2>{for entries}</section> }
    });
    Ok(html! { <div class="gallery">{for groups}</div> })
}

#[component]
pub fn DraftList() -> HtmlResult {
    let drafts = use_future(drafts::list)?;
    let entries = drafts.iter().flatten().map(|&drafts::Heading { id, saved, ref title, .. }| {
        let when = String::from(Date::new(&saved.into()).to_locale_string("default", &JsValue::UNDEFINED));
        menu_item(title, &when, Callback::from(move |_| address::open_draft(id)))
    });
    Ok(html! {
        <>
            <h2>{"Drafts"}</h2>
            {for entries}
            <p>{format!("Text that you edit is saved in this browser, which keeps the latest {}.", drafts::KEPT)}</p>
        </>
    })
}
