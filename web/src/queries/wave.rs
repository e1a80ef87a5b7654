//! The wave stepper.

use mirx_core::explore::{Explorer, Latencies, RowKey, Timeline, Wave};
use serde::{Deserialize, Serialize};

use crate::Query;

/// A wave in the passes' result, or in the input, after the moves of a script.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct WaveAt {
    pub after: bool,
    pub script: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Stepped {
    /// What was asked.
    pub at: WaveAt,
    /// `None` if there is no function to run.
    pub wave: Option<Wave>,
}

impl Query for WaveAt {
    type Answer = Stepped;

    fn answer(self, explorer: &mut Explorer) -> Stepped {
        Stepped { wave: explorer.wave(self.after, &self.script), at: self }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Timelines(pub WaveAt, pub Latencies);

impl Query for Timelines {
    type Answer = Vec<Timeline>;

    fn answer(self, explorer: &mut Explorer) -> Vec<Timeline> {
        explorer.timelines(self.0.after, &self.0.script, self.1)
    }
}

/// The script that makes the race at a row happen.
#[derive(Serialize, Deserialize)]
pub struct Replay {
    pub after: bool,
    pub row: RowKey,
}

impl Query for Replay {
    type Answer = Option<String>;

    fn answer(self, explorer: &mut Explorer) -> Option<String> {
        explorer.replay(self.after, self.row)
    }
}
