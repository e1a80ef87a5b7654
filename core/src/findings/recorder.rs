//! Records the findings of all the functions of a text, in memory that is in proportion to the text.

use super::Checked;
use super::offsets::Locator;
use crate::audit::{self, Kind};
use crate::explain::{counted, text};
use crate::llvm_ir::Facts;
use crate::records::{Finding, Findings, Part};

/// A record takes some kilobytes, and a finding only two short lines. So a text has room for this many brief records,
/// and for one more for each [`BYTES_PER_RECORD`] of it.
const RECORDS: usize = 12_000;
const BYTES_PER_RECORD: usize = 300;
/// A record with its reasons, its figures and its fix takes the room of so many brief ones.
const FULL_RECORD: usize = 3;

pub struct Recorder<'a> {
    text: &'a Locator<'a>,
    ir: &'a Facts,
    room: usize,
    /// One note on the calling convention stands for the whole text.
    names_convention: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(text: &'a Locator<'a>, ir: &'a Facts) -> Self {
        Self { text, ir, room: RECORDS + text.text().len() / BYTES_PER_RECORD, names_convention: false }
    }

    /// Those of one function. Once there is no room, the worst of the rest stands for them all.
    pub fn records(&mut self, checked: &Checked) -> Vec<Finding> {
        let Self { text, ir, room, names_convention } = self;
        let record = |found, brief| checked.record(found, brief, text, &|key| checked.located_row(ir, key));
        let is_new = |found: &&audit::Finding| {
            !matches!(found.kind, Kind::OtherConvention) || !std::mem::replace(names_convention, true)
        };
        let (mut left, mut records) = (checked.audit.findings.iter().filter(is_new), Vec::new());
        while *room > 0
            && let Some(found) = left.next()
        {
            let brief = records.len() >= Findings::MAX_LISTED;
            *room = room.saturating_sub(if brief { 1 } else { FULL_RECORD });
            records.push(record(found, brief));
        }
        let rest: Vec<&audit::Finding> = left.collect();
        if let Some(worst) = rest.iter().rev().max_by_key(|found| found.severity()) {
            let mut last = record(worst, true);
            if rest.len() > 1 {
                let others = counted(rest.len() - 1, "more finding");
                last.message += &format!("; the list is too long, and leaves out {others} of this function");
                last.section.parts.push(Part::Paragraph(text!["The list is too long, and leaves out ", others, "."]));
            }
            records.push(last);
        }
        records
    }
}
