//! What a patch does to the waits of the code that it changes, or that its CHECK lines expect.

use serde::{Deserialize, Serialize};

use super::{Finding, Location, Severity, Strictness};

/// The verdict on a patch, or on the CHECK lines of two versions of a test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Review {
    /// In lower case with no final stop: "1 new error; 1 wait is weaker; 1 of 2 changes is not wholly judged".
    pub summary: String,
    /// `None` only if all of the patch was judged, and it adds no error and no warning.
    pub severity: Option<Severity>,
    /// The worst comes first.
    pub changes: Vec<ReviewedChange>,
}

/// What a patch does to one function under one RUN line, or to as much of it as a hunk shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ReviewedChange {
    pub file: Option<String>,
    pub function: Option<String>,
    /// The prefixes of its CHECK lines. Empty where the patch changes the code itself.
    pub prefixes: Vec<String>,
    /// With where it comes from: "gfx1100, from the prefix".
    pub gpu: Option<String>,
    /// Its first line that changes.
    pub location: Option<Location>,
    pub waits: Vec<ReviewedWait>,
    /// What the audit finds after the patch, and did not before.
    pub findings: Vec<Finding>,
    /// The errors and warnings that are gone.
    pub mended: Vec<Finding>,
    /// The errors that both sides have.
    pub old_errors: Vec<Finding>,
    /// Why it is not wholly judged, and what would help. In lower case with no final stop.
    pub limit: Option<String>,
    /// Whether it is in a file with no machine code, such as the compiler's source.
    pub is_other_file: bool,
}

/// A wait or a nop that changes, with any that stand beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ReviewedWait {
    /// Decoded, as `vmcnt(0)` or `no wait`; or else as it is written.
    pub before: String,
    pub after: String,
    /// `None` if either side cannot be decoded.
    pub strictness: Option<Strictness>,
    /// The new wait, or else the old one.
    pub location: Option<Location>,
    /// The opcode of the instruction that follows it.
    pub next: Option<String>,
}

impl ReviewedChange {
    /// As in "waits.mir, two_loads, GFX11 (gfx1100, from the prefix)".
    pub fn title(&self) -> String {
        let prefixes = (!self.prefixes.is_empty()).then(|| self.prefixes.join("+"));
        let names: Vec<_> = [self.file.clone(), self.function.clone(), prefixes].into_iter().flatten().collect();
        let names = if names.is_empty() { "the code".to_owned() } else { names.join(", ") };
        self.gpu.as_ref().map_or_else(|| names.clone(), |gpu| format!("{names} ({gpu})"))
    }

    /// Whether any of its waits may now wait for less.
    pub fn weakens(&self) -> bool {
        self.waits.iter().any(ReviewedWait::may_be_weaker)
    }

    pub(crate) fn severity_of_limit(&self) -> Severity {
        if self.is_other_file { Severity::Note } else { Severity::Warning }
    }

    /// `None` if it was judged, and adds no error and no warning.
    pub fn severity(&self) -> Option<Severity> {
        let of_limit = self.limit.is_some().then(|| self.severity_of_limit());
        let found = self.findings.iter().map(|finding| finding.severity).filter(|&it| it > Severity::Note).max();
        found.max(of_limit).max((!self.old_errors.is_empty()).then_some(Severity::Note))
    }
}

impl ReviewedWait {
    pub fn may_be_weaker(&self) -> bool {
        !matches!(self.strictness, Some(Strictness::Same | Strictness::Stricter))
    }

    /// "weaker", or "not compared".
    pub fn verdict(&self) -> String {
        self.strictness.map_or_else(|| "not compared".to_owned(), |strictness| strictness.to_string())
    }
}

/// A CHECK line, as an editor shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct CheckLine {
    pub line: u32,
    /// Whether the chosen RUN line has its prefix.
    pub applies: bool,
    /// Its wait's immediate, decoded for the GPU of its prefix.
    pub wait: Option<String>,
}
