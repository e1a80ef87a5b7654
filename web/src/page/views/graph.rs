//! The control-flow graph. Blocks stand in a column in layout order, so that a loop's exits are below it. Edges that
//! skip ahead run down the right, and those that go back run up the left.

use mirx_core::explore::GraphBlock;
use mirx_web::queries::FlowGraph;
use yew::prelude::*;

use crate::state::{self, use_query};
use crate::widgets::document::counted;
use crate::widgets::{count_badges, tracks};

/// In pixels: a block's size, the distance from one to the next, and that between parallel edges.
const WIDTH: usize = 380;
const HEIGHT: usize = 36;
const PITCH: usize = 84;
const TRACK: usize = 12;

struct Edge {
    from: usize,
    to: usize,
    /// How far out it runs, from 1. 0 is straight down to the next block.
    track: usize,
}

impl Edge {
    fn goes_back(&self) -> bool {
        self.to <= self.from
    }
}

fn edges(blocks: &[GraphBlock]) -> Vec<Edge> {
    let from_block = |(from, block): (usize, &GraphBlock)| {
        block.successors.iter().map(|&to| Edge { from, to: to as usize, track: 0 }).collect::<Vec<_>>()
    };
    let mut edges: Vec<_> = blocks.iter().enumerate().flat_map(from_block).collect();
    for goes_back in [false, true] {
        let is_on_this_side = |edge: &&mut Edge| edge.to != edge.from + 1 && edge.goes_back() == goes_back;
        let side: Vec<_> = edges.iter_mut().filter(is_on_this_side).collect();
        let blocks_passed = |edge: &&mut Edge| edge.from.min(edge.to) as u32..edge.from.max(edge.to) as u32 + 1;
        let tracks = tracks(&side.iter().map(blocks_passed).collect::<Vec<_>>());
        side.into_iter().zip(tracks).for_each(|(edge, track)| edge.track = track + 1);
    }
    edges
}

#[component]
pub fn GraphView() -> Html {
    let answer = use_query(Some(FlowGraph));
    let Some(answer) = answer.as_deref() else { return Html::default() };
    let Some(graph) = answer else {
        return html!(<p class="caption">{"There is no function to draw."}</p>);
    };
    let edges = edges(&graph.blocks);
    let margin = |back| {
        TRACK * (2 + edges.iter().filter(|edge| edge.goes_back() == back).map(|edge| edge.track).max().unwrap_or(0))
    };
    let (left, height) = (margin(true), graph.blocks.len() * PITCH);
    let width = left + WIDTH + margin(false);
    html! {
        <>
            <div class="view-bar">
                <small>
                    {"After the passes. Under each block is what may be in flight on the edges out of it."}
                    if graph.is_approximate { {" With virtual registers, only the youngest of each kind is named."} }
                    if graph.omitted > 0 { {format!(" {} more blocks are not drawn.", graph.omitted)} }
                </small>
            </div>
            <div class="graph" tabindex="0" role="region" aria-label="Control flow">
                <div style={format!("width:{width}px;--left:{left}px;--width:{WIDTH}px;--height:{HEIGHT}px;--pitch:{PITCH}px")}>
                    <svg width={width.to_string()} height={height.to_string()} aria-hidden="true">
                        {for edges.iter().map(|edge| drawn(edge, left))}
                    </svg>
                    <ol>{for graph.blocks.iter().map(|block| node(block, &graph.blocks))}</ol>
                </div>
            </div>
        </>
    }
}

fn drawn(edge: &Edge, left: usize) -> Html {
    let (start, end, reach) = (edge.from * PITCH + HEIGHT - 10, edge.to * PITCH + 10, (edge.track + 1) * TRACK);
    let path = match edge.track {
        0 => format!("M{} {}V{}m-4 -6l4 6 4 -6", left + 20, start + 10, end - 11),
        _ if edge.goes_back() => format!("M{left} {start}h-{reach}V{end}h{}m-6 -4l6 4 -6 4", reach - 1),
        _ => format!("M{} {start}h{reach}V{end}h-{}m6 -4l-6 4 6 4", left + WIDTH, reach - 1),
    };
    html! { <path class={classes!(edge.goes_back().then_some("back"))} d={path} /> }
}

fn node(block: &GraphBlock, all: &[GraphBlock]) -> Html {
    let row = block.row;
    let onclick = move |_| state::show_in_diff(row);
    let place = match (block.depth, block.is_loop_header) {
        (0, _) => String::new(),
        (1, true) => " · loop header".to_owned(),
        (1, false) => " · in a loop".to_owned(),
        (depth, true) => format!(" · loop header, depth {depth}"),
        (depth, false) => format!(" · in a loop, depth {depth}"),
    };
    let targets: Vec<_> = block.successors.iter().map(|&next| &*all[next as usize].name).collect();
    let flight: Vec<_> =
        block.in_flight.iter().map(|(counter, what)| format!("{counter}: {}", what.join(", "))).collect();
    let flight = if flight.is_empty() { "nothing in flight".to_owned() } else { flight.join(" · ") };
    html! {
        <li>
            <button class={classes!((block.depth > 0).then_some("looping"))} title="Show it in the diff" {onclick}>
                <code>{&block.name}</code>
                <small>{counted(block.instructions as usize, "instruction")}{place}</small>
                <span class="counts">{count_badges(block.changes)}</span>
            </button>
            if !targets.is_empty() {
                <p title={flight.clone()}><small>{"to "}{targets.join(", ")}</small><code>{flight}</code></p>
            }
        </li>
    }
}
