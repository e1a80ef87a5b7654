//! The outline: the functions of the text, and the loops, waits and findings of the one that is shown.
//!
//! There may be thousands of any kind, so one kind is listed at a time, a page at a time.

use std::rc::Rc;

use mirx_core::explore::{Change, Finding, Findings, FunctionInfo, Landmark, RowKey, Severity};
use mirx_web::queries::ListLandmarks;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::browser::{closest, typed};
use crate::state::{self, State, use_page, use_query};
use crate::verdict::use_verdict;
use crate::why::use_audit;
use crate::widgets::document::message;
use crate::widgets::{Icon, icon_button, severity_icon, tab};

/// The view's flag for showing it.
pub const FLAG: &str = "outline";
const PAGE_LENGTH: usize = 50;
/// A list that is no longer than this needs no filter.
const SHORT_LIST: usize = 8;
/// Loops within more loops than this are indented no further.
const DEEPEST: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Functions,
    Loops,
    Waits,
    Findings,
}

#[derive(Clone, PartialEq)]
enum Target {
    Function(String),
    Row(RowKey),
}

struct Entry {
    target: Target,
    line: Option<u32>,
    change: Change,
    severity: Option<Severity>,
    depth: u32,
    label: String,
    /// With code in backquotes.
    detail: String,
}

impl Entry {
    fn new(target: Target, line: Option<u32>, label: &str, detail: String) -> Self {
        Self { target, line, change: Change::Same, severity: None, depth: 0, label: label.to_owned(), detail }
    }

    fn of_function(function: &FunctionInfo, mark: String) -> Self {
        Self::new(Target::Function(function.name.clone()), Some(function.line), &function.name, mark)
    }

    fn of_landmark(Landmark { row, line, change, label, detail, depth }: &Landmark) -> Self {
        Self { change: *change, depth: *depth, ..Self::new(Target::Row(*row), *line, label, detail.clone()) }
    }

    fn of_finding(Finding { row, line, message, severity, .. }: &Finding) -> Self {
        Self { severity: Some(*severity), ..Self::new(Target::Row(row.key), Some(*line), "", message.clone()) }
    }

    fn is_current(&self, state: &State) -> bool {
        match &self.target {
            Target::Function(name) => state.run.function_name() == Some(name),
            Target::Row(key) => state.cursor.row == Some(*key),
        }
    }

    fn view(&self, state: &State) -> Html {
        let target = self.target.clone();
        let sign = match self.change {
            Change::Same => "",
            Change::Inserted => "+",
            Change::Removed => "−",
            Change::Moved => "↕",
            Change::Rewritten => "~",
        };
        html! {
            <li style={format!("--depth:{}", self.depth.min(DEEPEST))}>
                <button aria-current={self.is_current(state).to_string()} onclick={move |_| go_to(target.clone())}>
                    <small class="line">{self.line}</small>
                    if let Some(severity) = self.severity {
                        {severity_icon(severity)}
                    } else if sign.is_empty() {
                        <b />
                    } else {
                        <b class={self.change.name()} role="img" aria-label={self.change.name()}>{sign}</b>
                    }
                    if !self.label.is_empty() { <code title={self.label.clone()}>{&self.label}</code> }
                    <span>{message(&self.detail)}</span>
                </button>
            </li>
        }
    }
}

fn go_to(target: Target) {
    state::change(|state| match target {
        Target::Function(name) => state.aim_at_function(name),
        Target::Row(key) => {
            // The row may not be there yet at the step that is shown.
            (state.cursor.step, state.playing) = (None, false);
            state.select(key);
        }
    });
}

#[component]
pub fn Outline() -> Html {
    let (page, judged, audited) = (use_page(), use_verdict(), use_audit());
    let answer = use_query(Some(ListLandmarks));
    let (loops, waits) = answer.as_deref().map_or((&[][..], &[][..]), |outline| (&outline.loops, &outline.waits));
    let (functions, findings) = (&page.report().functions, audited.findings(&page));
    let kinds = [
        (Kind::Functions, "Functions", functions.len()),
        (Kind::Loops, "Loops", loops.len()),
        (Kind::Waits, "Waits", waits.len()),
        (Kind::Findings, "Findings", findings.len()),
    ];
    let (chosen, filter, turned_to) = (use_state(|| None), use_state(String::new), use_state(|| None));
    let suited = if functions.len() > 1 {
        Kind::Functions
    } else if loops.is_empty() {
        Kind::Waits
    } else {
        Kind::Loops
    };
    let kind = chosen.unwrap_or(suited);

    let sources = (page.run.number, answer.as_ref().map(Rc::as_ptr), Rc::as_ptr(&judged.latest), findings.as_ptr());
    let entries = use_memo((kind, filter.trim().to_ascii_lowercase(), sources), |(_, wanted, _)| {
        let function = |(at, function): (usize, &FunctionInfo)| {
            let verdict = judged.latest.functions.get(at).filter(|verdict| verdict.name == function.name);
            Entry::of_function(function, verdict.map(|verdict| verdict.mark()).unwrap_or_default())
        };
        let mut entries: Vec<_> = match kind {
            Kind::Functions => functions.iter().enumerate().map(function).collect(),
            Kind::Loops => loops.iter().map(Entry::of_landmark).collect(),
            Kind::Waits => waits.iter().map(Entry::of_landmark).collect(),
            Kind::Findings => findings.iter().map(Entry::of_finding).collect(),
        };
        entries.retain(|entry| format!("{} {}", entry.label, entry.detail).to_ascii_lowercase().contains(wanted));
        entries
    });
    // The list opens on the page of what is selected, and stays there.
    let list = use_node_ref();
    let first_page = use_memo((kind, filter.clone(), entries.is_empty()), |_| {
        entries.iter().position(|entry| entry.is_current(&page)).unwrap_or(0) / PAGE_LENGTH
    });
    let page_count = entries.len().div_ceil(PAGE_LENGTH).max(1);
    let number = turned_to.unwrap_or(*first_page).min(page_count - 1);
    let listed = number * PAGE_LENGTH..entries.len().min((number + 1) * PAGE_LENGTH);
    use_effect_with((kind, listed.clone(), list.clone()), |(.., list)| scroll_to_current(list).unwrap_or_default());

    let is_awaited = |kind| answer.is_none() && matches!(kind, Kind::Loops | Kind::Waits);
    let tabs = kinds.map(|(other, title, count)| {
        let (chosen, filter, turned_to) = (chosen.setter(), filter.setter(), turned_to.setter());
        let choose = move |_| {
            chosen.set(Some(other));
            filter.set(String::new());
            turned_to.set(None);
        };
        let count = match other {
            _ if is_awaited(other) => "…".to_owned(),
            Kind::Findings if count == Findings::MAX_LISTED => format!("{count}+"),
            _ => count.to_string(),
        };
        tab(html!(<>{title}{" "}<small>{count}</small></>), other == kind, Callback::from(choose))
    });
    let oninput = {
        let (filter, turned_to) = (filter.setter(), turned_to.setter());
        move |event: InputEvent| {
            filter.set(typed(&event));
            turned_to.set(None);
        }
    };
    let turn = |label, shape, by: usize| {
        let turned_to = turned_to.setter();
        icon_button(label, shape, Callback::from(move |_| turned_to.set(Some((number + by) % page_count))))
    };
    html! {
        <nav class="outline" aria-label="Outline">
            <div class="outline-head">
                {for tabs}
                if entries.len() > SHORT_LIST || !filter.is_empty() {
                    <input type="search" aria-label="Filter the outline" placeholder="Filter" value={(*filter).clone()} {oninput} />
                }
                if page_count > 1 {
                    <span class="pages">
                        {turn("Previous page", Icon::Previous, page_count - 1)}
                        <small role="status">{format!("{}–{}", listed.start + 1, listed.end)}</small>
                        {turn("Next page", Icon::Next, 1)}
                    </span>
                }
            </div>
            <ol ref={list} onkeydown={|event| _ = move_focus(&event)}>
                {for entries[listed].iter().map(|entry| entry.view(&page))}
                if entries.is_empty() && !is_awaited(kind) { <li class="muted">{if filter.is_empty() { "None in this function." } else { "No match." }}</li> }
            </ol>
        </nav>
    }
}

/// Scrolls only the list, which `scrollIntoView` would not.
fn scroll_to_current(list: &NodeRef) -> Option<()> {
    let list = list.cast::<Element>()?;
    let current = list.query_selector("[aria-current=true]").ok()?.map(JsCast::unchecked_into::<HtmlElement>);
    list.set_scroll_top(current.map_or(0, |current| current.offset_top() - list.client_height() / 2));
    Some(())
}

/// The arrow keys go from entry to entry, and show each.
fn move_focus(event: &KeyboardEvent) -> Option<()> {
    let entry = closest(event, "li")?;
    let next = match &*event.key() {
        "ArrowDown" => entry.next_element_sibling(),
        "ArrowUp" => entry.previous_element_sibling(),
        _ => return None,
    };
    event.prevent_default();
    let button: HtmlElement = next?.first_element_child()?.dyn_into().ok()?;
    button.click();
    button.focus().ok()
}
