//! What can be said of every function of the input, and not only of the one that is shown.

use serde::{Deserialize, Serialize};

use super::{Counts, Severity};

/// What came of one function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionVerdict {
    pub name: String,
    pub coverage: Coverage,
    /// Of all the passes together, or from the first text to the second.
    pub changes: Counts,
    /// The audit's. Both are 0 if it did not run.
    pub errors: u32,
    pub warnings: u32,
    /// In a comparison, the text that has it, if only one does.
    pub only_in: Option<OnlyIn>,
    /// In a comparison, how many waits for memory changed.
    pub changed_waits: u32,
    /// In a comparison, whether registers were renamed, which `changes` does not count.
    pub has_renamed: bool,
    /// Whether the passes make other code of it without its debug instructions.
    pub depends_on_debug: bool,
}

/// How much of a function a verdict covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coverage {
    #[default]
    Whole,
    /// It was read, but has virtual registers, which the audit does not take.
    NotAudited,
    /// Some of it was skipped or not understood.
    Partial,
    /// It has an error, and nothing ran on it.
    Unread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnlyIn {
    First,
    Second,
}

/// The verdict on the whole input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileVerdict {
    /// In the order of [`Report::functions`](super::Report::functions).
    pub functions: Vec<FunctionVerdict>,
    pub audit: Summary,
    pub changes: Summary,
    pub debug: Summary,
    /// Set if nothing names the GPU, and the findings in some function depend on it.
    pub question: Option<String>,
}

/// One check's answer for all functions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// In lower case with no final stop: "no error in 7 functions".
    pub phrase: String,
    /// `None` only if nothing is wrong, and nothing was left out.
    pub severity: Option<Severity>,
    /// The functions that are the reason for the phrase, as indices into [`FileVerdict::functions`].
    pub functions: Vec<u32>,
}

impl FunctionVerdict {
    pub fn has_error(&self) -> bool {
        self.errors > 0 || self.coverage == Coverage::Unread
    }

    pub fn has_change(&self) -> bool {
        self.changes.total() > 0 || self.only_in.is_some()
    }

    /// What to write after its name in a list. It is empty if there is nothing to say.
    pub fn mark(&self) -> String {
        let change = match self.only_in {
            Some(OnlyIn::First) => Some("only in the first text".to_owned()),
            Some(OnlyIn::Second) => Some("only in the second text".to_owned()),
            None => self.has_change().then(|| self.changes.to_string()),
        };
        let marks = [
            (self.coverage == Coverage::Unread).then(|| "✗ not read".to_owned()),
            (self.errors > 0).then(|| format!("✗{}", self.errors)),
            (self.warnings > 0).then(|| format!("⚠{}", self.warnings)),
            (self.coverage == Coverage::Partial).then(|| "incomplete".to_owned()),
            self.depends_on_debug.then(|| "fails Debug check".to_owned()),
            (self.changed_waits > 0).then(|| "waits differ".to_owned()),
            change,
        ];
        marks.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl FileVerdict {
    /// The function to open on: the first with an error, or else the first with a change.
    pub fn first_of_note(&self) -> Option<&FunctionVerdict> {
        let first = |is_of_note: fn(&FunctionVerdict) -> bool| self.functions.iter().find(|it| is_of_note(it));
        first(FunctionVerdict::has_error)
            .or_else(|| first(|function| function.depends_on_debug))
            .or_else(|| first(|function| function.changed_waits > 0))
            .or_else(|| first(FunctionVerdict::has_change))
            .or_else(|| first(|function| function.coverage == Coverage::Partial))
    }
}
