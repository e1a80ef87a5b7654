//! What each loop costs in the model of time, where it stalls, and what to try.

mod opening;

use mirx_core::explore::{FunctionLoops, Loop, LoopWait, RowKey, Share};
use mirx_web::queries::Loops;
pub use opening::CostliestLoop;
use yew::prelude::*;

use super::latencies;
use crate::browser::manual_url;
use crate::state::{self, use_page, use_query};
use crate::widgets::document::{place, text};

/// More would slow the page down. `mirx loops` lists all.
const MOST_LOOPS: usize = 50;
const MOST_WAITS: usize = 100;

/// How many waits of a loop are not folded away, beside those that have advice.
const MOST_UNFOLDED: usize = 8;

#[component]
pub fn LoopsView() -> Html {
    let page = use_page();
    let latencies = latencies::chosen(&page);
    let answer = use_query(Some(Loops(latencies)));
    let Some(answer) = answer.as_deref() else { return Html::default() };
    let Some(FunctionLoops { issue, resources, loops, notes, .. }) = answer else {
        return html!(<p class="caption">{"There is no function to time."}</p>);
    };
    let listed = loops.iter().take(MOST_LOOPS).enumerate().map(|(rank, each)| listed(each, rank == 0, page.cursor.row));
    html! {
        <div class="loops" tabindex="0" role="region" aria-label="Loops">
            <header>
                if let Some(resources) = resources { <p>{resources.to_string()}</p> }
                {remarks(notes)}
                if loops.is_empty() { <p>{"This function has no loop. The Wave tab times it as a whole."}</p> }
            </header>
            {for listed}
            <footer>
                if loops.len() > MOST_LOOPS { <p>{format!("{} cheaper loops are not listed.", loops.len() - MOST_LOOPS)}</p> }
                <p>
                    <mark>{"a model"}</mark>
                    {" One wave alone, with LLVM's issue costs and fixed latencies: no other waves, caches or bandwidth. "}
                    <a href={manual_url("loops.md#the-model")} target="_blank">{"How it works"}</a>
                </p>
                {latencies::fields(latencies, *issue)}
            </footer>
        </div>
    }
}

fn remarks(notes: &[String]) -> Html {
    html! { if !notes.is_empty() { <p class="muted">{notes.join(" ")}</p> } }
}

fn listed(each: &Loop, is_open: bool, selected: Option<RowKey>) -> Html {
    let mix: Vec<_> = each.mix.iter().map(|share| format!("{} {}", share.amount, share.name)).collect();
    let (mut unfolded, mut folded) = (Vec::new(), Vec::new());
    for (rank, wait) in each.waits.iter().enumerate() {
        if wait.advice.is_some() || (rank < MOST_UNFOLDED && wait.stall > 0) {
            unfolded.push(ranked(wait, each.cycles, selected));
        } else if rank < MOST_WAITS {
            folded.push(ranked(wait, each.cycles, selected));
        }
    }
    let (header, others) = (each.header.key, each.waits.len() - unfolded.len());
    let show = move |_| state::show_in_diff(header);
    html! {
        <details class="loop" open={is_open}>
            <summary>
                <code>{&each.header.label}</code>{place(&each.header)}
                <b>{format!("{} cycles a trip", each.cycles)}</b>
            </summary>
            {time(&each.time)}
            <p>{mix.join(" · ")}{" "}<button class="link" onclick={show}>{"Show in the diff"}</button></p>
            {remarks(&each.notes)}
            <ol aria-label="Stalls">{for unfolded}</ol>
            if others > 0 {
                <details>
                    <summary>{format!("{others} more, with less stall or none")}</summary>
                    <ol>{for folded}</ol>
                </details>
            }
        </details>
    }
}

/// A bar of where the cycles go, with its legend. A share's place decides its colour.
fn time(shares: &[Share]) -> Html {
    let parts = || shares.iter().enumerate().filter(|(_, share)| share.amount > 0);
    let bar =
        parts().map(|(at, share)| html!(<i class={format!("share-{at}")} style={format!("flex:{}", share.amount)} />));
    let legend = parts().map(
        |(at, share)| html!(<span class={format!("share-{at}")}>{format!("{} {}", share.amount, share.name)}</span>),
    );
    html! { <><div class="shares" aria-hidden="true">{for bar}</div><p class="legend">{for legend}</p></> }
}

fn ranked(wait: &LoopWait, cycles: u64, selected: Option<RowKey>) -> Html {
    let key = wait.row.key;
    html! {
        <li aria-current={(selected == Some(key)).to_string()}>
            <b title="Cycles of stall in each trip" style={format!("--part:{}%", 100 * wait.stall / cycles.max(1))}>{wait.stall}</b>
            <div>
                <button class="row-link" title="Say why it is there" onclick={move |_| state::select(key)}>
                    <code>{&wait.text}</code>{place(&wait.row)}
                </button>
                <p>{text(&wait.cause)}</p>
                if let Some(advice) = &wait.advice { <p class="advice"><b>{"Try: "}</b>{text(advice)}</p> }
            </div>
        </li>
    }
}
