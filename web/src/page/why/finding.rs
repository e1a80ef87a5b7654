//! A finding of the audit in full, with what the user can do about it.

use mirx_core::explore::{Finding, Fix, Form, OriginLine, RowKey, Severity};
use mirx_web::queries::Aim;
use yew::prelude::*;

use super::Audited;
use crate::state;
use crate::widgets::{document, origin_links, severity_icon};

pub fn finding(audited: &Audited, finding: &Finding) -> Html {
    html! {
        <section class="finding">
            <p class="speaker">{severity_icon(finding.severity)}{"Audit"}</p>
            <h3>{document::text(&finding.section.headline)}</h3>
            {written_at(&finding.origin)}
            if finding.fix.is_none() && finding.wait.is_some() && is_included(finding) {
                <p class="origin">{"mirx does not edit an included file. Mend it, and drop it on the page again."}</p>
            }
            <p class="remedies">
                if let Some(fix) = &finding.fix { {fix_button(audited, fix)} }
                if can_replay(audited, finding) { {replay_button(audited, finding.row.key)} }
            </p>
            {for finding.section.parts.iter().map(document::part)}
        </section>
    }
}

/// Where a line of a macro or an included file is, and the uses that led to it.
pub fn written_at(origin: &[OriginLine]) -> Html {
    let in_other = state::get().run.source.other.is_some();
    html! { if !origin.is_empty() { <p class="origin">{"Written at "}{origin_links(origin, in_other)}{"."}</p> } }
}

fn is_included(finding: &Finding) -> bool {
    finding.severity == Severity::Error && finding.origin.first().is_some_and(|innermost| innermost.file.is_some())
}

fn can_replay(audited: &Audited, finding: &Finding) -> bool {
    finding.is_race() && audited.run.report.form != Form::Comparison
}

fn replay_button(audited: &Audited, row: RowKey) -> Html {
    let after = !audited.shows_input(&state::get());
    html! { <button onclick={move |_| crate::views::replay(after, row)}>{"Replay in the stepper"}</button> }
}

fn fix_button(audited: &Audited, fix: &Fix) -> Html {
    let (run, title, fix) = (audited.run.clone(), fix.title.clone(), fix.clone());
    let onclick = move |_| {
        // Its offsets are into the text that was audited.
        if state::get().document.source == run.source {
            let at = fix.location;
            state::edit_source(Aim::Line(at.line), |document| {
                document.source.text = run.source.text.spliced(at.start_utf16, at.end_utf16, &fix.replacement);
            });
        }
    };
    html! { <button class="primary fix" title="Edits the text. Undo takes it back" {onclick}>{title}</button> }
}
