//! From the CHECK lines of the text to the rows of the diff.

use super::Workspace;
use crate::diff::{Language, opcode};
use crate::lit::test::Test;
use crate::lit::test::live::OutputRow;
use crate::records::{CheckLine, Form, RowKey, RowKind};
use crate::review::Reviewed;

impl Workspace {
    pub fn reviewed(&self) -> Option<&Reviewed> {
        self.file.as_ref()?.reviewed.as_ref()
    }

    pub fn check_lines(&self) -> [Vec<CheckLine>; 2] {
        let Some(file) = &self.file else { return Default::default() };
        match (&self.texts.other, &file.reviewed) {
            (Some(other), _) => [&self.texts.test, &Test::new(other.text())].map(|test| test.check_lines(None)),
            (None, Some(reviewed)) if file.form == Form::Patch => [reviewed.check_lines.clone(), Vec::new()],
            (None, _) => [self.texts.test.check_lines(Some(file.run_line())), Vec::new()],
        }
    }

    pub fn output_row(&self, line: u32) -> Option<OutputRow> {
        let file = self.file.as_ref().filter(|file| matches!(file.form, Form::Mir | Form::LlvmIr))?;
        self.texts.test.output_row(file.run_line(), line)
    }

    /// The row that the CHECK line at this line matched or failed at, if it is in the function that is shown.
    pub fn row_checked_at(&self, line: u32) -> Option<RowKey> {
        let (machine, output) = (self.machine()?, self.output_row(line)?);
        if machine.run.input.name != output.function {
            return None;
        }
        let last = machine.run.stages.len();
        let mut rows = machine.entries(last).into_iter().filter(|entry| entry.kind != RowKind::Detail);
        let key = rows.nth(output.index)?.key;
        // The user may have chosen other passes than the RUN line has.
        let is_same = opcode(&machine.line(last, key)?.text, Language::Mir) == opcode(&output.text, Language::Mir);
        (is_same || output.text.is_empty()).then_some(key)
    }
}
