//! What the pane shows while no row is selected.

use mirx_core::explore::{Form, Pass, Report};
use yew::prelude::*;

use crate::widgets::count_badges;
use crate::widgets::document::message;

pub fn overview(report: &Report) -> Html {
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
    html! {
        <>
            <p class="guidance">{"Select a row of the diff, or a line of the text, to see why it is as it is."}</p>
            <p class="muted guidance">
                {"In the diff, "}<kbd>{"↑"}</kbd><kbd>{"↓"}</kbd>{" select, "}<kbd>{"←"}</kbd><kbd>{"→"}</kbd>
                {" step through the edits, and "}<kbd>{"Space"}</kbd>{" plays them."}
            </p>
            {for passes}
        </>
    }
}
