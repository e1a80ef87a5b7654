//! The strip above the editor: which RUN line applies, and how its CHECK lines fare.

use std::rc::Rc;

use mirx_core::explore::{CheckResult, Location, RunResult, Severity, Verdict};
use mirx_web::Text;
use mirx_web::queries::{Aim, RunTest};
use yew::prelude::*;

use crate::input::LineMark;
use crate::shell::{fine_icon, picked, severity_icon, use_selected};
use crate::state::{self, use_page, use_query};

#[component]
pub fn RunLines() -> Html {
    let page = use_page();
    let settings = &page.run.settings;
    let answer = use_query(page.run.source.other.is_none().then_some(RunTest(settings.run_line)));
    let result = answer.as_ref().and_then(|answer| answer.1.clone());
    let select = use_selected(page.document.settings.run_line.to_string());
    let go_to = use_context::<Callback<Location>>().unwrap_or_default();
    use_effect_with((result.clone(), page.run.opened), |(result, _)| {
        let marks = Rc::new(result.iter().flat_map(marks).collect());
        if state::get().gutter != marks {
            state::update(|state| state.gutter = marks);
        }
    });

    let Some((lines, _)) = answer.as_deref() else { return Html::default() };
    // An edit may have taken away the line that was picked.
    let offers_choice = lines.len() > 1 || !lines.is_empty() && settings.run_line > 0;
    if !offers_choice && result.is_none() {
        return Html::default();
    }
    let options = lines.iter().enumerate().map(|(index, run)| {
        html! { <option value={index.to_string()} title={run.command.clone()}>{format!("line {}: {}", run.line, run.label)}</option> }
    });
    let failures = result.iter().flat_map(|result| &result.checks).filter(|check| check.verdict == Verdict::Failed);
    let failures: Vec<_> = failures.map(|check| failure(check, &page.run.source.text, &go_to)).collect();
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
            if let Some(result) = &result {
                <p class="run-verdict" role="status">{verdict_icon(result.verdict)}<span>{summary(result)}</span></p>
                if !failures.is_empty() { <ul>{for failures}</ul> }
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

fn marks(result: &RunResult) -> impl Iterator<Item = LineMark> {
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

fn failure(check: &CheckResult, text: &Text, go_to: &Callback<Location>) -> Html {
    let (line, text) = (check.line, text.clone());
    let onclick = go_to.reform(move |_| {
        let mut location = Location::default();
        location.start_utf16 = (1..line).fold(0, |start, _| text.0.index_of("\n", start) + 1) as u32;
        location
    });
    html! {
        <li>
            <button class="link" {onclick}>{format!("Line {line}")}</button>
            {format!(" {}: {}", check.directive, check.message)}
            if let Some(output) = &check.output { <code>{format!("{} | {}", output.line, output.text.trim())}</code> }
        </li>
    }
}
