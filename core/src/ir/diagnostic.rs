//! Messages about a place in the input.

use super::Origin;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something that was assumed or repaired.
    Note,
    /// The result may differ from llc's.
    Warning,
    /// There is no result for this part of the input.
    Error,
}

/// A place in the text as the user gave it, before any repair.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// Counted from 1. Line 0 stands for the input as a whole.
    pub line: u32,
    /// Characters, counted from 0. `None` is the whole line.
    pub columns: Option<std::ops::Range<u32>>,
}

impl Span {
    pub fn line(line: u32) -> Self {
        Self { line, columns: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    /// What is wrong and what to do, in lower case with no final stop.
    pub message: String,
    /// Whether text at `span` was skipped or not understood, so that no verdict covers it.
    pub is_gap: bool,
    /// For a line of assembly that a macro or an include gave. `span` is then the outermost use.
    pub origin: Option<Origin>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), is_gap: true, origin: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, span, message: message.into(), is_gap: false, origin: None }
    }

    /// A warning about text that may be code, but was skipped or not understood.
    pub fn gap(span: Span, message: impl Into<String>) -> Self {
        Self { is_gap: true, ..Self::warning(span, message) }
    }

    pub fn note(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, span, message: message.into(), is_gap: false, origin: None }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
