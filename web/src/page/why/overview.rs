//! What the pane shows while it has nothing to explain.

use mirx_core::explore::{Form, Pass, Report};
use yew::prelude::*;

use crate::state::{State, VIEW};
use crate::widgets::count_badges;
use crate::widgets::document::message;

/// For a row that has neither a reason nor a finding.
pub fn nothing_to_say(report: &Report) -> &'static str {
    if report.form == Form::Assembly && report.passes.iter().all(|pass| !pass.enabled) {
        "The audit has no finding at this row. Select a wait or a nop to see what needs it."
    } else {
        "No pass changed this row, or had anything to decide here."
    }
}

fn guidance(state: &State) -> Html {
    if state.view(VIEW) == Some("wave") {
        return html! {
            <>
                <p class="guidance">{"Step or play the wave. When a wait stalls it, this pane says why the wait is there."}</p>
                <p class="muted guidance keyboard">
                    {"In the stepper, "}<kbd>{"←"}</kbd><kbd>{"→"}</kbd>{" step, and "}<kbd>{"Space"}</kbd>{" plays."}
                </p>
            </>
        };
    }
    html! {
        <>
            <p class="guidance">{"Select a row of the diff, or a line of the text, to see why it is as it is."}</p>
            <p class="muted guidance keyboard">
                {"In the diff, "}<kbd>{"↑"}</kbd><kbd>{"↓"}</kbd>{" select, "}<kbd>{"←"}</kbd><kbd>{"→"}</kbd>
                {" step through the edits, and "}<kbd>{"Space"}</kbd>{" plays them."}
            </p>
        </>
    }
}

pub fn overview(state: &State) -> Html {
    let report = state.report();
    if report.form == Form::Patch {
        return html! {
            <>
                <p>{"CHECK lines are read as the output of the compiler, before the patch and after it. Both are audited."}</p>
                <p class="muted">{"A stricter wait cannot make a race. A weaker one is judged only if all of its function is there."}</p>
            </>
        };
    }
    let lists_all = !matches!(report.form, Form::Timeline | Form::Comparison);
    let is_listed = |id: &String| report.only.as_ref().map_or(lists_all, |only| only == id);
    let has_change = report.passes.iter().any(|pass| pass.changed);
    let is_of_note = |pass: &Pass| pass.enabled && (pass.changed || !has_change || report.only.is_some());
    let passes = report.passes.iter().filter(|pass| is_of_note(pass) && is_listed(&pass.id)).map(|pass| {
        html! {
            <section>
                <p class="speaker">
                    <code>{&pass.id}</code><span class="counts">{pass.counts.map(count_badges)}</span>
                </p>
                <p>{&pass.title}</p>
                if let Some(why) = &pass.why_no_reasons { <p>{message(why)}</p> }
                if let Some(beyond) = &pass.beyond_llc { <p>{"Goes beyond llc -run-pass: "}<mark>{beyond}</mark></p> }
                if let Some(agreement) = &pass.agreement {
                    <details class="muted"><summary>{"Agreement with llc"}</summary><p>{agreement}</p></details>
                }
            </section>
        }
    });
    html!(<>{guidance(state)}{for passes}</>)
}
