//! Picking the lanes of a mask that is not known: at once, or one by one.

use mirx_core::explore::LaneChoice;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::controls::button;
use super::go_to;
use crate::browser::closest;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub choice: LaneChoice,
    pub count: u32,
}

/// What is picked so far.
#[derive(Clone, Copy, Default)]
struct Draft {
    lanes: u64,
    /// The lane that keys act on, and that a stroke has got to.
    cursor: u32,
}

impl Draft {
    fn has(self, lane: u32) -> bool {
        self.lanes >> lane & 1 == 1
    }

    fn toggle(self, lane: u32) -> Self {
        Self { lanes: self.lanes ^ 1 << lane, cursor: lane }
    }

    /// Makes the lanes up to one like that of the cursor.
    fn extend(self, lane: u32) -> Self {
        let range = (self.cursor.min(lane)..=self.cursor.max(lane)).map(|lane| 1 << lane).sum::<u64>();
        Self { lanes: if self.has(self.cursor) { self.lanes | range } else { self.lanes & !range }, cursor: lane }
    }
}

/// Those of the open lanes whose rank among them passes a test.
fn ranked(open: u64, is_picked: &dyn Fn(u32) -> bool) -> u64 {
    let lanes = (0..u64::BITS).map(|lane| 1 << lane).filter(|bit| open & bit != 0);
    (0..).zip(lanes).filter(|&(rank, _)| is_picked(rank)).map(|(_, bit)| bit).sum()
}

fn lane_of(event: &Event) -> Option<u32> {
    closest(event, "[role=option]")?.text_content()?.parse().ok()
}

/// How many lanes the style sheet has put in a row.
fn columns(grid: &Element) -> u32 {
    let cells = std::iter::successors(grid.first_element_child(), Element::next_element_sibling);
    let mut tops = cells.map(|cell| cell.unchecked_into::<HtmlElement>().offset_top());
    let first = tops.next();
    1 + tops.take_while(|&top| Some(top) == first).count() as u32
}

#[component]
pub fn Picker(Props { choice, count }: &Props) -> Html {
    let (open, count) = (choice.open, *count);
    // Pointer events may come faster than the page is drawn, so each must see what the last one did.
    let draft = use_mut_ref(|| Draft { lanes: 0, cursor: open.trailing_zeros() });
    let redraw = use_force_update();
    let edit = {
        let draft = draft.clone();
        move |change: &dyn Fn(Draft) -> Draft| {
            draft.replace_with(|draft| change(*draft));
            redraw.force_update();
        }
    };
    let now = *draft.borrow();

    let onpointerdown = {
        let edit = edit.clone();
        move |event: PointerEvent| {
            // A touch would stay with the lane that it began on.
            let _ = event.target_unchecked_into::<Element>().release_pointer_capture(event.pointer_id());
            if let Some(lane) = lane_of(&event)
                && event.button() == 0
            {
                edit(&|draft| if event.shift_key() { draft.extend(lane) } else { draft.toggle(lane) });
            }
        }
    };
    let onpointermove = {
        let edit = edit.clone();
        move |event: PointerEvent| {
            if let Some(lane) = lane_of(&event)
                && event.buttons() == 1
            {
                edit(&|draft| draft.extend(lane));
            }
        }
    };
    let onkeydown = {
        let (choice, draft) = (choice.clone(), draft.clone());
        move |event: KeyboardEvent| {
            let row = columns(&event.target_unchecked_into()) as i32;
            let go = |by: i32| {
                edit(&|draft| {
                    let lane = draft.cursor.saturating_add_signed(by).min(count - 1);
                    if event.shift_key() { draft.extend(lane) } else { Draft { cursor: lane, ..draft } }
                });
            };
            match &*event.key() {
                "ArrowLeft" => go(-1),
                "ArrowRight" => go(1),
                "ArrowUp" => go(-row),
                "ArrowDown" => go(row),
                "Home" => go(i32::MIN),
                "End" => go(i32::MAX),
                " " => edit(&|draft| draft.toggle(draft.cursor)),
                "Enter" => {
                    let script = choice.pick(draft.borrow().lanes);
                    go_to(&script);
                }
                _ => return,
            }
            event.prevent_default();
        }
    };

    let half = open.count_ones().div_ceil(2);
    let quick = [
        ("All", "All the lanes that are not known", open),
        ("None", "None of them", 0),
        ("First half", "The lower half of them", ranked(open, &|rank| rank < half)),
        ("Alternate", "Every other one of them", ranked(open, &|rank| rank % 2 == 0)),
        ("First", "The lowest of them", ranked(open, &|rank| rank == 0)),
    ];
    let has_parts = !choice.is_uniform && open.count_ones() > 1;
    let quick = quick.into_iter().take(if has_parts { usize::MAX } else { 2 });
    let cell = |lane: u32| {
        let is_open = open >> lane & 1 == 1;
        html! {
            <div
                role="option"
                id={format!("lane-{lane}")}
                class={classes!((lane == now.cursor).then_some("cursor"))}
                aria-selected={(is_open && now.has(lane)).to_string()}
                aria-disabled={(!is_open).to_string()}
            >{lane}</div>
        }
    };
    let title = "The lanes that are marked below (Enter)";
    let accept = match (now.lanes & open).count_ones() {
        0 => button("use", "Or mark below".into(), title, None),
        picked => button("use primary", format!("Use these {picked}").into(), title, Some(&choice.pick(now.lanes))),
    };
    let picker = html! {
        <div class="lane-picker" role="group" aria-label={format!("Pick the lanes of {}", choice.mask)}>
            <div>
                {for quick.map(|(label, title, lanes)| button("wave-choice", label.into(), title, Some(&choice.pick(lanes))))}
                if has_parts { {accept} }
            </div>
            if has_parts {
                <div
                    role="listbox"
                    tabindex="0"
                    aria-label="Lanes to pick"
                    aria-multiselectable="true"
                    aria-activedescendant={format!("lane-{}", now.cursor)}
                    title="Click or drag. Arrows move, Space marks, and Shift extends"
                    {onpointerdown}
                    {onpointermove}
                    {onkeydown}
                >
                    {for (0..count).map(cell)}
                </div>
            }
        </div>
    };
    if choice.steers {
        picker
    } else {
        html!(<details><summary>{"Pick the lanes of "}<code>{&choice.mask}</code></summary>{picker}</details>)
    }
}
