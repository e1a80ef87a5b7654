//! The menus that open another text: the gallery, and the user's drafts.

use js_sys::Date;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::browser::describe;
use crate::state::{address, drafts, examples, use_loaded};
use crate::widgets::menu_item;

/// The entries of the Examples menu. They are links, so each can be opened in a new tab.
#[component]
pub fn ExampleList() -> Html {
    let examples = match use_loaded(examples::list).as_deref() {
        Some(Ok(examples)) => examples.clone(),
        Some(Err(error)) => return html! { <p>{"The examples could not be loaded: "}{describe(error)}</p> },
        None => return Html::default(),
    };
    let groups = examples.chunk_by(|a, b| a.group == b.group).map(|group| {
        let entries = group.iter().map(|example| {
            let href = format!("#example={}", example.name);
            html! { <a class="menu-item" {href} title={example.summary.clone()}>{&example.title}</a> }
        });
        html! { <section><h2>{&group[0].group}</h2>{for entries}</section> }
    });
    html! { <div class="gallery">{for groups}</div> }
}

#[component]
pub fn DraftList() -> Html {
    let drafts = use_loaded(drafts::list);
    let entries =
        drafts.as_deref().into_iter().flatten().flatten().map(|&drafts::Heading { id, saved, ref title, .. }| {
            let when = String::from(Date::new(&saved.into()).to_locale_string("default", &JsValue::UNDEFINED));
            menu_item(title, &when, Callback::from(move |_| address::open_draft(id)))
        });
    html! {
        <>
            <h2>{"Drafts"}</h2>
            {for entries}
            <p>{format!("Text that you edit is saved in this browser, which keeps the latest {}.", drafts::KEPT)}</p>
        </>
    }
}
