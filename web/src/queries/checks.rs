//! CHECK lines, and patches.

use mirx_core::explore::{CheckLine, Explorer, Review};
use serde::{Deserialize, Serialize};

use crate::Query;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ReviewPatch;

impl Query for ReviewPatch {
    type Answer = Option<Review>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.review().cloned()
    }
}

/// Those of the first text and of the second.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckLines;

impl Query for CheckLines {
    type Answer = [Vec<CheckLine>; 2];

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.check_lines()
    }
}

/// The function whose output the CHECK line at this line met.
#[derive(Serialize, Deserialize)]
pub struct CheckedFunction(pub u32);

impl Query for CheckedFunction {
    type Answer = Option<String>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.function_checked_at(self.0)
    }
}
