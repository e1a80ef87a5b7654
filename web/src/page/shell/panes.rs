//! The three panes, and the handles between them.

use yew::prelude::*;

use super::presenting::{self, Pane};
use super::registry::{offered_views, show_view, shown_view};
use crate::browser::{focus, has_lost_focus};
use crate::input::InputPane;
use crate::lessons::LessonPane;
use crate::state::lessons::LESSON;
use crate::state::use_page;
use crate::verdict::use_verdict;
use crate::views::CostliestLoop;
use crate::widgets::{Edge, handle, tab, use_share};

/// In percent of the page.
const NARROWEST_MIDDLE: f64 = 20.0;
/// What takes the keyboard's focus in the view that is shown.
pub const VIEW_FOCUS: &str = ".view-pane :is(.diff-scroller, .wave-code, .graph, .paired)";

#[component]
pub fn Panes() -> Html {
    let (page, judged) = (use_page(), use_verdict());
    let usual = (use_share("mirx-editor-width", 28.0), use_share("mirx-why-width", 26.0));
    let editor = use_share("mirx-presented-editor-width", 45.0);
    let (why, lesson) = (use_share("mirx-presented-why-width", 33.0), use_share("mirx-presented-lesson-width", 48.0));
    let (left, right) = match (presenting::is_on(&page), page.flag(LESSON)) {
        (false, _) => usual,
        (true, false) => (editor, why),
        (true, true) => (editor, lesson),
    };
    let shown = presenting::panes(&page);
    let [has_text, has_result, has_side] = Pane::ALL.map(|pane| shown.contains(&pane));
    let beside = |is_shown: bool, percent: f64| 100.0 - NARROWEST_MIDDLE - if is_shown { percent } else { 0.0 };
    let is_busy = !page.is_current() || judged.is_opening(&page);
    let class = classes!("panes", page.outdates(&page.run).then_some("outdated"));
    let style = format!("--left:{:.1}%;--right:{:.1}%", left.percent(), right.percent());
    html! {
        <main {class} {style} data-panes={Pane::names(&shown)} aria-busy={is_busy.to_string()}>
            <InputPane />
            if has_text && has_result {
                {handle("Width of the editor", Edge::Left, &left, beside(has_side, right.percent()))}
            }
            <ViewPane />
            if has_side && (has_text || has_result) {
                {handle("Width of the explanation", Edge::Right, &right, beside(has_text && has_result, left.percent()))}
            }
            <LessonPane />
        </main>
    }
}

/// The middle pane: one of the views, with a tab for each.
#[component]
fn ViewPane() -> Html {
    let page = use_page();
    let shown = shown_view(&page);
    // A control that leads to another view, as a block of the graph does, is gone once it has acted.
    let last_opened = use_mut_ref(|| None);
    use_effect_with((shown.id, [page.opened, page.run.opened]), move |&(_, opened)| {
        if last_opened.replace(Some(opened)) == Some(opened) && has_lost_focus() {
            focus(VIEW_FOCUS);
        }
    });
    let tabs = offered_views(&page)
        .map(|view| tab(view.title.into(), view.id == shown.id, Callback::from(|_| show_view(view.id))));
    html! {
        <section class="pane view-pane" aria-label="Result">
            <div class="pane-head">{for tabs}</div>
            if let Some(example) = &page.example {
                <p class="caption example"><b>{&example.title}{". "}</b>{&example.summary}</p>
            }
            <CostliestLoop />
            {(shown.render)()}
        </section>
    }
}
