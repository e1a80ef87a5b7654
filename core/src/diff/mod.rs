//! The animated diff, for any code that is a list of keyed rows.
//!
//! A run of passes gives a series of versions. They are merged into one list of *slots*: each is a place where a
//! row stands during a range of steps. An inserted row's slot opens at its step, and a moved row has a slot that
//! closes and another that opens. The frame at any step is then a filter of that list, with no replay.

mod builder;
mod frames;
mod groups;
mod layout;
mod matching;
mod moves;
mod renaming;
mod sequence;
mod stall;
mod tokens;
mod waits;

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::builder::Builder;
pub use self::frames::{Line, Versions};
pub use self::groups::{Group, Written};
pub use self::matching::{TextRow, match_rows, match_strangers};
pub use self::moves::staying;
pub use self::renaming::renamed;
pub use self::sequence::common_subsequence;
pub use self::stall::Stall;
pub use self::tokens::{Language, essential_tokens, opcode, pieces, tokens};
pub use self::waits::{ChangedWait, Role, changed_waits};
use crate::records::{Change, Counts, RowKey, RowKind};

/// A row's place in one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub key: RowKey,
    pub kind: RowKind,
}

/// What a pass did, beyond what the two orders show.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// Rows whose text changed in more than liveness flags.
    pub rewritten: Vec<RowKey>,
    /// Rows that the pass says it moved. Where either of two could count as moved, these do.
    pub moved: Vec<RowKey>,
    /// The order to play changes in. Those that it leaves out follow, from top to bottom.
    pub order: Vec<RowKey>,
    /// Whether each row in `order` is a step even if it does not change, as a scheduler's pick is.
    pub are_picks: bool,
}

/// Something that happens to a row.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub key: RowKey,
    stage: u32,
    pub step: u32,
    pub change: Change,
}

impl Event {
    /// The pass: it leads from this version to the next.
    pub fn stage(&self) -> usize {
        self.stage as usize
    }
}

#[derive(Clone, Copy)]
struct Slot {
    entry: Entry,
    /// The row's [number](Diff::number).
    row: u32,
    from: u32,
    until: u32,
}

#[derive(Default)]
pub struct Diff {
    slots: Vec<Slot>,
    numbers: FxHashMap<RowKey, u32>,
    /// By number, each row's changes in order.
    histories: Vec<SmallVec<[Event; 1]>>,
    steps: Vec<Event>,
    /// For each stage, how many steps have been played by its end.
    stage_ends: Vec<u32>,
    stage_counts: Vec<Counts>,
    groups: OnceCell<groups::Groups>,
    /// Whether a group is open, for those that the reader has opened or closed.
    chosen: RefCell<FxHashMap<usize, bool>>,
    /// The numbers of the rows that the reader went to while a fold hid them.
    unfolded: RefCell<FxHashSet<usize>>,
    cache: RefCell<layout::Layout>,
}

impl Diff {
    /// Rows are numbered from 0 as they first appear, so that tables about them are plain lists.
    pub fn number(&self, key: RowKey) -> Option<usize> {
        self.numbers.get(&key).map(|&row| row as usize)
    }

    pub fn row_count(&self) -> usize {
        self.histories.len()
    }

    pub fn steps(&self) -> &[Event] {
        &self.steps
    }

    pub fn history(&self, key: RowKey) -> &[Event] {
        self.number(key).map_or(&[], |row| &self.histories[row])
    }

    /// Every row of every version with its number, from top to bottom. A row that moves comes once for each place.
    pub fn entries(&self) -> impl Iterator<Item = (Entry, usize)> {
        self.slots.iter().map(|slot| (slot.entry, slot.row()))
    }

    pub fn stage_counts(&self) -> &[Counts] {
        &self.stage_counts
    }

    /// The changes that the last frame shows.
    pub fn counts(&self) -> Counts {
        let end = self.steps.len() as u32;
        let shown = self.slots.iter().filter(|slot| slot.is_open_at(end));
        count(shown.map(|slot| (slot.entry, net_change(&self.histories[slot.row()]))))
    }
}

impl Slot {
    fn row(&self) -> usize {
        self.row as usize
    }

    fn is_open_at(&self, step: u32) -> bool {
        (self.from..self.until).contains(&step)
    }
}

/// What a row's events add up to.
fn net_change(events: &[Event]) -> Change {
    let ranked = [Change::Removed, Change::Inserted, Change::Moved, Change::Rewritten];
    ranked.into_iter().find(|&change| events.iter().any(|event| event.change == change)).unwrap_or_default()
}

fn count(changes: impl Iterator<Item = (Entry, Change)>) -> Counts {
    let mut counts = Counts::default();
    let is_counted = |(entry, _): &(Entry, Change)| matches!(entry.kind, RowKind::Instruction | RowKind::Debug);
    changes.filter(is_counted).for_each(|(_, change)| counts.add(change));
    counts
}

#[cfg(test)]
mod tests;
