//! Takes a terminal's colour codes out of a text. `grep` and `git diff` put them inside words too.

use crate::ir::Span;

const ESCAPE: u8 = 0x1b;

/// Where the codes were, in order.
#[derive(Default)]
pub struct Colours(Vec<Removed>);

struct Removed {
    line: u32,
    /// In characters of the line without its codes.
    column: u32,
    /// Of this code and those before it in its line.
    total_length: u32,
}

/// The length of the `ESC[31m`, `ESC[K` or `ESC(B` that `text` starts with.
fn code_length(text: &str) -> Option<usize> {
    let rest = match text[1..].strip_prefix('[') {
        Some(numbers) => {
            numbers.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':').strip_prefix(['m', 'K'])?
        }
        None => text[1..].strip_prefix("(B")?,
    };
    Some(text.len() - rest.len())
}

impl Colours {
    /// The text without its codes, if it has any.
    pub fn remove(text: &str) -> Option<(String, Self)> {
        memchr::memchr(ESCAPE, text.as_bytes())?;
        let (mut plain, mut removed) = (String::with_capacity(text.len()), Vec::new());
        for (text, line) in text.split_inclusive('\n').zip(1..) {
            let (mut copied, mut column, mut total_length) = (0, 0, 0);
            for start in memchr::memchr_iter(ESCAPE, text.as_bytes()) {
                let Some(length) = code_length(&text[start..]) else { continue };
                plain.push_str(&text[copied..start]);
                column += text[copied..start].chars().count() as u32;
                total_length += length as u32;
                copied = start + length;
                removed.push(Removed { line, column, total_length });
            }
            plain.push_str(&text[copied..]);
        }
        (!removed.is_empty()).then_some((plain, Self(removed)))
    }

    /// Moves a span of the text without codes to the same characters of the text with them.
    pub fn restore(&self, span: &mut Span) {
        let Some(columns) = &mut span.columns else { return };
        let removed_before = |column: u32| {
            let earlier = &self.0[..self.0.partition_point(|code| (code.line, code.column) < (span.line, column))];
            earlier.last().filter(|code| code.line == span.line).map_or(0, |code| code.total_length)
        };
        let start = columns.start + removed_before(columns.start + 1);
        *columns = start..start.max(columns.end + removed_before(columns.end));
    }
}
