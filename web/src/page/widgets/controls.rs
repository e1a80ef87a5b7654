//! Tabs, checkboxes and pickers.

use std::rc::Rc;

use mirx_core::explore::{GpuInfo, gpus};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::memo;
use crate::state::speed::{self, Speed};
use crate::state::{self, State};

pub fn tab(label: Html, is_shown: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="tab" aria-pressed={is_shown.to_string()} {onclick}>{label}</button> }
}

/// A checkbox with its label, for a flag of [`State::flag`].
pub fn view_flag(state: &State, key: &'static str, label: &'static str, title: &'static str) -> Html {
    let is_on = state.flag(key);
    checkbox(label, title, is_on, Callback::from(move |_| state::set_flag(key, !is_on)))
}

pub fn checkbox(label: &'static str, title: &'static str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="option" {title}><input type="checkbox" {checked} {onchange} />{label}</label> }
}

/// Keeps a `select` on `value`. Once the user has picked, its options' `selected` attributes no longer do.
#[hook]
pub fn use_selected(value: String) -> NodeRef {
    let select = use_node_ref();
    let node = select.clone();
    use_effect(move || {
        if let Some(select) = node.cast::<HtmlSelectElement>().filter(|select| select.value() != value) {
            select.set_value(&value);
        }
    });
    select
}

pub fn picked(event: &Event) -> String {
    event.target_unchecked_into::<HtmlSelectElement>().value()
}

/// The GPUs that can be picked, by generation.
pub fn gpu_options() -> Html {
    thread_local! {
        static OPTIONS: Rc<Html> = Rc::new(gpus().chunk_by(|a, b| a.generation == b.generation).map(generation).collect());
    }
    memo(OPTIONS.with(Rc::clone))
}

fn generation(gpus: &[GpuInfo]) -> Html {
    let options = gpus.iter().map(|gpu| html!(<option value={gpu.name.clone()}>{&gpu.name}</option>));
    html! { <optgroup label={gpus[0].generation.clone()}>{for options}</optgroup> }
}

pub fn speed_picker(state: &State) -> Html {
    html! {
        <select aria-label="Speed" title="Speed" onchange={|event| speed::choose(&picked(&event))}>
            for speed in Speed::ALL { <option value={speed.name} selected={speed == state.speed}>{speed.name}{"×"}</option> }
        </select>
    }
}

/// The name of a function, as a link that calls `show` with it.
pub fn function_link(name: &str, is_shown: bool, show: fn(String)) -> Html {
    let (title, shown) = (name.to_owned(), name.to_owned());
    html! {
        <button class="link" {title} aria-current={is_shown.to_string()} onclick={move |_| show(shown.clone())}>
            <code>{name}</code>
        </button>
    }
}
