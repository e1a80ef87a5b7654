//! The audit: whether the waits of the text, or of what the passes made of it, are enough.

use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use mirx_core::explore::{Audit, Finding, Findings, Fix, Form, RowKey, Severity};
use mirx_web::queries::{Aim, AuditWaits};
use yew::prelude::*;

use crate::browser::manual_url;
use crate::state::{self, Latest, Run, State, engine, use_page};
use crate::verdict::use_verdict;
use crate::widgets::{Edge, document, fine_icon, handle, severity_icon, tab, use_share};

/// The audit is asked for this long after a run, so that the diff gets its rows first.
const DELAY_MS: u32 = 40;
/// In percent of the pane.
const TALLEST: f64 = 85.0;

/// An audit, with the run that it is of.
#[derive(Default)]
pub struct Audited {
    pub run: Rc<Run>,
    pub audit: Audit,
}

impl Audited {
    /// Whether it is the input's findings that are shown, rather than the result's.
    fn shows_input(&self, state: &State) -> bool {
        self.audit.result.is_none() || state.view("audit") == Some("input")
    }

    fn shown(&self, state: &State) -> Option<&Findings> {
        if self.shows_input(state) { self.audit.input.as_ref() } else { self.audit.result.as_ref() }
    }

    pub fn findings(&self, state: &State) -> &[Finding] {
        self.shown(state).map_or(&[], |findings| &findings.listed)
    }

    /// The findings at a row, worst first. Keys of another run may name other rows, so it then has none.
    pub fn at<'a>(&'a self, state: &State, row: Option<RowKey>) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let row = row.filter(|_| self.run.number == state.run.number);
        self.findings(state).iter().filter(move |finding| Some(finding.row.key) == row)
    }
}

/// Audits after each run. For [`super::Explained`], which hands the answer down.
#[hook]
pub(super) fn use_auditing() -> Rc<Audited> {
    let page = use_page();
    let audited = use_state(Rc::<Audited>::default);
    let tasks = use_memo((), |()| Latest::default());
    let setter = audited.setter();
    use_effect_with((page.run.number, page.last_frame()), move |&(_, frame)| {
        tasks.submit(async move {
            TimeoutFuture::new(DELAY_MS).await;
            // While the user types on, the next run is more urgent.
            if engine::has_run()
                && state::get().is_current()
                && let Some(audit) = engine::ask(AuditWaits(frame)).await
            {
                let audited = Audited { run: state::get().run.clone(), audit };
                select_first_error(&audited);
                setter.set(Rc::new(audited));
            }
        });
    });
    Rc::clone(&audited)
}

/// New text in which no pass changed anything opens on its first error.
fn select_first_error(audited: &Audited) {
    let state = state::get();
    let first = audited.findings(&state).first().filter(|finding| finding.severity == Severity::Error);
    if let Some(finding) = first.filter(|_| state.run.aim == Aim::FirstChange && state.cursor.row.is_none()) {
        state::update(|state| state.select(finding.row.key));
    }
}

/// A finding in full, for the top of an explanation.
pub(super) fn finding(audited: &Audited, finding: &Finding) -> Html {
    html! {
        <section class="finding">
            <p class="speaker">{severity_icon(finding.severity)}{"Audit"}</p>
            <h3>{document::text(&finding.section.headline)}</h3>
            {super::written_at(&finding.origin)}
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
    let verdict = judged.verdict(&page).filter(|_| page.report().form != Form::Comparison);
    let others_are_clean = is_alone || verdict.is_some_and(|verdict| verdict.audit.severity.is_none());
    let whole_input = match page.report().form {
        Form::Timeline | Form::Comparison => Html::default(),
        _ if is_alone => Html::default(),
        _ => judged.summary(&page, |verdict| &verdict.audit),
    };
    // A compiler's input is not meant to be safe yet, so errors that the passes mend are no news.
    let awaits_passes = matches!(page.report().form, Form::Mir | Form::Dump | Form::LlvmIr)
        && input.as_ref().is_some_and(|input| input.complete && !is_clean(input))
        && result.as_ref().is_some_and(is_clean);
    let tab = |label: &str, findings: &Option<Findings>, is_input: bool| {
        let onclick = move |_| state::set_view("audit", is_input.then_some("input"));
        let is_shown = is_input == shows_input;
        // The verdict on the other functions is about the tab that is shown.
        let findings = findings.as_ref()?;
        let is_quiet = is_input && !is_shown && awaits_passes;
        let tally = (!is_quiet).then(|| tally(findings, is_alone || (is_shown && others_are_clean)));
        Some(tab(html!(<>{label}{tally}</>), is_shown, Callback::from(onclick)))
    };
    let [first, second] = match page.report().form {
        Form::Comparison => page.run.settings.side_names(),
        _ => ["As written", "Result"],
    };
    let entries = audited.findings(&page).iter().map(|finding| {
        let key = finding.row.key;
        html! {
            <li>
                <button aria-current={(page.cursor.row == Some(key)).to_string()} onclick={move |_| state::select(key)}>
                    {severity_icon(finding.severity)}
                    <span>
                        <small>{format!("Line {}", finding.line)}{document::source_line(&finding.row)}{" "}</small>
                        {document::message(&finding.message)}
                        if let Some(innermost) = finding.origin.first().filter(|_| finding.wait.is_some()) {
                            <small>{document::message(&format!(" at {innermost}"))}</small>
                        }
                    </span>
                </button>
            </li>
        }
    });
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
                {tab(second, result, false)}
                {tab(first, input, true)}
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
    let pass = report.passes.first().filter(|_| report.form == Form::Assembly);
    let Some(pass) = pass else { return Html::default() };
    let id = pass.id.clone();
    html! {
        <p>
            <button title="Run LLVM's wait pass, and show the diff against your own waits" onclick={move |_| state::toggle_pass(&id)}>
                {if pass.enabled { "Show my own waits" } else { "Recompute waits" }}
            </button>
        </p>
    }
}
