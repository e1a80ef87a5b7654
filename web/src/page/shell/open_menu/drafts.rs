//! The drafts in the Open menu, where they are also named and deleted.

use std::rc::Rc;

use js_sys::{Date, JsString};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, HtmlElement, HtmlInputElement};
use yew::prelude::*;

use crate::browser::{describe, typed};
use crate::state::address;
use crate::state::drafts::{self, Heading};
use crate::widgets::{Icon, icon};

/// With more drafts than this, the list can be searched.
const FEW: usize = 8;
/// How many drafts are listed at first, and how many each "Show more" adds.
const PAGE: usize = 50;
const LONGEST_NAME: &str = "100";

#[component]
pub fn DraftList() -> Html {
    let loaded = use_state(|| None::<Rc<Result<Vec<Heading>, JsValue>>>);
    let (search, limit) = (use_state(String::new), use_state(|| PAGE));
    let reload = use_callback(loaded.setter(), |(), loaded| {
        let loaded = loaded.clone();
        spawn_local(async move { loaded.set(Some(Rc::new(drafts::list().await))) });
    });
    use_effect_with(reload.clone(), |reload| reload.emit(()));
    let all = match loaded.as_deref() {
        Some(Ok(all)) => all,
        Some(Err(error)) => {
            return html! { <p>{"This browser does not let the page keep drafts: "}{describe(error)}</p> };
        }
        None => return Html::default(),
    };

    let wanted = lowercase(search.trim());
    let is_work = |heading: &Heading| heading.lesson().is_some();
    let (work, mut found): (Vec<_>, Vec<_>) =
        all.iter().filter(|heading| mentions(heading, &wanted)).partition(|heading| is_work(heading));
    found.extend(work);
    let listed = &found[..found.len().min(*limit)];
    let groups = listed.chunk_by(|a, b| is_work(a) == is_work(b)).map(|group| {
        let title = if is_work(group[0]) { "Work on lessons" } else { "Drafts" };
        let rows = group.iter().map(|&heading| {
            html! { <Row key={heading.id.to_bits()} heading={heading.clone()} on_change={reload.clone()} /> }
        });
        html! { <section key={title}><h2>{title}</h2><ul>{for rows}</ul></section> }
    });
    let oninput = {
        let search = search.setter();
        move |event: InputEvent| search.set(typed(&event))
    };
    let show_more = {
        let limit = limit.clone();
        move |_| limit.set(*limit + PAGE)
    };
    html! {
        <div class="drafts">
            if all.len() > FEW || !search.is_empty() {
                <input type="text" aria-label="Find a draft" placeholder="Find a draft" value={(*search).clone()} {oninput} />
            }
            <div>{for groups}</div>
            if listed.len() < found.len() {
                <p><button class="link" onclick={show_more}>{"Show more"}</button>{format!(" ({} in all)", found.len())}</p>
            }
            if found.is_empty() && !wanted.is_empty() { <p role="status">{"No draft has that name."}</p> }
            <p>{"This browser keeps each draft until you delete it."}</p>
        </div>
    }
}

fn mentions(heading: &Heading, wanted: &str) -> bool {
    let words = [heading.label(), &heading.title, heading.lesson().unwrap_or_default()];
    words.iter().any(|words| lowercase(words).contains(wanted))
}

/// In any script, by the browser's tables.
fn lowercase(text: &str) -> String {
    JsString::from(text).to_lower_case().into()
}

#[derive(Properties, PartialEq)]
struct RowProps {
    heading: Heading,
    on_change: Callback<()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Listed,
    Naming,
    Deleting,
    /// Listed again, after one of the other two.
    Returned,
}

#[component]
fn Row(RowProps { heading, on_change }: &RowProps) -> Html {
    let mode = use_state(|| Mode::Listed);
    // The control that has the focus when a mode begins.
    let first = use_node_ref();
    use_effect_with((*mode, first.clone()), |(mode, first)| {
        if *mode != Mode::Listed {
            first.cast::<HtmlElement>().map(|control| control.focus());
        }
        if *mode == Mode::Naming {
            first.cast::<HtmlInputElement>().iter().for_each(HtmlInputElement::select);
        }
    });
    let enter = |next: Mode| {
        let mode = mode.setter();
        Callback::from(move |_: MouseEvent| mode.set(next))
    };
    let onkeydown = {
        let mode = mode.setter();
        move |event: KeyboardEvent| {
            if event.key() == "Escape" {
                // The menu stays open.
                event.stop_propagation();
                mode.set(Mode::Returned);
            }
        }
    };
    let (id, label) = (heading.id, heading.label());
    let onsubmit = {
        let (mode, first, on_change) = (mode.clone(), first.clone(), on_change.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            let (mode, first, on_change) = (mode.clone(), first.clone(), on_change.clone());
            spawn_local(async move {
                if *mode == Mode::Deleting {
                    first.cast::<Element>().and_then(|control| focus_neighbour(&control));
                    drafts::delete(id).await;
                } else if let Some(field) = first.cast::<HtmlInputElement>() {
                    drafts::rename(id, field.value().trim().to_owned()).await;
                }
                on_change.emit(());
                mode.set(if *mode == Mode::Deleting { Mode::Listed } else { Mode::Returned });
            });
        }
    };
    let tool = |verb: &'static str, shape: Icon, next: Mode| {
        html! { <button class="quiet" aria-label={format!("{verb} {label}")} title={verb} onclick={enter(next)}>{icon(shape)}</button> }
    };
    let content = match *mode {
        Mode::Listed | Mode::Returned => html! {
            <>
                <button
                    ref={first}
                    class="menu-item"
                    aria-current={(drafts::current_id() == Some(id)).to_string()}
                    onclick={move |_| address::open_draft(id)}
                >
                    {label}<small>{detail(heading)}</small>
                </button>
                {tool("Rename", Icon::Rename, Mode::Naming)}
                {tool("Delete", Icon::Delete, Mode::Deleting)}
            </>
        },
        Mode::Naming => html! {
            <form {onsubmit} {onkeydown}>
                <input
                    ref={first}
                    type="text"
                    aria-label="Name"
                    maxlength={LONGEST_NAME}
                    placeholder={label.to_owned()}
                    value={heading.name.clone()}
                />
                <button>{"Save"}</button>
            </form>
        },
        Mode::Deleting => html! {
            <form aria-label={format!("Delete {label}?")} {onsubmit} {onkeydown}>
                <span>{"Delete "}<b>{label}</b>{"?"}</span>
                <button ref={first}>{"Delete"}</button>
                <button type="button" onclick={enter(Mode::Returned)}>{"Keep"}</button>
            </form>
        },
    };
    html! { <li class="draft">{content}</li> }
}

/// Moves the focus out of a row that is about to go, so that it stays in the menu.
fn focus_neighbour(control: &Element) -> Option<()> {
    let row = control.closest("li").ok()??;
    let neighbour = row.next_element_sibling().or_else(|| row.previous_element_sibling());
    let within = neighbour.or_else(|| row.closest(".menu-list").ok()?)?;
    within.query_selector("button").ok()??.dyn_into::<HtmlElement>().ok()?.focus().ok()
}

/// What tells drafts of one label apart.
fn detail(heading: &Heading) -> String {
    let when = String::from(Date::new(&heading.saved.into()).to_locale_string("default", &JsValue::UNDEFINED));
    let size = heading.length.map(|length| match length {
        0..10_000 => format!("{length} characters"),
        _ => format!("{} kB", length / 1000),
    });
    let parts = [heading.lesson().map(str::to_owned), Some(when), size];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
