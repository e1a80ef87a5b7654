//! How the page tells one step of the diff: as a few scenes, of which one is the edit itself.

use serde::{Deserialize, Serialize};

use super::{Arrow, Change, RowKey, RowRef, Text};

/// One step, as it is played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepScenes {
    /// The row that the step is about.
    pub row: RowKey,
    pub change: Change,
    /// In the order of their kinds. Exactly one is a [`SceneKind::Edit`].
    pub scenes: Vec<Scene>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    pub kind: SceneKind,
    /// Where the pass is.
    pub row: RowRef,
    pub caption: Text,
    pub arrows: Vec<Arrow>,
    /// The other rows that take part.
    pub marks: Vec<RowRef>,
    pub queues: Vec<SceneQueue>,
}

/// Those before `Edit` show the frame before the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SceneKind {
    /// The pass takes up its walk, with what is already in flight.
    Arrival,
    /// Operations enter their queues.
    Issue,
    /// What calls for the edit.
    Cause,
    Edit,
    /// A wait takes effect.
    Drain,
}

/// The operations in flight on a counter, oldest first; or a ready list; or the wait states of a hazard.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneQueue {
    pub name: String,
    /// How many it holds at the end of the scene. `None` is any number.
    pub count: Option<u32>,
    /// Whether its operations may finish in any order. Known only at a wait.
    pub is_unordered: bool,
    pub entries: Vec<SceneEntry>,
    /// How many of the entries a wait drains.
    pub cut: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneEntry {
    /// `None` for what has no row, such as "12 more".
    pub row: Option<RowRef>,
    pub label: String,
    pub state: EntryState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryState {
    Enters,
    Stays,
    /// It is the operation that must finish.
    Needed,
    Picked,
    /// It is an instruction that cannot issue yet, or a wait state that is lacking.
    Pending,
    Leaves,
}

impl SceneKind {
    /// How many steps have been played in a scene of this kind of step `number`.
    pub fn played(self, number: u32) -> u32 {
        number - u32::from(self < Self::Edit)
    }
}
