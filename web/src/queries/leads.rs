//! What stands above the diff: the waits that two texts differ in, and the way of a variable.

use mirx_core::explore::{Comparison, Explorer, Frame, VariableTrail};
use serde::{Deserialize, Serialize};

use crate::Query;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CompareWaits;

impl Query for CompareWaits {
    type Answer = Option<Comparison>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.comparison(Frame::default())
    }
}

/// The variables of the function, and the trail of the one with this name.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Variables(pub Option<String>);

impl Query for Variables {
    type Answer = (Vec<String>, Option<VariableTrail>);

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        (explorer.variables(), self.0.and_then(|name| explorer.follow_variable(Frame::default(), &name)))
    }
}
