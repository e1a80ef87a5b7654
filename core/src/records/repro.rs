//! Tests, exports and reductions.

use serde::{Deserialize, Serialize};

use super::Place;

/// One RUN line of a test, with its continuations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunLine {
    /// The input line where it starts.
    pub line: u32,
    /// Its text, with the continuations joined.
    pub command: String,
    /// What tells it from the test's other RUN lines, such as `-mcpu=gfx942 (GCN, GFX9)`.
    pub label: String,
    /// Whether it runs FileCheck.
    pub has_checks: bool,
}

/// What came of a RUN line, or of a CHECK line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It ran, and all that it checks holds.
    Passed,
    /// A command failed, or a check does not hold.
    Failed,
    /// A RUN line that mirx cannot run, or a CHECK line that an earlier failure kept from being tried.
    Skipped,
}

/// What came of one RUN line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunResult {
    /// The RUN line.
    pub run: RunLine,
    /// Its outcome as a whole.
    pub verdict: Verdict,
    /// Why it failed or was skipped, in lower case with no final stop.
    pub reason: Option<String>,
    /// What llc wrote to standard error.
    pub log: String,
    /// In input order.
    pub checks: Vec<CheckResult>,
}

/// What came of one CHECK line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// Its input line; the RUN line's for what FileCheck's options ask.
    pub line: u32,
    /// Such as `GCN-NEXT`.
    pub directive: String,
    /// Whether it holds.
    pub verdict: Verdict,
    /// In lower case with no final stop.
    pub message: String,
    /// For a failure, the line of llc's output that shows it best.
    pub output: Option<OutputLine>,
}

/// A line of what llc printed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutputLine {
    /// Counted from 1.
    pub line: u32,
    /// Without its line ending.
    pub text: String,
}

impl RunResult {
    /// The reason, or else how many checks passed.
    pub fn summary(&self) -> String {
        self.reason.clone().unwrap_or_else(|| match self.checks.len() {
            0 => "it ran, and checks nothing".into(),
            1 => "1 check passed".into(),
            count => format!("{count} checks passed"),
        })
    }
}

/// A text to take elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Export {
    /// A name to save it by.
    pub file_name: String,
    /// Its content.
    pub text: String,
    /// Sentences on where it differs from what is shown, or may not work.
    pub caveats: Vec<String>,
}

/// A smaller input, to put in the place of the present one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Extract {
    pub text: String,
    /// The row that a reduction kept.
    pub selection: Option<Place>,
}

impl Extract {
    pub(crate) fn of(text: String) -> Self {
        Self { text, selection: None }
    }
}

/// How far a reduction has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Progress {
    /// What must remain, such as "the finding at line 12".
    pub goal: String,
    /// How many are left.
    pub instructions: u32,
    pub at_start: u32,
    pub trials: u32,
    /// No single cut is left that keeps the goal.
    pub is_done: bool,
}
