//! Stalls and overlap along time, before the passes and after them, from latencies that the user sets.

use mirx_core::explore::{Activity, Latencies, TimeSpan, Timeline};
use mirx_web::queries::{Timelines, WaveAt};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::state::{self, State, use_page, use_query};

type Field = fn(&mut Latencies) -> &mut u16;

/// Each latency's key in a permalink, its label, and where it is.
const FIELDS: [(&str, &str, Field); 4] = [
    ("cycles-issue", "Issue", |all| &mut all.issue),
    ("cycles-vmem", "Vector memory", |all| &mut all.vector_memory),
    ("cycles-smem", "Scalar memory", |all| &mut all.scalar_memory),
    ("cycles-lds", "LDS", |all| &mut all.lds),
];

/// In pixels. Tracks past the last share it.
const TRACK_HEIGHT: u32 = 7;
const WAVE_HEIGHT: u32 = 14;
const TRACKS: u32 = 12;

fn latencies(state: &State) -> Latencies {
    let mut all = Latencies::default();
    for (key, _, field) in FIELDS {
        if let Some(cycles) = state.view(key).and_then(|text| text.parse().ok()) {
            *field(&mut all) = cycles;
        }
    }
    all
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub at: WaveAt,
}

#[component]
pub fn TimelinePanel(props: &Props) -> Html {
    let mut latencies = latencies(&use_page());
    let answer = use_query(Some(Timelines(props.at.clone(), latencies)));
    let timelines = answer.as_deref().map_or(&[][..], Vec::as_slice);
    let ends =
        timelines.iter().flat_map(|timeline| timeline.spans.iter().map(|span| span.end).chain([timeline.cycles]));
    let width = ends.max().unwrap_or(0).max(1);
    let inputs = FIELDS.map(|(key, label, field)| {
        let onchange = move |event: Event| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            state::set_view(key, text.parse::<u16>().is_ok().then_some(&text));
        };
        let value = field(&mut latencies).to_string();
        html! { <label class="option">{label}<input type="number" min="0" max="65535" {value} {onchange} /></label> }
    });
    html! {
        <section class="timeline" aria-label="Timeline">
            <h3>{"Timeline "}<mark>{"a model"}</mark></h3>
            {for timelines.iter().map(|timeline| drawn(timeline, width, timelines.len() > 1))}
            <p class="legend">
                <span class="running">{"running"}</span>
                <span class="stalled">{"stalled at a wait"}</span>
                <span class="missing">{"would stall, but has no wait"}</span>
                <span class="flight">{"in flight"}</span>
            </p>
            <p class="latencies"><small>{"Cycles:"}</small>{for inputs}</p>
            <small>
                {"One wave with fixed latencies: no other waves, caches or bandwidth. It takes the branches that you \
                  took, and from there goes round each loop once."}
            </small>
        </section>
    }
}

fn drawn(timeline: &Timeline, width: u32, is_compared: bool) -> Html {
    let name = match (is_compared, timeline.is_after) {
        (false, _) => "As written",
        (true, false) => "Before the passes",
        (true, true) => "After the passes",
    };
    let cut = if timeline.is_cut { ", where the model stops" } else { "" };
    let figures = format!("{} cycles{cut}; {} stalled", timeline.cycles, timeline.stalled);
    let tracks = timeline.spans.iter().map(|span| span.track).max().unwrap_or(0).min(TRACKS);
    let height = WAVE_HEIGHT + tracks * TRACK_HEIGHT;
    html! {
        <figure>
            <figcaption><b>{name}</b>{" "}{&figures}</figcaption>
            <svg viewBox={format!("0 0 {width} {height}")} height={height.to_string()} preserveAspectRatio="none" role="img" aria-label={figures}>
                <rect class="running" y="3" width={timeline.cycles.to_string()} height={(WAVE_HEIGHT - 7).to_string()} />
                {for timeline.spans.iter().map(bar)}
            </svg>
        </figure>
    }
}

fn bar(span: &TimeSpan) -> Html {
    let (class, verb) = match span.activity {
        Activity::Stalled => ("stalled", "stalls"),
        Activity::MissingWait => ("missing", "would have to stall"),
        _ => ("flight", "is in flight"),
    };
    let (y, height) = match span.track.min(TRACKS).checked_sub(1) {
        Some(track) => (WAVE_HEIGHT + track * TRACK_HEIGHT + 1, TRACK_HEIGHT - 2),
        None => (1, WAVE_HEIGHT - 3),
    };
    let cycles = span.end - span.start;
    html! {
        <rect {class} x={span.start.to_string()} y={y.to_string()} width={cycles.to_string()} height={height.to_string()}>
            <title>{format!("{} {verb} for {cycles} cycles", span.label)}</title>
        </rect>
    }
}
