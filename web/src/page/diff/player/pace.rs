//! How long a scene stays.

use mirx_core::explore::{Change, SceneKind};

use super::playback::Moment;
use crate::state::speed::Speed;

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

/// For the style sheet, whose times are multiples of `--beat`.
pub fn style(speed: Speed) -> String {
    format!("--beat:{}ms", speed.scale(BEAT_MS))
}
