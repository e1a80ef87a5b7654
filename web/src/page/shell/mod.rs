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
mod welcome;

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
        header::restore_theme();
        input::accept_dropped_files();
        address::start();
    });
    let page = state::get();
    let (is_presenting, is_embedded) = (presenting::is_on(&page), embedding().is_some());
    let shows_passes = presenting::shows_settings(&page);
    html! {
        <ContextProvider<state::Page> context={state::Page(page)}>
            <Judging>
                if is_presenting {
                    <presenting::PresentingBar />
                } else if is_embedded {
                    <embed::EmbedBar />
                } else {
                    <header::Header />
                    <welcome::Welcome />
                }
                if shows_passes { <pipeline::Pipeline /> }
                <messages::Messages />
                <repro::ShrinkingBanner />
                <Explained><panes::Panes /></Explained>
            </Judging>
            if !is_presenting && !is_embedded { <status::StatusBar /> }
            <presenting::Presenting />
        </ContextProvider<state::Page>>
    }
}
