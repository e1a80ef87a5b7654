//! Stalls and overlap along time, before the passes and after them, from latencies that the user sets.

use mirx_core::explore::{Activity, TimeSpan, Timeline};
use mirx_web::queries::{Timelines, WaveAt};
use yew::prelude::*;

use crate::state::{use_page, use_query};
use crate::views::latencies;

/// In pixels. Tracks past the last share it.
const TRACK_HEIGHT: u32 = 7;
const WAVE_HEIGHT: u32 = 14;
const TRACKS: u32 = 12;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub at: WaveAt,
}

#[component]
pub fn TimelinePanel(props: &Props) -> Html {
    let latencies = latencies::chosen(&use_page());
    let answer = use_query(Some(Timelines(props.at.clone(), latencies)));
    let timelines = answer.as_deref().map_or(&[][..], Vec::as_slice);
    let ends =
        timelines.iter().flat_map(|timeline| timeline.spans.iter().map(|span| span.end).chain([timeline.cycles]));
    let cut = timelines.iter().filter(|timeline| timeline.is_cut).filter_map(|it| Some(it.spans.last()?.start)).min();
    let width = cut.or(ends.max()).unwrap_or(0).max(1);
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
            if cut.is_some() { <small>{format!("Only the first {width} cycles are drawn.")}</small> }
            if let Some(timeline) = timelines.first() { {latencies::fields(latencies, timeline.issue)} }
            <small>
                {"One wave with LLVM's issue costs and fixed latencies: no other waves, caches or bandwidth. It takes \
                  the branches that you took, and from there the way through most loops, going back once in each."}
            </small>
        </section>
    }
}

fn drawn(timeline: &Timeline, width: u64, is_compared: bool) -> Html {
    let name = match (is_compared, timeline.is_after) {
        (false, _) => "As written",
        (true, false) => "Before the passes",
        (true, true) => "After the passes",
    };
    let figures = format!("{} cycles; {} stalled", timeline.cycles, timeline.stalled);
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
