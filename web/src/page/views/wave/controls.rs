//! The wave's buttons and keys.

use mirx_core::explore::Wave;
use yew::prelude::*;

use super::moves::{Move, go_to, is_behind, make};
use crate::browser::closest;
use crate::state::State;
use crate::widgets::{Icon, icon, speed_picker, tab};

/// Lets a key move the wave, wherever the focus is.
pub fn wave_key(event: &KeyboardEvent) {
    let is_taken = event.default_prevented() || event.alt_key() || event.ctrl_key() || event.meta_key();
    let wanted = match &*event.key() {
        _ if is_taken => return,
        "PageUp" => Move::Back,
        "PageDown" => Move::Forward,
        // A field has its own use for the other keys.
        _ if closest(event, "input, select").is_some() => return,
        "ArrowLeft" => Move::Back,
        "ArrowRight" => Move::Forward,
        "Home" => Move::Restart,
        " " if closest(event, "button, summary").is_none() => Move::PlayOrPause,
        _ => return,
    };
    event.prevent_default();
    // A key that is held down must not run on after it is let go.
    if !(event.repeat() && is_behind()) {
        make(wanted);
    }
}

/// A button that is merely at its limit keeps the keyboard's focus, which a disabled one would lose.
fn control(
    class: &'static str,
    content: Html,
    title: &'static str,
    is_off: bool,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! { <button {class} {title} aria-disabled={is_off.to_string()} {onclick}>{content}</button> }
}

/// A button that leads to a script, and is off without one.
pub fn button(class: &'static str, content: Html, title: &'static str, script: Option<&str>) -> Html {
    let script = script.map(str::to_owned);
    control(
        class,
        content,
        title,
        script.is_none(),
        Callback::from(move |_| script.iter().for_each(|script| go_to(script))),
    )
}

pub fn controls(state: &State, wave: &Wave) -> Html {
    let mover = |class, shape, label: &str, title, wanted: Move| {
        let content = html!(<>{icon(shape)}<span>{label}</span></>);
        control(class, content, title, wanted.script(wave).is_none(), Callback::from(move |_| make(wanted)))
    };
    let (step, step_class) = match (wave.step.is_some(), wave.play.is_some()) {
        (true, true) => (if wave.is_stalled { "Finish the oldest" } else { "Step" }, "step primary"),
        _ => ("Step", "step"),
    };
    let (shape, play) = if state.is_wave_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    let pick = |(number, script): (u32, &String)| {
        let script = script.clone();
        tab(format!("Wave {number}").into(), number == wave.number, Callback::from(move |_| go_to(&script)))
    };
    html! {
        <>
            {mover("quiet terse", Icon::First, "Restart", "Back to the start (Home)", Move::Restart)}
            {mover("quiet terse", Icon::Previous, "Back", "Undo the last move (←)", Move::Back)}
            {mover("quiet", shape, play, "Step by itself, up to a race or a choice (Space)", Move::PlayOrPause)}
            {speed_picker(state)}
            {mover("quiet", Icon::Last, "Run", "On to the next stall, race or choice", Move::Run)}
            {mover(step_class, Icon::Next, step, "One move (→)", Move::Step)}
            if let Some(script) = &wave.second_wave {
                {button("quiet", "Add a wave".into(), "The workgroup's second wave. Goes back to before the first barrier", Some(script))}
            }
            {for (0..).zip(&wave.waves).map(pick)}
        </>
    }
}

/// The ways at a branch. If its values give one, the others are only offered.
pub fn ways(wave: &Wave) -> Html {
    let way = |(block, script): &(String, String)| match wave.step {
        Some(_) => {
            button("link", html!(format!("Go to {block} anyway")), "Send the wave against its values", Some(script))
        }
        None => button("wave-choice", html!(format!("Go to {block}")), "Take this way", Some(script)),
    };
    wave.ways.iter().map(way).collect()
}
