//! The wave stepper: a wave's walk through the code, or that of two, with their lanes, and their counters drawn as queues.

mod controls;
mod lanes;
mod moves;
mod picker;
mod queues;
mod timeline;

use mirx_core::explore::{RowKey, Severity, WaveRow};
use mirx_web::queries::{Replay, WaveAt};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use yew::prelude::*;

use self::moves::go_to;
use crate::browser::watch_size;
use crate::state::{self, State, WAVE_SCRIPT, engine, use_page, use_query};
use crate::widgets::document::text;
use crate::widgets::{severity_icon, tab, tokens};
pub use controls::wave_key;

/// The view's flag for a wave that runs the input rather than the result.
const IN_INPUT: &str = "wave-in";

fn wave_at(state: &State) -> WaveAt {
    WaveAt { after: !state.flag(IN_INPUT), script: state.view(WAVE_SCRIPT).unwrap_or_default().to_owned() }
}

fn start_in(after: bool, script: &str) {
    state::set_view(IN_INPUT, (!after).then_some("input"));
    go_to(script);
}

/// Opens the stepper at the moment at which the race of a finding happens.
pub fn replay(after: bool, row: RowKey) {
    spawn_local(async move {
        match engine::ask(Replay { after, row }).await.flatten() {
            Some(script) => {
                start_in(after, &script);
                state::set_view(state::VIEW, Some("wave"));
            }
            None => state::alert(Severity::Note, "The stepper found no run that shows this.".to_owned()),
        }
    });
}

#[component]
pub fn WaveView() -> Html {
    let page = use_page();
    let at = wave_at(&page);
    let answer = use_query(Some(at.clone()));
    let wave = answer.as_deref().and_then(|stepped| stepped.wave.as_ref());
    let listing = use_node_ref();
    use_effect_with((listing.clone(), answer.clone()), |(listing, answer)| {
        keep_place_in_view(listing);
        let next_move = answer.clone().and_then(moves::arrive);
        move || drop(next_move)
    });
    use_effect_with((listing.clone(), wave.is_some()), |(listing, _)| {
        let listing = listing.clone();
        watch_size(listing.cast(), Box::new(move || keep_place_in_view(&listing)))
    });
    use_effect_with((), |()| moves::leave);
    // Why explains the wait that holds the wave.
    use_effect_with(wave.and_then(|wave| wave.stalled_at), |row| row.iter().for_each(|&row| state::select(row)));
    let Some(wave) = wave else {
        return html!(if answer.is_some() { <p class="caption">{"There is no function for a wave to run."}</p> });
    };

    let has_passes = page.report().passes.iter().any(|pass| pass.enabled);
    let version = |label: &'static str, after: bool| {
        tab(label.into(), at.after == after, Callback::from(move |_| start_in(after, "")))
    };
    html! {
        <div class="wave" onkeydown={|event| wave_key(&event)}>
            <div class="wave-controls" role="group" aria-label="Wave">
                {controls::controls(&page, wave)}
                if has_passes { <span class="versions">{version("Result", true)}{version("As written", false)}</span> }
            </div>
            <div class={classes!("wave-status", wave.is_stalled.then_some("stalled"))}>
                <div role="status">
                    {for wave.collisions.iter().map(|(severity, race)| html!(<p class="race">{severity_icon(*severity)}<span>{text(race)}</span></p>))}
                    <p>{text(&wave.status)}</p>
                </div>
                {controls::ways(wave)}
            </div>
            <ol class="wave-code" ref={listing} tabindex="0" aria-label="Code">
                {for wave.listing.iter().map(|row| listed(row, wave.is_stalled))}
            </ol>
            {lanes::lanes(wave)}
            <div class="wave-state">
                {queues::queues(wave)}
                <timeline::TimelinePanel {at} />
            </div>
        </div>
    }
}

fn listed(row: &WaveRow, is_stalled: bool) -> Html {
    let class = classes!(
        row.is_label.then_some("label"),
        (row.is_next && is_stalled).then_some("stalled"),
        row.has_raced.then_some("raced"),
    );
    let note = [(row.has_raced, "race"), (row.is_next && is_stalled, "stalled"), (row.is_in_flight, "in flight")];
    html! {
        <li {class} aria-current={row.is_next.then_some("step")}>
            <span class="line" aria-hidden="true">{row.line}</span>
            <code>{tokens(&row.tokens)}</code>
            if let Some(wait) = &row.wait { <b>{wait}</b> }
            if let Some((_, note)) = note.into_iter().find(|(applies, _)| *applies) { <small>{note}</small> }
            if let Some(note) = &row.other_wave { <small>{format!("({note})")}</small> }
        </li>
    }
}

/// Scrolls the listing alone, and only when the wave's place nears its edge.
fn keep_place_in_view(listing: &NodeRef) {
    let Some(listing) = listing.cast::<HtmlElement>() else { return };
    let place = listing.query_selector(".raced, [aria-current]").ok().flatten();
    let Some(place) = place.map(wasm_bindgen::JsCast::unchecked_into::<HtmlElement>) else { return };
    let (top, height, margin) = (place.offset_top(), listing.client_height(), place.offset_height());
    if !(margin..height - 3 * margin).contains(&(top - listing.scroll_top())) {
        listing.set_scroll_top(top - height / 2);
    }
}
