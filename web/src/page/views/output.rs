//! The whole result as text.

use mirx_web::queries::Output;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::{self, engine, use_page, use_query};
use crate::widgets::editor::Editor;

#[component]
pub fn OutputView() -> Html {
    let document = use_page().run.opened;
    let text = use_query(Some(Output)).as_deref().cloned().unwrap_or_default();
    html! { <Editor label="Output" {text} {document} /> }
}

pub fn copy_output() {
    spawn_local(async {
        if let Some(text) = engine::ask(Output).await {
            state::copy(text.0.into(), "the output");
        }
    });
}
