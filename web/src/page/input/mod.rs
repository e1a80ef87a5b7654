//! The left pane: the text, and what is wrong with it.

mod files;
mod problems;
mod run_lines;

use std::rc::Rc;

use mirx_core::explore::{Form, Location, Settings};
use mirx_web::Text;
use mirx_web::queries::{Aim, RowAtLine, RunTest};
use yew::prelude::*;

use crate::state::{self, Latest, State, drafts, engine, use_page, use_query};
use crate::why::{Audited, use_audit, use_selected_line};
use crate::widgets::editor::{Edit, Editor, Problem, Problems};
use crate::widgets::{Icon, icon_button};
pub use files::{accept_dropped_files, open_files};

#[component]
pub fn InputPane() -> Html {
    let page = use_page();
    let source = &page.document.source;
    let marked = use_selected_line();
    let test = use_query(page.run.source.other.is_none().then_some(RunTest(page.run.settings.run_line)));
    let gutter = use_memo((test.clone(), page.run.opened), |(test, _)| {
        test.iter().flat_map(|test| &test.1).flat_map(run_lines::marks).collect::<Vec<_>>()
    });
    let audited = use_audit();
    let problems = use_memo((page.run.number, audited.run.number, page.flag("audit")), |_| {
        [false, true].map(|in_other| Rc::new(underlined(&page, &audited, in_other)))
    });
    let target = use_state(|| None::<(Location, u32)>);
    let go_to =
        |in_other| target.filter(|(at, _)| at.in_other == in_other).map(|(at, request)| (at.start_utf16, request));
    let on_pick = use_callback(target.clone(), |location, target| {
        target.set(Some((location, target.map_or(0, |(_, request)| request + 1))));
    });
    let selections = use_memo((), |()| Latest::default());
    let on_cursor = use_callback((), move |line, ()| selections.submit(select_line(line)));
    let edit_other =
        |edit: Edit| state::edit_source(Aim::FirstChange, |document| document.source.other = Some(edit.text));
    let stop_comparing = |_| state::edit_source(Aim::FirstChange, |document| document.source.other = None);

    html! {
        <section class="pane input-pane" aria-label="Text">
            <div class="pane-head">
                <h2>{if source.other.is_some() { "Before" } else { "Input" }}</h2>
                if page.report().function.is_some() { <small>{form_name(page.report().form)}</small> }
            </div>
            if let Some(test) = test { <run_lines::RunLines {test} on_pick={on_pick.clone()} /> }
            <Editor
                label="Input"
                hint="Paste MIR, a dump, assembly or LLVM IR, or drop a file"
                text={source.text.clone()}
                document={page.opened}
                {marked}
                {gutter}
                go_to={go_to(false)}
                problems={problems[0].clone()}
                on_edit={Callback::from(edit_text)}
                {on_cursor}
            />
            if let Some(other) = &source.other {
                <div class="pane-head">
                    <h2>{"After"}</h2>
                    {icon_button("Stop comparing", Icon::Close, Callback::from(stop_comparing))}
                </div>
                <Editor
                    label="Second text"
                    hint="Paste the text to compare with"
                    text={other.clone()}
                    document={page.opened}
                    go_to={go_to(true)}
                    problems={problems[1].clone()}
                    on_edit={Callback::from(edit_other)}
                />
            }
            <problems::ProblemList {on_pick} />
        </section>
    }
}

/// Adds a second text, which starts as a copy of the first.
pub fn start_comparison() {
    state::edit_source(Aim::FirstChange, |document| document.source.other = Some(document.source.text.clone()));
}

fn form_name(form: Form) -> &'static str {
    match form {
        Form::Mir => "MIR",
        Form::Dump => "A dump",
        Form::Timeline => "A log of dumps",
        Form::Assembly => "Assembly",
        Form::LlvmIr => "LLVM IR",
        _ => "",
    }
}

fn edit_text(Edit { text, line, replaced }: Edit) {
    // What is pasted over stays among the drafts.
    if replaced && state::get().report().function.is_some() {
        drafts::branch_off();
    }
    state::edit_source(if replaced { Aim::FirstChange } else { Aim::Line(line) }, |document| {
        if replaced {
            document.settings = settings_for(&text, &document.settings);
        }
        document.source.text = text;
    });
}

/// Pasted text presets its own passes and function. A GPU that the user picked stays, unless the text names one.
fn settings_for(text: &Text, old: &Settings) -> Settings {
    let mut settings = Settings::default();
    (settings.preview_virtual, settings.alias_info) = (old.preview_virtual, old.alias_info);
    settings.gpu = old.gpu.clone().filter(|_| !["gfx", "-mcpu"].iter().any(|name| text.0.includes(name, 0)));
    settings
}

/// Selects the row of an input line, going to its function if need be.
async fn select_line(line: u32) {
    let state = state::get();
    if !state.is_current() {
        return;
    }
    let report = state.report();
    let function =
        report.functions.iter().filter(|function| function.line <= line).max_by_key(|function| function.line);
    match engine::ask(RowAtLine(line)).await.flatten() {
        Some(row) if state::get().cursor.row != Some(row) => state::select(row),
        Some(_) => {}
        // A log returns to each function many times, so there a line does not tell the function.
        None if matches!(report.form, Form::Timeline | Form::Comparison) => {}
        None => {
            if let Some(function) = function.filter(|function| Some(&*function.name) != state.run.function_name()) {
                state::change(|state| {
                    state.document.settings.function = Some(function.name.clone());
                    state.aim = Some(Aim::Line(line));
                });
            }
        }
    }
}

/// The diagnostics and the audit's findings in one of the two texts.
fn underlined(state: &State, audited: &Audited, in_other: bool) -> Problems {
    let source = &state.run.source;
    let findings = if audited.run.source == *source { audited.findings(state) } else { &[] };
    let findings = findings.iter().map(|finding| (finding.severity, &finding.message, finding.location));
    let diagnostics = state.report().diagnostics.iter().map(|found| (found.severity, &found.message, found.location));
    let problems = diagnostics.chain(findings).filter_map(|(severity, message, location)| {
        Some(Problem { severity, message: message.clone(), location: location.filter(|at| at.in_other == in_other)? })
    });
    let text = if in_other { source.other.clone().unwrap_or_default() } else { source.text.clone() };
    Problems(text, problems.collect())
}
