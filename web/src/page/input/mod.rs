//! The left pane: the text, and what is wrong with it.

pub mod files;
mod includes;
mod problems;
mod run_lines;
mod sides;
mod sorting;
mod symbols;

use std::rc::Rc;

use mirx_core::explore::{Form, Location, Review};
use mirx_web::queries::{Aim, CheckLines, Document, OtherLine, ReviewPatch, RunTest};
use yew::prelude::*;

use crate::state::{self, Latest, State, Which, editing, following, use_page, use_query, use_slow_query};
use crate::why::{Audited, use_audit, use_selected_line};
use crate::widgets::editor::{Editor, Problem, Problems};
use crate::widgets::search::find_button;
use crate::widgets::{Icon, checkbox, icon_button};
pub use files::{accept_dropped_files, open_files};

/// The view's flag for keeping each line of the text on one row.
const NO_WRAP: &str = "no-wrap";

#[component]
pub fn InputPane() -> Html {
    let page = use_page();
    let source = &page.document.source;
    let selected_line = use_selected_line();
    // Until a text that was just opened has run, the selection is in the one before.
    let has_run = page.run.opened == page.opened;
    let marked = if has_run { selected_line } else { None };
    let compared_row = if has_run && source.other.is_some() { page.cursor.row } else { None };
    let marked_in_other = use_query(compared_row.map(|row| OtherLine(page.last_frame(), row))).and_then(|line| *line);
    let is_one_text = page.run.source.other.is_none() && page.report().form != Form::Patch;
    let test = use_slow_query(is_one_text.then_some(RunTest(page.run.settings.run_line)));
    let strip = run_lines::use_run_lines(test.clone());
    let checks = use_slow_query(Some(CheckLines));
    let checks = use_memo(checks, |checks| checks.as_deref().cloned().unwrap_or_default().map(Rc::new));
    let review = use_query(page.report().has_review.then_some(ReviewPatch));
    let gutter = use_memo((test.clone(), page.run.opened), |(test, _)| {
        test.iter().flat_map(|test| &test.1).flat_map(run_lines::marks).collect::<Vec<_>>()
    });
    let audited = use_audit();
    let problems =
        use_memo((page.run.number, audited.run.number, audited.shows_input(&page), review), |(.., review)| {
            let review = review.as_deref().and_then(Option::as_ref);
            [false, true].map(|in_other| Rc::new(underlined(&page, &audited, review, in_other)))
        });
    let target = use_state(|| None::<(Location, u32)>);
    let go_to =
        |in_other| target.filter(|(at, _)| at.in_other == in_other).map(|(at, request)| (at.start_utf16, request));
    let on_pick = use_callback(target.clone(), |location, target| {
        target.set(Some((location, target.map_or(0, |(_, request)| request + 1))));
    });
    let selections = use_ref(Latest::default);
    let on_cursor = use_callback((), move |line, ()| selections.submit(following::select_line(line)));
    let wraps = !page.flag(NO_WRAP);
    let flip_wrap = Callback::from(move |_| state::set_flag(NO_WRAP, wraps));

    html! {
        <section class="pane input-pane" aria-label="Text">
            <div class="pane-head">
                if source.other.is_some() { <sides::SideName side=0 /> } else { <h2>{"Input"}</h2> }
                if page.report().function.is_some() || page.report().has_review { <small>{form_name(page.report().form)}</small> }
                <span class="editor-options">
                    {checkbox("Wrap", "Wrap long lines", wraps, flip_wrap)}
                    {find_button("Find in the text")}
                </span>
            </div>
            {strip}
            <Editor
                label="Input"
                hint="Paste MIR, a dump, assembly or LLVM IR, or drop a file"
                text={source.text.clone()}
                document={page.opened}
                page_edits={page.page_edits}
                {marked}
                reveal={function_line(&page)}
                {wraps}
                {gutter}
                checks={checks[0].clone()}
                go_to={go_to(false)}
                go_to_line={page.line_in(&Which::First)}
                problems={problems[0].clone()}
                on_edit={Callback::from(editing::edit_text)}
                {on_cursor}
            />
            if let Some(other) = &source.other {
                <div class="pane-head">
                    <sides::SideName side=1 />
                    <button class="quiet swap" title="Compare the other way round" onclick={|_| sides::swap()}>{"Swap"}</button>
                    {icon_button("Stop comparing", Icon::Close, Callback::from(|_| stop_comparing()))}
                </div>
                <Editor
                    label="Second text"
                    hint="Paste the text to compare with"
                    text={other.clone()}
                    document={page.opened}
                    marked={marked_in_other}
                    {wraps}
                    checks={checks[1].clone()}
                    go_to={go_to(true)}
                    go_to_line={page.line_in(&Which::Second)}
                    problems={problems[1].clone()}
                    on_edit={Callback::from(editing::edit_other)}
                />
            }
            {includes::included_text(&page)}
            <includes::FilesAndSymbols />
            {run_lines::failed_checks(test.as_deref(), &page.run.source.text, &on_pick)}
            {problems::problem_list(&page, &on_pick)}
        </section>
    }
}

/// Adds a second text, which starts as a copy of the first.
pub fn start_comparison() {
    state::edit_source(Aim::FirstChange, |document| document.source.other = Some(document.source.text.clone()));
}

fn stop_comparing() {
    let drop_other = |document: &mut Document| (document.source.other, document.settings.names) = (None, None);
    if editing::has_second_text(&state::get().document.source) {
        state::replace_source(Aim::FirstChange, drop_other);
        state::toast("The comparison stays among the drafts. Undo brings it back.".to_owned());
    } else {
        state::edit_source(Aim::FirstChange, drop_other);
    }
}

fn form_name(form: Form) -> &'static str {
    match form {
        Form::Mir => "MIR",
        Form::Dump => "A dump",
        Form::Timeline => "A log of dumps",
        Form::Assembly => "Assembly",
        Form::LlvmIr => "LLVM IR",
        Form::Patch => "A patch",
        _ => "",
    }
}

/// Where the function that is shown starts, if it was not the cursor that led to it, and the number of its run.
fn function_line(state: &State) -> Option<(u32, u32)> {
    let report = state.report();
    let function = report.functions.get(report.function? as usize).filter(|function| !function.in_other)?;
    let is_new = matches!(state.run.aim, Aim::FirstChange | Aim::Bookmark(_));
    (is_new && state.is_current()).then_some((function.line, state.run.number))
}

/// The diagnostics and the audit's findings in one of the two texts.
fn underlined(state: &State, audited: &Audited, review: Option<&Review>, in_other: bool) -> Problems {
    let source = &state.run.source;
    let findings = if audited.run.source == *source { audited.findings(state) } else { &[] };
    // The new side of a patch to code has the audit's own findings.
    let of_checks = review.iter().flat_map(|review| &review.changes).filter(|change| !change.prefixes.is_empty());
    let findings = findings.iter().chain(of_checks.flat_map(|change| &change.findings));
    let findings = findings.map(|finding| (finding.severity, &finding.message, finding.location));
    let diagnostics = state.report().diagnostics.iter().map(|found| (found.severity, &found.message, found.location));
    let problems = diagnostics.chain(findings).filter_map(|(severity, message, location)| {
        Some(Problem { severity, message: message.clone(), location: location.filter(|at| at.in_other == in_other)? })
    });
    let text = if in_other { source.other.clone().unwrap_or_default() } else { source.text.clone() };
    Problems(text, problems.collect())
}
