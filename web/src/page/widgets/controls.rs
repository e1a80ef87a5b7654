//! Tabs, checkboxes and pickers.

use mirx_core::explore::GpuInfo;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use crate::state::{self, State};

pub fn tab(label: Html, is_shown: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="tab" aria-pressed={is_shown.to_string()} {onclick}>{label}</button> }
}

/// A checkbox with its label, for a flag of [`State::flag`].
pub fn view_flag(state: &State, key: &'static str, label: &'static str, title: &'static str) -> Html {
    let is_on = state.flag(key);
    checkbox(label, title, is_on, Callback::from(move |_| state::set_view(key, (!is_on).then_some("1"))))
}

pub fn checkbox(label: &'static str, title: &'static str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="option" {title}><input type="checkbox" {checked} {onchange} />{label}</label> }
}

/// Keeps a `select` on `value`. Once the user has picked, its options' `selected` attributes no longer do.
#[hook]
pub fn use_selected(value: String) -> NodeRef {
    let select = use_node_ref();
    let node = select.clone();
    use_effect(move || node.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_value(&value)));
    select
}

pub fn picked(event: &Event) -> String {
    event.target_unchecked_into::<HtmlSelectElement>().value()
}

pub fn gpu_options(gpus: &[GpuInfo]) -> Html {
    let groups = gpus.chunk_by(|a, b| a.generation == b.generation).map(|group| {
        let options = group.iter().map(|gpu| html!(<option value={gpu.name.clone()}>{&gpu.name}</option>));
        html! { <optgroup label={group[0].generation.clone()}>{for options}</optgroup> }
    });
    groups.collect()
}
