//! Gives a function's YAML fields their indentation back, from what MIR's keys are known to hold.

use super::cursor::{ascii_set, byte_set};
use super::yaml::is_nested_key;
use super::yaml::schema::known_key;
use crate::ir::Span;
use crate::syntax::paste::Line;

/// The `key` of `key: value`.
pub fn key_of(code: &str) -> Option<&str> {
    static KEY: [bool; 256] = ascii_set(b"_-");
    let end = code.bytes().position(|byte| !KEY[usize::from(byte)])?;
    (end > 0 && code[end..].trim_ascii_start().starts_with(':')).then(|| &code[..end])
}

pub fn top_level_key(code: &str) -> Option<&'static str> {
    // No key starts with a capital, so most instructions are ruled out at once.
    known_key(code.starts_with(|c: char| c.is_ascii_lowercase()).then(|| key_of(code))??)
}

/// A function's fields as valid YAML.
pub struct Header<'s, 'a> {
    pub text: String,
    /// The input line behind each line of `text`, and the indentation that it has there.
    lines: &'s [Line<'a>],
    indents: Vec<usize>,
    pub restored: bool,
}

impl<'s, 'a> Header<'s, 'a> {
    pub fn new(lines: &'s [Line<'a>]) -> Self {
        let margin = lines.first().map_or(0, Line::indent);
        let written = |line: &Line| line.indent().saturating_sub(margin);
        let mut nesting = Nesting::default();
        let has_indentation = lines.iter().any(|line| written(line) > 0);
        let is_at_margin = |line: &Line| has_indentation && written(line) == 0;
        let mut indents: Vec<usize> =
            lines.iter().map(|line| nesting.indent(line.code(), is_at_margin(line))).collect();
        // Any depth is fine, as long as what is nested is indented, with spaces.
        let restored = lines.iter().zip(&indents).any(|(line, &indent)| {
            (indent > 0) != (written(line) > 0) || line.text[margin.min(line.indent())..line.indent()].contains('\t')
        });
        if !restored {
            indents = lines.iter().map(written).collect();
        }
        let mut text = String::with_capacity(lines.iter().map(|line| line.text.len() + 1).sum());
        for (line, &indent) in lines.iter().zip(&indents) {
            text.extend(std::iter::repeat_n(' ', indent));
            text.push_str(line.code());
            text.push('\n');
        }
        Self { text, lines, indents, restored }
    }

    /// Where a place in `text` is in the input. `line` counts from 1, and `column` counts characters from 0.
    pub fn span(&self, line: usize, column: usize, length: usize) -> Span {
        let index = line.clamp(1, self.lines.len().max(1)) - 1;
        let Some(line) = self.lines.get(index) else { return Span::default() };
        let start = line.shift + (line.indent() + column.saturating_sub(self.indents[index])) as u32;
        Span { line: line.number, columns: Some(start..start + length.max(1) as u32) }
    }
}

#[derive(Default)]
struct Nesting<'a> {
    /// Brackets left open by earlier lines.
    open: usize,
    /// The key with no value, one level down, that later lines may belong to.
    group: Option<&'a str>,
    /// Whether the last item of a list was a mapping without braces, which more keys may continue.
    in_item: bool,
    named: bool,
    /// Whether the last top-level key has no value on its line, so that later lines may belong to it.
    in_section: bool,
}

impl<'a> Nesting<'a> {
    /// `is_at_margin` if the line has no indentation though others have theirs.
    fn indent(&mut self, code: &'a str, is_at_margin: bool) -> usize {
        static MARKS: [bool; 256] = byte_set(b"'#{}[]");
        let continues = self.open > 0 && top_level_key(code).is_none_or(|key| matches!(key, "name" | "alignment"));
        self.open = if continues { self.open } else { 0 };
        let mut quoted = false;
        for byte in code.bytes().filter(|&byte| MARKS[usize::from(byte)]) {
            match byte {
                b'\'' => quoted = !quoted,
                b'#' if !quoted => break,
                b'{' | b'[' if !quoted => self.open += 1,
                b'}' | b']' if !quoted => self.open = self.open.saturating_sub(1),
                _ => {}
            }
        }
        let item_indent = if self.group.is_some() { 4 } else { 2 };
        if continues {
            return item_indent + 4;
        }
        if let Some(item) = code.strip_prefix("- ") {
            self.in_item = key_of(item.trim_ascii_start()).is_some();
            return item_indent;
        }
        let Some(key) = key_of(code) else { return item_indent + 2 };
        let value = code[key.len()..].trim_ascii_start()[1..].trim_ascii_start();
        let is_item_key = self.in_item && (key == "alignment" || key == "name" && self.named);
        let is_top_level = match known_key(key) {
            Some(_) => !is_item_key,
            None => !self.in_section || is_at_margin && !is_nested_key(key),
        };
        if is_top_level {
            *self = Self {
                open: self.open,
                named: self.named || key == "name",
                in_section: value.is_empty(),
                ..Self::default()
            };
            return 0;
        }
        let in_group = match self.group {
            _ if self.in_item => return item_indent + 2,
            Some("argumentInfo") => value.starts_with('{'),
            Some("mode") => key == "ieee" || key == "dx10-clamp" || key.ends_with("-denormals"),
            _ => false,
        };
        if !in_group {
            self.group = value.is_empty().then_some(key);
        }
        if in_group { 4 } else { 2 }
    }
}
