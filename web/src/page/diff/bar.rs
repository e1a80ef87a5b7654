//! The bar above the diff: the ways to move through it, and what it shows.

use mirx_core::explore::Direction;
use yew::prelude::*;

use super::outline;
use super::search::go_to_change;
use super::spelling::Spelling;
use crate::state::{self, State};
use crate::widgets::search::find_button;
use crate::widgets::{Icon, icon, view_flag};

pub fn bar(state: &State, spelling: &Spelling) -> Html {
    let has_none = state.report().counts.total() == 0;
    let step = |label: &'static str, key: char, shape, direction| {
        html! {
            <button
                class="quiet"
                aria-label={label}
                title={format!("{label} ({key} in the diff)")}
                aria-disabled={has_none.to_string()}
                onclick={move |_| go_to_change(direction)}
            >
                {icon(shape)}
            </button>
        }
    };
    let has_outline = state.flag(outline::FLAG);
    html! {
        <div class="diff-bar">
            <button
                class="quiet"
                aria-label="Outline"
                title="Functions, loops, waits and findings"
                aria-expanded={has_outline.to_string()}
                onclick={move |_| state::set_flag(outline::FLAG, !has_outline)}
            >
                {icon(Icon::Outline)}<span>{"Outline"}</span>
            </button>
            {find_button("Find in the diff")}
            {step("Previous change", 'P', Icon::Up, Direction::Previous)}
            {step("Next change", 'N', Icon::Down, Direction::Next)}
            <div class="diff-options">
                {view_flag(state, state::FOLD, "Changes only", "Fold the rows that are far from any change or finding")}
                {view_flag(state, super::BRIEF, "Brief", "Hide implicit operands, memory operands and debug locations")}
                {spelling.option(state)}
            </div>
        </div>
    }
}
