//! The animated diff. Only the rows on and near the screen are in the document.

mod arrows;
mod bar;
mod comparison;
mod elsewhere;
mod input;
mod motion;
mod outline;
mod player;
mod row;
mod search;
mod spelling;
mod variable;
mod viewport;
mod whole_row;

use mirx_core::explore::{Arrow, Diagnostic, Form, RowKey, RowKind, Severity};
use mirx_web::queries::Locate;
use yew::prelude::*;

use crate::state::{self, State, use_page, use_query};
use crate::verdict::{Judged, use_verdict};
use crate::why::{use_arrows, use_audit};
use crate::widgets::document::message;
use crate::widgets::search::{SEARCHABLE, use_search};
use crate::widgets::severity_icon;
pub use player::{advance, introduce, play_or_pause, step_by};
use spelling::Spelling;
use viewport::use_viewport;

/// The view's flag for hiding implicit operands and the like.
const BRIEF: &str = "brief";

#[component]
pub fn Diff() -> Html {
    let page = use_page();
    let audited = use_audit();
    let judged = use_verdict();
    let viewport = use_viewport();
    let shown = viewport.shown();
    let arrows = player::arrows(use_arrows());
    let arrows = use_located(arrows, shown.rows.total);
    let changed_waits = comparison::use_changed_waits();
    let followed = variable::use_variable();
    let variable_bar = variable::use_variable_bar(followed.clone());
    let screen = state::SCREEN.get();
    let selected = page.cursor.row;
    let area = use_node_ref();
    let search = use_search(area.clone());
    let search_bar = search::use_search_bar(search.clone());
    let row_height = viewport.row_height();
    let spelling = Spelling::new(&page, &search.text());
    player::use_reached(shown.clone());

    let rows = shown.rows.rows.iter().enumerate().map(|(at, row)| {
        html! {
            <row::RowView
                key={row.key.0}
                row={row::Listed { shown: shown.clone(), at }}
                is_selected={selected == Some(row.key)}
                is_marked={row.kind == RowKind::Debug && followed.marks(row.key)}
                relation={relation(&arrows, row.key, selected)}
                severity={row.severity.max(audited.at(&page, Some(row.key)).map(|finding| finding.severity).max())}
                motion={shown.motions.of(row.key)}
                spelling={spelling.clone()}
            />
        }
    });
    let extent = format!(
        "--row:{row_height}px;height:{}px;padding-top:{}px",
        shown.rows.total * row_height,
        shown.rows.start * row_height
    );
    let active = selected.filter(|&key| shown.index_of(key).is_some()).map(row::element_id);
    let onscroll = viewport.on_scroll();
    let onkeydown = {
        let shown = shown.clone();
        move |event| input::on_key(&event, &shown, screen.top, &search)
    };
    let onclick = {
        let shown = shown.clone();
        move |event| input::on_click(&event, &shown)
    };
    let error = if page.run.source.text.0.length() > 0 { page.report().error.as_ref() } else { None };
    let is_empty = page.run.number > 0 && page.report().function.is_none() && error.is_none();
    let is_brief = page.flag(BRIEF);
    let has_player = page.report().form != Form::Assembly || page.report().passes.iter().any(|pass| pass.enabled);
    // While the edits play, it would come and go with each.
    let in_full = if page.playing || error.is_some() { None } else { selected.and_then(|key| shown.row(key)) };

    html! {
        <>
            {gpu_question(&page, judged.latest.question.as_deref())}
            {whole_input(&page, &judged)}
            {changed_waits}
            {variable_bar}
            {bar::bar(&page, &spelling)}
            if page.flag(outline::FLAG) { <outline::Outline /> }
            {search_bar}
            <div class={classes!("diff", SEARCHABLE, is_brief.then_some("brief"), error.map(|_| "stale"))} ref={area}>
                <div class="ruler" ref={viewport.ruler()} />
                <div
                    class="diff-scroller"
                    ref={viewport.scroller()}
                    role="listbox"
                    aria-label="Diff"
                    aria-activedescendant={active}
                    tabindex="0"
                    inert={error.is_some()}
                    {onscroll}
                    {onkeydown}
                >
                    <div class="diff-rows" style={extent} {onclick}>
                        <>{for rows}</>
                        {shown.motions.leaving()}
                        {arrows::lines(&arrows, &shown, screen)}
                        {player::overlay(&page, &shown)}
                    </div>
                </div>
                {arrows::signposts(&arrows, &shown, screen)}
                if let Some(error) = error { {error_card(error, !shown.rows.rows.is_empty())} }
                if is_empty { <p class="empty">{"No code to show. Paste some, or pick an example."}</p> }
            </div>
            if let Some(row) = in_full { {whole_row::whole_row(row, &spelling, is_brief, page.columns)} }
            if has_player { <div class="diff-foot"><player::Player /></div> }
        </>
    }
}

/// The arrows, with their ends where they are now that the frame has `total` rows. Uses and folds open.
#[hook]
fn use_located(arrows: Vec<Arrow>, total: u32) -> Vec<Arrow> {
    let page = use_page();
    let rows: Vec<_> = arrows.iter().flat_map(|arrow| [arrow.from.key, arrow.to.key]).collect();
    let may_move = !rows.is_empty() && (page.report().form == Form::Assembly || page.flag(state::FOLD));
    let located = use_query(may_move.then(|| Locate { frame: page.frame(), rows, total }));
    let mut arrows = arrows;
    for end in arrows.iter_mut().flat_map(|arrow| [&mut arrow.from, &mut arrow.to]) {
        if let Some(&(_, index)) = located.iter().flat_map(|located| located.iter()).find(|(key, _)| *key == end.key) {
            end.index = index;
        }
    }
    arrows
}

/// What the diff of one function does not show: whether the others change. A comparison always says so.
fn whole_input(state: &State, judged: &Judged) -> Html {
    let report = state.report();
    let is_alone = report.functions.len() <= 1;
    let is_wanted = match report.form {
        Form::Timeline | Form::Assembly if !report.passes.iter().any(|pass| pass.enabled && pass.can_toggle) => false,
        Form::Comparison => !report.functions.is_empty(),
        _ => !is_alone,
    };
    html! { if is_wanted { <div class="caption">{judged.summary(state, |verdict| &verdict.changes)}</div> } }
}

fn error_card(error: &Diagnostic, is_over_rows: bool) -> Html {
    let place =
        error.location.map(|at| format!("Line {}{}: ", at.line, if at.in_other { " of the second text" } else { "" }));
    html! {
        <div class="diff-error" role="status">
            <p>{severity_icon(Severity::Error)}<span><b>{place}</b>{message(&error.message)}</span></p>
            if is_over_rows { <small>{"Below is the last diff from before this error."}</small> }
        </div>
    }
}

/// Asks for the GPU where the choice matters: always for the passes, and for assembly when the audit says so.
fn gpu_question(state: &State, of_audit: Option<&str>) -> Html {
    let report = state.report();
    let runs_passes = report.passes.iter().any(|pass| pass.enabled && pass.can_toggle);
    let Some(gpu) = report.gpu.as_ref().filter(|gpu| gpu.is_default) else { return Html::default() };
    let reason = match of_audit {
        Some(reason) => reason.to_owned(),
        None if runs_passes => format!("The text names no GPU, so the result is for {}.", gpu.name),
        None => return Html::default(),
    };
    html! { <p class="caption question">{reason}{" "}<label for="gpu">{"Choose a GPU"}</label></p> }
}

/// What an arrow says of a row at its far end. It may be empty.
fn relation(arrows: &[Arrow], key: RowKey, selected: Option<RowKey>) -> Option<AttrValue> {
    let arrow = arrows.iter().find(|arrow| arrow.from.key == key || arrow.to.key == key)?;
    (selected != Some(key)).then(|| arrow.label.clone().into())
}
