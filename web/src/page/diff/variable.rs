//! The picker of a variable, its debug values one by one, and its location after each pass.

use std::rc::Rc;

use mirx_core::explore::{Presence, RowKey, Severity, Stretch, VariableTrail};
use mirx_web::queries::{Aim, Variables};
use yew::prelude::*;

use crate::state::{self, State, use_page, use_query};
use crate::widgets::document::{counted, section};
use crate::widgets::{Icon, icon, picked, severity_icon, use_selected};

const KEY: &str = "variable";

/// The function's variables, and the trail of the one that is picked.
#[derive(Clone)]
pub struct Followed {
    answer: Rc<(Vec<String>, Option<VariableTrail>)>,
}

impl Followed {
    pub fn marks(&self, key: RowKey) -> bool {
        self.answer.1.iter().flat_map(|trail| &trail.values).any(|value| value.key == key)
    }
}

#[hook]
pub fn use_variable() -> Followed {
    let page = use_page();
    Followed { answer: use_query(Some(Variables(page.view(KEY).map(str::to_owned)))).unwrap_or_default() }
}

#[hook]
pub fn use_variable_bar(followed: Followed) -> Html {
    let page = use_page();
    let (names, trail) = &*followed.answer;
    let name = page.view(KEY).filter(|&name| names.iter().any(|other| other == name));
    let select = use_selected(name.unwrap_or_default().to_owned());
    if names.is_empty() {
        return Html::default();
    }
    let onchange = |event: Event| state::set_view(KEY, Some(&*picked(&event)).filter(|name| !name.is_empty()));
    html! {
        <section class="lead document" aria-label="Debug values" tabindex="0">
            <div class="variable-picker">
                <label for="variable">{"Variable"}</label>
                <select id="variable" ref={select} {onchange}>
                    <option value="">{"None"}</option>
                    {for names.iter().map(|name| html!(<option value={name.clone()}>{name}</option>))}
                </select>
                {trail.as_ref().map(|trail| stepper(&page, trail))}
            </div>
            if let Some(trail) = trail {
                <ol class="strip" aria-label="Location after each pass">
                    {for trail.stretches.iter().map(|stretch| stop(&page, trail, stretch))}
                </ol>
                {section(&trail.summary)}
            }
        </section>
    }
}

/// Both ways lead round from one end to the other.
fn stepper(state: &State, trail: &VariableTrail) -> Html {
    let count = trail.values.len();
    let at = trail.values.iter().position(|value| Some(value.key) == state.cursor.row);
    let button = |label: &'static str, shape, to: usize| {
        let key = trail.values.get(to).map(|value| value.key);
        let onclick = move |_| {
            state::change(|state| {
                // The value may be in a fold, or not there yet at the step that is shown.
                state.document.view.set(state::FOLD, None);
                state.cursor.step = None;
                key.into_iter().for_each(|key| state.select(key));
            })
        };
        html!(<button class="quiet" aria-label={label} title={label} disabled={key.is_none()} {onclick}>{icon(shape)}</button>)
    };
    let position = at.map_or_else(|| counted(count, "value"), |at| format!("{} of {count}", at + 1));
    html! {
        <>
            {button("Previous value", Icon::Previous, at.filter(|&at| at > 0).unwrap_or(count).saturating_sub(1))}
            <small role="status">{position}</small>
            {button("Next value", Icon::Next, at.map(|at| at + 1).filter(|&next| next < count).unwrap_or(0))}
        </>
    }
}

fn stop(state: &State, trail: &VariableTrail, stretch: &Stretch) -> Html {
    let class = match stretch.presence {
        Presence::Located => "located",
        Presence::Partly => "partly",
        Presence::Lost => "lost",
        _ => "aside",
    };
    let (pass, aim) = (stretch.pass.clone(), stretch.line.map_or(Aim::FirstChange, Aim::Line));
    let is_shown = pass.is_some() && pass == state.report().only;
    let title = match stretch.later_passes {
        0 => "Show this pass".to_owned(),
        count => format!("Show this pass. The location stays for {count} more"),
    };
    html! {
        <li>
            <button {class} {title} aria-pressed={is_shown.to_string()} onclick={move |_| state::show_pass(pass.clone(), aim.clone())}>
                <small>{stretch.pass.as_deref().unwrap_or("at first")}</small>
                <code>
                    if stretch.pass.is_some() && stretch.pass == trail.dropped_by { {severity_icon(Severity::Error)} }
                    {&stretch.locations}
                </code>
            </button>
        </li>
    }
}
