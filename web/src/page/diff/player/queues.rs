//! A scene's queues. What enters one flies there from its row.

use gloo::utils::document;
use mirx_core::explore::{EntryState, SceneEntry, SceneQueue, short_tuples};
use web_sys::Element;
use yew::prelude::*;

use super::elements;
use super::playback::Moment;
use crate::browser::find;
use crate::diff::row::element_id;

/// In a longer queue, only the entries that the scene is about have labels.
const MOST_LABELS: usize = 6;
/// More queues than this stand in columns.
const MOST_LINES: usize = 3;

pub fn queues(moment: &Moment) -> Html {
    let queues = &moment.scene().queues;
    let class = classes!("scene-queues", (queues.len() > MOST_LINES).then_some("many"));
    // The key has each scene's animations start afresh.
    let (run, number, at) = moment.id();
    let key = format!("{run} {number} {at}");
    html! { if !queues.is_empty() { <div {class} {key}>{for queues.iter().map(queue)}</div> } }
}

fn queue(queue: &SceneQueue) -> Html {
    let (drained, staying) = queue.entries.split_at(queue.cut.unwrap_or(0));
    let is_waited_for = queue.cut.is_some() || queue.entries.iter().any(|entry| entry.state == EntryState::Needed);
    let count = queue.count.map_or_else(|| "?".to_owned(), |count| count.to_string());
    html! {
        <div class="scene-queue" role="group" aria-label={queue.name.clone()}>
            <code>{&queue.name}</code>
            <b>{count}</b>
            <ol class={classes!((queue.entries.len() > MOST_LABELS).then_some("crowded"))}>
                {for drained.iter().map(entry)}
                if queue.cut.is_some() { <li class="cut" aria-hidden="true" /> }
                {for staying.iter().map(entry)}
                if queue.is_unordered && is_waited_for { <li class="order">{"in any order"}</li> }
            </ol>
        </div>
    }
}

fn entry(entry: &SceneEntry) -> Html {
    let (class, words) = match entry.state {
        EntryState::Enters => ("enters", "enters"),
        EntryState::Stays => ("stays", "stays"),
        EntryState::Needed => ("needed", "is needed"),
        EntryState::Picked => ("picked", "is picked"),
        EntryState::Pending => ("pending", "is pending"),
        EntryState::Leaves => ("leaves", "has finished"),
    };
    let row = entry.row.as_ref();
    let label = match row {
        Some(row) if entry.label.is_empty() => &row.label,
        _ => &entry.label,
    };
    let title = format!("{} {words}", row.map_or_else(|| label.clone(), ToString::to_string));
    html! { <li {class} {title} data-row={row.map(|row| element_id(row.key))}><code><span>{short_tuples(label)}</span></code></li> }
}

/// Tells each entry that enters where its row is. One whose row is off screen comes from that edge of the diff.
pub fn aim_entries(scene: &Element) {
    let Some(diff) = find(".diff") else { return };
    let screen = diff.get_bounding_client_rect();
    for entry in elements(scene, ".enters[data-row]") {
        let row = entry.get_attribute("data-row").and_then(|id| document().get_element_by_id(&id));
        let code = row.and_then(|row| row.query_selector("code").ok()?).map(|code| code.get_bounding_client_rect());
        let to = entry.get_bounding_client_rect();
        let (x, y) = code.map_or((to.x(), screen.top()), |code| (code.x(), code.y()));
        let (x, y) = (x.max(screen.left()), y.max(screen.top()).min(screen.bottom()));
        let _ = entry.set_attribute("style", &format!("--dx:{}px;--dy:{}px", (x - to.x()) as i32, (y - to.y()) as i32));
    }
}
