//! The three panes, and the handles between them.

use gloo::utils::document_element;
use web_sys::Element;
use yew::prelude::*;

use super::registry::VIEWS;
use crate::input::InputPane;
use crate::lessons::LessonPane;
use crate::state::{self, use_page};
use crate::verdict::use_verdict;
use crate::views::CostliestLoop;
use crate::widgets::tab;

/// The widths of the outer panes, in percent of the page.
const LEFT: f64 = 28.0;
const RIGHT: f64 = 26.0;
const NARROWEST: f64 = 8.0;
const NARROWEST_MIDDLE: f64 = 20.0;
const KEY_STEP: f64 = 2.0;

#[component]
pub fn Panes() -> Html {
    let (left, right) = (use_state(|| LEFT), use_state(|| RIGHT));
    let (page, judged) = (use_page(), use_verdict());
    let is_busy = !page.is_current() || judged.is_opening(&page);
    let style = format!("--left:{:.1}%;--right:{:.1}%", *left, *right);
    html! {
        <main class="panes" {style} aria-busy={is_busy.to_string()}>
            <InputPane />
            {handle("Width of the editor", &left, *right, 1.0)}
            <ViewPane />
            {handle("Width of the explanation", &right, *left, -1.0)}
            <LessonPane />
        </main>
    }
}

/// Resizes an outer pane. `direction` is 1 if the pane grows to the right, and -1 if to the left.
fn handle(label: &'static str, width: &UseStateHandle<f64>, opposite: f64, direction: f64) -> Html {
    let present = **width;
    let width = width.setter();
    let resize = move |percent: f64| width.set(percent.min(100.0 - NARROWEST_MIDDLE - opposite).max(NARROWEST));
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = {
        let resize = resize.clone();
        move |event: PointerEvent| {
            if event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id()) {
                let from_left = 100.0 * f64::from(event.client_x()) / f64::from(document_element().client_width());
                resize(50.0 + (from_left - 50.0) * direction);
            }
        }
    };
    let onkeydown = move |event: KeyboardEvent| match &*event.key() {
        "ArrowLeft" => resize(present - KEY_STEP * direction),
        "ArrowRight" => resize(present + KEY_STEP * direction),
        _ => {}
    };
    html! {
        <div
            class="handle"
            role="separator"
            tabindex="0"
            aria-orientation="vertical"
            aria-label={label}
            aria-valuenow={(present as u32).to_string()}
            {onpointerdown}
            {onpointermove}
            {onkeydown}
        />
    }
}

/// The middle pane: one of the [`VIEWS`], with a tab for each.
#[component]
fn ViewPane() -> Html {
    let page = use_page();
    let offered = || VIEWS.iter().filter(|view| (view.applies)(&page));
    let default = offered().next().unwrap_or(&VIEWS[0]);
    let shown = offered().find(|view| page.view("view") == Some(view.id)).unwrap_or(default);
    let tabs = offered().map(|view| {
        let onclick = move |_| state::set_view("view", Some(view.id).filter(|&id| id != default.id));
        tab(view.title.into(), view.id == shown.id, Callback::from(onclick))
    });
    html! {
        <section class="pane view-pane" aria-label="Result">
            <div class="pane-head">{for tabs}</div>
            if let Some(example) = &page.example {
                <p class="caption"><b>{&example.title}{". "}</b>{&example.summary}</p>
            }
            <CostliestLoop />
            {(shown.render)()}
        </section>
    }
}
