//! The bar at the bottom: which LLVM the result follows, and how to have llc confirm it.

use mirx_core::explore::LLVM_VERSION;
use yew::prelude::*;

use crate::browser::manual_url;
use crate::state::{self, State};

pub fn status_bar(page: &State) -> Html {
    let command = page.report().llc_command.clone().map(|command| {
        let shown = html!(<code title={command.clone()}>{&command}</code>);
        let onclick = move |_| state::copy(command.clone(), "the llc command");
        html! { <>{shown}<button class="link" {onclick}>{"Copy the llc command"}</button></> }
    });
    html! {
        <footer class="status-bar">
            <a href={manual_url("fidelity.md")} target="_blank">{format!("Follows LLVM {LLVM_VERSION}")}</a>
            {command}
            <span class="privacy">{"Your text never leaves this browser"}</span>
            <a href={manual_url("page.md")} target="_blank">{"Manual"}</a>
        </footer>
    }
}
