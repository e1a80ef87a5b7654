//! Each counter as the queue of its operations in flight. Picking one lets it finish.

use mirx_core::explore::{Wave, WaveOperation, WaveQueue};
use yew::prelude::*;

use super::go_to;
use crate::state;
use crate::widgets::document::code;

pub fn queues(wave: &Wave) -> Html {
    let of_wave = |number| {
        let queues = if number == wave.number { &wave.queues } else { &wave.other_queues };
        queues.iter().map(move |each| queue(each, (!wave.waves.is_empty()).then_some(number)))
    };
    html! {
        <section aria-label="Counters">
            {for (0..2).flat_map(of_wave)}
            <p class="unwritten">
                if wave.queues.is_empty() {
                    {"This function puts nothing in flight."}
                } else if wave.unwritten.is_empty() {
                    {"No register is waiting for a result."}
                } else {
                    {"Not yet written: "}
                    {for wave.unwritten.iter().map(|register| html!(<><code class="changed">{state::get().spell(register)}</code>{" "}</>))}
                }
            </p>
        </section>
    }
}

/// `wave` is its owner, if there are two.
fn queue(queue: &WaveQueue, wave: Option<u32>) -> Html {
    let owner = wave.map(|number| format!("Wave {number} "));
    let count = queue.operations.len();
    // It is not known how many the caller left.
    let own = queue.operations.iter().filter(|operation| operation.line.is_some()).count();
    let hint = match (count, queue.in_order) {
        (0, _) => "nothing in flight",
        (1, _) => "pick it to let it finish",
        (_, true) => "oldest first; they finish in order",
        (_, false) => "oldest first; pick the one that finishes next",
    };
    // In order, it is known which operations the wait is for.
    let due = match queue.limit {
        Some(limit) if queue.in_order => count.saturating_sub(limit as usize),
        _ => 0,
    };
    html! {
        <div class="wave-queue" role="group" aria-label={owner.clone().unwrap_or_default() + &queue.counter}>
            <p>
                if let Some(owner) = &owner { <span>{owner}</span> }
                <code>{&queue.counter}{if own < count { " ≥ " } else { " = " }}{own}</code>
                if let Some(limit) = queue.limit { <b>{format!("must fall to {limit}")}</b> }
                <small>{hint}</small>
            </p>
            <ol>{for queue.operations.iter().enumerate().map(|(index, each)| operation(each, index < due))}</ol>
        </div>
    }
}

fn operation(operation: &WaveOperation, is_due: bool) -> Html {
    let place = operation.line.map_or_else(|| "before the call".to_owned(), |line| format!("line {line}"));
    let title = match operation.finish {
        Some(_) => format!("Let {} finish", operation.opcode),
        None => format!("{} cannot finish before the older ones", operation.opcode),
    };
    let script = operation.finish.clone();
    html! {
        <li key={operation.key} class={classes!(is_due.then_some("due"))}>
            <button
                {title}
                aria-disabled={script.is_none().to_string()}
                onclick={move |_| script.iter().for_each(|script| go_to(script))}
            >
                {code(&operation.label)}
                <small>{place}</small>
            </button>
        </li>
    }
}
