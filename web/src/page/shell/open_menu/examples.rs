//! The menu of examples.

use yew::prelude::*;

use crate::browser::describe;
use crate::state::{examples, use_loaded};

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
