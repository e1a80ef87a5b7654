//! One pass in the bar.

use mirx_core::explore::Pass;
use yew::prelude::*;

use crate::state;
use crate::widgets::count_badges;

pub fn show_only(id: Option<String>) {
    state::set_settings(|settings| settings.only = id);
}

/// The checkbox of a pass, named as llc names it. `on_toggle` gets its id.
pub fn switch(pass: &Pass, is_on: bool, on_toggle: &Callback<String>) -> Html {
    let id = pass.id.clone();
    html! {
        <label>
            <input type="checkbox" checked={is_on} onchange={on_toggle.reform(move |_| id.clone())} />
            <code>{&pass.id}</code>
        </label>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub pass: Pass,
    pub is_on: bool,
    pub is_shown: bool,
    pub is_incomplete: bool,
    /// `None` for the one step of a comparison, which has room for a line of detail.
    #[prop_or_default]
    pub on_toggle: Option<Callback<String>>,
}

#[component]
pub fn Stage(&Props { ref pass, is_on, is_shown, is_incomplete, ref on_toggle }: &Props) -> Html {
    let class = classes!("stage", (!is_on || !pass.changed).then_some("idle"), is_shown.then_some("shown"));
    let focus = {
        let id = pass.id.clone();
        move |_| show_only((!is_shown).then(|| id.clone()))
    };
    let summary = match pass.counts {
        _ if !is_on => html!("off"),
        Some(counts) if counts.total() > 0 => count_badges(counts),
        Some(_) if pass.changed => html!("flags"),
        None if pass.changed => html!("changed"),
        None => html!("not run"),
        Some(_) if is_incomplete => html!("incomplete"),
        Some(_) if pass.can_toggle => html!(<span role="img" aria-label="no change">{"±0"}</span>),
        Some(_) => html!("no change"),
    };
    let title = [Some(&pass.id), Some(&pass.title), pass.beyond_llc.as_ref(), pass.agreement.as_ref()];
    let title = title.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n");
    let (Some(on_toggle), true) = (on_toggle, pass.can_toggle) else {
        return html! {
            <li {class} {title}>
                <button class="fixed" aria-pressed={is_shown.to_string()} onclick={focus}>
                    <code>{&pass.id}</code>
                    <span class="counts">{summary}</span>
                    if on_toggle.is_none() { <small>{pass.agreement.as_ref().unwrap_or(&pass.title)}</small> }
                </button>
            </li>
        };
    };
    html! {
        <li {class} {title}>
            {switch(pass, is_on, on_toggle)}
            if let (Some(beyond), true) = (&pass.beyond_llc, is_on) { <mark>{beyond}</mark> }
            <button
                class="counts"
                aria-pressed={is_shown.to_string()}
                title="Show only the changes of this pass"
                disabled={!is_on}
                onclick={focus}
            >
                {summary}
            </button>
        </li>
    }
}
