//! The arrows of the selection, in the margin of the diff. An end that is off screen gets a signpost at the edge.

use mirx_core::explore::{Arrow, ArrowKind, RowRef};
use mirx_web::queries::Reveal;
use yew::prelude::*;

use super::viewport::Shown;
use crate::state::{self, Screen};
use crate::widgets::tracks;

/// The margin and a row, in the picture's units, which the style sheet scales to theirs. Arrows start and end at the
/// margin's right edge, and run up or down one of its tracks.
const WIDTH: i32 = 40;
const ROW: u32 = 22;
const TRACKS: usize = 5;
const TRACK_WIDTH: i32 = 6;
const MOST_SIGNPOSTS: usize = 3;

/// The explanation may be a step behind the rows, so a row's place is taken from the rows where they have it.
fn index(end: &RowRef, shown: &Shown) -> Option<u32> {
    shown.index_of(end.key).or(end.index)
}

pub fn lines(arrows: &[Arrow], shown: &Shown, screen: Screen) -> Html {
    let placed = arrows.iter().filter_map(|arrow| Some((arrow, index(&arrow.from, shown)?, index(&arrow.to, shown)?)));
    let arrows: Vec<_> = placed.collect();
    let spans: Vec<_> = arrows.iter().map(|&(_, from, to)| from.min(to)..from.max(to)).collect();
    // The picture is about as tall as the screen, however far the arrows go.
    let (first, last) = (screen.top.saturating_sub(screen.height), screen.top + 2 * screen.height);
    let y = |index: u32| ((index.clamp(first, last) - first) * ROW + ROW / 2) as i32;
    let paths = arrows.iter().zip(tracks(&spans)).enumerate().map(|(at, (&(arrow, from, to), track))| {
        let x = WIDTH - 13 - track.min(TRACKS - 1) as i32 * TRACK_WIDTH;
        // An arrow leaves a row a little below where another would arrive, if it is to go down.
        let bend = if to < from { -3 } else { 3 };
        let (start, end, edge) = (y(from) + bend, y(to) - bend, WIDTH - 2);
        let line = format!("M{edge} {start}H{}q-3 0-3 {bend}V{}q0 {bend} 3 {bend}H{edge}", x + 3, end - bend);
        let head_and_dot = format!("M{WIDTH} {end}l-6-3.5v7zM{edge} {start}m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0");
        // With its key, an arrow that is new in a scene is drawn afresh, and one that stays is not.
        let key = format!("{at} {} {}", arrow.from.key.0, arrow.to.key.0);
        html! { <g {key} class={kind_name(arrow.kind)}><path d={line} /><path class="tip" d={head_and_dot} /></g> }
    });
    let rows = last.min(shown.rows.total).saturating_sub(first);
    let style = format!("--at:{first};width:var(--margin);height:calc({rows} * var(--row))");
    let view_box = format!("0 0 {WIDTH} {}", rows * ROW);
    html! {
        <svg class="arrows" aria-hidden="true" viewBox={view_box} preserveAspectRatio="none" {style}>
            {for paths}
        </svg>
    }
}

fn kind_name(kind: ArrowKind) -> &'static str {
    match kind {
        ArrowKind::Wait => "wait",
        ArrowKind::Data => "data",
        ArrowKind::Blocker => "blocker",
        ArrowKind::Anchor => "anchor",
        _ => "order",
    }
}

/// Buttons at the top and bottom edges that lead to the ends that are off screen, the nearest first.
pub fn signposts(arrows: &[Arrow], shown: &Shown, Screen { top, height }: Screen) -> Html {
    let ends: Vec<_> = arrows.iter().flat_map(|arrow| [&arrow.from, &arrow.to]).collect();
    let edge = |class: &'static str, sign: &str, distance: &dyn Fn(u32) -> Option<u32>| {
        let beyond = ends.iter().zip(0..).filter_map(|(end, at)| Some((distance(index(end, shown)?)?, at)));
        let mut beyond: Vec<(u32, u32)> = beyond.collect();
        beyond.sort_unstable();
        beyond.dedup_by_key(|&mut (distance, _)| distance);
        let buttons = beyond.iter().take(MOST_SIGNPOSTS).map(|&(_, at)| {
            let end = ends[at as usize];
            let key = end.key;
            let onclick = move |_| state::update(|state| state.reveal.make(Reveal::Row(key)));
            let line = end.line.map(|line| format!(", line {line}"));
            html! { <button {onclick}>{sign}<code>{&end.label}</code>{line}</button> }
        });
        let more = beyond.len().saturating_sub(MOST_SIGNPOSTS);
        html! {
            <div class={classes!("signposts", class)}>
                {for buttons}
                if more > 0 { <span>{format!("and {more} more")}</span> }
            </div>
        }
    };
    let above = edge("above", "↑ ", &|index| top.checked_sub(index + 1));
    let below = edge("below", "↓ ", &|index| index.checked_sub(top + height));
    html! { <>{above}{below}</> }
}
