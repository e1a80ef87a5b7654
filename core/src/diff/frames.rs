//! The rows of a diff at one step. Only the rows that are asked for are ever printed.

use std::sync::Arc;

use super::groups::{Groups, Written};
use super::layout::{Item, Layout, Listed};
use super::tokens::{Language, compared_tokens, opcode, tokens};
use super::{Diff, Event, net_change};
use crate::ir::{SourceLocation, Text, Use};
use crate::records::{
    Change, Expansion, Frame, Row, RowKey, RowKind, RowRef, Rows, SourceLine, Token, TokenKind, Uses,
};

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
    /// Whether it differs from the version before only in registers that were renamed.
    pub is_renamed: bool,
    pub source: Option<SourceLocation>,
    pub wait: Option<Text>,
    pub remark: Option<Text>,
    /// The use of a macro, an include or a repetition that gave it.
    pub within: Option<Arc<Use>>,
}

impl Line {
    pub fn new(text: impl Into<String>, language: Language) -> Self {
        let text = text.into();
        Self {
            text,
            language,
            indent: 0,
            line: None,
            other_line: None,
            is_input: true,
            is_renamed: false,
            source: None,
            wait: None,
            remark: None,
            within: None,
        }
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

    fn written(&self, key: RowKey) -> Written<'_>;
}

impl Diff {
    /// The heading of a group is left without its text, which only the input has.
    pub fn rows(&self, versions: &dyn Versions, frame: Frame, start: u32, count: u32) -> Rows {
        let layout = self.layout(versions, frame);
        let total = layout.listed.len() as u32;
        let window = start.min(total) as usize..start.saturating_add(count).min(total) as usize;
        let row = |&Listed { slot, item }: &Listed| match item {
            Item::Row => Row {
                depth: if frame.uses == Uses::Unlisted { 0 } else { self.groups(versions).depth_of(slot) },
                ..self.row(versions, &layout, self.played(frame), slot as usize)
            },
            Item::Heading { group, is_open } => heading_row(self.groups(versions), group, is_open),
            Item::Fold { hidden } => fold_row(slot, hidden),
        };
        Rows { start: window.start as u32, total, rows: layout.listed[window].iter().map(row).collect() }
    }

    /// The row's text once `played` steps are over. A row that is yet to be inserted has its first text.
    pub fn line(&self, versions: &dyn Versions, played: u32, key: RowKey) -> Option<Line> {
        let history = self.history(key);
        let finished = match played {
            0 if !self.steps.is_empty() => 0,
            _ => self.stage_ends.partition_point(|&end| end <= played),
        };
        let reached = happened(history, played).last().map_or(0, |event| event.stage() + 1);
        let last = match history.last() {
            Some(event) if event.change == Change::Removed => event.stage(),
            _ => self.stage_ends.len(),
        };
        versions.line(finished.max(reached).max(first_version(history)).min(last), key)
    }

    pub fn reference(&self, versions: &dyn Versions, frame: Frame, key: RowKey) -> Option<RowRef> {
        // A row that a pass inserted and removed again is in no frame, but the last version still knows it.
        let line = self.line(versions, self.played(frame), key).or_else(|| self.line(versions, u32::MAX, key))?;
        let label = match opcode(&line.text, line.language) {
            Some(opcode) if line.indent > 0 => opcode,
            _ => line.text.trim_start_matches([';', ' ', '%']).split([' ', ':']).next().unwrap_or_default(),
        };
        Some(RowRef {
            key,
            label: label.to_owned(),
            line: if line.is_input { line.line } else { None },
            index: self.index_of(versions, frame, key),
            source: line.source.map(SourceLine::new),
        })
    }

    /// The first version that has the row.
    pub fn first_version(&self, key: RowKey) -> usize {
        first_version(self.history(key))
    }

    pub fn played(&self, frame: Frame) -> u32 {
        frame.step.unwrap_or(u32::MAX).min(self.steps.len() as u32)
    }

    fn row(&self, versions: &dyn Versions, layout: &Layout, played: u32, slot: usize) -> Row {
        let entry = self.slots[slot].entry;
        let history = &self.histories[self.slots[slot].row()];
        let events = happened(history, played);
        let change = net_change(events);
        let mut row = Row { key: entry.key, kind: entry.kind, change, ..Row::default() };
        let Some(now) = self.line(versions, played, entry.key) else { return row };
        let first = versions.line(first_version(history), entry.key);
        let was = first.as_ref().map(|line| line.text.as_str()).filter(|&text| text != now.text && !now.is_renamed);
        let anchor = if entry.kind == RowKind::Debug { layout.above[slot].anchor.map(|at| at as usize) } else { None };
        if change == Change::Moved {
            let carrier = anchor.filter(|&anchor| self.slots[anchor].from == self.slots[slot].from);
            row.moved_by = self.distance_moved(layout, carrier.unwrap_or(slot));
        }
        let [now_tokens, old_tokens] = match was {
            Some(was) => compared_tokens([&now.text, was], now.language),
            None => [tokens(&now.text, now.language), Vec::new()],
        };
        Row {
            flags_changed: was.is_some() && change == Change::Same,
            is_renamed: now.is_renamed,
            line: now.line.or(first.as_ref().and_then(|line| line.line)),
            is_input: now.is_input,
            other_line: now.other_line,
            source: now.source.map(SourceLine::new),
            indent: now.indent,
            tokens: now_tokens,
            was: old_tokens,
            wait: now.wait.as_deref().map(String::from),
            anchor: anchor.map(|anchor| self.slots[anchor].entry.key),
            remark: now.remark.as_deref().map(String::from),
            pass: events.last().map(|event| versions.pass(event.stage()).to_owned()),
            ..row
        }
    }

    /// How many instructions a row has passed on its way to this slot.
    fn distance_moved(&self, layout: &Layout, slot: usize) -> i32 {
        let first = layout.first_slots[self.slots[slot].row()].map_or(slot, |first| first as usize);
        let from = |slot: usize| layout.above[slot].instructions as i32;
        if slot < first { from(slot + 1) - from(first) } else { from(slot) - from(first) }
    }
}

fn happened(history: &[Event], played: u32) -> &[Event] {
    &history[..history.partition_point(|event| event.step <= played)]
}

fn first_version(history: &[Event]) -> usize {
    history.first().filter(|event| event.change == Change::Inserted).map_or(0, |event| event.stage() + 1)
}

fn heading_row(groups: &Groups, number: usize, is_open: bool) -> Row {
    let group = &groups.all[number];
    Row {
        key: RowKey::of_group(number),
        kind: RowKind::Use,
        indent: 1,
        depth: group.depth,
        expansion: Some(Expansion {
            is_open,
            instructions: group.instructions,
            has_change: group.has_change,
            has_finding: group.is_flagged,
        }),
        ..Row::default()
    }
}

fn fold_row(slot: u32, hidden: u32) -> Row {
    let text = format!("{hidden} unchanged lines");
    Row {
        key: RowKey::fold(slot),
        kind: RowKind::Fold,
        indent: 1,
        tokens: vec![Token { text, kind: TokenKind::Comment, aside: None, changed: false }],
        ..Row::default()
    }
}
