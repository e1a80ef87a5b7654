//! The right pane: why the selected row is as it is, and whether the waits are safe.

mod audit_panel;
mod audited;
mod finding;
mod overview;

use std::rc::Rc;

use mirx_core::explore::{Arrow, ArrowKind, Explanation};
use mirx_web::queries::{Describe, Explain};
use yew::prelude::*;

use crate::state::{self, Latest, Pause, Signal, State, engine, use_page, use_query, use_signal};
use crate::widgets::document::{section, source_line};
pub use audited::{Audited, use_audit};
use finding::{finding, written_at};

thread_local! {
    /// Of the selection. The editor, the diff and this pane all show some of it.
    static EXPLANATION: Signal<Option<Explanation>> = Signal::default();
    static TASKS: Latest = Latest::default();
}

/// Keeps the explanation and the audit up to date.
pub fn follow(old: &State, new: &State) {
    let subject = |state: &State| (state.run.number, state.frame(), state.cursor.row);
    if subject(old) != subject(new) {
        match new.cursor.row {
            Some(_) => TASKS.with(|tasks| tasks.submit(explain())),
            None => EXPLANATION.with(|signal| signal.set(None)),
        }
    }
    audited::follow(old, new);
}

async fn explain() {
    let state = state::get();
    if let Some(row) = state.cursor.row
        && state.run.is_latest_after(Pause::Frame).await
        && let Some(explanation) = engine::ask(Explain(state.frame(), row)).await
        && state::get().cursor.row.is_some()
    {
        EXPLANATION.with(|signal| signal.set(explanation));
    }
}

/// Until that of a new selection is there, it is the one before, so that nothing flickers.
#[hook]
fn use_explanation() -> Rc<Option<Explanation>> {
    use_signal(&EXPLANATION)
}

/// The line of the text that the selection is, or came from.
#[hook]
pub fn use_selected_line() -> Option<u32> {
    Option::as_ref(&use_explanation()).map(|explanation| explanation.row.line.unwrap_or(explanation.place.line))
}

/// The arrows to draw in the diff.
#[hook]
pub fn use_arrows() -> Vec<Arrow> {
    let (page, audited) = (use_page(), use_audit());
    let mut arrows = Option::as_ref(&use_explanation()).map(through_wait).unwrap_or_default();
    arrows.extend(audited.at(&page, page.cursor.row).flat_map(|finding| finding.arrows.clone()));
    arrows
}

/// A wait's arrows lead from the producers to the consumer. They are drawn with a stop at the wait.
fn through_wait(Explanation { row, arrows, .. }: &Explanation) -> Vec<Arrow> {
    let mut arrows = arrows.clone();
    let passes_by =
        |arrow: &&mut Arrow| arrow.kind == ArrowKind::Wait && ![arrow.from.key, arrow.to.key].contains(&row.key);
    let mut onward: Vec<Arrow> = Vec::new();
    for arrow in arrows.iter_mut().filter(passes_by) {
        if onward.iter().all(|other| other.to.key != arrow.to.key) {
            let mut second_leg = arrow.clone();
            second_leg.from = row.clone();
            onward.push(second_leg);
        }
        arrow.to = row.clone();
    }
    arrows.extend(onward);
    arrows
}

#[component]
pub fn WhyPane() -> Html {
    let page = use_page();
    let explanation = use_explanation();
    let facts = use_query(page.cursor.row.map(Describe));
    let subject = Option::as_ref(&explanation).map(|explanation| &explanation.row);
    let audited = use_audit();
    let findings: Vec<_> = audited.at(&page, page.cursor.row).map(|found| finding(&audited, found)).collect();
    // A finding gives its origin itself.
    let origin = match &*explanation {
        Some(explanation) if findings.is_empty() => written_at(&explanation.origin),
        _ => Html::default(),
    };
    let body = match &*explanation {
        None => overview::overview(&page),
        Some(explanation) if explanation.sections.is_empty() && findings.is_empty() => {
            html! { <p class="muted">{overview::nothing_to_say(page.report())}</p> }
        }
        Some(explanation) => findings.into_iter().chain(explanation.sections.iter().map(section)).collect(),
    };
    html! {
        <section class="pane why-pane" aria-label="Why">
            <div class="pane-head">
                <h2>{"Why"}</h2>
                if let Some(row) = subject {
                    <small><code>{&row.label}</code>{row.line.map(|line| format!(", line {line}"))}{source_line(row)}</small>
                }
            </div>
            // Its key has each explanation start at the top.
            <><div class="document" key={subject.map_or(u32::MAX, |row| row.key.0)} tabindex="0">{body}{origin}</div></>
            if let Some(Some(facts)) = facts.as_deref() { <p class="facts">{facts}</p> }
            <audit_panel::AuditPanel />
        </section>
    }
}
