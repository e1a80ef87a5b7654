//! Which lines a frame lists, in order: its rows, the headings of groups, and the folds.

use std::cell::Ref;

use super::{Diff, Entry, Versions, net_change};
use crate::records::{Change, Frame, RowKey, RowKind, Uses};

/// The frame that was asked for last, since scrolling asks for it again and again.
#[derive(Default)]
pub(super) struct Layout {
    frame: Option<Frame>,
    pub listed: Vec<Listed>,
    /// For each slot, and for the end.
    pub above: Vec<Above>,
    /// For each row by its number, its slot in this frame, and the slot that it had first.
    open_slots: Vec<Option<u32>>,
    pub first_slots: Vec<Option<u32>>,
}

/// What a frame has above a slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Above {
    pub instructions: u32,
    /// The slot of the instruction that a debug row here follows.
    pub anchor: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Listed {
    /// For a heading or a fold, the first slot that it stands for.
    pub slot: u32,
    pub item: Item,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item {
    Row,
    Heading { group: usize, is_open: bool },
    Fold { hidden: u32 },
}

impl Diff {
    /// Where a frame lists a row. For one in a closed group, that is the group's heading.
    pub fn index_of(&self, versions: &dyn Versions, frame: Frame, key: RowKey) -> Option<u32> {
        let layout = self.layout(versions, frame);
        let heading = key.group();
        let slot = match heading {
            Some(group) => self.groups(versions).all.get(group)?.slots.start,
            None => layout.open_slots[self.number(key)?]?,
        };
        let end = layout.listed.partition_point(|listed| listed.slot <= slot);
        let stands_for_it = |&at: &usize| match layout.listed[at].item {
            Item::Row => heading.is_none() && layout.listed[at].slot == slot,
            Item::Heading { group, .. } if heading == Some(group) => true,
            Item::Heading { group, is_open } => {
                let holds_slot = self.groups(versions).all[group].slots.contains(&slot);
                !is_open && holds_slot && heading.is_none_or(|inner| inner > group)
            }
            Item::Fold { .. } => false,
        };
        // Headings share a slot with their first row.
        let last_slot = layout.listed[..end].last()?.slot;
        let mut nearest = (0..end).rev().take_while(|&at| layout.listed[at].slot == last_slot);
        nearest.find(stands_for_it).map(|at| at as u32)
    }

    /// The rows and the headings of groups after so many steps, with nothing hidden, and how each row ends up.
    pub fn all_rows(&self, versions: &dyn Versions, played: u32) -> Vec<(Entry, Change)> {
        let layout = self.lay_out(versions, Frame::new(Some(played), None).with_uses(Uses::Open));
        let row = |&Listed { slot, item }: &Listed| match (item, &self.slots[slot as usize]) {
            (Item::Heading { group, .. }, _) => {
                (Entry { key: RowKey::of_group(group), kind: RowKind::Use }, Change::Same)
            }
            (_, slot) => (slot.entry, net_change(&self.histories[slot.row()])),
        };
        layout.listed.iter().map(row).collect()
    }

    /// Has folds leave a row out from now on, if this frame hides it in one. A frame with no folds forgets those rows.
    pub fn unfold(&self, versions: &dyn Versions, frame: Frame, key: Option<RowKey>) {
        if frame.context.is_none() {
            if !self.unfolded.take().is_empty() {
                self.cache.take();
            }
        } else if let Some(key) = key.filter(|&key| self.index_of(versions, frame, key).is_none()) {
            let group = key.group().and_then(|group| self.groups(versions).all.get(group));
            let row = self.number(group.map_or(key, |group| self.first_row_of(group)));
            self.unfolded.borrow_mut().extend(row);
            self.cache.take();
        }
    }

    pub(super) fn layout(&self, versions: &dyn Versions, frame: Frame) -> Ref<'_, Layout> {
        let frame = Frame { step: Some(self.played(frame)), ..frame };
        if self.cache.borrow().frame != Some(frame) {
            self.cache.replace(self.lay_out(versions, frame));
        }
        self.cache.borrow()
    }

    fn lay_out(&self, versions: &dyn Versions, frame: Frame) -> Layout {
        let mut layout = Layout {
            frame: Some(frame),
            listed: Vec::with_capacity(self.row_count()),
            above: Vec::with_capacity(self.slots.len() + 1),
            open_slots: vec![None; self.row_count()],
            first_slots: vec![None; self.row_count()],
        };
        let (played, mut above) = (self.played(frame), Above::default());
        for (at, slot) in (0..).zip(&self.slots) {
            layout.above.push(above);
            let first = &mut layout.first_slots[slot.row()];
            if first.is_none_or(|first| slot.from < self.slots[first as usize].from) {
                *first = Some(at);
            }
            if !slot.is_open_at(played) {
                continue;
            }
            layout.listed.push(Listed { slot: at, item: Item::Row });
            layout.open_slots[slot.row()] = Some(at);
            let is_instruction = slot.entry.kind == RowKind::Instruction;
            above.instructions += u32::from(is_instruction);
            // What a later pass put in between, such as a wait, is not what a debug row travelled with.
            let is_passing = matches!(net_change(&self.histories[slot.row()]), Change::Inserted | Change::Removed);
            if slot.entry.kind != RowKind::Debug && !is_passing {
                above.anchor = is_instruction.then_some(at);
            }
        }
        layout.above.push(above);
        if frame.uses != Uses::Unlisted && !self.groups(versions).all.is_empty() {
            layout.listed = self.with_headings(versions, &layout.listed, frame.uses);
        }
        if let Some(context) = frame.context {
            layout.listed = self.folded(versions, &layout.listed, context as usize);
        }
        layout
    }

    /// Puts its heading before each group, and leaves out what the closed ones hold.
    fn with_headings(&self, versions: &dyn Versions, rows: &[Listed], uses: Uses) -> Vec<Listed> {
        let groups = self.groups(versions);
        let mut coming = groups.all.iter().enumerate().peekable();
        let (mut listed, mut closed_until) = (Vec::new(), 0);
        for &row in rows {
            while let Some((number, group)) = coming.next_if(|(_, group)| group.slots.start <= row.slot) {
                if group.slots.start < closed_until {
                    continue;
                }
                let is_open = uses == Uses::Open || self.is_open(groups, number);
                listed.push(Listed { slot: group.slots.start, item: Item::Heading { group: number, is_open } });
                if !is_open {
                    closed_until = group.slots.end;
                }
            }
            if row.slot >= closed_until {
                listed.push(row);
            }
        }
        listed
    }

    /// Folds by where changes ever happen, so that the same rows are hidden at every step.
    fn folded(&self, versions: &dyn Versions, listed: &[Listed], context: usize) -> Vec<Listed> {
        let mut shown = vec![false; self.slots.len()];
        let (mut label, mut shown_until) = (None, 0);
        let unfolded = self.unfolded.borrow();
        for (at, slot) in self.slots.iter().enumerate() {
            if slot.entry.kind == RowKind::Label {
                label = Some(at);
            }
            let is_changed = !self.histories[slot.row()].is_empty();
            if is_changed || unfolded.contains(&slot.row()) || versions.is_flagged(slot.entry.key) {
                let end = at.saturating_add(context).saturating_add(1).min(shown.len());
                shown[at.saturating_sub(context).max(shown_until)..end].fill(true);
                shown_until = end;
                if let Some(label) = label.take() {
                    shown[label] = true;
                }
            }
        }
        let is_shown = |listed: &Listed| match listed.item {
            Item::Heading { group, .. } => self.groups(versions).all[group].slots.clone().any(|at| shown[at as usize]),
            Item::Row | Item::Fold { .. } => shown[listed.slot as usize],
        };
        let mut folded = Vec::new();
        for run in listed.chunk_by(|a, b| is_shown(a) == is_shown(b)) {
            match run {
                [first, _, ..] if !is_shown(first) => {
                    folded.push(Listed { item: Item::Fold { hidden: run.len() as u32 }, ..*first })
                }
                _ => folded.extend(run),
            }
        }
        folded
    }
}
