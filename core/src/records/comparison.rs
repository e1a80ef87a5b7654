//! How two texts differ in their waits.

use serde::{Deserialize, Serialize};

/// How a wait compares with the one that it replaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strictness {
    /// Both wait for the same, however they are spelled.
    #[default]
    Same,
    /// It waits for all that the other did, and for more.
    Stricter,
    /// It waits for less.
    Weaker,
    /// It waits for more on one counter, and for less on another.
    Mixed,
}

/// Prints as `stricter`.
impl std::fmt::Display for Strictness {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Same => "the same",
            Self::Stricter => "stricter",
            Self::Weaker => "weaker",
            Self::Mixed => "stricter and weaker",
        })
    }
}
