//! How much an expansion may come to.

use crate::syntax::{MAX_INPUT_BYTES, MAX_NESTING};

/// What a line of an expansion counts for at least, in bytes, since reading it costs much more than its text does.
pub const LINE_COST: usize = 32;

/// The most lines of code in one file, which is as many as an expansion may have.
pub const MAX_CODE_LINES: usize = MAX_INPUT_BYTES / LINE_COST;

/// After so many messages the text is taken to be something else than assembly.
pub const MAX_MESSAGES: usize = 100_000;

/// Once an expansion has counted for this much, the rest is tried out before any more of it is handed out.
pub const TRIAL_AFTER: usize = MAX_INPUT_BYTES / 16;

/// A limit that the expansion has passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Excess {
    Size,
    Depth,
    Lines,
    Messages,
}

impl Excess {
    pub fn message(self) -> String {
        match self {
            Self::Size => format!(
                "this expands to over {} MiB, counting each line as {LINE_COST} bytes or more; repeat less",
                MAX_INPUT_BYTES >> 20
            ),
            Self::Lines => {
                format!("this is past {MAX_CODE_LINES} lines of code; cut it down to the functions you need")
            }
            Self::Messages => format!(
                "reading stops here, after {MAX_MESSAGES} messages; check the GPU, and that the text is assembly"
            ),
            Self::Depth => format!(
                "macros and includes are nested more than {MAX_NESTING} levels deep here; does the recursion end?"
            ),
        }
    }
}
