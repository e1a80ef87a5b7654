//! The record of what a pass did and decided. The diff, the animation and the explanations are read off it.

use super::InstId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Insert,
    Remove,
    Move,
    Rewrite,
    /// A decision that changes nothing, such as a scheduler's pick or what stopped a removal.
    Note,
}

#[derive(Clone, Debug)]
pub struct Entry<R> {
    pub inst: InstId,
    pub action: Action,
    pub reason: R,
}

/// Entries in the order in which they happened. An instruction can have several; its net change is the
/// difference between the function before the pass and after it.
pub type Log<R> = Vec<Entry<R>>;
