//! The passes, run with and without the debug instructions. The code should be the same.

use mirx_core::explore::Severity;
use mirx_web::queries::CheckDebug;
use yew::prelude::*;

use crate::state::{use_page, use_query};
use crate::verdict::use_verdict;
use crate::widgets::document::section;
use crate::widgets::{fine_icon, severity_icon};

#[component]
pub fn DebugCheckView() -> Html {
    let answer = use_query(Some(CheckDebug));
    let (page, judged) = (use_page(), use_verdict());
    let report = page.report();
    let is_alone = report.functions.len() == 1;
    let has_run_whole = report.passes.iter().any(|pass| pass.enabled) && !report.is_incomplete;
    let verdict = answer.as_deref().map(|check| match check {
        None => html!(<p>{"No pass ran on this function, so there is nothing to compare."}</p>),
        Some(check) => html! {
            <div class="verdict">
                if check.differs_from.is_some() {
                    {severity_icon(Severity::Error)}
                } else if is_alone && has_run_whole {
                    {fine_icon("the same")}
                }
                {section(&check.section)}
            </div>
        },
    });
    html! {
        <div class="document" tabindex="0">
            <p class="muted">
                {"Debug instructions must not change the code. This runs the passes that are on once more, "}
                {"without them, and compares the two results."}
            </p>
            if !is_alone || report.is_incomplete { {judged.summary(&page, |verdict| &verdict.debug)} }
            {verdict}
        </div>
    }
}
