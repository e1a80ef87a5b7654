//! The frame of the page: the bars at the top, the three panes, and the bar at the bottom.

mod embed;
mod header;
mod messages;
mod open_menu;
mod panes;
mod pickers;
mod pipeline;
mod presenting;
mod registry;
mod status;

use yew::prelude::*;

use crate::browser::embedding;
use crate::state::{self, address, use_page};
use crate::{diff, input, repro, verdict, why};

pub fn start() {
    for watcher in [why::follow, verdict::follow, diff::introduce] {
        state::watch(watcher);
    }
    header::restore_theme();
    input::accept_dropped_files();
    address::start();
    yew::Renderer::<App>::new().render();
}

#[component]
fn App() -> Html {
    let page = use_page();
    let (is_presenting, is_embedded) = (presenting::is_on(&page), embedding().is_some());
    presenting::use_presenting(is_presenting);
    html! {
        <>
            if is_presenting {
                {presenting::bar(&page)}
            } else if is_embedded {
                <embed::EmbedBar />
            } else {
                <header::Header />
                if page.is_first_screen() { {welcome()} }
            }
            if presenting::shows_settings(&page) { {pipeline::pipeline(&page)} }
            {messages::messages(&page)}
            {repro::shrinking_banner(&page)}
            <panes::Panes />
            if !is_presenting && !is_embedded { {status::status_bar(&page)} }
        </>
    }
}

/// Tells a newcomer what mirx is, until the first example is edited or left.
fn welcome() -> Html {
    html! {
        <p class="welcome">
            <b>{"See what LLVM's AMDGPU passes do to your code, and why."}</b>
            {" Paste MIR, assembly, a dump or LLVM IR as the input."}
        </p>
    }
}
