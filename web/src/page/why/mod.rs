//! The right pane: why the selected row is as it is.
//!
//! The engine sends explanations as small documents, and this module draws them without knowing any pass.

mod bits;
mod document;
mod overview;
mod plot;
mod queue;

use std::rc::Rc;

use mirx_core::explore::{Arrow, Explanation};
use mirx_web::queries::Explain;
use yew::prelude::*;

use crate::state::{use_page, use_query};

/// What the engine says of the selection. The editor, the diff and this pane all show some of it.
#[derive(Clone, PartialEq)]
struct Answers {
    explanation: Option<Rc<Option<Explanation>>>,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub children: Html,
}

/// Asks once for what [`use_explanation`] and [`use_arrows`] give to its children.
#[component]
pub fn Explained(props: &Props) -> Html {
    let page = use_page();
    let explanation = use_query(page.cursor.row.map(|row| Explain(page.frame(), row)));
    html! {
        <ContextProvider<Answers> context={Answers { explanation }}>{props.children.clone()}</ContextProvider<Answers>>
    }
}

#[hook]
pub fn use_explanation() -> Option<Explanation> {
    use_context::<Answers>().and_then(|answers| Option::clone(&*answers.explanation?))
}

/// The arrows to draw in the diff.
#[hook]
pub fn use_arrows() -> Vec<Arrow> {
    use_explanation().map(|explanation| explanation.arrows).unwrap_or_default()
}

#[component]
pub fn WhyPane() -> Html {
    let page = use_page();
    let explanation = use_explanation();
    let subject = explanation.as_ref().map(|explanation| &explanation.row);
    let body = match &explanation {
        None => overview::overview(page.report()),
        Some(explanation) if explanation.sections.is_empty() => {
            html! { <p class="muted">{"No pass changed this row, or had anything to decide here."}</p> }
        }
        Some(explanation) => explanation.sections.iter().map(document::section).collect(),
    };
    html! {
        <section class="pane why-pane" aria-label="Why">
            <div class="pane-head">
                <h2>{"Why"}</h2>
                if let Some(row) = subject {
                    <small><code>{&row.label}</code>{row.line.map(|line| format!(", line {line}"))}</small>
                }
            </div>
            // Its key has each explanation start at the top.
            <><div class="document" key={subject.map_or(u32::MAX, |row| row.key.0)} tabindex="0">{body}</div></>
        </section>
    }
}
