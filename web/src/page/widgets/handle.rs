//! The handle that resizes a pane. The browser keeps each size for later visits.

use web_sys::Element;
use yew::prelude::*;

use crate::browser::{closest, recall, remember};

/// In percent.
const SMALLEST: f64 = 8.0;
const KEY_STEP: f64 = 2.0;

/// The edge of its container that a pane lies against.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Left,
    Right,
    Bottom,
}

/// How much of its container a pane takes, in percent.
#[derive(Clone)]
pub struct Share {
    key: &'static str,
    default: f64,
    chosen: UseStateHandle<Option<f64>>,
}

/// `key` is its name in the browser's storage.
#[hook]
pub fn use_share(key: &'static str, default: f64) -> Share {
    let stored = || recall(key)?.parse::<u8>().ok();
    let chosen = use_state(|| stored().map(f64::from).filter(|percent| (SMALLEST..100.0).contains(percent)));
    Share { key, default, chosen }
}

impl Share {
    /// `None` until the user has resized the pane.
    pub fn chosen(&self) -> Option<f64> {
        *self.chosen
    }

    pub fn percent(&self) -> f64 {
        self.chosen.unwrap_or(self.default)
    }

    /// Without storage the size lasts until the next reload, which needs no message.
    fn choose(&self, percent: Option<f64>) {
        self.chosen.set(percent);
        remember(self.key, percent.map(|percent| (percent.round() as u8).to_string()).as_deref());
    }
}

/// The pane grows to at most `largest` percent.
pub fn handle(label: &'static str, edge: Edge, share: &Share, largest: f64) -> Html {
    let resize = {
        let share = share.clone();
        move |percent: f64| share.choose(Some(percent.min(largest).max(SMALLEST)))
    };
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = {
        let resize = resize.clone();
        move |event: PointerEvent| {
            if event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id()) {
                resize(share_at(&event, edge, event.client_x().into(), event.client_y().into()));
            }
        }
    };
    let ondblclick = {
        let share = share.clone();
        move |_| share.choose(None)
    };
    let onkeydown = {
        let share = share.clone();
        move |event: KeyboardEvent| {
            // Until it is resized, a pane may be smaller than its default.
            let bounds = event.target_unchecked_into::<Element>().get_bounding_client_rect();
            let x = if edge == Edge::Right { bounds.right() } else { bounds.left() };
            let present = share.chosen().unwrap_or_else(|| share_at(&event, edge, x, bounds.top()));
            match (edge, &*event.key()) {
                (Edge::Left, "ArrowRight") | (Edge::Right, "ArrowLeft") | (Edge::Bottom, "ArrowUp") => {
                    resize(present + KEY_STEP)
                }
                (Edge::Left, "ArrowLeft") | (Edge::Right, "ArrowRight") | (Edge::Bottom, "ArrowDown") => {
                    resize(present - KEY_STEP)
                }
                (_, "Enter") => share.choose(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    html! {
        <div
            class="handle"
            role="separator"
            tabindex="0"
            title="Drag to resize. Double-click to reset"
            aria-orientation={if edge == Edge::Bottom { "horizontal" } else { "vertical" }}
            aria-label={label}
            aria-valuenow={(share.percent() as u32).to_string()}
            {onpointerdown}
            {onpointermove}
            {ondblclick}
            {onkeydown}
        />
    }
}

/// The share that the pane would have with its handle at this point of the window.
fn share_at(event: &Event, edge: Edge, x: f64, y: f64) -> f64 {
    let Some(container) = closest(event, ".pane, .panes") else { return 0.0 };
    let bounds = container.get_bounding_client_rect();
    let fraction = match edge {
        Edge::Left => (x - bounds.left()) / bounds.width(),
        Edge::Right => (bounds.right() - x) / bounds.width(),
        Edge::Bottom => (bounds.bottom() - y) / bounds.height(),
    };
    100.0 * fraction
}
