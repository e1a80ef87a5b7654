//! The animated diff, for any code that is a list of keyed rows.
//!
//! A run of passes gives a series of versions. They are merged into one list of *slots*: each is a place where a
//! row stands during a range of steps. An inserted row's slot opens at its step, and a moved row has a slot that
//! closes and another that opens. The frame at any step is then a filter of that list, with no replay.

mod frames;
mod matching;
mod moves;
mod sequence;
mod tokens;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::frames::{Line, Versions};
pub use self::matching::{TextRow, match_rows};
pub use self::sequence::common_subsequence;
pub use self::tokens::{Language, opcode, pieces, tokens};
use super::{Change, Counts, RowKey, RowKind};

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
    pub rewritten: FxHashSet<RowKey>,
    /// Rows that the pass says it moved. Where either of two could count as moved, these do.
    pub moved: FxHashSet<RowKey>,
    /// The order to play changes in. Those that it leaves out follow, from top to bottom.
    pub order: Vec<RowKey>,
    /// Whether each row in `order` is a step even if it does not change, as a scheduler's pick is.
    pub are_picks: bool,
}

/// Something that happens to a row.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub key: RowKey,
    /// The pass: it leads from this version to the next.
    pub stage: usize,
    pub step: u32,
    pub change: Change,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    entry: Entry,
    from: u32,
    until: u32,
    /// Whether it is in the newest version, and so not a removed row or a place that was left.
    current: bool,
}

#[derive(Debug, Default)]
pub struct Diff {
    slots: Vec<Slot>,
    /// Each row's changes, in order.
    history: FxHashMap<RowKey, SmallVec<[Event; 1]>>,
    steps: Vec<Event>,
    /// For each stage, how many steps have been played by its end.
    stage_ends: Vec<u32>,
    stage_counts: Vec<Counts>,
    cache: RefCell<frames::Cache>,
}

impl Diff {
    pub fn new(first: &[Entry]) -> Self {
        let slots = first.iter().map(|&entry| Slot { entry, from: 0, until: u32::MAX, current: true }).collect();
        Self { slots, ..Self::default() }
    }

    /// Adds a pass that changed nothing.
    pub fn push_unchanged(&mut self) {
        self.stage_ends.push(self.steps.len() as u32);
        self.stage_counts.push(Counts::default());
    }

    /// Adds a pass, given the version that it made.
    pub fn push(&mut self, after: &[Entry], edits: &Edits) {
        let before: Vec<_> = self.slots.iter().filter(|slot| slot.current).map(|slot| slot.entry).collect();
        let old_index: FxHashMap<_, _> = before.iter().enumerate().map(|(at, entry)| (entry.key, at)).collect();
        let origin: Vec<_> = after.iter().map(|entry| old_index.get(&entry.key).copied()).collect();
        let weight = |at: usize| moves::weight(after[at].kind) - u64::from(edits.moved.contains(&after[at].key));
        let stays = moves::staying(&origin, weight);
        let changes = changes(&before, after, &origin, &stays, &edits.rewritten);
        let events = self.add_steps(&changes, after, edits);

        let mut arriving = after.iter().zip(&stays);
        let mut slots = Vec::with_capacity(self.slots.len() + changes.len());
        let open = |(&entry, _): (&Entry, &bool)| Slot {
            entry,
            from: events[&entry.key].step,
            until: u32::MAX,
            current: true,
        };
        for mut slot in std::mem::take(&mut self.slots) {
            if slot.current {
                match events.get(&slot.entry.key) {
                    Some(event) if event.change == Change::Moved => (slot.until, slot.current) = (event.step, false),
                    Some(event) if event.change == Change::Removed => slot.current = false,
                    _ => slots.extend(arriving.by_ref().take_while(|&(_, &stays)| !stays).map(open)),
                }
            }
            slots.push(slot);
        }
        slots.extend(arriving.map(open));
        self.slots = slots;

        for (key, event) in events {
            self.history.entry(key).or_default().push(event);
        }
        self.stage_ends.push(self.steps.len() as u32);
        self.stage_counts.push(count(changes.into_iter()));
    }

    /// Gives each change its step.
    fn add_steps(&mut self, changes: &[(Entry, Change)], after: &[Entry], edits: &Edits) -> FxHashMap<RowKey, Event> {
        let stage = self.stage_ends.len();
        let change_of: FxHashMap<_, _> = changes.iter().map(|&(entry, change)| (entry.key, change)).collect();
        let is_moved = |key| change_of.get(&key) == Some(&Change::Moved);
        let riders: FxHashMap<_, _> = (after.iter().zip(moves::anchors(after)))
            .filter_map(|(row, anchor)| Some((row.key, after[anchor?].key)))
            .filter(|&(row, anchor)| is_moved(row) && is_moved(anchor))
            .collect();

        let mut step_of = FxHashMap::default();
        let unordered = changes.iter().filter(|(entry, _)| entry.kind != RowKind::Detail).map(|(entry, _)| entry.key);
        for key in edits.order.iter().copied().chain(unordered) {
            let change = change_of.get(&key).copied().or(edits.are_picks.then_some(Change::Same));
            if let Some(change) = change.filter(|_| !riders.contains_key(&key) && !step_of.contains_key(&key)) {
                let step = self.steps.len() as u32 + 1;
                self.steps.push(Event { key, stage, step, change });
                step_of.insert(key, step);
            }
        }
        let event = |(&key, &change)| {
            let step = step_of.get(riders.get(&key).unwrap_or(&key)).copied().unwrap_or(self.steps.len() as u32);
            (key, Event { key, stage, step, change })
        };
        change_of.iter().map(event).collect()
    }

    /// Stops listing each row that was both inserted and removed, once the pass that removed it is over.
    pub fn forget_passing_rows(&mut self) {
        for slot in &mut self.slots {
            if let Some([first, .., last]) = self.history.get(&slot.entry.key).map(|events| events.as_slice())
                && (first.change, last.change) == (Change::Inserted, Change::Removed)
            {
                slot.until = slot.until.min(self.stage_ends[last.stage] + 1);
            }
        }
    }

    pub fn steps(&self) -> &[Event] {
        &self.steps
    }

    pub fn history(&self, key: RowKey) -> &[Event] {
        self.history.get(&key).map_or(&[], |events| events)
    }

    /// Every row of every version, from top to bottom. A row that moves comes once for each of its places.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.slots.iter().map(|slot| slot.entry)
    }

    pub fn stage_counts(&self) -> &[Counts] {
        &self.stage_counts
    }

    /// The changes that the last frame shows.
    pub fn counts(&self) -> Counts {
        let end = self.steps.len() as u32;
        let shown = self.slots.iter().filter(|slot| slot.is_open_at(end));
        count(shown.map(|slot| (slot.entry, net_change(self.history(slot.entry.key)))))
    }
}

impl Slot {
    fn is_open_at(&self, step: u32) -> bool {
        (self.from..self.until).contains(&step)
    }
}

/// The rows that change, from top to bottom.
fn changes(
    before: &[Entry],
    after: &[Entry],
    origin: &[Option<usize>],
    stays: &[bool],
    rewritten: &FxHashSet<RowKey>,
) -> Vec<(Entry, Change)> {
    let mut survives = vec![false; before.len()];
    origin.iter().flatten().for_each(|&old| survives[old] = true);
    let mut removed = (0..before.len()).filter(|&old| !survives[old]).peekable();
    let mut changes = Vec::new();
    for (new, &entry) in after.iter().enumerate() {
        if stays[new] {
            while let Some(old) = removed.next_if(|&old| Some(old) < origin[new]) {
                changes.push((before[old], Change::Removed));
            }
        }
        match origin[new] {
            None => changes.push((entry, Change::Inserted)),
            Some(_) if !stays[new] => changes.push((entry, Change::Moved)),
            Some(_) if rewritten.contains(&entry.key) => changes.push((entry, Change::Rewritten)),
            Some(_) => {}
        }
    }
    changes.extend(removed.map(|old| (before[old], Change::Removed)));
    changes
}

/// What a row's events add up to.
fn net_change(events: &[Event]) -> Change {
    let ranked = [Change::Removed, Change::Inserted, Change::Moved, Change::Rewritten];
    ranked.into_iter().find(|&change| events.iter().any(|event| event.change == change)).unwrap_or_default()
}

fn count(changes: impl Iterator<Item = (Entry, Change)>) -> Counts {
    let mut counts = Counts::default();
    for (_, change) in changes.filter(|(entry, _)| matches!(entry.kind, RowKind::Instruction | RowKind::Debug)) {
        match change {
            Change::Same => {}
            Change::Inserted => counts.inserted += 1,
            Change::Removed => counts.removed += 1,
            Change::Moved => counts.moved += 1,
            Change::Rewritten => counts.rewritten += 1,
        }
    }
    counts
}

#[cfg(test)]
mod tests;
