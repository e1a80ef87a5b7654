//! What the player shows of one step.

use mirx_core::explore::{Explorer, Frame, StepScenes};
use serde::{Deserialize, Serialize};

use crate::Query;

#[derive(Serialize, Deserialize)]
pub struct Scenes(pub u32, pub Frame);

impl Query for Scenes {
    type Answer = Option<StepScenes>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.scenes(self.0, self.1)
    }
}
