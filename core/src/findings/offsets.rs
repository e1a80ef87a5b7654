//! Turns the engine's lines and columns into offsets that an editor or a terminal can use.

use std::borrow::Cow;
use std::cell::RefCell;

use crate::ir::{self, Span};
use crate::records::{Diagnostic, Location, OriginLine, Severity};

/// How many bytes lie between two marks, at least.
const STRIDE: usize = 1024;

/// A text as it was given, in which places can be found in any order.
pub struct Locator<'a> {
    text: Cow<'a, str>,
    in_other: bool,
    /// The starts of some of the lines, as far as the text has been looked into.
    marks: RefCell<Vec<LineStart>>,
}

#[derive(Clone, Copy)]
struct LineStart {
    line: u32,
    byte: usize,
    utf16: usize,
}

impl<'a> Locator<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, in_other: bool) -> Self {
        let text = text.into();
        let skipped = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let first = LineStart { line: 1, byte: skipped.len(), utf16: utf16_length(skipped) };
        Self { text, in_other, marks: RefCell::new(vec![first]) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn start_of(&self, line: u32) -> Option<LineStart> {
        let mut marks = self.marks.borrow_mut();
        let mut at = marks[marks.partition_point(|mark| mark.line <= line).checked_sub(1)?];
        while at.line < line {
            let rest = &self.text[at.byte..];
            let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes())?;
            let passed = &rest[..end + if rest[end..].starts_with("\r\n") { 2 } else { 1 }];
            at = LineStart { line: at.line + 1, byte: at.byte + passed.len(), utf16: at.utf16 + utf16_length(passed) };
            if marks.last().is_some_and(|last| at.byte >= last.byte + STRIDE) {
                marks.push(at);
            }
        }
        Some(at)
    }

    /// `None` for a span that stands for the input as a whole.
    pub fn locate(&self, span: &Span) -> Option<Location> {
        let LineStart { byte, utf16, .. } = self.start_of(span.line)?;
        let rest = &self.text[byte..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        let is_ascii = line.is_ascii();
        let byte_of = |column: u32| match is_ascii {
            true => line.len().min(column as usize),
            false => line.char_indices().nth(column as usize).map_or(line.len(), |(at, _)| at),
        };
        let (start, end) = match &span.columns {
            Some(columns) => (byte_of(columns.start), byte_of(columns.end)),
            None => (line.len() - line.trim_start().len(), line.trim_end().len()),
        };
        let end = end.max(start);
        Some(Location {
            in_other: self.in_other,
            line: span.line,
            column: line[..start].chars().count() as u32 + 1,
            start_byte: (byte + start) as u32,
            end_byte: (byte + end) as u32,
            start_utf16: (utf16 + utf16_length(&line[..start])) as u32,
            end_utf16: (utf16 + utf16_length(&line[..end])) as u32,
        })
    }

    /// In order of line, and without repeats.
    pub fn diagnostics(&self, diagnostics: &[ir::Diagnostic]) -> Vec<Diagnostic> {
        let convert = |diagnostic: &ir::Diagnostic| Diagnostic {
            severity: diagnostic.severity.into(),
            message: match &diagnostic.origin {
                Some(origin) => format!("{} ({origin})", diagnostic.message),
                None => diagnostic.message.clone(),
            },
            origin: OriginLine::chain(diagnostic.origin.as_ref()),
            location: self.locate(&diagnostic.span),
            is_gap: diagnostic.is_gap,
        };
        in_order(diagnostics.iter().map(convert).collect())
    }
}

/// A message without the chain of macros and includes that [`Locator::diagnostics`] has put at its end.
pub(super) fn cause(diagnostic: &Diagnostic) -> &str {
    match diagnostic.message.rsplit_once(" (at ") {
        Some((cause, _)) if !diagnostic.origin.is_empty() => cause,
        _ => &diagnostic.message,
    }
}

/// Those with no place, then those of the input by line, then those of the other text. None is repeated.
pub fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(rank);
    diagnostics.dedup();
    diagnostics
}

/// The worst severity at a line of the input, among diagnostics that are [`in_order`].
pub fn worst_at(diagnostics: &[Diagnostic], line: u32) -> Option<Severity> {
    let wanted = Some((false, line));
    let later = &diagnostics[diagnostics.partition_point(|diagnostic| rank(diagnostic) < wanted)..];
    later.iter().take_while(|diagnostic| rank(diagnostic) == wanted).map(|diagnostic| diagnostic.severity).max()
}

fn rank(diagnostic: &Diagnostic) -> Option<(bool, u32)> {
    diagnostic.location.map(|at| (at.in_other, at.line))
}

fn utf16_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

impl From<ir::Severity> for Severity {
    fn from(severity: ir::Severity) -> Self {
        match severity {
            ir::Severity::Note => Self::Note,
            ir::Severity::Warning => Self::Warning,
            ir::Severity::Error => Self::Error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_name_the_same_text_in_both_encodings() {
        let text = "\u{feff}é\r\n𝄞\r  ; 𝄞 bad word\n";
        let found = Locator::new(text, false).locate(&Span { line: 3, columns: Some(6..9) }).unwrap();
        assert_eq!(&text[found.start_byte as usize..found.end_byte as usize], "bad");
        let units: Vec<_> = text.encode_utf16().collect();
        assert_eq!(String::from_utf16_lossy(&units[found.start_utf16 as usize..found.end_utf16 as usize]), "bad");
        assert_eq!(found.column, 7);
    }

    #[test]
    fn lines_are_found_in_any_order() {
        let text: String = (1..=2000).map(|line| format!("é {line}\n")).collect();
        let locator = Locator::new(&text, false);
        for line in [1500, 3, 2000, 700, 701, 1, 1499] {
            let found = locator.locate(&Span::line(line)).unwrap();
            assert_eq!(text[found.start_byte as usize..found.end_byte as usize], format!("é {line}"));
            assert_eq!(found.start_byte - found.start_utf16, line - 1);
        }
        assert_eq!([0, 2002].map(|line| locator.locate(&Span::line(line))), [None, None]);
    }
}
