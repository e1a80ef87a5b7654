//! What a comparison leads with: the waits that changed, and in two logs the pass from which on they do.

use mirx_core::explore::{ComparedPass, Comparison, Form, Strictness, WaitChange};
use mirx_web::queries::{Aim, CompareWaits};
use yew::prelude::*;

use crate::state::{self, State, use_page, use_query};
use crate::widgets::document::section;
use crate::widgets::severity_icon;

/// The diff marks all of them.
const MOST_LISTED: usize = 100;

#[hook]
pub fn use_changed_waits() -> Html {
    let page = use_page();
    let answer = use_query((page.report().form == Form::Comparison).then_some(CompareWaits));
    let Some(Some(comparison)) = answer.as_deref() else { return Html::default() };
    let waits = &comparison.waits;
    html! {
        <section class="lead document" aria-label="Changed waits" tabindex="0">
            {section(&comparison.summary)}
            if !comparison.passes.is_empty() {
                <ol class="strip">{for comparison.passes.iter().map(|pass| stop(&page, comparison, pass))}</ol>
            }
            <ul class="changed-waits">{for waits.iter().take(MOST_LISTED).map(|wait| entry(&page, wait))}</ul>
            if waits.len() > MOST_LISTED { <p class="muted">{format!("And {} more.", waits.len() - MOST_LISTED)}</p> }
        </section>
    }
}

fn stop(state: &State, comparison: &Comparison, ComparedPass { id, outcome, .. }: &ComparedPass) -> Html {
    let is_first = comparison.first_difference.as_ref() == Some(id);
    let (is_shown, only) = (state.report().only.as_ref() == Some(id), id.clone());
    let onclick = move |_| state::show_pass((!is_shown).then(|| only.clone()), Aim::FirstChange);
    html! {
        <li>
            <button class={is_first.then_some("partly")} aria-pressed={is_shown.to_string()} {onclick}>
                <small>{id}</small>{outcome}
            </button>
        </li>
    }
}

fn entry(state: &State, wait: &WaitChange) -> Html {
    let key = wait.row.key;
    let sign = match wait.strictness {
        Strictness::Stricter => "▲ ",
        Strictness::Weaker => "▽ ",
        _ => "◆ ",
    };
    let faults = wait.faults.iter().zip(state.run.settings.side_names());
    let faults = faults.filter_map(|(fault, name)| Some(html!(<span>{severity_icon((*fault)?)}{" in "}{name}</span>)));
    html! {
        <li>
            <button aria-current={(state.cursor.row == Some(key)).to_string()} onclick={move |_| state::select(key)}>
                <b><span aria-hidden="true">{sign}</span>{wait.strictness.to_string()}</b>
                <code>{wait.counts.join(" → ")}</code>
                if let Some(next) = &wait.next { <small>{"before "}{next}</small> }
                {for faults}
            </button>
        </li>
    }
}
