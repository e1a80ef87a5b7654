//! Findings that are made of diagnostics: chiefly one for each place that was skipped or not understood.

use rustc_hash::FxHashSet;

use crate::explain::{Doc, code, manual, text};
use crate::records::{Diagnostic, Finding, RowRef, Text};

/// The anchor in `docs/hardware.md`.
pub const RULE: &str = "skipped-text";

/// The diagnostics about gaps, but for those at `lines`, where the audit has itself said that it checked nothing.
pub fn not_among<'a>(
    diagnostics: impl Iterator<Item = &'a Diagnostic>,
    lines: &FxHashSet<u32>,
) -> impl Iterator<Item = &'a Diagnostic> {
    let is_said = |gap: &Diagnostic| !gap.is_error() && gap.location.is_some_and(|at| lines.contains(&at.line));
    diagnostics.filter(move |diagnostic| diagnostic.is_gap && !is_said(diagnostic))
}

/// A diagnostic about the input as a whole is put at its first line.
pub fn finding(diagnostic: &Diagnostic, rule: &str, function: &str) -> Finding {
    let mut doc = Doc::default();
    doc.headline(sentence(&diagnostic.message));
    doc.say(text![manual("What this means for the verdict", &format!("hardware.md#{rule}")), "."]);
    Finding {
        severity: diagnostic.severity,
        rule: rule.to_owned(),
        function: function.to_owned(),
        line: diagnostic.location.map_or(1, |at| at.line),
        location: diagnostic.location,
        row: RowRef::default(),
        message: diagnostic.message.clone(),
        producer: None,
        wait: None,
        fix: None,
        origin: diagnostic.origin.clone(),
        section: doc.section,
        arrows: Vec::new(),
    }
}

/// A message, which has its code in backquotes, as a sentence.
fn sentence(message: &str) -> Text {
    let message = crate::explain::sentence(message);
    let piece = |(at, piece): (usize, &str)| if at % 2 == 1 { text![code(piece)] } else { text![piece] };
    message.split('`').enumerate().flat_map(piece).collect()
}
