//! Turns the engine's lines and columns into offsets that an editor or a terminal can use.

use super::{Diagnostic, Location, Severity};
use crate::ir::{self, Span};
use crate::sort::Sorted;

/// Finds places in one text. It is quickest when they are asked for in order.
pub struct Locator<'a> {
    text: &'a str,
    in_other: bool,
    /// The line that was found last, and where it starts in bytes and in UTF-16.
    line: u32,
    byte: usize,
    utf16: usize,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str, in_other: bool) -> Self {
        let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        Self { text, in_other, line: 1, byte: mark.len(), utf16: utf16_length(mark) }
    }

    /// `None` for a span that stands for the input as a whole.
    pub fn locate(&mut self, span: &Span) -> Option<Location> {
        if span.line < self.line {
            *self = Self::new(self.text, self.in_other);
        }
        while self.line < span.line {
            let rest = &self.text[self.byte..];
            let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes())?;
            let passed = &rest[..end + if rest[end..].starts_with("\r\n") { 2 } else { 1 }];
            (self.line, self.byte, self.utf16) =
                (self.line + 1, self.byte + passed.len(), self.utf16 + utf16_length(passed));
        }
        let line = self.text[self.byte..].split(['\n', '\r']).next().filter(|_| span.line > 0)?;
        let byte_of = |column: u32| line.char_indices().nth(column as usize).map_or(line.len(), |(at, _)| at);
        let (start, end) = match &span.columns {
            Some(columns) => (byte_of(columns.start), byte_of(columns.end)),
            None => (line.len() - line.trim_start().len(), line.trim_end().len()),
        };
        let end = end.max(start);
        Some(Location {
            in_other: self.in_other,
            line: span.line,
            column: line[..start].chars().count() as u32 + 1,
            start_byte: (self.byte + start) as u32,
            end_byte: (self.byte + end) as u32,
            start_utf16: (self.utf16 + utf16_length(&line[..start])) as u32,
            end_utf16: (self.utf16 + utf16_length(&line[..end])) as u32,
        })
    }

    /// In order of line, and without repeats.
    pub fn diagnostics<'d>(mut self, diagnostics: impl IntoIterator<Item = &'d ir::Diagnostic>) -> Vec<Diagnostic> {
        let mut sorted: Vec<_> = diagnostics.into_iter().collect();
        sorted.order_by_key(|diagnostic| diagnostic.span.line);
        sorted.dedup();
        let convert = |diagnostic: &ir::Diagnostic| Diagnostic {
            severity: diagnostic.severity.into(),
            message: diagnostic.message.clone(),
            location: self.locate(&diagnostic.span),
        };
        sorted.into_iter().map(convert).collect()
    }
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
}
