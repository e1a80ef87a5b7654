//! A button that opens a list of links and buttons.

use gloo::events::EventListener;
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, Node};
use yew::prelude::*;

use super::{Icon, icon};
use crate::browser::closest;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub label: AttrValue,
    /// A few quiet words after the label.
    #[prop_or_default]
    pub detail: Option<String>,
    #[prop_or_default]
    pub on_close: Callback<()>,
    /// Mounted only while the menu is open.
    pub children: Html,
}

#[component]
pub fn Menu(props: &Props) -> Html {
    let is_open = use_state_eq(|| false);
    let (root, button) = (use_node_ref(), use_node_ref());

    use_effect_with(*is_open, {
        let (is_open, root, on_close) = (is_open.clone(), root.clone(), props.on_close.clone());
        move |&listens| {
            let close_if_outside = move |event: &Event| {
                let target = event.target().and_then(|target| target.dyn_into::<Node>().ok());
                is_open.set(root.get().is_some_and(|root| root.contains(target.as_ref())));
            };
            let listeners = listens.then(|| {
                ["pointerdown", "focusin"].map(|event| EventListener::new(&document(), event, close_if_outside.clone()))
            });
            move || {
                if listeners.is_some() {
                    on_close.emit(());
                }
            }
        }
    });

    let close = {
        let (is_open, button) = (is_open.clone(), button.clone());
        move || {
            button.cast::<HtmlElement>().map(|button| button.focus());
            is_open.set(false);
        }
    };
    let onkeydown = {
        let (root, close, is_open) = (root.clone(), close.clone(), *is_open);
        move |event: KeyboardEvent| match &*event.key() {
            "Escape" if is_open => {
                event.stop_propagation();
                close();
            }
            key @ ("ArrowDown" | "ArrowUp") if move_focus(&root, key == "ArrowDown").is_some() => {
                event.prevent_default()
            }
            _ => {}
        }
    };
    let on_choice = move |event: MouseEvent| {
        if closest(&event, ".menu-item").is_some() {
            close();
        }
    };
    let toggle = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };

    html! {
        <div class="menu" ref={root} {onkeydown}>
            <button ref={button} aria-expanded={is_open.to_string()} onclick={toggle}>
                {props.label.clone()}
                if let Some(detail) = &props.detail { <small>{detail}</small> }
                {icon(Icon::Down)}
            </button>
            if *is_open {
                <div class="menu-list" onclick={on_choice}>{props.children.clone()}</div>
            }
        </div>
    }
}

fn move_focus(root: &NodeRef, forward: bool) -> Option<()> {
    let items = root.cast::<Element>()?.query_selector_all(".menu-item, [type=checkbox]").ok()?;
    let count = items.length();
    let active = document().active_element().map(Node::from);
    let next = match (0..count).find(|&index| items.get(index) == active) {
        Some(index) => (index + if forward { 1 } else { count - 1 }) % count,
        None => 0,
    };
    items.get(next)?.dyn_into::<HtmlElement>().ok()?.focus().ok()
}

/// An entry with a line of detail under its title.
pub fn menu_item(title: &str, detail: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="menu-item" {onclick}>{title}<small>{detail}</small></button> }
}
