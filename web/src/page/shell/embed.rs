//! The page inside an iframe: `?embed`, or `?embed=light` and `?embed=dark` for a fixed theme.
//!
//! It is the same page with a slim bar. It keeps no drafts and writes no history, which is the host page's.

use mirx_web::queries::Encode;
use yew::prelude::*;

use crate::browser::{address_before, embedding, set_theme};
use crate::state::{use_page, use_query};
use crate::widgets::view_flag;

/// The view's flag for showing the editor.
const TEXT: &str = "embed-text";

#[component]
pub fn EmbedBar() -> Html {
    let page = use_page();
    use_effect_with((), |()| {
        if let Some(theme) = embedding().filter(|theme| theme == "light" || theme == "dark") {
            set_theme(&theme);
        }
    });
    let fragment = use_query(Some(Encode(page.document.clone(), page.cursor)));
    let link = format!("{}#{}", address_before(&['?', '#']), fragment.as_deref().map_or("", String::as_str));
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
