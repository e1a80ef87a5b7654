//! The animated diff, for any code that is a list of keyed rows.
//!
//! A run of passes gives a series of versions. They are merged into one list of *slots*: each is a place where a
//! row stands during a range of steps. An inserted row's slot opens at its step, and a moved row has a slot that
//! closes and another that opens. The frame at any step is then a filter of that list, with no replay.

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

use rustc_hash::FxHashMap;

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
    /// The pass: it leads from this version to the next.
    pub stage: usize,
    pub step: u32,
    pub change: Change,
}

#[derive(Clone, Copy)]
struct Slot {
    entry: Entry,
    /// The row's [number](Diff::number).
    row: usize,
    from: u32,
    until: u32,
    /// Whether it is in the newest version, and so not a removed row or a place that was left.
    current: bool,
}

#[derive(Default)]
pub struct Diff {
    slots: Vec<Slot>,
    numbers: FxHashMap<RowKey, usize>,
    /// By number, each row's changes in order.
    histories: Vec<Vec<Event>>,
    steps: Vec<Event>,
    /// For each stage, how many steps have been played by its end.
    stage_ends: Vec<u32>,
    stage_counts: Vec<Counts>,
    groups: OnceCell<groups::Groups>,
    /// Whether a group is open, for those that the reader has opened or closed.
    chosen: RefCell<FxHashMap<usize, bool>>,
    /// The numbers of the rows that the reader went to while a fold hid them.
    unfolded: RefCell<std::collections::BTreeSet<usize>>,
    cache: RefCell<layout::Layout>,
}

/// What one pass does to one row.
#[derive(Clone, Copy, Default)]
struct Fate {
    /// Its index in the version before.
    origin: Option<usize>,
    is_said_to_move: bool,
    is_rewritten: bool,
    change: Change,
    /// For a debug row, the number of the instruction in whose step it moves.
    carrier: Option<usize>,
    step: Option<u32>,
}

/// Makes a [`Diff`], pass by pass.
pub type Builder = Diff;

impl Diff {
    pub fn finish(self) -> Self {
        self
    }

    pub fn new(first: &[Entry]) -> Self {
        let mut diff = Self::default();
        diff.slots = diff.slots_for(first);
        diff
    }

    /// Rows are numbered from 0 as they first appear, so that tables about them are plain lists.
    pub fn number(&self, key: RowKey) -> Option<usize> {
        self.numbers.get(&key).copied()
    }

    pub fn row_count(&self) -> usize {
        self.histories.len()
    }

    /// Slots that are open at every step. Rows that are new get their numbers.
    fn slots_for(&mut self, entries: &[Entry]) -> Vec<Slot> {
        self.numbers.reserve(entries.len().saturating_sub(self.numbers.len()));
        let slot = |&entry: &Entry| {
            let next = self.numbers.len();
            let row = *self.numbers.entry(entry.key).or_insert(next);
            Slot { entry, row, from: 0, until: u32::MAX, current: true }
        };
        let slots = entries.iter().map(slot).collect();
        self.histories.resize(self.numbers.len(), Vec::new());
        slots
    }

    /// Adds a pass that changed nothing.
    pub fn push_unchanged(&mut self) {
        self.stage_ends.push(self.steps.len() as u32);
        self.stage_counts.push(Counts::default());
    }

    /// Adds a pass, given the version that it made.
    pub fn push(&mut self, entries: &[Entry], edits: &Edits) {
        let before: Vec<_> = self.slots.iter().filter(|slot| slot.current).copied().collect();
        let after = self.slots_for(entries);
        let mut fates = vec![Fate::default(); self.row_count()];
        before.iter().enumerate().for_each(|(at, slot)| fates[slot.row].origin = Some(at));
        edits.moved.iter().filter_map(|&key| self.number(key)).for_each(|row| fates[row].is_said_to_move = true);
        edits.rewritten.iter().filter_map(|&key| self.number(key)).for_each(|row| fates[row].is_rewritten = true);

        let changed = find_changes(&before, &after, &mut fates);
        for (slot, anchor) in after.iter().zip(moves::anchors(entries)) {
            let moves = |row: usize| fates[row].change == Change::Moved;
            fates[slot.row].carrier = anchor.map(|at| after[at].row).filter(|&row| moves(row) && moves(slot.row));
        }
        self.add_steps(&changed, edits, &mut fates);
        self.merge(&after, &fates);
        self.stage_ends.push(self.steps.len() as u32);
        self.stage_counts.push(count(changed.iter().map(|slot| (slot.entry, fates[slot.row].change))));
    }

    /// Gives each change its step, and adds it to its row's history.
    fn add_steps(&mut self, changed: &[Slot], edits: &Edits, fates: &mut [Fate]) {
        let stage = self.stage_ends.len();
        let unordered = changed.iter().filter(|slot| slot.entry.kind != RowKind::Detail).map(|slot| slot.entry.key);
        for key in edits.order.iter().copied().chain(unordered) {
            let Some(row) = self.number(key) else { continue };
            let Fate { change, carrier, step, .. } = fates[row];
            if (change != Change::Same || edits.are_picks) && carrier.is_none() && step.is_none() {
                let step = self.steps.len() as u32 + 1;
                self.steps.push(Event { key, stage, step, change });
                fates[row].step = Some(step);
            }
        }
        for &Slot { entry, row, .. } in changed {
            let step = fates[fates[row].carrier.unwrap_or(row)].step.unwrap_or(self.steps.len() as u32);
            self.histories[row].push(Event { key: entry.key, stage, step, change: fates[row].change });
        }
    }

    /// Closes the slots that rows leave, and opens those that they arrive in.
    fn merge(&mut self, after: &[Slot], fates: &[Fate]) {
        let step = |slot: &Slot| self.histories[slot.row].last().map_or(0, |event| event.step);
        let is_new = |slot: &&Slot| matches!(fates[slot.row].change, Change::Inserted | Change::Moved);
        let open = |slot: &Slot| Slot { from: step(slot), ..*slot };
        let mut arriving = after.iter();
        let mut slots = Vec::with_capacity(self.slots.len() + after.iter().filter(is_new).count());
        for mut slot in std::mem::take(&mut self.slots) {
            match fates[slot.row].change {
                _ if !slot.current => {}
                Change::Moved => (slot.until, slot.current) = (step(&slot), false),
                Change::Removed => slot.current = false,
                // This also passes over the row's own place in `after`.
                _ => slots.extend(arriving.by_ref().take_while(is_new).map(open)),
            }
            slots.push(slot);
        }
        slots.extend(arriving.map(open));
        self.slots = slots;
    }

    /// Stops listing each row that was both inserted and removed, once the pass that removed it is over.
    pub fn forget_passing_rows(&mut self) {
        for slot in &mut self.slots {
            if let [first, .., last] = self.histories[slot.row].as_slice()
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
        self.number(key).map_or(&[], |row| &self.histories[row])
    }

    /// Every row of every version with its number, from top to bottom. A row that moves comes once for each place.
    pub fn entries(&self) -> impl Iterator<Item = (Entry, usize)> {
        self.slots.iter().map(|slot| (slot.entry, slot.row))
    }

    pub fn stage_counts(&self) -> &[Counts] {
        &self.stage_counts
    }

    /// The changes that the last frame shows.
    pub fn counts(&self) -> Counts {
        let end = self.steps.len() as u32;
        let shown = self.slots.iter().filter(|slot| slot.is_open_at(end));
        count(shown.map(|slot| (slot.entry, net_change(&self.histories[slot.row]))))
    }
}

impl Slot {
    fn is_open_at(&self, step: u32) -> bool {
        (self.from..self.until).contains(&step)
    }
}

/// Sets each row's change, and returns those that have one, from top to bottom.
fn find_changes(before: &[Slot], after: &[Slot], fates: &mut [Fate]) -> Vec<Slot> {
    let origin: Vec<_> = after.iter().map(|slot| fates[slot.row].origin).collect();
    let weight = |at: usize| moves::weight(after[at].entry.kind) - u64::from(fates[after[at].row].is_said_to_move);
    let stays = staying(&origin, &weight);

    let mut survives = vec![false; before.len()];
    origin.iter().flatten().for_each(|&old| survives[old] = true);
    let removed = (0..before.len()).filter(|&old| !survives[old]);
    removed.clone().for_each(|old| fates[before[old].row].change = Change::Removed);
    let mut removed = removed.peekable();
    let mut changed = Vec::new();
    for (new, &slot) in after.iter().enumerate() {
        while let Some(old) = removed.next_if(|&old| stays[new] && Some(old) < origin[new]) {
            changed.push(before[old]);
        }
        fates[slot.row].change = match origin[new] {
            None => Change::Inserted,
            Some(_) if !stays[new] => Change::Moved,
            Some(_) if fates[slot.row].is_rewritten => Change::Rewritten,
            Some(_) => continue,
        };
        changed.push(slot);
    }
    changed.extend(removed.map(|old| before[old]));
    changed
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
