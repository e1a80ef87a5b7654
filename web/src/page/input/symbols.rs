//! The symbols that assembly is given, as with `--defsym`, and those that it lacks.

use std::collections::BTreeMap;

use mirx_core::explore::{Missing, Severity};
use mirx_web::queries::Aim;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::browser::typed;
use crate::state::{self, State};
use crate::widgets::{Icon, icon, severity_icon};

/// Each symbol with its value, by name. One that is missing, or was left undefined, has an empty value.
pub fn listed(state: &State) -> BTreeMap<String, String> {
    let report = state.report();
    let missing = report.missing.iter().filter_map(|missing| match missing {
        Missing::Symbol(name) => Some((name.clone(), String::new())),
        _ => None,
    });
    let preset = report.preset_symbols.iter().map(|(name, value)| (name.clone(), value.to_string()));
    let mut listed = state.document.settings.symbols.clone();
    for (name, value) in preset.rev().chain(missing) {
        listed.entry(name).or_insert(value);
    }
    listed
}

/// An empty value takes the symbol away.
fn define(name: &str, value: &str) {
    let value = value.trim();
    let is_preset = state::get().report().preset_symbols.iter().any(|(preset, _)| preset == name);
    state::edit_source(Aim::FirstChange, |document| {
        let symbols = &mut document.settings.symbols;
        if value.is_empty() && !is_preset {
            symbols.remove(name);
        } else {
            symbols.insert(name.to_owned(), value.to_owned());
        }
    });
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: String,
    pub value: String,
    pub is_missing: bool,
}

/// The same entry asks for a value and then shows it, so the field keeps the focus.
#[component]
pub fn Symbol(Props { name, value, is_missing }: &Props) -> Html {
    // The field is set only when the value changes, so that a redraw does not undo what is being typed.
    let field = use_node_ref();
    use_effect_with(value.clone(), {
        let field = field.clone();
        move |value| field.cast::<HtmlInputElement>().iter().for_each(|field| field.set_value(value))
    });
    let onchange = {
        let name = name.clone();
        move |event: Event| define(&name, &typed(&event))
    };
    let remove = {
        let name = name.clone();
        move |_| define(&name, "")
    };
    html! {
        <li>
            if *is_missing { {severity_icon(Severity::Error)} }
            <code>{name}</code>
            <input
                ref={field}
                type="text"
                aria-label={format!("Value of {name}")}
                placeholder={if *is_missing { "needs a value" } else { "undefined" }}
                spellcheck="false"
                {onchange}
            />
            <button
                class="quiet"
                aria-label={format!("Remove {name}")}
                title="Remove"
                disabled={value.is_empty()}
                onclick={remove}
            >
                {icon(Icon::Close)}
            </button>
        </li>
    }
}

/// For a symbol that the text only tests with `.ifdef`, and so never lacks.
pub fn new_symbol() -> Html {
    let onsubmit = |event: SubmitEvent| {
        event.prevent_default();
        let Some(field) = event.target_unchecked_into::<Element>().first_element_child() else { return };
        let field: HtmlInputElement = field.unchecked_into();
        let definition = field.value();
        let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
        if !name.trim().is_empty() {
            define(name.trim(), value);
            field.set_value("");
        }
    };
    html! {
        <form {onsubmit}>
            <input type="text" aria-label="New symbol" placeholder="NAME=1" spellcheck="false" />
            <button>{"Define"}</button>
        </form>
    }
}
