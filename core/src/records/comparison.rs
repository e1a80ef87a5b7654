//! How two texts differ in their waits.

use serde::{Deserialize, Serialize};

use super::{RowRef, Section, Severity};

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

/// What a comparison of two texts leads with, for the function that is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How many waits changed, from which pass on, and what the audit says of each side.
    pub summary: Section,
    /// In the order of the code: first those for memory, then the nops and the waits for the ALUs.
    pub waits: Vec<WaitChange>,
    /// Of two logs, the [`Pass::id`](super::Pass::id) after which the waits first differ.
    pub first_difference: Option<String>,
    /// Of two logs, each pass after which they compare otherwise than before it.
    pub passes: Vec<ComparedPass>,
}

/// A wait, or several in a row, that the two texts do not have alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaitChange {
    /// Its explanation covers both sides.
    pub row: RowRef,
    /// Of the second text.
    pub strictness: Strictness,
    /// What each text waits for, as in `vmcnt(1)` or `no wait`.
    pub counts: [String; 2],
    /// Its line in each text.
    pub lines: [Option<u32>; 2],
    /// The opcode of the instruction that follows it.
    pub next: Option<String>,
    /// For each text, the audit's worst error or warning that a wait here could mend.
    pub faults: [Option<Severity>; 2],
}

/// How two logs compare after one pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComparedPass {
    /// Its [`Pass::id`](super::Pass::id).
    pub id: String,
    /// Such as "2 waits are stricter".
    pub outcome: String,
}
