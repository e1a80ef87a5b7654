//! The verdict on a patch: each changed wait, what the audit finds, and what could not be judged.

use mirx_core::explore::{Finding, Location, ReviewedChange, ReviewedWait, Severity};
use mirx_web::queries::ReviewPatch;
use yew::prelude::*;

use crate::browser::manual_url;
use crate::state::{self, Which, use_query};
use crate::widgets::document::message;
use crate::widgets::{fine_icon, severity_icon};

/// How many changes are drawn, and how many lines of each kind in one. The worst changes come first.
const MOST_CHANGES: usize = 100;
const MOST_LINES: usize = 50;

#[component]
pub fn PatchView() -> Html {
    let answer = use_query(Some(ReviewPatch));
    let Some(Some(review)) = answer.as_deref() else { return Html::default() };
    let unlisted = review.changes.len().saturating_sub(MOST_CHANGES);
    html! {
        <section class="document review" aria-label="Patch" tabindex="0">
            <p class="summary" role="status">{verdict_icon(review.severity)}<b>{&review.summary}</b></p>
            {for review.changes.iter().take(MOST_CHANGES).map(change)}
            if unlisted > 0 { <p>{format!("And {unlisted} more changes, none of them worse. ")}{message("`mirx diff` lists all.")}</p> }
            <p><a href={manual_url("repros.md#patches")} target="_blank">{"How a patch is judged"}</a></p>
        </section>
    }
}

fn verdict_icon(severity: Option<Severity>) -> Html {
    severity.map_or_else(|| fine_icon("no new error"), severity_icon)
}

fn change(change: &ReviewedChange) -> Html {
    let findings = |all: &[Finding], lead: Option<&'static str>| -> Html {
        let each = |finding: &Finding| {
            let lead = lead.map_or_else(|| severity_icon(finding.severity), |lead| html!(<b class="tag">{lead}</b>));
            entry(lead, message(&finding.message), finding.location)
        };
        all.iter().take(MOST_LINES).map(each).chain(more(all.len())).collect()
    };
    html! {
        <section>
            <h3>{verdict_icon(change.severity())}<span>{change.title()}</span>{line_link(change.location)}</h3>
            <ul>
                {for change.waits.iter().take(MOST_LINES).map(wait).chain(more(change.waits.len()))}
                {findings(&change.findings, None)}
                {findings(&change.old_errors, Some("old error"))}
                {findings(&change.mended, Some("mended"))}
                if let Some(limit) = &change.limit { {entry(html!(<b class="tag doubtful">{"not judged"}</b>), message(limit), None)} }
            </ul>
        </section>
    }
}

fn more(total: usize) -> Option<Html> {
    (total > MOST_LINES).then(|| html!(<li>{format!("And {} more.", total - MOST_LINES)}</li>))
}

fn wait(wait: &ReviewedWait) -> Html {
    let words = html! {
        <>
            <code>{&wait.before}</code>{" → "}<code>{&wait.after}</code>
            if let Some(next) = &wait.next { {", before "}<code>{next}</code> }
        </>
    };
    entry(
        html!(<b class={classes!("tag", wait.may_be_weaker().then_some("doubtful"))}>{wait.verdict()}</b>),
        words,
        wait.location,
    )
}

fn entry(lead: Html, words: Html, at: Option<Location>) -> Html {
    html! { <li>{lead}<span>{words}</span>{line_link(at)}</li> }
}

fn line_link(at: Option<Location>) -> Html {
    let Some(at) = at else { return Html::default() };
    let onclick = move |_| state::go_to_line(if at.in_other { Which::Second } else { Which::First }, at.line);
    html! { <button class="link" title="Go there" {onclick}>{format!("line {}", at.line)}</button> }
}
