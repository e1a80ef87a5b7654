//! Where a variable of the source is, pass by pass.

use serde::{Deserialize, Serialize};

use super::{RowRef, Section};

/// One variable, followed through all passes on machine code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VariableTrail {
    /// Which pass dropped it and how, or where it is in the end.
    pub summary: Section,
    /// The [`Pass::id`](super::Pass::id) after which it never has a location again. `None` if it keeps one, or never
    /// had one.
    pub dropped_by: Option<String>,
    /// In the order of the passes.
    pub stretches: Vec<Stretch>,
    /// Its debug values in the diff that is shown, from top to bottom.
    pub values: Vec<RowRef>,
}

/// Some passes in a row that leave a variable in the same places.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stretch {
    /// The [`Pass::id`](super::Pass::id) of the first. `None` is the input.
    pub pass: Option<String>,
    /// How many passes follow that one.
    pub later_passes: u32,
    /// Whether a debugger could find the variable.
    pub presence: Presence,
    /// Such as `%4, 0`, `$vgpr1 (1 of 2 values)` or `no location`.
    pub locations: String,
    /// A line of the input, in this stretch, with one of its debug values: one that lacks a location, if any does.
    pub line: Option<u32>,
}

/// Whether a variable has a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Presence {
    /// Each of its debug values has one.
    Located,
    /// Some of them do.
    Partly,
    /// None does, or it has none.
    Lost,
    /// The register allocator has taken all debug values out of the code, to put them back at its end.
    SetAside,
}
