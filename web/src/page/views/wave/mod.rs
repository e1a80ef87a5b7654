//! The wave stepper: a wave's walk through the code, or that of two, with their counters drawn as queues.

mod queues;
mod timeline;

use std::cell::RefCell;

use mirx_core::explore::{RowKey, Severity, Wave, WaveRow};
use mirx_web::queries::{Document, Replay, WaveAt};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::state::{self, State, engine, use_page, use_query};
use crate::widgets::document::text;
use crate::widgets::{Icon, icon, severity_icon, tab, tokens};

/// The keys of this view in a permalink: the moves, and whether the wave runs the input rather than the result.
const SCRIPT: &str = "wave";
const IN_INPUT: &str = "wave-in";

thread_local! {
    /// What the view does with a key, while it is shown.
    static KEYS: RefCell<Callback<KeyboardEvent>> = RefCell::default();
}

/// Lets a key move the wave, wherever the focus is.
pub fn wave_key(event: &KeyboardEvent) {
    KEYS.with_borrow(Callback::clone).emit(event.clone());
}

/// Drops the moves, which were made in another text or function.
pub fn restart_wave(document: &mut Document) {
    document.view.set(SCRIPT, None);
}

fn wave_at(state: &State) -> WaveAt {
    WaveAt { after: !state.flag(IN_INPUT), script: state.view(SCRIPT).unwrap_or_default().to_owned() }
}

fn go_to(script: &str) {
    state::set_view(SCRIPT, Some(script).filter(|script| !script.is_empty()));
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
                state::set_view("view", Some("wave"));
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
    let listing = use_node_ref();
    use_effect_with((listing.clone(), answer.clone()), |(listing, _)| keep_place_in_view(listing));
    use_effect_with((), |()| || drop(KEYS.take()));
    let Some(wave) = answer.as_deref().and_then(Option::as_ref) else {
        return html!(<p class="caption">{"There is no function for a wave to run."}</p>);
    };

    let (back, step) = (wave.back.clone(), wave.step.clone());
    KEYS.set(Callback::from(move |event: KeyboardEvent| {
        let script = match &*event.key() {
            "ArrowLeft" => &back,
            "ArrowRight" => &step,
            _ => &None,
        };
        if let Some(script) = script {
            event.prevent_default();
            go_to(script);
        }
    }));
    let onkeydown = |event: KeyboardEvent| wave_key(&event);
    let has_passes = page.report().passes.iter().any(|pass| pass.enabled);
    let version = |label: &'static str, after: bool| {
        tab(label.into(), at.after == after, Callback::from(move |_| start_in(after, "")))
    };
    html! {
        <div class="wave">
            <div class="wave-controls" role="group" aria-label="Wave" {onkeydown}>
                {controls(wave)}
                if has_passes { <span class="versions">{version("Result", true)}{version("As written", false)}</span> }
            </div>
            <div class={classes!("wave-status", wave.is_stalled.then_some("stalled"))} role="status">
                {for wave.collisions.iter().map(|(severity, race)| html!(<p class="race">{severity_icon(*severity)}<span>{text(race)}</span></p>))}
                <p>{text(&wave.status)}</p>
            </div>
            <ol class="wave-code" ref={listing} tabindex="0" aria-label="Code" {onkeydown}>
                {for wave.listing.iter().map(|row| listed(row, wave.is_stalled))}
            </ol>
            <div class="wave-state">
                {queues::queues(wave)}
                <timeline::TimelinePanel {at} />
            </div>
        </div>
    }
}

fn controls(wave: &Wave) -> Html {
    // A button that is merely at its limit keeps the keyboard's focus, which a disabled one would lose.
    let button = |class: &'static str, content: Html, title: &'static str, script: Option<&str>| {
        let script = script.map(str::to_owned);
        let is_off = script.is_none().to_string();
        let onclick = move |_| script.iter().for_each(|script| go_to(script));
        html! { <button {class} {title} aria-disabled={is_off} {onclick}>{content}</button> }
    };
    let labelled = |shape, label: &str| html!(<>{icon(shape)}{label}</>);
    let step = if wave.is_stalled && wave.step.is_some() { "Finish the oldest" } else { "Step" };
    let pick = |(number, script): (u32, &String)| {
        let script = script.clone();
        tab(format!("Wave {number}").into(), number == wave.number, Callback::from(move |_| go_to(&script)))
    };
    html! {
        <>
            {button("quiet", labelled(Icon::First, "Restart"), "Back to the start", wave.back.as_ref().map(|_| ""))}
            {button("quiet", labelled(Icon::Previous, "Back"), "Undo the last move (←)", wave.back.as_deref())}
            if wave.ways.is_empty() {
                {button(if wave.step.is_some() { "primary" } else { "" }, labelled(Icon::Next, step), "One move (→)", wave.step.as_deref())}
                {button("quiet", labelled(Icon::Last, "Run"), "On to the next stall, race or branch", wave.run.as_deref())}
            }
            {for wave.ways.iter().map(|(block, script)| button("primary", html!(format!("Go to {block}")), "Take this way", Some(script)))}
            if let Some(script) = &wave.second_wave {
                {button("quiet", "Add a wave".into(), "A second wave, which meets this one at barriers. Goes back to before the first barrier", Some(script))}
            }
            {for (0..).zip(&wave.waves).map(pick)}
        </>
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
