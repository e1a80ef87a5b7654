//! The rows that each use of a macro, an include or a repetition gave. Groups nest as the uses do.
//!
//! A group is a range of slots. A row that the assembler did not place, such as a label or an inserted wait, is in
//! the innermost group that has the instructions on both sides of it.

use std::ops::Range;
use std::sync::Arc;

use super::{Diff, Versions};
use crate::ir::Use;
use crate::records::{RowKey, RowKind};

/// Where the text has a row.
pub enum Written<'a> {
    Directly,
    Within(&'a Arc<Use>),
    /// It goes with its neighbours.
    Nowhere,
}

pub struct Group {
    pub within: Arc<Use>,
    pub slots: Range<u32>,
    /// How many groups hold it.
    pub depth: u32,
    pub outer: Option<usize>,
    /// Those of the text, with those of inner groups.
    pub instructions: u32,
    pub has_change: bool,
    pub is_flagged: bool,
}

#[derive(Default)]
pub struct Groups {
    /// From top to bottom, each before those that it holds. The index is the number in the key of its heading.
    pub all: Vec<Group>,
    /// For each slot, if there is any group.
    innermost: Vec<Option<usize>>,
    /// Of the whole function.
    instructions: u32,
}

impl Groups {
    fn new(diff: &Diff, versions: &dyn Versions) -> Self {
        let mut groups = Self::default();
        let mut open = Vec::new();
        for (at, slot) in diff.slots.iter().enumerate() {
            let within = match versions.written(slot.entry.key) {
                Written::Directly => None,
                Written::Within(within) => Some(within),
                Written::Nowhere => continue,
            };
            groups.place(at, within, &mut open);
        }
        if groups.all.is_empty() {
            return Self::default();
        }
        groups.innermost.resize(diff.slots.len(), None);
        groups.summarize(diff, versions);
        groups
    }

    /// Puts a slot into the group of its use. `open` has the groups of the slot that was placed last, outermost first.
    fn place(&mut self, slot: usize, within: Option<&Arc<Use>>, open: &mut Vec<usize>) {
        let is_of = |group: usize, within: &Arc<Use>| Arc::ptr_eq(&self.all[group].within, within);
        let mut entered = Vec::new();
        if !open.last().zip(within).is_some_and(|(&group, within)| is_of(group, within)) {
            entered.extend(std::iter::successors(within, |inner| inner.outer.as_ref()));
            let shared = open.iter().zip(entered.iter().rev()).take_while(|&(&group, within)| is_of(group, within));
            open.truncate(shared.count());
            entered.truncate(entered.len() - open.len());
        }
        self.innermost.resize(slot, open.last().copied());
        for within in entered.into_iter().rev() {
            self.all.push(Group {
                within: Arc::clone(within),
                slots: slot as u32..slot as u32,
                depth: open.len() as u32,
                outer: open.last().copied(),
                instructions: 0,
                has_change: false,
                is_flagged: false,
            });
            open.push(self.all.len() - 1);
        }
        self.innermost.push(open.last().copied());
    }

    /// Finds where each group ends, and what it has.
    fn summarize(&mut self, diff: &Diff, versions: &dyn Versions) {
        for ((at, slot), innermost) in (0..).zip(&diff.slots).zip(&self.innermost) {
            let instructions = u32::from(slot.entry.kind == RowKind::Instruction && slot.from == 0);
            self.instructions += instructions;
            let Some(innermost) = *innermost else { continue };
            let group = &mut self.all[innermost];
            group.slots.end = at + 1;
            group.instructions += instructions;
            group.has_change |= !diff.histories[slot.row()].is_empty();
            group.is_flagged |= versions.is_flagged(slot.entry.key);
        }
        for number in (0..self.all.len()).rev() {
            let Group { outer: Some(outer), instructions, has_change, is_flagged, .. } = self.all[number] else {
                continue;
            };
            let end = self.all[number].slots.end;
            let outer = &mut self.all[outer];
            outer.slots.end = outer.slots.end.max(end);
            outer.instructions += instructions;
            outer.has_change |= has_change;
            outer.is_flagged |= is_flagged;
        }
    }

    /// The groups that hold a slot, from the innermost on.
    pub fn around(&self, slot: u32) -> impl Iterator<Item = usize> {
        let innermost = self.innermost.get(slot as usize).copied().flatten();
        std::iter::successors(innermost, |&group| self.all[group].outer)
    }

    pub fn depth_of(&self, slot: u32) -> u32 {
        self.around(slot).next().map_or(0, |group| self.all[group].depth + 1)
    }

    /// The number of the group that a row heads.
    pub fn headed_by(&self, key: RowKey) -> Option<usize> {
        key.group().filter(|&group| group < self.all.len())
    }
}

impl Diff {
    pub fn groups(&self, versions: &dyn Versions) -> &Groups {
        self.groups.get_or_init(|| Groups::new(self, versions))
    }

    /// Whether a group is open while uses are folded. One that has the whole function would hide everything.
    pub(super) fn is_open(&self, groups: &Groups, number: usize) -> bool {
        let group = &groups.all[number];
        let is_of_note = group.has_change || group.is_flagged || group.instructions == groups.instructions;
        self.chosen.borrow().get(&number).copied().unwrap_or(is_of_note)
    }

    /// Opens or closes the group that a row heads.
    pub fn set_open(&self, heading: RowKey, is_open: bool) {
        let Some(group) = heading.group() else { return };
        if self.chosen.borrow_mut().insert(group, is_open) != Some(is_open) {
            self.cache.take();
        }
    }

    /// The headings of the groups that [`set_open`](Self::set_open) has left open.
    pub fn opened(&self) -> Vec<RowKey> {
        let chosen = self.chosen.borrow();
        chosen.iter().filter(|&(_, &is_open)| is_open).map(|(&group, _)| RowKey::of_group(group)).collect()
    }

    /// The headings of the groups that hold a row or a heading, from the innermost on.
    pub fn headings_over(&self, versions: &dyn Versions, key: RowKey) -> Vec<RowKey> {
        let groups = self.groups(versions);
        let innermost = match groups.headed_by(key) {
            Some(group) => groups.all[group].outer,
            None if groups.all.is_empty() => None,
            None => {
                let slot = self.slots.iter().rposition(|slot| slot.entry.key == key);
                slot.and_then(|slot| groups.around(slot as u32).next())
            }
        };
        std::iter::successors(innermost, |&group| groups.all[group].outer).map(RowKey::of_group).collect()
    }

    pub fn first_row_of(&self, group: &Group) -> RowKey {
        self.slots[group.slots.start as usize].entry.key
    }
}
