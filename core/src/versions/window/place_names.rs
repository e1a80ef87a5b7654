//! Names rows and steps by pass and input line, as a permalink does, and finds them again.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Code, View};
use crate::diff::Versions;
use crate::records::{Place, RowKey, RowKind};

/// A [`Place`] with its pass as a stage of the shown diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Name {
    stage: Option<u32>,
    line: u32,
    nth: u32,
}

/// Each name depends on those before it, so all are made at once, when the first is needed.
#[derive(Default)]
pub struct Places {
    /// By the number of each row.
    rows: OnceCell<Vec<Option<Name>>>,
    steps: OnceCell<Vec<Name>>,
}

#[derive(Default)]
struct Namer(FxHashMap<(Option<u32>, u32), u32>);

impl Namer {
    fn next(&mut self, stage: Option<usize>, line: u32) -> Name {
        let stage = stage.map(|stage| stage as u32);
        let count = self.0.entry((stage, line)).or_default();
        *count += 1;
        Name { stage, line, nth: *count - 1 }
    }
}

impl View<'_> {
    fn row_names(&self) -> &[Option<Name>] {
        self.window.places.rows.get_or_init(|| {
            let diff = &self.window.diff;
            let (mut names, mut namer) = (vec![None; diff.row_count()], Namer::default());
            for (entry, row) in diff.entries() {
                let version = diff.first_version(entry.key);
                let line = self.input_line(version, entry.key).unwrap_or(0);
                names[row].get_or_insert_with(|| namer.next(version.checked_sub(1), line));
            }
            names
        })
    }

    fn row_name(&self, key: RowKey) -> Option<Name> {
        self.row_names()[self.window.diff.number(key)?]
    }

    fn step_names(&self) -> &[Name] {
        self.window.places.steps.get_or_init(|| {
            let mut namer = Namer::default();
            let line = |key| self.row_name(key).map_or(0, |name| name.line);
            self.window.diff.steps().iter().map(|step| namer.next(Some(step.stage()), line(step.key))).collect()
        })
    }

    fn place(&self, Name { stage, line, nth }: Name) -> Place {
        Place { pass: stage.map(|stage| self.pass(stage as usize).to_owned()), line, nth, use_depth: 0 }
    }

    fn is_at(&self, name: Name, place: &Place) -> bool {
        (name.line, name.nth) == (place.line, place.nth) && self.place(name) == *place
    }

    pub fn place_of_row(&self, key: RowKey) -> Option<Place> {
        Some(self.place(self.row_name(key)?))
    }

    pub fn place_of_step(&self, index: usize) -> Place {
        self.place(self.step_names()[index])
    }

    pub fn find_row(&self, place: &Place) -> Option<RowKey> {
        if place.use_depth > 0 {
            return self.heading_over(self.find_row(&Place { use_depth: 0, ..place.clone() })?, place.use_depth);
        }
        let names = self.row_names();
        let (entry, _) =
            self.window.diff.entries().find(|&(_, row)| names[row].is_some_and(|it| self.is_at(it, place)))?;
        Some(entry.key)
    }

    pub fn find_step(&self, place: &Place) -> Option<usize> {
        self.step_names().iter().position(|&name| self.is_at(name, place))
    }

    /// The row that the input has at this line. In a timeline, each version has lines of its own.
    pub fn row_at_line(&self, line: u32) -> Option<RowKey> {
        if let Code::Texts(texts) = self.code {
            let shown = &texts.versions[self.window.stages.start..=self.window.stages.end];
            return shown.iter().find_map(|listing| listing.key_at(line));
        }
        // A block that the input does not label has the line of its first instruction.
        let rows = self.window.diff.entries().map(|(entry, _)| entry);
        let rows = rows.filter(|entry| self.input_line(0, entry.key) == Some(line));
        rows.min_by_key(|entry| matches!(entry.kind, RowKind::Label | RowKind::Detail)).map(|entry| entry.key)
    }
}
