//! Code as lines of text, for diffs between texts that share no ids: the dumps of a timeline, or two inputs.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diff::{Edits, Entry, Line, TextRow, match_rows, opcode, pieces};
use crate::records::{RowKey, RowKind, TokenKind};
use crate::target::Opcode;

/// One version of a function.
#[derive(Default)]
pub struct Listing {
    lines: Vec<Line>,
    entries: Vec<Entry>,
    index: FxHashMap<RowKey, u32>,
}

/// Gives rows keys that follow them from each version to the next.
#[derive(Default)]
pub struct Tracker {
    next_key: u32,
    last: Rc<Listing>,
    /// One for each of its lines.
    last_rows: Vec<TextRow>,
}

/// The opcode and first immediate of a line of MIR.
pub fn immediate(line: &Line) -> Option<(Opcode, i64)> {
    let mut pieces = pieces(&line.text, line.language);
    let opcode = Opcode::named(pieces.find(|piece| piece.kind == TokenKind::Opcode)?.text)?;
    Some((opcode, pieces.find(|piece| piece.kind == TokenKind::Number)?.text.parse().ok()?))
}

/// The same for any instruction, with 0 for an immediate that it lacks.
pub fn instruction(line: &Line) -> Option<(Opcode, i64)> {
    immediate(line).or_else(|| Some((Opcode::named(opcode(&line.text, line.language)?)?, 0)))
}

pub fn text_rows(lines: &[(RowKind, Line)]) -> Vec<TextRow> {
    lines.iter().map(|(kind, line)| TextRow::new(&line.text, *kind, line.language)).collect()
}

impl Listing {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn key_at(&self, line: u32) -> Option<RowKey> {
        let at = self.lines.iter().rposition(|row| row.line == Some(line))?;
        Some(self.entries[at].key)
    }

    pub fn line(&self, key: RowKey) -> Option<&Line> {
        Some(&self.lines[*self.index.get(&key)? as usize])
    }
}

impl Tracker {
    pub fn last(&self) -> &Rc<Listing> {
        &self.last
    }

    /// The next version, and how it differs from the last.
    pub fn follow(&mut self, lines: Vec<(RowKind, Line)>) -> (Rc<Listing>, Edits) {
        // Most lines of a dump are in the one before, and need not be looked into again.
        let known: FxHashMap<_, _> =
            self.last.lines.iter().map(|line| line.text.as_str()).zip(&self.last_rows).collect();
        let row = |(kind, line): &(RowKind, Line)| match known.get(line.text.as_str()) {
            Some(&&row) => row,
            None => TextRow::new(&line.text, *kind, line.language),
        };
        let rows: Vec<_> = lines.iter().map(row).collect();
        let origin = match_rows(&self.last_rows, &rows);
        self.follow_as(lines, rows, &origin)
    }

    /// The same where it is known, for each row, which of the last version's it is.
    pub fn follow_as(
        &mut self,
        lines: Vec<(RowKind, Line)>,
        rows: Vec<TextRow>,
        origin: &[Option<usize>],
    ) -> (Rc<Listing>, Edits) {
        let last = &self.last;
        let mut edits = Edits::default();
        let mut entries = Vec::with_capacity(rows.len());
        for (at, row) in rows.iter().enumerate() {
            let origin = origin.get(at).copied().flatten();
            let key = origin.map_or(RowKey(self.next_key), |old| last.entries[old].key);
            self.next_key += u32::from(origin.is_none());
            if origin.is_some_and(|old| self.last_rows[old].meaning != row.meaning) {
                edits.rewritten.push(key);
            }
            entries.push(Entry { key, kind: row.kind });
        }
        let index = entries.iter().map(|entry| entry.key).zip(0..).collect();
        self.last = Rc::new(Listing { lines: lines.into_iter().map(|(_, line)| line).collect(), entries, index });
        self.last_rows = rows;
        (Rc::clone(&self.last), edits)
    }
}
