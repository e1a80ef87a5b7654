//! What is said of the uses of macros, includes and repetitions that head rows of the diff.

use super::{Code, View};
use crate::diff::{Group, Written};
use crate::explain::{Doc, code, counted, text};
use crate::ir::{Origin, UseKind};
use crate::records::{Explanation, Frame, OriginLine, Place, RowKey, RowRef};

impl View<'_> {
    /// The group that a row heads.
    pub fn group(&self, heading: RowKey) -> Option<&Group> {
        let number = heading.group()?;
        self.window.diff.groups(self).all.get(number)
    }

    /// The heading of the outermost use at a line of the input.
    pub fn heading_at_line(&self, line: u32) -> Option<RowKey> {
        let Code::Machine(_) = self.code else { return None };
        let is_there = |group: &Group| group.depth == 0 && group.within.place.line == line;
        self.window.diff.groups(self).all.iter().position(is_there).map(RowKey::of_group)
    }

    /// The heading at a depth, counted from 1, over a row.
    pub(super) fn heading_over(&self, row: RowKey, use_depth: u32) -> Option<RowKey> {
        let headings = self.window.diff.headings_over(self, row);
        headings.into_iter().rev().nth(use_depth as usize - 1)
    }

    pub(super) fn origin_of_row(&self, key: RowKey) -> Vec<OriginLine> {
        let Code::Machine(machine) = self.code else { return Vec::new() };
        OriginLine::chain(machine.inst(0, key).and_then(|(_, inst)| inst.expansion()))
    }

    pub(super) fn explain_heading(&self, frame: Frame, key: RowKey) -> Option<Explanation> {
        let (diff, group) = (&self.window.diff, self.group(key)?);
        let label = match &group.within.kind {
            UseKind::Macro(name) => name.to_string(),
            UseKind::Include => ".include".to_owned(),
            UseKind::Repeat(directive) => (*directive).to_owned(),
        };
        let mut doc = Doc::default();
        doc.headline(text![code(&label), " gives ", counted(group.instructions as usize, "instruction"), " here."]);
        let place = &group.within.place;
        let origin = group.within.outer.clone().map(|within| Origin { place: place.clone(), within });
        let is_in_input = origin.is_none() && matches!(self.code, Code::Machine(_));
        let index = diff.index_of(self, frame, key);
        Some(Explanation {
            row: RowRef { key, label, line: is_in_input.then_some(place.line), index, source: None },
            place: Place { use_depth: group.depth + 1, ..self.place_of_row(diff.first_row_of(group))? },
            sections: vec![doc.section],
            origin: OriginLine::chain(origin.as_ref()),
            ..Explanation::default()
        })
    }

    /// Of texts that are compared, the uses are those of the last.
    pub(super) fn where_written(&self, key: RowKey) -> Written<'_> {
        let within = match self.code {
            Code::Machine(machine) => match machine.inst(0, key) {
                Some((_, inst)) => inst.expansion().map(|origin| &origin.within),
                None => return Written::Nowhere,
            },
            Code::Texts(texts) => match texts.versions[self.window.stages.end].line(key) {
                Some(line) if line.indent > 0 => line.within.as_ref(),
                _ => return Written::Nowhere,
            },
        };
        within.map_or(Written::Directly, Written::Within)
    }

    /// Opens the groups that hold a row.
    pub fn uncover(&self, key: RowKey) {
        for heading in self.window.diff.headings_over(self, key) {
            self.window.diff.set_open(heading, true);
        }
    }
}
