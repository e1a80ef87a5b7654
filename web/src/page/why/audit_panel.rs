//! The panel of the audit: whether the waits of the text, or of what the passes made of it, are enough.

use mirx_core::explore::{Audit, Finding, Findings, Form, Severity};
use yew::prelude::*;

use crate::browser::manual_url;
use crate::state::{self, State, use_page};
use crate::verdict::{AUDIT_TAB, use_verdict};
use crate::widgets::{Edge, document, fine_icon, handle, severity_icon, tab, use_share};

/// In percent of the pane.
const TALLEST: f64 = 85.0;

#[component]
pub fn AuditPanel() -> Html {
    let page = use_page();
    let audited = super::use_audit();
    let judged = use_verdict();
    let height = use_share("mirx-audit-height", 40.0);
    let Audit { input, result, not_checked, .. } = &audited.audit;
    if page.report().function.is_none() || audited.run.number == 0 {
        return Html::default();
    }
    let shows_input = audited.shows_input(&page);
    let is_alone = page.report().functions.len() == 1;
    // Of a comparison, only the function that is shown is audited.
    let has_clean_verdict = judged.verdict(&page).is_some_and(|verdict| verdict.audit.severity.is_none());
    let others_are_clean = is_alone || (has_clean_verdict && page.report().form != Form::Comparison);
    let whole_input = match page.report().form {
        Form::Timeline | Form::Comparison => Html::default(),
        _ if is_alone => Html::default(),
        _ => judged.summary(&page, |verdict| &verdict.audit),
    };
    let tab = |label: &str, findings: &Option<Findings>, is_input: bool| {
        let onclick = move |_| state::set_view(AUDIT_TAB, is_input.then_some("input"));
        let is_shown = is_input == shows_input;
        // The verdict on the other functions is about the tab that is shown.
        let tally = findings.as_ref().map(|findings| tally(findings, is_alone || (is_shown && others_are_clean)));
        tab(html!(<>{label}{tally}</>), is_shown, Callback::from(onclick))
    };
    let [first, second] = match page.report().form {
        Form::Comparison => page.run.settings.side_names(),
        _ => ["As written", "Result"],
    };
    let entries = audited.findings(&page).iter().map(|finding| entry(&page, finding));
    let caveats = html! {
        <>
            {for not_checked.iter().map(|sentence| html!(<p>{document::message(sentence)}</p>))}
            <p><a href={manual_url("hardware.md")} target="_blank">{"The rules, with their sources"}</a></p>
        </>
    };
    let Some(shown) = audited.shown(&page) else {
        return html! {
            <section class="audit unchecked" aria-label="Audit">
                <div class="audit-body">
                    {whole_input}
                    <details><summary>{"This code is not audited"}</summary>{caveats}</details>
                </div>
            </section>
        };
    };
    let unlisted = (shown.errors + shown.warnings + shown.notes) - shown.listed.len() as u32;
    let style = match height.chosen() {
        Some(percent) => format!("height:{percent:.1}%"),
        None => format!("max-height:{:.1}%", height.percent()),
    };
    html! {
        <section class="audit" aria-label="Audit" {style}>
            {handle("Height of the audit", Edge::Bottom, &height, TALLEST)}
            <div class="pane-head">
                <h2>{"Audit"}</h2>
                if result.is_some() { {tab(second, result, false)} }
                if input.is_some() || page.report().form != Form::Comparison { {tab(first, input, true)} }
            </div>
            <div class="audit-body">
                {whole_input}
                if !shown.complete {
                    <p>{"The audit is incomplete: some of this function was skipped or not understood."}</p>
                } else if is_clean(shown) && is_alone {
                    <p>{"No missing wait was found."}</p>
                } else if is_clean(shown) && !others_are_clean {
                    <p>{"This function has no missing wait."}</p>
                }
                <ul>{for entries}</ul>
                if unlisted > 0 { <p>{format!("And {unlisted} more.")}</p> }
                {recompute_button(&page)}
                <details><summary>{"What is not checked"}</summary>{caveats}</details>
            </div>
        </section>
    }
}

fn entry(state: &State, finding: &Finding) -> Html {
    let key = finding.row.key;
    html! {
        <li>
            <button aria-current={(state.cursor.row == Some(key)).to_string()} onclick={move |_| state::select(key)}>
                {severity_icon(finding.severity)}
                <span>
                    <small>{format!("Line {}", finding.line)}{document::source_line(&finding.row)}{" "}</small>
                    {document::message(&finding.message)}
                    if let (Some(innermost), Some(_)) = (finding.origin.first(), &finding.wait) {
                        <small>{document::message(&format!(" at {innermost}"))}</small>
                    }
                </span>
            </button>
        </li>
    }
}

/// A race in LDS is only a warning where its addresses are not known, but that earns no tick.
fn is_clean(findings: &Findings) -> bool {
    findings.errors == 0 && !findings.listed.iter().any(Finding::is_race)
}

fn tally(findings: &Findings, others_are_clean: bool) -> Html {
    let counts =
        [(Severity::Error, findings.errors), (Severity::Warning, findings.warnings), (Severity::Note, findings.notes)];
    let counts = counts.into_iter().filter(|&(_, count)| count > 0);
    html! {
        <>
            if !findings.complete {
                <span class="incomplete">{"incomplete"}</span>
            } else if is_clean(findings) && others_are_clean {
                {fine_icon("no error")}
            }
            {for counts.map(|(severity, count)| html!(<span class="tally">{severity_icon(severity)}{count}</span>))}
        </>
    }
}

fn recompute_button(state: &State) -> Html {
    let report = state.report();
    let (Form::Assembly, Some(pass)) = (report.form, report.passes.first()) else { return Html::default() };
    let id = pass.id.clone();
    html! {
        <p>
            <button title="Run LLVM's wait pass, and show the diff against your own waits" onclick={move |_| state::toggle_pass(&id)}>
                {if pass.enabled { "Show my own waits" } else { "Recompute waits" }}
            </button>
        </p>
    }
}
