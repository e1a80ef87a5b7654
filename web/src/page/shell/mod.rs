//! The frame of the page: the bars at the top, the three panes, and the bar at the bottom.

mod header;
mod icon;
mod memo;
mod menu;
mod messages;
mod open_menu;
mod panes;
mod pipeline;
mod status;

use yew::prelude::*;

use crate::state::{self, State, address};
use crate::why::Explained;
use crate::{input, repro};
pub use header::{gpu_options, picked, use_selected};
pub use icon::{Icon, fine_icon, icon, icon_button, severity_icon};
pub use menu::{Menu, menu_item};
pub use pipeline::{count_badges, toggle_pass};

#[component]
pub fn App() -> Html {
    let redraw = use_force_update();
    use_effect_with((), move |()| {
        state::subscribe(Callback::from(move |()| redraw.force_update()));
        input::accept_dropped_files();
        address::start();
    });
    html! {
        <ContextProvider<state::Page> context={state::Page(state::get())}>
            if repro::is_embedded() { <repro::EmbedBar /> } else { <header::Header /> }
            <pipeline::Pipeline />
            <messages::Messages />
            <repro::ShrinkingBanner />
            <Explained><panes::Panes /></Explained>
            if !repro::is_embedded() { <status::StatusBar /> }
        </ContextProvider<state::Page>>
    }
}

/// A checkbox with its label, for a flag of [`State::flag`].
pub fn view_flag(state: &State, key: &'static str, label: &'static str, title: &'static str) -> Html {
    let is_on = state.flag(key);
    checkbox(label, title, is_on, Callback::from(move |_| state::set_view(key, (!is_on).then_some("1"))))
}

fn checkbox(label: &'static str, title: &'static str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="option" {title}><input type="checkbox" {checked} {onchange} />{label}</label> }
}
