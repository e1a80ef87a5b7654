//! A counter, drawn as the queue of its operations in flight.

use mirx_core::explore::{Fate, Queue, QueueEntry};
use yew::prelude::*;

use super::{code, row_link};

pub fn queue(queue: &Queue) -> Html {
    let name = queue.wait.map_or_else(|| queue.counter.clone(), |count| format!("{}({count})", queue.counter));
    let order = match (queue.entries.len(), queue.in_order) {
        (0, _) => "nothing in flight",
        (_, true) => "oldest first; they finish in order",
        (_, false) => "oldest first; some may overtake others",
    };
    // The wait's line runs between what it drains and what may stay.
    let cut = queue.wait.map(|_| queue.entries.iter().take_while(|entry| entry.fate != Fate::InFlight).count());
    let (drained, staying) = queue.entries.split_at(cut.unwrap_or(0));
    html! {
        <figure class="queue">
            <figcaption><code>{name}</code><small>{order}</small></figcaption>
            <ol>
                {for drained.iter().map(entry)}
                if !drained.is_empty() { <li class="cut" aria-hidden="true" /> }
                {for staying.iter().map(entry)}
            </ol>
        </figure>
    }
}

fn entry(entry: &QueueEntry) -> Html {
    let (class, fate) = match entry.fate {
        Fate::Needed => ("needed", "needed"),
        Fate::Drained => ("drained", "finishes too"),
        Fate::InFlight => ("in-flight", "in flight"),
    };
    let label = match &entry.row {
        Some(row) if entry.label.is_empty() => &row.label,
        _ => &entry.label,
    };
    let content = html!(<>{code(label)}<small>{fate}</small></>);
    let cell = match &entry.row {
        Some(row) => row_link(row, "cell", content),
        None => html!(<span class="cell">{content}</span>),
    };
    html! { <li {class}>{cell}</li> }
}
