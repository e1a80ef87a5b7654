//! The list under the editor: what could not be read or modelled, and what was repaired or assumed.

use mirx_core::explore::{Diagnostic, Location, Severity};
use yew::prelude::*;

use crate::state::State;
use crate::widgets::document::message;
use crate::widgets::{origin_links, severity_icon};

/// The rest are still underlined in the editor.
const MOST_LISTED: usize = 100;

pub fn problem_list(page: &State, on_pick: &Callback<Location>) -> Html {
    let report = page.report();
    let is_blank = page.run.source.text.0.length() == 0;
    if is_blank || (report.diagnostics.is_empty() && report.notes.is_empty()) {
        return Html::default();
    }
    let those = |severity| report.diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity);
    let worst_first = [Severity::Error, Severity::Warning, Severity::Note].into_iter().flat_map(those);
    let unlisted = report.diagnostics.len().saturating_sub(MOST_LISTED);
    let note = |text: &String| html!(<li>{severity_icon(Severity::Note)}<span>{message(text)}</span></li>);
    html! {
        <ul class="problems" aria-label="Problems and notes" tabindex="0">
            {for worst_first.take(MOST_LISTED).map(|diagnostic| entry(diagnostic, on_pick))}
            if unlisted > 0 { <li>{format!("And {unlisted} more.")}</li> }
            {for report.notes.iter().map(note)}
        </ul>
    }
}

fn entry(diagnostic: &Diagnostic, on_pick: &Callback<Location>) -> Html {
    let place = diagnostic.location.map(|location| {
        let text = if location.in_other { "After, " } else { "" };
        html! {
            <button class="link" title="Go there" onclick={on_pick.reform(move |_| location)}>
                {format!("{text}{}:{}", location.line, location.column)}
            </button>
        }
    });
    let in_other = diagnostic.location.is_some_and(|location| location.in_other);
    // The message ends with its origin in words, and here that is links.
    let words = match diagnostic.message.rsplit_once(" (at ") {
        Some((words, _)) if !diagnostic.origin.is_empty() => {
            html! { <>{message(words)}{" (at "}{origin_links(&diagnostic.origin, in_other)}{")"}</> }
        }
        _ => message(&diagnostic.message),
    };
    html! { <li>{severity_icon(diagnostic.severity)}<span>{place}{" "}{words}</span></li> }
}
