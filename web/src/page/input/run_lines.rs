//! Which RUN line applies, and how its CHECK lines fare.

use std::rc::Rc;

use mirx_core::explore::{CheckResult, Location, RunLine, RunResult, Severity, Verdict};
use mirx_web::Text;
use mirx_web::queries::Aim;
use yew::prelude::*;

use crate::state::{self, use_page};
use crate::widgets::editor::LineMark;
use crate::widgets::{fine_icon, picked, severity_icon, use_selected};

/// The answer to [`RunTest`](mirx_web::queries::RunTest).
type Tested = (Vec<RunLine>, Option<RunResult>);

/// The strip above the editor. Its height does not depend on the result, so the text stays put as the user types.
#[hook]
pub fn use_run_lines(test: Option<Rc<Tested>>) -> Html {
    let page = use_page();
    let settings = &page.run.settings;
    let select = use_selected(page.document.settings.run_line.to_string());
    let Some((lines, result)) = test.as_deref() else { return Html::default() };
    // An edit may have taken away the line that was picked.
    let offers_choice = lines.len() > 1 || !lines.is_empty() && settings.run_line > 0;
    if !offers_choice && result.is_none() {
        return Html::default();
    }
    let options = lines.iter().enumerate().map(|(index, run)| {
        html! { <option value={index.to_string()} title={run.command.clone()}>{format!("line {}: {}", run.line, run.label)}</option> }
    });
    let is_overridden = settings.gpu.is_some() || settings.passes.is_some() || settings.flags.is_some();
    html! {
        <section class="run-lines" aria-label="Test">
            if offers_choice {
                <div class="picker">
                    <label for="run-line">{"RUN line"}</label>
                    <select id="run-line" ref={select} onchange={|event| pick(picked(&event).parse().unwrap_or(0))}>
                        {for options}
                    </select>
                </div>
            }
            if let Some(result) = result {
                <p class="run-verdict" role="status">{verdict_icon(result.verdict)}<span>{summary(result)}</span></p>
                if is_overridden {
                    <small>
                        {"The checks use the RUN line's GPU and passes, not yours. "}
                        <button class="link" onclick={|_| pick(state::get().document.settings.run_line)}>{"Show its diff"}</button>
                    </small>
                }
            }
        </section>
    }
}

/// Lets this RUN line decide the GPU and the passes.
fn pick(index: u32) {
    state::change(|state| {
        let settings = &mut state.document.settings;
        (settings.run_line, settings.flags, settings.gpu, settings.passes, settings.only) =
            (index, None, None, None, None);
        state.aim = Some(Aim::FirstChange);
    });
}

fn summary(result: &RunResult) -> String {
    match result.verdict {
        Verdict::Passed | Verdict::Failed => result.summary(),
        Verdict::Skipped => format!("Skipped: {}", result.summary()),
    }
}

fn verdict_icon(verdict: Verdict) -> Html {
    match verdict {
        Verdict::Passed => fine_icon("passed"),
        Verdict::Failed => severity_icon(Severity::Error),
        Verdict::Skipped => severity_icon(Severity::Note),
    }
}

/// The signs in the editor's gutter.
pub fn marks(result: &RunResult) -> impl Iterator<Item = LineMark> {
    let class = |verdict| match verdict {
        Verdict::Passed => "check-mark passed",
        Verdict::Failed => "check-mark failed",
        Verdict::Skipped => "check-mark skipped",
    };
    let checks = result.checks.iter().filter(|check| check.line != result.run.line).map(move |check| LineMark {
        line: check.line,
        class: class(check.verdict),
        title: format!("{}: {}", check.directive, check.message),
    });
    [LineMark { line: result.run.line, class: class(result.verdict), title: summary(result) }].into_iter().chain(checks)
}

/// The list under the editor.
pub fn failed_checks(test: Option<&Tested>, text: &Text, go_to: &Callback<Location>) -> Html {
    let checks = test.iter().flat_map(|(_, result)| result).flat_map(|result| &result.checks);
    let failed: Vec<_> =
        checks.filter(|check| check.verdict == Verdict::Failed).map(|check| failure(check, text, go_to)).collect();
    html! { if !failed.is_empty() { <ul class="problems failed-checks" aria-label="Failed checks" tabindex="0">{for failed}</ul> } }
}

fn failure(check: &CheckResult, text: &Text, go_to: &Callback<Location>) -> Html {
    let (line, text) = (check.line, text.clone());
    let onclick = go_to.reform(move |_| {
        let mut location = Location::default();
        location.start_utf16 = (1..line).fold(0, |start, _| text.0.index_of("\n", start) + 1) as u32;
        location
    });
    html! {
        <li>
            {severity_icon(Severity::Error)}
            <span>
                <button class="link" {onclick}>{format!("Line {line}")}</button>
                {format!(" {}: {}", check.directive, check.message)}
                if let Some(output) = &check.output { <code>{format!("{} | {}", output.line, output.text.trim())}</code> }
            </span>
        </li>
    }
}
