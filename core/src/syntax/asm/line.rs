//! Finds the code in a line: what is left without its comments, and without what a disassembler puts before it.

use std::borrow::Cow;
use std::ops::Range;

use super::expression::{is_name_byte, split_name};

/// The fewest digits in which a listing writes an address without `0x`.
const ADDRESS_DIGITS: usize = 8;

#[derive(Default)]
pub struct Parts<'a> {
    /// A listing's `<name>:`.
    pub symbol: Option<&'a str>,
    pub address: Option<u64>,
    /// As written, with any comments between its operands; empty if there is none.
    pub code: &'a str,
    /// Where `code` starts in the line.
    pub start: usize,
    /// What follows a `#` that makes the line a comment.
    pub after_hash: Option<&'a str>,
}

/// Splits lines in order, since a `/* */` comment may span several.
#[derive(Default)]
pub struct Splitter {
    pub in_comment: bool,
}

impl Splitter {
    /// The line's instruction or directive, without its labels.
    pub fn split<'a>(&mut self, line: &'a str) -> Parts<'a> {
        let mut parts = self.split_with_labels(line);
        while let Some((_, after)) = split_label(parts.code) {
            let code = Self::default().skip_comments(after);
            (parts.start, parts.code) = (parts.start + parts.code.len() - code.len(), code);
        }
        parts
    }

    pub fn split_with_labels<'a>(&mut self, line: &'a str) -> Parts<'a> {
        let mut parts = Parts::default();
        let mut rest = self.skip_comments(line);
        if let Some(after) = rest.strip_prefix('#') {
            return Parts { after_hash: Some(after), ..parts };
        }
        if let Some(listed) = listed(rest) {
            (parts.address, parts.symbol, rest) = listed;
        }
        let end = self.end_of_code(rest);
        let comment = rest[end..].trim_ascii_start().strip_prefix("// ");
        if let Some((digits, _)) = comment.and_then(|text| text.split_once(':'))
            && digits.len() >= ADDRESS_DIGITS
        {
            parts.address = parts.address.or(hex(digits));
        }
        Parts { code: rest[..end].trim_ascii_end(), start: line.len() - rest.len(), ..parts }
    }

    fn skip_comments<'a>(&mut self, mut text: &'a str) -> &'a str {
        loop {
            text = text.trim_ascii_start();
            if self.in_comment {
                let Some((_, after)) = text.split_once("*/") else { return &text[text.len()..] };
                (self.in_comment, text) = (false, after);
            } else if let Some(inside) = text.strip_prefix("/*") {
                (self.in_comment, text) = (true, inside);
            } else {
                return text;
            }
        }
    }

    fn end_of_code(&mut self, text: &str) -> usize {
        let (mut at, mut end) = (0, 0);
        while let Some(comment) = next_comment(text, at) {
            if !text[at..comment.start].trim_ascii().is_empty() {
                end = comment.start;
            }
            let inside = text[comment.clone()].strip_prefix("/*");
            self.in_comment = inside.is_some_and(|inside| !inside.ends_with("*/"));
            at = comment.end;
        }
        if text[at..].trim_ascii().is_empty() { end } else { text.len() }
    }
}

/// The bytes of the first comment from `at` on.
fn next_comment(text: &str, mut at: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    loop {
        at += bytes[at..].iter().position(|byte| matches!(byte, b';' | b'/' | b'"' | b'\''))?;
        match bytes[at..] {
            [b';', ..] | [b'/', b'/', ..] => return Some(at..text.len()),
            [b'/', b'*', ..] => {
                return Some(at..text[at + 2..].find("*/").map_or(text.len(), |length| at + length + 4));
            }
            // A string that is not closed takes the rest of the line.
            [b'"', ..] => at += quoted_length(&text[at..])?,
            _ => at += quoted_length(&text[at..]).unwrap_or(1),
        }
    }
}

/// The length of the string or the character literal that `text` starts with, if that is closed.
pub fn quoted_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\'', b'\\', _, b'\'', ..] => Some(4),
        [b'\'', _, b'\'', ..] => Some(3),
        bytes @ [b'"', ..] => {
            let mut at = 1;
            while *bytes.get(at)? != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            Some(at + 1)
        }
        _ => None,
    }
}

/// What is between the quotes of the string that `text` starts with, and the rest.
pub fn split_string(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    let length = if text.starts_with('"') { quoted_length(text)? } else { return None };
    Some((&text[1..length - 1], &text[length..]))
}

/// With spaces in place of its comments, so that all else stays where it is.
pub fn without_comments(code: &str) -> Cow<'_, str> {
    let (mut code, mut at) = (Cow::Borrowed(code), 0);
    while let Some(comment) = next_comment(&code, at) {
        at = comment.end;
        code.to_mut().replace_range(comment.clone(), &" ".repeat(comment.len()));
    }
    code
}

pub fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16).ok()
}

/// What a disassembler puts before the code: objdump's `0000000000001000 <name>:`, or a debugger's `0x1004 <+4>:`.
fn listed(text: &str) -> Option<(Option<u64>, Option<&str>, &str)> {
    if !text.starts_with(|first: char| first.is_ascii_hexdigit() || matches!(first, '<' | '=')) {
        return None;
    }
    let (digits, rest) = split_name(text.strip_prefix("=> ").unwrap_or(text));
    let address = if digits.len() >= ADDRESS_DIGITS || digits.starts_with("0x") { hex(digits) } else { None };
    if address.is_none() && !digits.is_empty() {
        return None;
    }
    let (name, after) = match rest.trim_ascii_start().strip_prefix('<') {
        Some(symbol) => symbol.split_once(">:").map(|(name, after)| (after.is_empty().then_some(name), after))?,
        None if address.is_some() => (None, rest.strip_prefix(':')?),
        None => return None,
    };
    Some((address, name, after.trim_ascii_start()))
}

/// The symbol that `text` starts with, without its quotes if it has any, and the rest.
pub fn split_symbol(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let end = || text.bytes().position(|byte| !is_name_byte(byte) && !matches!(byte, b'?' | b'@'));
    split_string(text).unwrap_or_else(|| text.split_at(end().unwrap_or(text.len())))
}

/// In quotes, if it needs them.
pub fn spell_symbol(name: &str) -> Cow<'_, str> {
    if split_symbol(name).0 == name { name.into() } else { format!("\"{name}\"").into() }
}

/// The name of the label that `text` starts with, and what follows its colon.
pub fn split_label(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_symbol(text);
    (!name.is_empty()).then_some((name, after_colon(rest)?))
}

/// The `::` of a dual instruction ends no label.
pub fn after_colon(text: &str) -> Option<&str> {
    text.trim_ascii_start().strip_prefix(':').filter(|rest| !rest.starts_with(':'))
}
