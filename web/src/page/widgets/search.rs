//! The search bar of the editors and of the diff, and the key that opens it.
//!
//! The browser's own search sees only the rows that are in the document. Ctrl+F is left to it in a pane that has all
//! of its text there.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use mirx_core::explore::Direction;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::{Icon, icon_button};
use crate::browser::{closest, find, typed};

/// The class of an element that has a search.
pub const SEARCHABLE: &str = "searchable";

pub struct Search {
    /// What is searched, which has the class [`SEARCHABLE`].
    area: NodeRef,
    field: NodeRef,
    /// It stays while the bar is closed, for the next time.
    text: RefCell<String>,
    is_open: Cell<bool>,
    wants_focus: Cell<bool>,
    redraw: UseForceUpdateHandle,
}

/// How many matches there are, and which of them the reader is at.
#[derive(Clone, Copy)]
pub struct Tally {
    pub index: Option<u32>,
    pub count: u32,
}

thread_local! {
    static SEARCHES: RefCell<Vec<Rc<Search>>> = {
        EventListener::new_with_options(&document(), "keydown", EventListenerOptions::enable_prevent_default(), on_key)
            .forget();
        RefCell::default()
    };
}

#[hook]
pub fn use_search(area: NodeRef) -> Rc<Search> {
    let redraw = use_force_update();
    let search = use_memo((), |()| Search {
        area,
        field: NodeRef::default(),
        text: RefCell::default(),
        is_open: Cell::new(false),
        wants_focus: Cell::new(false),
        redraw,
    });
    use_effect_with((), {
        let search = search.clone();
        move |()| {
            SEARCHES.with_borrow_mut(|all| all.push(search.clone()));
            move || SEARCHES.with_borrow_mut(|all| all.retain(|other| !Rc::ptr_eq(other, &search)))
        }
    });
    use_effect({
        let search = search.clone();
        move || {
            if let Some(field) = search.field.cast::<HtmlInputElement>()
                && search.wants_focus.take()
            {
                let _ = field.focus();
                field.select();
            }
        }
    });
    search
}

impl Search {
    /// What is being looked for. It is empty while the bar is closed.
    pub fn text(&self) -> String {
        if self.is_open.get() { self.text.borrow().clone() } else { String::new() }
    }

    pub fn open(&self) {
        self.is_open.set(true);
        self.wants_focus.set(true);
        self.redraw.force_update();
    }

    /// `tally` is `None` until it is known. `go` hears of each step, and of each change to the text. `on_close` should
    /// move the focus.
    pub fn bar(
        self: &Rc<Self>,
        label: String,
        tally: Option<Tally>,
        go: Callback<Direction>,
        on_close: Callback<()>,
    ) -> Html {
        if !self.is_open.get() {
            return Html::default();
        }
        let oninput = {
            let (search, go) = (self.clone(), go.clone());
            move |event: InputEvent| {
                search.text.replace(typed(&event));
                search.redraw.force_update();
                go.emit(Direction::Nearest);
            }
        };
        let close = {
            let search = self.clone();
            Callback::from(move |()| {
                search.is_open.set(false);
                search.redraw.force_update();
                on_close.emit(());
            })
        };
        let onkeydown = {
            let (go, close) = (go.clone(), close.clone());
            move |event: KeyboardEvent| {
                match &*event.key() {
                    "Enter" if closest(&event, "input").is_some() => {
                        go.emit(if event.shift_key() { Direction::Previous } else { Direction::Next })
                    }
                    "Escape" => close.emit(()),
                    _ => return,
                }
                event.prevent_default();
            }
        };
        let text = self.text();
        let status = match tally {
            _ if text.trim().is_empty() => String::new(),
            None => String::new(),
            Some(Tally { count: 0, .. }) => "No match".to_owned(),
            Some(Tally { index: Some(index), count }) => format!("{} of {count}", index + 1),
            Some(Tally { count, .. }) => format!("{count} found"),
        };
        html! {
            <div class="search-bar" {onkeydown}>
                <input
                    ref={&self.field}
                    type="search"
                    aria-label={label}
                    placeholder="Text, or a register"
                    spellcheck="false"
                    autocapitalize="off"
                    value={text}
                    {oninput}
                />
                <small role="status">{status}</small>
                {icon_button("Previous match", Icon::Up, go.reform(|_| Direction::Previous))}
                {icon_button("Next match", Icon::Down, go.reform(|_| Direction::Next))}
                {icon_button("Close the search", Icon::Close, close.reform(drop))}
            </div>
        }
    }
}

/// Opens the search of the pane that it stands in.
pub fn find_button(label: &'static str) -> Html {
    icon_button(label, Icon::Search, Callback::from(|event: MouseEvent| _ = open_for(&event)))
}

fn on_key(event: &Event) {
    // A form that the browser fills in sends this event without a key.
    let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
    let is_chord = event.ctrl_key() != event.meta_key() && !event.shift_key() && !event.alt_key();
    if is_chord && event.key().eq_ignore_ascii_case("f") && !event.default_prevented() && open_for(event).is_some() {
        event.prevent_default();
    }
}

/// Opens the search of what an event happened in, or else the first of its pane. Outside the panes, the result is meant.
fn open_for(event: &Event) -> Option<()> {
    let selector = format!(".{SEARCHABLE}");
    let pane = || closest(event, ".pane").or_else(|| find(".view-pane").map(Element::from));
    let area = closest(event, &selector).or_else(|| pane()?.query_selector(&selector).ok()?)?;
    let is_there = |search: &&Rc<Search>| search.area.cast::<Element>().as_ref() == Some(&area);
    let search = SEARCHES.with_borrow(|all| all.iter().find(is_there).cloned())?;
    (area.client_width() > 0).then(|| search.open())
}
