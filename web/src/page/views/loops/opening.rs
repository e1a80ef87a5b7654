//! Pasted assembly that has no error and no change to show opens at its costliest loop.

use mirx_core::explore::{Form, Loop};
use mirx_web::queries::{Aim, CostliestFunction, Loops};
use yew::prelude::*;

use crate::state::{self, use_page, use_query};
use crate::verdict::{may_choose_function, use_verdict};
use crate::views::latencies;
use crate::widgets::document::source_line;

/// Selects the loop's longest stall, and says so in a line above the diff until the text is edited.
#[component]
pub fn CostliestLoop() -> Html {
    let (page, judged) = (use_page(), use_verdict());
    let report = page.report();
    let is_opened = page.run.aim == Aim::FirstChange && report.form == Form::Assembly && page.is_current();
    // The stepper starts at the top of the function, and Why follows the wave.
    let verdict = if is_opened && page.view(state::VIEW) != Some("wave") { judged.verdict(&page) } else { None };
    let latencies = latencies::chosen(&page);

    let is_choosing = may_choose_function(&page.run) && verdict.is_some_and(|file| file.first_of_note().is_none());
    let chosen = use_query(is_choosing.then_some(CostliestFunction(latencies)));
    use_effect_with(chosen, |chosen| {
        if let (Some(Some(name)), None) = (chosen.as_deref(), state::get().cursor.row) {
            state::update(|state| state.aim_at_function(name.clone()));
        }
    });

    let shown = verdict.and_then(|file| file.functions.get(report.function? as usize));
    let is_wanted = !is_choosing
        && !report.is_incomplete
        && shown.is_some_and(|function| !function.has_error() && !function.has_change());
    let answer = use_query(is_wanted.then_some(Loops(latencies)));
    let function = answer.as_deref().and_then(Option::as_ref);
    let function = function.filter(|function| page.run.function_name() == Some(&function.name));
    let costliest = function.and_then(|function| function.loops.first());

    let stall = |each: &Loop| each.waits.first().filter(|wait| wait.stall > 0).map(|wait| wait.row.key);
    use_effect_with(costliest.map(|each| stall(each).unwrap_or(each.header.key)), |&row| {
        if let (Some(row), None) = (row, state::get().cursor.row) {
            state::update(|state| state.select(row));
        }
    });
    let (Some(Loop { header, cycles, waits, .. }), None) = (costliest, page.view(state::VIEW)) else {
        return Html::default();
    };
    let has_advice = waits.iter().any(|wait| wait.advice.is_some());
    html! {
        <p class="caption costliest">
            {"The costliest loop, "}<code title={header.label.clone()}><bdi>{&header.label}</bdi></code>{source_line(header)}{", takes "}
            <b>{format!("{cycles} cycles a trip")}</b>{" in the model. "}
            <button class="link" onclick={|_| state::set_view(state::VIEW, Some("loops"))}>
                {if has_advice { "See why, and what to try" } else { "See why" }}
            </button>
        </p>
    }
}
