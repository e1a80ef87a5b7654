//! How long a scene stays, and the user's choice of speed.

use mirx_core::explore::{Change, SceneKind};
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::playback::Moment;
use crate::browser::local_storage;

const SPEEDS: [&str; 5] = ["0.5", "1", "2", "4", "8"];
const STORAGE_KEY: &str = "mirx-speed";

/// How many times as fast as normal.
#[derive(Clone, Copy, PartialEq)]
pub struct Speed(&'static str);

impl Speed {
    fn named(name: Option<String>) -> Self {
        Self(SPEEDS.into_iter().find(|&speed| name.as_deref() == Some(speed)).unwrap_or("1"))
    }

    /// The one that the user chose last.
    pub fn stored() -> Self {
        Self::named(local_storage().and_then(|storage| storage.get_item(STORAGE_KEY).ok()?))
    }

    pub fn scale(self, milliseconds: u32) -> u32 {
        let halves = self.0.parse().map_or(1, |times: u32| 2 * times);
        2 * milliseconds / halves
    }

    /// For the style sheet, whose times are multiples of `--beat`.
    pub fn style(self) -> String {
        format!("--beat:{}ms", self.scale(BEAT_MS))
    }
}

/// How long the pointer takes from one row to the next.
pub const BEAT_MS: u32 = 300;

/// At normal speed. Without a scene, it is the pause on the input.
pub fn duration_ms(moment: Option<&Moment>) -> u32 {
    let Some(moment) = moment else { return 600 };
    match moment.scene().kind {
        _ if moment.is_repeat && moment.scene().queues.is_empty() => 600,
        SceneKind::Issue => 1100,
        SceneKind::Edit if moment.step.change == Change::Same => 1000,
        SceneKind::Drain => 1500,
        _ if moment.is_repeat => 1500,
        SceneKind::Arrival | SceneKind::Cause | SceneKind::Edit => 2100,
    }
}

pub fn picker(speed: &UseStateHandle<Speed>) -> Html {
    let setter = speed.setter();
    let onchange = move |event: Event| {
        let chosen = Speed::named(Some(event.target_unchecked_into::<HtmlSelectElement>().value()));
        local_storage().iter().for_each(|storage| _ = storage.set_item(STORAGE_KEY, chosen.0));
        setter.set(chosen);
    };
    html! {
        <select aria-label="Speed" title="Speed" {onchange}>
            for name in SPEEDS { <option value={name} selected={name == speed.0}>{name}{"×"}</option> }
        </select>
    }
}
