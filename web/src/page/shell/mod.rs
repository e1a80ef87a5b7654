//! The frame of the page: the bars at the top, the three panes, and the bar at the bottom.

mod embed;
mod header;
mod messages;
mod open_menu;
mod panes;
mod pickers;
mod pipeline;
mod registry;
mod status;

use yew::prelude::*;

use crate::browser::embedding;
use crate::state::{self, address};
use crate::verdict::Judging;
use crate::why::Explained;
use crate::{input, repro};

#[component]
pub fn App() -> Html {
    let redraw = use_force_update();
    use_effect_with((), move |()| {
        state::subscribe(Callback::from(move |()| redraw.force_update()));
        input::accept_dropped_files();
        address::start();
    });
    let is_embedded = embedding().is_some();
    html! {
        <ContextProvider<state::Page> context={state::Page(state::get())}>
            <Judging>
                if is_embedded { <embed::EmbedBar /> } else { <header::Header /> }
                <pipeline::Pipeline />
                <messages::Messages />
                <repro::ShrinkingBanner />
                <Explained><panes::Panes /></Explained>
            </Judging>
            if !is_embedded { <status::StatusBar /> }
        </ContextProvider<state::Page>>
    }
}
