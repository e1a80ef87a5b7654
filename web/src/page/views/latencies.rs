//! The latencies of the model of time, which the timeline and the loops share.

use mirx_core::explore::Latencies;
use yew::prelude::*;

use crate::browser::typed;
use crate::state::{self, State};

/// Each latency's key in a permalink, and its label.
const FIELDS: [(&str, &str); 4] = [
    ("cycles-issue", "Issue"),
    ("cycles-vmem", "Vector memory"),
    ("cycles-smem", "Scalar memory"),
    ("cycles-lds", "LDS"),
];

pub fn chosen(state: &State) -> Latencies {
    let [issue, vector, scalar, lds] = FIELDS.map(|(key, _)| state.view(key).and_then(|text| text.parse().ok()));
    let mut all = Latencies::default();
    all.issue = issue;
    all.vector_memory = vector.unwrap_or(all.vector_memory);
    all.scalar_memory = scalar.unwrap_or(all.scalar_memory);
    all.lds = lds.unwrap_or(all.lds);
    all
}

/// `issue` is the GPU's own, unless the user has set it.
pub fn fields(latencies: Latencies, issue: u16) -> Html {
    let values = [latencies.issue.unwrap_or(issue), latencies.vector_memory, latencies.scalar_memory, latencies.lds];
    let inputs = FIELDS.into_iter().zip(values).map(|((key, label), value)| {
        let onchange = move |event: Event| {
            let text = typed(&event);
            state::set_view(key, text.parse::<u16>().is_ok().then_some(&text));
        };
        let value = value.to_string();
        html! { <label class="option">{label}<input type="number" min="0" max="65535" {value} {onchange} /></label> }
    });
    html! { <p class="latencies"><small>{"Cycles:"}</small>{for inputs}</p> }
}
