//! Cuts LLVM IR into tokens, and steps through them.

use std::ops::Range;

use crate::ir::{Diagnostic, Span, Text};
use crate::llvm_ir::outside_subset;
use crate::syntax::paste::Line;
use crate::syntax::{MAX_NESTING, quotable, too_deep};

pub type Read<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    line: u32,
    start: u32,
}

/// The byte ranges of a line's tokens, up to any comment. A sigil is part of its name, and a string is one token.
pub fn split(line: &str) -> impl Iterator<Item = Range<usize>> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii() || matches!(c, '-' | '$' | '.' | '_');
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = line.len() - line[end..].trim_start().len();
        let first = line[start..].chars().next().filter(|&c| c != ';')?;
        let name = start + usize::from(matches!(first, '%' | '@' | '!' | '#'));
        let rest = &line[name..];
        let length = match rest.strip_prefix('"') {
            Some(inside) => inside.find('"').map_or(rest.len(), |close| close + 2),
            None => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
        };
        end = (name + length).max(start + first.len_utf8());
        Some(start..end)
    })
}

/// A name without its sigil and any quotes.
pub fn bare(token: &str) -> &str {
    token.strip_prefix(['%', '@', '!']).unwrap_or(token).trim_matches('"')
}

pub fn opens_function(token: &str) -> bool {
    matches!(token, "define" | "declare")
}

/// How a token changes the number of open brackets.
fn nesting(token: &str) -> isize {
    match token {
        "(" | "[" | "{" | "<" => 1,
        ")" | "]" | "}" | ">" => -1,
        _ => 0,
    }
}

pub struct Tokens<'a> {
    lines: &'a [Line<'a>],
    tokens: Vec<Token<'a>>,
    /// The index of the next token.
    pub at: usize,
}

impl<'a> Tokens<'a> {
    /// Refuses brackets that are nested too deeply.
    pub fn new(lines: &'a [Line<'a>]) -> Read<Self> {
        let count = lines.iter().map(|line| split(line.text).count()).sum();
        let (mut tokens, mut depth) = (Vec::with_capacity(count), 0_usize);
        for (source, line) in lines.iter().zip(0..) {
            for range in split(source.text) {
                let text = &source.text[range.clone()];
                depth = if opens_function(text) { 0 } else { depth.saturating_add_signed(nesting(text)) };
                if depth > MAX_NESTING {
                    return Err(Diagnostic::error(source.span(range), too_deep()));
                }
                tokens.push(Token { start: range.start as u32, text, line });
            }
        }
        Ok(Self { lines, tokens, at: 0 })
    }

    /// Empty past the end.
    pub fn get(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn peek(&self) -> &'a str {
        self.get(self.at)
    }

    pub fn second(&self) -> &'a str {
        self.get(self.at + 1)
    }

    pub fn take(&mut self) -> &'a str {
        self.at += 1;
        self.get(self.at - 1)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Read<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Read<T> {
        let value = read(self.peek()).ok_or_else(|| self.expected(what))?;
        self.at += 1;
        Ok(value)
    }

    pub fn number(&mut self) -> Read<u64> {
        self.read("a number", |text| text.parse().ok())
    }

    pub fn starts_line(&self) -> bool {
        let line = |index: usize| self.tokens.get(index).map(|token| token.line);
        line(self.at).is_none() || line(self.at) != line(self.at.wrapping_sub(1))
    }

    /// Whether the input ends or a function starts here. Nothing that is left open before it reaches further.
    pub fn ends_item(&self) -> bool {
        self.peek().is_empty() || opens_function(self.peek()) && self.starts_line()
    }

    /// Skips one token, or a whole bracket.
    pub fn skip(&mut self) {
        let mut depth = 0;
        loop {
            depth += nesting(self.take());
            if depth <= 0 || self.ends_item() {
                return;
            }
        }
    }

    /// Skips to the start of a line that is outside any bracket.
    pub fn skip_statement(&mut self) {
        self.skip();
        while !self.starts_line() {
            self.skip();
        }
    }

    /// The tokens from `start` to here, on one line.
    pub fn since(&self, start: usize) -> Text {
        let mut text = String::new();
        let mut end = None;
        for token in self.tokens.get(start..self.at.min(self.tokens.len())).unwrap_or_default() {
            if end.is_some_and(|end| end != (token.line, token.start)) {
                text.push(' ');
            }
            text.push_str(token.text);
            end = Some((token.line, token.start + token.text.len() as u32));
        }
        text.into()
    }

    pub fn span(&self, index: usize) -> Span {
        self.tokens.get(index).or(self.tokens.last()).map_or_else(Span::default, |token| {
            let start = token.start as usize;
            self.lines[token.line as usize].span(start..start + token.text.len())
        })
    }

    pub fn line(&self) -> u32 {
        self.tokens.get(self.at).map_or(0, |token| self.lines[token.line as usize].number)
    }

    pub fn error(&self, index: usize, message: String) -> Diagnostic {
        Diagnostic::error(self.span(index), message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            "" => "the end of the input".into(),
            token => format!("`{}`", quotable(token)),
        };
        self.error(self.at, format!("expected {what}, found {found}"))
    }

    pub fn unsupported(&self, index: usize, construct: &str) -> Diagnostic {
        self.error(index, outside_subset(construct))
    }
}
