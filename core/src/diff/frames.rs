//! The rows of a diff at one step. Only the rows that are asked for are ever printed.

use std::cell::Ref;

use super::tokens::{Language, opcode, tokens};
use super::{Diff, Event, net_change};
use crate::records::{Change, Frame, Row, RowKey, RowKind, RowRef, Rows, Token, TokenKind};

/// A row as one version has it.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub language: Language,
    pub indent: u8,
    /// Its input line, or the one that it came from.
    pub line: Option<u32>,
    pub other_line: Option<u32>,
    /// Whether the input has it, so that `line` is its own.
    pub is_input: bool,
    pub wait: Option<String>,
    pub remark: Option<String>,
}

impl Line {
    pub fn new(text: impl Into<String>, language: Language) -> Self {
        let text = text.into();
        Self { text, language, indent: 0, line: None, other_line: None, is_input: true, wait: None, remark: None }
    }
}

/// The code that a diff is of.
pub trait Versions {
    /// The row in a version, where 0 is the first. `None` if that version lacks it.
    fn line(&self, version: usize, key: RowKey) -> Option<Line>;

    /// The id of the pass that leads from version `stage` to the next.
    fn pass(&self, stage: usize) -> &str;

    /// Whether the row has a finding or a warning, and so is never folded away.
    fn is_flagged(&self, key: RowKey) -> bool;
}

/// The frame that was asked for last, since scrolling asks for it again and again.
#[derive(Default)]
pub(super) struct Cache {
    frame: Option<Frame>,
    listed: Vec<Listed>,
    /// For each slot, and for the end.
    above: Vec<Above>,
    /// For each row by its number, its slot in this frame, and the slot that it had first.
    open_slots: Vec<Option<u32>>,
    first_slots: Vec<Option<u32>>,
}

/// What a frame has above a slot.
#[derive(Clone, Copy, Default)]
struct Above {
    instructions: u32,
    /// The slot of the instruction that a debug row here follows.
    anchor: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Listed {
    slot: u32,
    /// If not 0, this is a fold of so many rows.
    hidden: u32,
}

impl Diff {
    pub fn rows(&self, versions: &dyn Versions, frame: Frame, start: u32, count: u32) -> Rows {
        let cache = self.frame(versions, frame);
        let total = cache.listed.len() as u32;
        let window = start.min(total) as usize..start.saturating_add(count).min(total) as usize;
        let row = |&listed: &Listed| match listed.hidden {
            0 => self.row(versions, &cache, self.played(frame), listed.slot as usize),
            _ => fold_row(listed),
        };
        Rows { start: window.start as u32, total, rows: cache.listed[window].iter().map(row).collect() }
    }

    pub fn index_of(&self, versions: &dyn Versions, frame: Frame, key: RowKey) -> Option<u32> {
        let cache = self.frame(versions, frame);
        let slot = cache.open_slots[self.number(key)?]?;
        let at = cache.listed.binary_search_by_key(&slot, |listed| listed.slot).ok()?;
        (cache.listed[at].hidden == 0).then_some(at as u32)
    }

    /// The row's text once `played` steps are over. A row that is yet to be inserted has its first text.
    pub fn line(&self, versions: &dyn Versions, played: u32, key: RowKey) -> Option<Line> {
        let history = self.history(key);
        let finished = match played {
            0 if !self.steps.is_empty() => 0,
            _ => self.stage_ends.partition_point(|&end| end <= played),
        };
        let reached = happened(history, played).last().map_or(0, |event| event.stage + 1);
        let last = match history.last() {
            Some(event) if event.change == Change::Removed => event.stage,
            _ => self.stage_ends.len(),
        };
        versions.line(finished.max(reached).max(first_version(history)).min(last), key)
    }

    pub fn reference(&self, versions: &dyn Versions, frame: Frame, key: RowKey) -> Option<RowRef> {
        // A row that a pass inserted and removed again is in no frame, but the last version still knows it.
        let line = self.line(versions, self.played(frame), key).or_else(|| self.line(versions, u32::MAX, key))?;
        let label = opcode(&line.text, line.language).filter(|_| line.indent > 0).unwrap_or_else(|| {
            line.text.trim_start_matches([';', ' ', '%']).split([' ', ':']).next().unwrap_or_default()
        });
        let label = label.to_owned();
        Some(RowRef {
            key,
            label,
            line: line.line.filter(|_| line.is_input),
            index: self.index_of(versions, frame, key),
        })
    }

    /// The first version that has the row.
    pub fn first_version(&self, key: RowKey) -> usize {
        first_version(self.history(key))
    }

    pub fn played(&self, frame: Frame) -> u32 {
        frame.step.unwrap_or(u32::MAX).min(self.steps.len() as u32)
    }

    fn row(&self, versions: &dyn Versions, cache: &Cache, played: u32, slot: usize) -> Row {
        let entry = self.slots[slot].entry;
        let history = &self.histories[self.slots[slot].row];
        let events = happened(history, played);
        let change = net_change(events);
        let mut row = Row { key: entry.key, kind: entry.kind, change, ..Row::default() };
        let Some(now) = self.line(versions, played, entry.key) else { return row };
        let first = versions.line(first_version(history), entry.key);
        let was = first.as_ref().map(|line| line.text.as_str()).filter(|&text| text != now.text);
        let anchor = cache.above[slot].anchor.filter(|_| entry.kind == RowKind::Debug).map(|anchor| anchor as usize);
        if change == Change::Moved {
            let carrier = anchor.filter(|&anchor| self.slots[anchor].from == self.slots[slot].from);
            row.moved_by = self.distance_moved(cache, carrier.unwrap_or(slot));
        }
        Row {
            flags_changed: was.is_some() && change == Change::Same,
            line: now.line.or(first.as_ref().and_then(|line| line.line)),
            is_input: now.is_input,
            other_line: now.other_line,
            indent: now.indent,
            tokens: tokens(&now.text, was, now.language),
            was: was.map(|text| tokens(text, Some(&now.text), now.language)).unwrap_or_default(),
            wait: now.wait,
            anchor: anchor.map(|anchor| self.slots[anchor].entry.key),
            remark: now.remark,
            pass: events.last().map(|event| versions.pass(event.stage).to_owned()),
            ..row
        }
    }

    /// How many instructions a row has passed on its way to this slot.
    fn distance_moved(&self, cache: &Cache, slot: usize) -> i32 {
        let first = cache.first_slots[self.slots[slot].row].map_or(slot, |first| first as usize);
        let from = |slot: usize| cache.above[slot].instructions as i32;
        if slot < first { from(slot + 1) - from(first) } else { from(slot) - from(first) }
    }

    fn frame(&self, versions: &dyn Versions, frame: Frame) -> Ref<'_, Cache> {
        let frame = Frame::new(Some(self.played(frame)), frame.context);
        if self.cache.borrow().frame != Some(frame) {
            self.cache.replace(self.lay_out(versions, frame));
        }
        self.cache.borrow()
    }

    fn lay_out(&self, versions: &dyn Versions, frame: Frame) -> Cache {
        let mut cache = Cache {
            frame: Some(frame),
            listed: Vec::with_capacity(self.row_count()),
            above: Vec::with_capacity(self.slots.len() + 1),
            open_slots: vec![None; self.row_count()],
            first_slots: vec![None; self.row_count()],
        };
        let (played, mut above) = (self.played(frame), Above::default());
        for (at, slot) in (0..).zip(&self.slots) {
            cache.above.push(above);
            let first = &mut cache.first_slots[slot.row];
            if first.is_none_or(|first| slot.from < self.slots[first as usize].from) {
                *first = Some(at);
            }
            if !slot.is_open_at(played) {
                continue;
            }
            cache.listed.push(Listed { slot: at, hidden: 0 });
            cache.open_slots[slot.row] = Some(at);
            let is_instruction = slot.entry.kind == RowKind::Instruction;
            above.instructions += u32::from(is_instruction);
            // What a later pass put in between, such as a wait, is not what a debug row travelled with.
            let is_passing = matches!(net_change(&self.histories[slot.row]), Change::Inserted | Change::Removed);
            if slot.entry.kind != RowKind::Debug && !is_passing {
                above.anchor = is_instruction.then_some(at);
            }
        }
        cache.above.push(above);
        if let Some(context) = frame.context {
            cache.listed = self.folded(versions, &cache.listed, context as usize);
        }
        cache
    }

    /// Folds by where changes ever happen, so that the same rows are hidden at every step.
    fn folded(&self, versions: &dyn Versions, listed: &[Listed], context: usize) -> Vec<Listed> {
        let mut shown = vec![false; self.slots.len()];
        let (mut label, mut shown_until) = (None, 0);
        for (at, slot) in self.slots.iter().enumerate() {
            if slot.entry.kind == RowKind::Label {
                label = Some(at);
            }
            if !self.histories[slot.row].is_empty() || versions.is_flagged(slot.entry.key) {
                let end = at.saturating_add(context).saturating_add(1).min(shown.len());
                shown[at.saturating_sub(context).max(shown_until)..end].fill(true);
                shown_until = end;
                if let Some(label) = label.take() {
                    shown[label] = true;
                }
            }
        }
        let mut folded = Vec::new();
        for run in listed.chunk_by(|a, b| shown[a.slot as usize] == shown[b.slot as usize]) {
            match run {
                [first, _, ..] if !shown[first.slot as usize] => {
                    folded.push(Listed { hidden: run.len() as u32, ..*first })
                }
                _ => folded.extend(run),
            }
        }
        folded
    }
}

fn happened(history: &[Event], played: u32) -> &[Event] {
    &history[..history.partition_point(|event| event.step <= played)]
}

fn first_version(history: &[Event]) -> usize {
    history.first().filter(|event| event.change == Change::Inserted).map_or(0, |event| event.stage + 1)
}

fn fold_row(fold: Listed) -> Row {
    let text = format!("{} unchanged lines", fold.hidden);
    Row {
        key: RowKey::fold(fold.slot),
        kind: RowKind::Fold,
        indent: 1,
        tokens: vec![Token { text, kind: TokenKind::Comment, aside: None, changed: false }],
        ..Row::default()
    }
}
