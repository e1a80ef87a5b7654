//! What the audit found: whether the waits that are there are enough.

use serde::{Deserialize, Serialize};

use super::{Arrow, Diagnostic, Location, RowRef, Section, Severity};

/// The audit of the function that is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Audit {
    /// `None` if the input cannot be audited. `not_checked` then says why.
    pub input: Option<Findings>,
    /// Of what the passes made. `None` if none ran, or if that cannot be audited.
    pub result: Option<Findings>,
    /// Sentences on what these findings do not cover.
    pub not_checked: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Findings {
    pub errors: u32,
    pub warnings: u32,
    pub notes: u32,
    /// Whether all of the function was read and checked.
    pub complete: bool,
    /// Errors first, then warnings, then notes, each in the order of the code. At most [`Findings::MAX_LISTED`].
    pub listed: Vec<Finding>,
}

impl Findings {
    pub const MAX_LISTED: usize = 200;
}

/// Something that the audit has to say about one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// An error is a missing wait, or text that cannot be read.
    pub severity: Severity,
    /// The anchor of its rule in `hardware.md`.
    pub rule: String,
    /// The name of the function that it is in.
    pub function: String,
    /// The input line of the instruction at risk, or the line that an inserted one came from.
    pub line: u32,
    /// Where `line` is in the text.
    pub location: Option<Location>,
    /// The instruction at risk.
    pub row: RowRef,
    /// The headline as plain text, in lower case with no final stop.
    pub message: String,
    /// The operation in flight. `None` if there is none, or if it is the caller's.
    pub producer: Option<RowRef>,
    /// For a race, the weakest wait that is enough; for a note, the weakest that is still safe. As in `vmcnt(1)`.
    pub wait: Option<String>,
    /// An edit of the input that mends it, if there is one.
    pub fix: Option<Fix>,
    /// For a line that a macro or an include gave, the way from there to `line`.
    pub origin: Vec<super::OriginLine>,
    /// The whole explanation, with the path and the queue.
    pub section: Section,
    /// To draw beside the diff.
    pub arrows: Vec<Arrow>,
}

impl Finding {
    /// Whether it is about the distance between two instructions, and not about an operation in flight.
    #[doc(hidden)]
    pub fn is_hazard(&self) -> bool {
        matches!(self.rule.as_str(), "hazards" | "expert-scheduling")
    }

    /// Whether it is a sure race, or a possible one in LDS. The stepper can show those.
    #[doc(hidden)]
    pub fn is_race(&self) -> bool {
        let is_in_lds = matches!(self.rule.as_str(), "barriers" | "missing-barriers" | "loads-into-lds");
        match self.severity {
            Severity::Error => self.wait.is_some() && !self.is_hazard(),
            Severity::Warning => is_in_lds && self.producer.is_some(),
            _ => false,
        }
    }
}

/// An edit of the input that puts a finding right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fix {
    /// For a button: "Insert s_waitcnt vmcnt(1)".
    pub title: String,
    /// What to replace. It is empty for an insertion.
    pub location: Location,
    /// What to put there.
    pub replacement: String,
}

impl Fix {
    /// `text` with this edit made. `None` if it is not the text that was audited.
    pub fn apply(&self, text: &str) -> Option<String> {
        let (before, after) =
            (text.get(..self.location.start_byte as usize)?, text.get(self.location.end_byte as usize..)?);
        Some([before, &self.replacement, after].concat())
    }
}

/// The audit of every function of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileAudit {
    /// In the order of the code. Past 200 in one function, explanations are only their headlines. Where a text has
    /// more than its length has room for, the worst of the rest stands for them all.
    pub findings: Vec<Finding>,
    /// Whether all of the code was read and checked. If not, a finding stands at each place that was not.
    pub complete: bool,
    /// How many functions were checked.
    pub functions: u32,
    /// Those of reading and of the passes. The ones about a gap are among the findings too.
    pub diagnostics: Vec<Diagnostic>,
    /// Sentences on what these findings do not cover.
    pub not_checked: Vec<String>,
    /// Set if nothing names the GPU, and another that fits the text would give other findings.
    pub question: Option<String>,
}
