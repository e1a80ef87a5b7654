//! The wave stepper, and its model of time.

use serde::{Deserialize, Serialize};

use super::{RowKey, Severity, Text, Token};

/// The wave that moves, after some moves. Moves are written as a *script*, which starts out empty; each thing that can be done
/// next comes with the script that does it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wave {
    /// The code round the wave's place.
    pub listing: Vec<WaveRow>,
    /// What has just happened, and what holds the wave up.
    pub status: Text,
    pub is_stalled: bool,
    /// The instruction at which a counter holds it.
    pub stalled_at: Option<RowKey>,
    /// `None` if the function does nothing with masks.
    pub lanes: Option<WaveLanes>,
    pub queues: Vec<WaveQueue>,
    /// The registers that operations in flight have yet to write.
    pub unwritten: Vec<String>,
    /// What the last move touched too early.
    pub collisions: Vec<(Severity, Text)>,
    /// Whether one of those is worth stopping for.
    pub has_new_race: bool,
    pub moves: u32,
    pub back: Option<String>,
    pub step: Option<String>,
    /// Steps on to the next stall, race or choice.
    pub run: Option<String>,
    /// What playing does next: a step, or a turn of the other wave. `None` where there is a choice to make.
    pub play: Option<String>,
    /// At a branch: each block that may follow, and the script that goes there. If the way is known, `step` takes it,
    /// and these are the others.
    pub ways: Vec<(String, String)>,
    /// With one wave, in a function that has a barrier or masks made of ids: the script that starts a second.
    pub second_wave: Option<String>,
    /// With two waves: the script that picks each.
    pub waves: Vec<String>,
    /// Which of those this is.
    pub number: u32,
    /// The counters of the other one that have something in flight.
    pub other_queues: Vec<WaveQueue>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaveLanes {
    /// 32 or 64.
    pub count: u32,
    /// What is taken for granted of the wave's start, while it is there.
    pub start: Option<Text>,
    /// `exec` comes first.
    pub masks: Vec<WaveMask>,
    /// That of the other wave.
    pub other_exec: Option<WaveMask>,
    pub choice: Option<LaneChoice>,
}

/// Each field has a bit for each lane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaveMask {
    pub name: String,
    pub on: u64,
    pub unknown: u64,
    /// What the last instruction changed.
    pub changed: u64,
    /// "lanes 0–15"
    pub description: String,
}

/// Lanes of a mask that are not known, and may be picked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaneChoice {
    /// The name of the mask.
    pub mask: String,
    pub open: u64,
    /// All of them are on, or none.
    pub is_uniform: bool,
    /// Without a pick, `exec` will not be known.
    pub steers: bool,
    /// It lacks only the lanes.
    pub(crate) script: String,
}

impl LaneChoice {
    /// The script that turns these of the open lanes on, and the others off.
    pub fn pick(&self, lanes: u64) -> String {
        format!("{}p{}", self.script, lanes & self.open)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaveRow {
    pub line: Option<u32>,
    pub is_label: bool,
    /// A register that is not yet written is marked as [`Token::changed`].
    pub tokens: Vec<Token>,
    /// A wait's immediate, decoded.
    pub wait: Option<String>,
    pub is_next: bool,
    pub is_in_flight: bool,
    pub has_raced: bool,
    /// What the other wave has to do with the row: "wave 0 is here".
    pub other_wave: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaveQueue {
    pub counter: String,
    /// How far the next instruction needs it to drain.
    pub limit: Option<u32>,
    pub in_order: bool,
    /// Oldest first.
    pub operations: Vec<WaveOperation>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaveOperation {
    /// Stays the same while it is in flight.
    pub key: u32,
    /// The register that it writes, or else its opcode.
    pub label: String,
    pub opcode: String,
    /// `None` stands for all that the caller may have left in flight.
    pub line: Option<u32>,
    /// The script that finishes it now. `None` while an older one must finish first.
    pub finish: Option<String>,
}

/// The modelled time of one version of the function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timeline {
    /// Whether it is of the passes' result.
    pub is_after: bool,
    /// What [`Latencies::issue`](super::Latencies::issue) came to.
    pub issue: u16,
    pub cycles: u64,
    pub stalled: u64,
    /// Whether there are too many spans, so that the later ones are left out. The figures count all.
    pub is_cut: bool,
    pub spans: Vec<TimeSpan>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TimeSpan {
    pub activity: Activity,
    pub start: u64,
    pub end: u64,
    /// Operations that overlap are on different tracks, counted from 1. The wave's own is 0.
    pub track: u32,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    InFlight,
    Stalled,
    /// The wave would have to stall here, but no wait tells it to.
    MissingWait,
}
