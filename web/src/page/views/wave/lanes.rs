//! Each mask as a strip of lanes, from lane 0 on the left. A lane that is on is a full bar, one that is off a dash, and one
//! that is not known is hatched.

use mirx_core::explore::{Wave, WaveMask};
use yew::prelude::*;

use super::picker::Picker;
use crate::widgets::document::text;

/// The ruler numbers every so many lanes.
const GROUP: usize = 8;

pub fn lanes(wave: &Wave) -> Html {
    let Some(lanes) = &wave.lanes else { return html!() };
    let count = lanes.count;
    let other =
        lanes.other_exec.iter().map(|exec| strip(exec, format!("wave {} {}", 1 - wave.number, exec.name), count));
    let strips = lanes.masks.iter().map(|mask| strip(mask, mask.name.clone(), count)).chain(other);
    html! {
        <section class="wave-lanes" aria-label="Lanes">
            <div class="masks">
                <div class="mask ruler" aria-hidden="true">
                    <small>{"lane"}</small>
                    <div>{for (0..count).step_by(GROUP).map(|lane| html!(<small>{lane}</small>))}</div>
                </div>
                <>{for strips}</>
            </div>
            if let Some(start) = &lanes.start { <small>{text(start)}</small> }
            <>{for lanes.choice.clone().map(|choice| html!(<Picker key={wave.moves} {choice} {count} />))}</>
        </section>
    }
}

fn strip(mask: &WaveMask, name: String, count: u32) -> Html {
    let cell = |lane: u32| {
        let has = |lanes: u64, class| (lanes >> lane & 1 == 1).then_some(class);
        html!(<i class={classes!(has(mask.on, "on"), has(mask.unknown, "unknown"), has(mask.changed, "new"))} />)
    };
    let total = match (mask.on.count_ones(), mask.unknown) {
        (on, 0) => on.to_string(),
        (0, _) => "?".to_owned(),
        (on, _) => format!("{on}+?"),
    };
    let label = format!("{name}: {}", mask.description);
    html! {
        <div key={name.clone()} class={classes!("mask", (mask.changed != 0).then_some("new"))} role="img" aria-label={label.clone()} title={label}>
            <code>{name}</code>
            <div>{for (0..count).map(cell)}</div>
            <small>{total}</small>
        </div>
    }
}
