//! Takes one line apart: its comments, its address if it is from a listing, its labels, and its code.

use std::borrow::Cow;

use super::expression::split_name;

#[derive(Default)]
pub struct Parts<'a> {
    pub labels: Vec<&'a str>,
    pub address: Option<u64>,
    /// An instruction or a directive, as written; empty if there is none.
    pub code: &'a str,
    /// Where `code` starts in the line.
    pub start: usize,
}

/// Splits lines in order, since a `/* */` comment may span several.
#[derive(Default)]
pub struct Splitter {
    in_comment: bool,
}

impl Splitter {
    pub fn split<'a>(&mut self, line: &'a str) -> Parts<'a> {
        let mut parts = Parts::default();
        let mut rest = self.skip_comments(line);
        if rest.starts_with('#') {
            return parts;
        }
        if let Some((address, name, after)) = listed(rest) {
            parts.address = address;
            parts.labels.extend(name);
            rest = after;
        }
        while let Some((label, after)) = label(rest) {
            parts.labels.push(label);
            rest = self.skip_comments(after);
        }

        let end = self.end_of_code(rest);
        if let Some((digits, _)) =
            rest[end..].trim_ascii_start().strip_prefix("// ").and_then(|text| text.split_once(':'))
        {
            parts.address = parts.address.or(hex(digits).filter(|_| digits.len() >= 8));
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

    /// Comments between operands stay part of the code.
    fn end_of_code(&mut self, text: &str) -> usize {
        let (mut at, mut end) = (0, 0);
        while let Some(found) = memchr::memchr3(b';', b'/', b'"', &text.as_bytes()[at..]).map(|offset| at + offset) {
            end = if text[at..found].trim_ascii().is_empty() { end } else { found };
            let rest = &text[found..];
            at = if let Some(inside) = rest.strip_prefix("/*") {
                self.in_comment = !inside.contains("*/");
                inside.find("*/").map_or(text.len(), |length| found + length + 4)
            } else if rest.starts_with(';') || rest.starts_with("//") {
                return end;
            } else {
                end = rest
                    .strip_prefix('"')
                    .and_then(|string| string.find('"'))
                    .map_or(found + 1, |length| found + length + 2);
                end
            };
        }
        if text[at..].trim_ascii().is_empty() { end } else { text.len() }
    }
}

pub fn without_comments(code: &str) -> Cow<'_, str> {
    let Some((first, rest)) = code.split_once("/*") else { return code.into() };
    let after = rest.split("/*").map(|part| part.split_once("*/").map_or("", |(_, after)| after));
    [first].into_iter().chain(after).collect::<Vec<_>>().join(" ").into()
}

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16).ok()
}

/// What a disassembler puts before the code: objdump's `0000000000001000 <name>:`, or a debugger's `0x1004 <+4>:`.
fn listed(text: &str) -> Option<(Option<u64>, Option<&str>, &str)> {
    let (digits, rest) = split_name(text.strip_prefix("=> ").unwrap_or(text));
    let address = hex(digits).filter(|_| digits.len() >= 8 || digits.starts_with("0x"));
    if address.is_none() && !digits.is_empty() {
        return None;
    }
    let (name, after) = match rest.trim_ascii_start().strip_prefix('<') {
        Some(symbol) => {
            symbol.split_once(">:").map(|(name, after)| (Some(name).filter(|_| after.is_empty()), after))?
        }
        None => (None, rest.strip_prefix(':').filter(|_| address.is_some())?),
    };
    Some((address, name, after.trim_ascii_start()))
}

fn label(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => split_name(text),
    };
    rest.strip_prefix(':').filter(|rest| !name.is_empty() && !rest.starts_with(':')).map(|rest| (name, rest))
}
