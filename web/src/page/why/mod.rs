//! The right pane: why the selected row is as it is, and whether the waits are safe.

mod audit;
mod overview;

use std::rc::Rc;

use mirx_core::explore::{Arrow, ArrowKind, Explanation, OriginLine};
use mirx_web::queries::{Describe, Explain};
use yew::prelude::*;

use crate::state::{self, use_page, use_query};
use crate::widgets::document::{section, source_line};
use crate::widgets::origin_links;
pub use audit::Audited;

/// What the engine says of the selection and of the waits. The editor, the diff and this pane all show some of it.
#[derive(Clone)]
struct Answers {
    explanation: Option<Rc<Option<Explanation>>>,
    audited: Rc<Audited>,
}

impl PartialEq for Answers {
    fn eq(&self, other: &Self) -> bool {
        let address = |answers: &Self| answers.explanation.as_ref().map(Rc::as_ptr);
        address(self) == address(other) && Rc::ptr_eq(&self.audited, &other.audited)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub children: Html,
}

/// Asks once for what the hooks below give to its children.
#[component]
pub fn Explained(props: &Props) -> Html {
    let page = use_page();
    let explanation = use_query(page.cursor.row.map(|row| Explain(page.frame(), row)));
    let audited = audit::use_auditing();
    html! {
        <ContextProvider<Answers> context={Answers { explanation, audited }}>{props.children.clone()}</ContextProvider<Answers>>
    }
}

#[hook]
fn use_explanation() -> Rc<Option<Explanation>> {
    use_context::<Answers>().and_then(|answers| answers.explanation).unwrap_or_default()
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

#[hook]
pub fn use_audit() -> Rc<Audited> {
    use_context::<Answers>().map(|answers| answers.audited).unwrap_or_default()
}

/// Where a line of a macro or an included file is, and the uses that led to it.
fn written_at(origin: &[OriginLine]) -> Html {
    let in_other = state::get().run.source.other.is_some();
    html! { if !origin.is_empty() { <p class="origin">{"Written at "}{origin_links(origin, in_other)}{"."}</p> } }
}

#[component]
pub fn WhyPane() -> Html {
    let page = use_page();
    let explanation = use_explanation();
    let facts = use_query(page.cursor.row.map(Describe));
    let subject = Option::as_ref(&explanation).map(|explanation| &explanation.row);
    let audited = use_audit();
    let findings: Vec<_> =
        audited.at(&page, page.cursor.row).map(|finding| audit::finding(&audited, finding)).collect();
    // A finding gives its origin itself.
    let origin = Option::as_ref(&explanation).filter(|_| findings.is_empty()).map(|it| written_at(&it.origin));
    let body = match &*explanation {
        None => overview::overview(page.report()),
        Some(explanation) if explanation.sections.is_empty() && findings.is_empty() => {
            html! { <p class="muted">{"No pass changed this row, or had anything to decide here."}</p> }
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
            <audit::AuditPanel />
        </section>
    }
}
