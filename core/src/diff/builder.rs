//! Merges the versions into a [`Diff`], pass by pass. A pass costs as much as its two versions are long, however many came
//! before it.

use smallvec::SmallVec;

use super::moves::{self, staying};
use super::{Diff, Edits, Entry, Event, Slot, count};
use crate::records::{Change, Counts, RowKind};

#[derive(Default)]
pub struct Builder {
    /// Its slots are in the order in which they were made.
    diff: Diff,
    /// The order from the bottom up: the last slot, and for each the one above it.
    last: Option<u32>,
    above: Vec<Option<u32>>,
    /// The slots of the newest version, from top to bottom.
    current: Vec<usize>,
    /// By number. Between passes, all are blank.
    fates: Vec<Fate>,
}

/// What one pass does to one row.
#[derive(Clone, Copy, Default)]
struct Fate {
    /// Its index in the version before.
    origin: Option<u32>,
    is_said_to_move: bool,
    is_rewritten: bool,
    change: Change,
    /// For a debug row, the number of the instruction in whose step it moves.
    carrier: Option<u32>,
    step: Option<u32>,
}

impl Builder {
    pub fn new(first: &[Entry]) -> Self {
        let mut builder = Self::default();
        builder.diff.slots.reserve(first.len());
        builder.current = builder.slots_for(first).into_iter().map(|slot| builder.insert(slot, None)).collect();
        builder
    }

    pub fn finish(self) -> Diff {
        let Self { mut diff, last, above, fates, .. } = self;
        drop(fates);
        let mut slots = Vec::with_capacity(diff.slots.len());
        slots.extend(std::iter::successors(last, |&slot| above[slot as usize]).map(|slot| diff.slots[slot as usize]));
        slots.reverse();
        diff.slots = slots;
        diff
    }

    /// Slots that are open at every step. Rows that are new get their numbers.
    fn slots_for(&mut self, entries: &[Entry]) -> Vec<Slot> {
        let Diff { numbers, histories, .. } = &mut self.diff;
        numbers.reserve(entries.len().saturating_sub(numbers.len()));
        let slot = |&entry: &Entry| {
            let next = numbers.len() as u32;
            let row = *numbers.entry(entry.key).or_insert(next);
            Slot { entry, row, from: 0, until: u32::MAX }
        };
        let slots = entries.iter().map(slot).collect();
        histories.resize(numbers.len(), SmallVec::new());
        slots
    }

    /// Puts a slot straight above another, or else at the bottom.
    fn insert(&mut self, slot: Slot, below: Option<usize>) -> usize {
        let new = self.diff.slots.len();
        self.diff.slots.push(slot);
        let above = below.map_or(&mut self.last, |below| &mut self.above[below]).replace(new as u32);
        self.above.push(above);
        new
    }

    /// Adds a pass that changed nothing.
    pub fn push_unchanged(&mut self) {
        self.end_stage(Counts::default());
    }

    fn end_stage(&mut self, counts: Counts) {
        self.diff.stage_ends.push(self.diff.steps.len() as u32);
        self.diff.stage_counts.push(counts);
    }

    /// Adds a pass, given the version that it made.
    pub fn push(&mut self, entries: &[Entry], edits: &Edits) {
        let keeps_order = self.current.iter().map(|&slot| &self.diff.slots[slot].entry).eq(entries);
        if keeps_order && edits.rewritten.is_empty() && edits.order.is_empty() {
            return self.push_unchanged();
        }
        let before: Vec<_> = self.current.iter().map(|&slot| self.diff.slots[slot]).collect();
        let after = self.slots_for(entries);
        let mut fates = std::mem::take(&mut self.fates);
        fates.resize(self.diff.row_count(), Fate::default());
        before.iter().zip(0..).for_each(|(slot, at)| fates[slot.row()].origin = Some(at));
        let number = |&key| self.diff.number(key);
        edits.moved.iter().filter_map(number).for_each(|row| fates[row].is_said_to_move = true);
        edits.rewritten.iter().filter_map(number).for_each(|row| fates[row].is_rewritten = true);

        let changed = find_changes(&before, &after, &mut fates);
        for (slot, anchor) in after.iter().zip(moves::anchors(entries)) {
            let moves = |row: u32| fates[row as usize].change == Change::Moved;
            fates[slot.row()].carrier = anchor.map(|at| after[at].row).filter(|&row| moves(row) && moves(slot.row));
        }
        self.add_steps(&changed, edits, &mut fates);
        self.merge(&after, &fates);
        self.end_stage(count(changed.iter().map(|slot| (slot.entry, fates[slot.row()].change))));

        let named =
            edits.moved.iter().chain(&edits.rewritten).chain(&edits.order).filter_map(|&key| self.diff.number(key));
        before.iter().chain(&after).map(|slot| slot.row()).chain(named).for_each(|row| fates[row] = Fate::default());
        self.fates = fates;
    }

    /// Gives each change its step, and adds it to its row's history.
    fn add_steps(&mut self, changed: &[Slot], edits: &Edits, fates: &mut [Fate]) {
        let diff = &mut self.diff;
        let stage = diff.stage_ends.len() as u32;
        let unordered = changed.iter().filter(|slot| slot.entry.kind != RowKind::Detail).map(|slot| slot.entry.key);
        for key in edits.order.iter().copied().chain(unordered) {
            let Some(row) = diff.number(key) else { continue };
            let Fate { change, carrier, step, .. } = fates[row];
            if (change != Change::Same || edits.are_picks) && carrier.is_none() && step.is_none() {
                let step = diff.steps.len() as u32 + 1;
                diff.steps.push(Event { key, stage, step, change });
                fates[row].step = Some(step);
            }
        }
        for slot in changed {
            let Fate { change, carrier, .. } = fates[slot.row()];
            let step = fates[carrier.unwrap_or(slot.row) as usize].step.unwrap_or(diff.steps.len() as u32);
            diff.histories[slot.row()].push(Event { key: slot.entry.key, stage, step, change });
        }
    }

    /// Closes the slots that rows leave, and opens those that they arrive in: each above the next row that stays.
    fn merge(&mut self, after: &[Slot], fates: &[Fate]) {
        let step = |diff: &Diff, row: usize| diff.histories[row].last().map_or(0, |event| event.step);
        let mut staying = Vec::with_capacity(self.current.len());
        for slot in self.current.drain(..) {
            let row = self.diff.slots[slot].row();
            match fates[row].change {
                Change::Moved => self.diff.slots[slot].until = step(&self.diff, row),
                Change::Removed => {}
                _ => staying.push(slot),
            }
        }
        let mut staying = staying.into_iter().peekable();
        for slot in after {
            let placed = match fates[slot.row()].change {
                Change::Inserted | Change::Moved => {
                    Some(self.insert(Slot { from: step(&self.diff, slot.row()), ..*slot }, staying.peek().copied()))
                }
                _ => staying.next(),
            };
            self.current.extend(placed);
        }
    }

    /// Stops listing each row that was both inserted and removed, once the pass that removed it is over.
    pub fn forget_passing_rows(&mut self) {
        let Diff { slots, histories, stage_ends, .. } = &mut self.diff;
        for slot in slots {
            if let [first, .., last] = histories[slot.row()].as_slice()
                && (first.change, last.change) == (Change::Inserted, Change::Removed)
            {
                slot.until = slot.until.min(stage_ends[last.stage()] + 1);
            }
        }
    }
}

/// Sets each row's change, and returns those that have one, from top to bottom.
fn find_changes(before: &[Slot], after: &[Slot], fates: &mut [Fate]) -> Vec<Slot> {
    let origin: Vec<_> = after.iter().map(|slot| fates[slot.row()].origin.map(|old| old as usize)).collect();
    let weight = |at: usize| moves::weight(after[at].entry.kind) - u64::from(fates[after[at].row()].is_said_to_move);
    let stays = staying(&origin, &weight);

    let mut survives = vec![false; before.len()];
    origin.iter().flatten().for_each(|&old| survives[old] = true);
    let removed = (0..before.len()).filter(|&old| !survives[old]);
    removed.clone().for_each(|old| fates[before[old].row()].change = Change::Removed);
    let mut removed = removed.peekable();
    let mut changed = Vec::new();
    for (new, &slot) in after.iter().enumerate() {
        while let Some(old) = removed.next_if(|&old| stays[new] && Some(old) < origin[new]) {
            changed.push(before[old]);
        }
        fates[slot.row()].change = match origin[new] {
            None => Change::Inserted,
            Some(_) if !stays[new] => Change::Moved,
            Some(_) if fates[slot.row()].is_rewritten => Change::Rewritten,
            Some(_) => continue,
        };
        changed.push(slot);
    }
    changed.extend(removed.map(|old| before[old]));
    changed
}
