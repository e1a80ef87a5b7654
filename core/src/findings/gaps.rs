//! Findings that are made of diagnostics: chiefly one for each place that was skipped or not understood.

use rustc_hash::{FxHashMap, FxHashSet};

use super::offsets::cause;
use crate::audit::FEW_WARNINGS;
use crate::explain::{Doc, code, counted, manual, text};
use crate::records::{Diagnostic, Finding, RowRef, Text};

/// The anchor in `docs/hardware.md`.
pub const RULE: &str = "skipped-text";

/// How many lines of its repeats a finding names.
const NAMED_LINES: usize = 8;

/// The diagnostics about gaps, but for those at `lines`, where the audit has itself said that it checked nothing.
pub fn not_among<'a>(
    diagnostics: impl Iterator<Item = &'a Diagnostic>,
    lines: &FxHashSet<u32>,
) -> impl Iterator<Item = &'a Diagnostic> {
    let is_said = |gap: &Diagnostic| !gap.is_error() && gap.location.is_some_and(|at| lines.contains(&at.line));
    diagnostics.filter(move |diagnostic| diagnostic.is_gap && !is_said(diagnostic))
}

/// Where many warnings say the same, keeps the first, and has it name the lines of the others.
pub fn fold_repeats<'a>(gaps: impl Iterator<Item = &'a Diagnostic>) -> Vec<Diagnostic> {
    let gaps: Vec<_> = gaps.collect();
    let mut repeats: FxHashMap<&str, Vec<&Diagnostic>> = FxHashMap::default();
    for gap in gaps.iter().filter(|gap| !gap.is_error()) {
        repeats.entry(cause(gap)).or_default().push(gap);
    }
    let fold = |gap: &Diagnostic| match repeats.get(cause(gap)).filter(|same| same.len() > FEW_WARNINGS) {
        Some(same) if std::ptr::eq(same[0], gap) => {
            Some(Diagnostic { message: format!("{}; {}", gap.message, other_places(same)), ..gap.clone() })
        }
        Some(_) => None,
        None => Some(gap.clone()),
    };
    gaps.into_iter().filter_map(fold).collect()
}

/// "12 later places like this, at lines 7, 9, ...". The lines of one include or one use of a macro are all the same.
fn other_places(same: &[&Diagnostic]) -> String {
    let mut lines: Vec<u32> = same.iter().filter_map(|gap| Some(gap.location?.line)).collect();
    lines.dedup();
    let named: Vec<String> = lines.iter().skip(1).take(NAMED_LINES).map(u32::to_string).collect();
    let places = format!("{} like this", counted(same.len() - 1, "later place"));
    match &named[..] {
        [] => places,
        [line] => format!("{places}, up to line {line}"),
        _ if lines.len() > 1 + NAMED_LINES => format!("{places}, at lines {}, ...", named.join(", ")),
        _ => format!("{places}, at lines {}", named.join(", ")),
    }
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
