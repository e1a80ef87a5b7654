//! The page inside an iframe: `?embed`, or `?embed=light` and `?embed=dark` for a fixed theme.
//!
//! It is the same page with a slim bar. It keeps no drafts and writes no history, which is the host page's.

use gloo::utils::{document_element, window};
use mirx_web::queries::Encode;
use yew::prelude::*;

use crate::shell::view_flag;
use crate::state::{use_page, use_query};

/// The view's flag for showing the editor.
const TEXT: &str = "embed-text";

/// What follows `embed` in the address's query.
fn parameter() -> Option<String> {
    let query = window().location().search().ok()?;
    let mut pairs = query.split(['?', '&']).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    pairs.find(|&(key, _)| key == "embed").map(|(_, value)| value.to_owned())
}

pub fn is_embedded() -> bool {
    parameter().is_some()
}

/// Without a query or a fragment.
pub fn page_address() -> String {
    window().location().href().unwrap_or_default().split(['?', '#']).next().unwrap_or_default().to_owned()
}

#[component]
pub fn EmbedBar() -> Html {
    let page = use_page();
    use_effect_with((), |()| {
        if let Some(theme) = parameter().filter(|theme| theme == "light" || theme == "dark") {
            let _ = document_element().set_attribute("data-theme", &theme);
        }
    });
    let fragment = use_query(Some(Encode(page.document.clone(), page.cursor)));
    let link = format!("{}#{}", page_address(), fragment.as_deref().map_or("", String::as_str));
    let gpu = page.report().gpu.as_ref().filter(|gpu| !gpu.is_default).map(|gpu| format!(" on {}", gpu.name));
    html! {
        <header class={classes!("embed-bar", page.flag(TEXT).then_some("with-text"))}>
            <h1><img src="icon.svg" alt="" />{"mirx"}</h1>
            <p><code>{page.run.function_name()}</code>{gpu}</p>
            {view_flag(&page, TEXT, "Edit", "Show the input, to change it")}
            <a href={link} target="_blank">{"Open in mirx"}</a>
        </header>
    }
}
