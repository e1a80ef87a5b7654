//! Collects what reading has to say, each message at its place in the input.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::environment::Missing;
use crate::ir::{Diagnostic, Origin, Span};
use crate::syntax::paste::Line;

/// Where a statement comes from.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// A position among the input's lines: the statement's own, or the outermost use of a macro or an include.
    pub line: usize,
    /// The byte of that line where the statement starts, if it is written there as it is.
    pub start: Option<usize>,
    pub origin: Option<Origin>,
}

/// [`Diagnostic::error`], [`Diagnostic::gap`] or another of those.
pub type Level = fn(Span, String) -> Diagnostic;

pub struct Report<'a> {
    lines: &'a [Line<'a>],
    pub diagnostics: Vec<Diagnostic>,
    /// In the order in which they were needed.
    pub missing: Vec<Missing>,
    known_missing: FxHashSet<Missing>,
}

impl<'a> Report<'a> {
    pub fn new(lines: &'a [Line<'a>]) -> Self {
        Self { lines, diagnostics: Vec::new(), missing: Vec::new(), known_missing: FxHashSet::default() }
    }

    pub fn line_number(&self, site: &Site) -> u32 {
        self.lines[site.line].number
    }

    /// A message about a whole statement.
    pub fn say(&mut self, level: Level, site: &Site, message: impl Into<String>) {
        self.push(level(self.lines[site.line].whole(), message.into()), site);
    }

    /// A message about some bytes of a statement.
    pub fn say_at(&mut self, level: Level, site: &Site, bytes: Range<usize>, message: impl Into<String>) {
        let line = &self.lines[site.line];
        let span = site.start.map_or_else(|| line.whole(), |start| line.span(start + bytes.start..start + bytes.end));
        self.push(level(span, message.into()), site);
    }

    fn push(&mut self, diagnostic: Diagnostic, site: &Site) {
        let diagnostic = Diagnostic { origin: site.origin.clone(), ..diagnostic };
        // A repetition would say the same of the same line each time round.
        if self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn miss(&mut self, missing: Missing) {
        if self.known_missing.insert(missing.clone()) {
            self.missing.push(missing);
        }
    }
}
