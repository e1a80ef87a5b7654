//! Finding one's way in a long function: search, and the outline.

use serde::{Deserialize, Serialize};

use super::{Change, RowKey};

/// The rows to go through.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sought {
    /// The first of each run of changed rows.
    Changes,
    /// Those that have what the user typed.
    Text(String),
}

/// Where to go from a place. Each way leads round from one end to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    /// To the match at that place, or else to the next.
    Nearest,
    Next,
    Previous,
}

impl Direction {
    /// The index of the match to go to, among matches at these ascending places.
    pub fn choose(self, places: &[u32], from: Option<u32>) -> Option<usize> {
        let before = |from: u32| places.partition_point(|&place| place < from);
        let index = match (self, from) {
            (Self::Previous, from) => from.map_or(0, before) + places.len().checked_sub(1)?,
            (Self::Next, Some(from)) => before(from + 1),
            (_, from) => from.map_or(0, before),
        };
        index.checked_rem(places.len())
    }
}

/// One of the rows that were sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub row: RowKey,
    /// How many of them are above it.
    pub index: u32,
    pub count: u32,
}

/// A loop or a wait.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landmark {
    pub row: RowKey,
    /// Its line in the text. `None` if a pass inserted it.
    pub line: Option<u32>,
    pub change: Change,
    /// A loop's label, or what a wait waits for.
    pub label: String,
    /// A loop's size, or what a wait stands before.
    pub detail: String,
    /// How many other loops hold a loop. 0 for a wait.
    pub depth: u32,
}

/// The landmarks of a function, each kind from top to bottom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub loops: Vec<Landmark>,
    pub waits: Vec<Landmark>,
}

/// A virtual register that llc has given another number than the text does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Renumbered {
    /// As the diff has it: `%99`.
    pub shown: String,
    /// As the text has it: `%103`.
    pub written: String,
}
