//! What follows `CHECK:`: literal text, `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[#number]]`.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::format::Format;
use super::haystack::Haystack;
use super::numeric::{Expression, Substitution};
use super::regex::{Fuel, Regex, RegexError};
use super::search::{Step, TooCostly, search};
use super::variables::{Declarations, Value, Values, check_name};
use super::{Mistake, Options, Why};

/// The most variables that one line defines.
const MAX_CAPTURES: usize = 256;
/// How much of a variable's value a failure shows.
const MAX_SHOWN_BYTES: usize = 200;

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Regex(Regex),
    /// A variable of an earlier line.
    Variable(String),
    /// A variable of this line: what these pieces matched.
    Again(Range<usize>),
    Number(Expression, Format),
}

#[derive(Clone, Debug)]
struct Capture {
    name: String,
    pieces: Range<usize>,
    number: Option<Format>,
}

#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pieces: Vec<Piece>,
    captures: Vec<Capture>,
    /// The text that is searched has been lowered, so the pattern must be.
    fold_case: bool,
}

impl Pattern {
    pub fn literal(text: &str, options: &Options) -> Self {
        Self { pieces: vec![Piece::Text(text.into())], captures: Vec::new(), fold_case: options.ignore_case }
    }

    /// A line break, and the end of the line that it begins.
    pub fn empty_line() -> Self {
        Self { pieces: vec![Piece::Text("\n".into()), Piece::Regex(Regex::LineEnd)], ..Self::default() }
    }

    /// `line` is the value of `@LINE`; there is none on the command line.
    pub fn parse(
        mut source: &str,
        line: Option<usize>,
        whole_line: bool,
        options: &Options,
        declared: &mut Declarations,
    ) -> Result<Self, Mistake> {
        let mut pattern = Self { fold_case: options.ignore_case, ..Self::default() };
        let margin = || Regex::Byte(b' ').repeat(0, options.strict_whitespace.then_some(0));
        if whole_line {
            pattern.pieces.extend([Regex::LineStart, margin()].map(Piece::Regex));
        }
        while !source.is_empty() {
            if let Some(inner) = source.strip_prefix("{{") {
                let (regex, rest) = inner.split_once("}}").ok_or(Mistake::Unclosed("{{", "}}"))?;
                pattern.push_regex(Regex::parse(regex, pattern.fold_case).map_err(Mistake::Regex)?);
                source = rest;
            } else if let Some(inner) = source.strip_prefix("[[").filter(|inner| !inner.starts_with('[')) {
                let (block, rest) = split_block(inner).ok_or(Mistake::Unclosed("[[", "]]"))?;
                pattern.push_block(block, line, declared)?;
                if pattern.captures.len() > MAX_CAPTURES {
                    return Err(Mistake::Regex(RegexError::Invalid("it defines more than 256 variables")));
                }
                source = rest;
            } else {
                let opener = source.as_bytes()[1..].windows(2).position(|pair| pair == b"{{" || pair == b"[[");
                let (text, rest) = source.split_at(opener.map_or(source.len(), |at| at + 1));
                pattern.pieces.push(Piece::Text(text.into()));
                source = rest;
            }
        }
        if whole_line {
            pattern.pieces.extend([margin(), Regex::LineEnd].map(Piece::Regex));
        }
        Ok(pattern)
    }

    fn push_regex(&mut self, regex: Regex) {
        let mut parts = Vec::new();
        regex.flatten_into(&mut parts);
        self.pieces.extend(parts.into_iter().map(Piece::Regex));
    }

    fn push_block(&mut self, block: &str, line: Option<usize>, declared: &mut Declarations) -> Result<(), Mistake> {
        let first = self.pieces.len();
        if let Some(numeric) = block.strip_prefix('#').or(is_line_offset(block).then_some(block)) {
            let Substitution { format, defines, value } = Substitution::parse(numeric, line, declared)?;
            match value {
                Some(value) => self.pieces.push(Piece::Number(value, format)),
                None => self.push_regex(format.regex(self.fold_case)),
            }
            let pieces = first..self.pieces.len();
            self.captures.extend(defines.map(|name| Capture { name, pieces, number: Some(format) }));
        } else if let Some((name, regex)) = block.split_once(':') {
            declared.define_text(name)?;
            if !regex.is_empty() {
                self.push_regex(Regex::parse(regex, self.fold_case).map_err(Mistake::Regex)?);
            }
            self.captures.push(Capture { name: name.into(), pieces: first..self.pieces.len(), number: None });
        } else {
            check_name(block)?;
            let on_this_line = self.captures.iter().rfind(|capture| capture.name == block && capture.number.is_none());
            let piece = on_this_line.map_or(Piece::Variable(block.into()), |found| Piece::Again(found.pieces.clone()));
            self.pieces.push(piece);
        }
        Ok(())
    }

    /// Whether it defines a text variable, or uses a variable of either kind. A label may not.
    pub fn has_variables(&self) -> bool {
        self.captures.iter().any(|capture| capture.number.is_none())
            || self.pieces.iter().any(|piece| matches!(piece, Piece::Variable(_) | Piece::Number(..)))
    }

    /// The variables of earlier lines that it uses, with their values.
    pub fn bindings(&self, values: &Values) -> Vec<(String, String)> {
        let (mut bindings, mut listed) = (Vec::new(), FxHashSet::default());
        for piece in &self.pieces {
            if let Piece::Variable(name) = piece
                && let Ok(value) = values.text(name)
                && listed.insert(name.as_str())
            {
                let (shown, rest) = value.split_at(value.floor_char_boundary(MAX_SHOWN_BYTES));
                bindings.push((name.clone(), [shown, if rest.is_empty() { "" } else { "…" }].concat()));
            }
        }
        bindings
    }

    /// Finds the first match within `range`, and gives its variables their values.
    pub fn find(
        &self,
        haystack: &Haystack,
        range: Range<usize>,
        values: &mut Values,
        fuel: &mut Fuel,
    ) -> Result<Option<Range<usize>>, Why> {
        let text = &haystack.text[range.clone()];
        let steps = self.pieces.iter().map(|piece| self.step(piece, values)).collect::<Result<Vec<_>, _>>()?;
        let Some(marks) = search(&steps, haystack, range.clone(), fuel).map_err(|TooCostly| Why::TooCostly)? else {
            return Ok(None);
        };
        for Capture { name, pieces, number } in &self.captures {
            let matched = String::from_utf8_lossy(&text[marks[pieces.start]..marks[pieces.end]]);
            let value = match number {
                Some(format) => Value::Number(format.read(&matched)?),
                None => Value::Text(matched.into_owned()),
            };
            values.set(name, value);
        }
        Ok(Some(range.start + marks[0]..range.start + marks[self.pieces.len()]))
    }

    fn step<'a>(&'a self, piece: &'a Piece, values: &'a Values) -> Result<Step<'a>, Why> {
        let text: Cow<'a, str> = match piece {
            Piece::Regex(regex) => return Ok(Step::Regex(regex)),
            Piece::Again(read) => return Ok(Step::Again(read.clone())),
            Piece::Text(text) => text.into(),
            Piece::Variable(name) => values.text(name)?.into(),
            Piece::Number(value, format) => format.write(value.evaluate(values)?)?.into(),
        };
        Ok(Step::Text(if self.fold_case { text.to_ascii_lowercase().into() } else { text }))
    }
}

/// `@LINE`, `@LINE+2` or `@LINE-2`, which need no `#`.
fn is_line_offset(block: &str) -> bool {
    let is_offset = |rest: &str| rest.strip_prefix(['+', '-']).is_some_and(|digits| digits.parse::<u64>().is_ok());
    block.strip_prefix("@LINE").is_some_and(|rest| rest.is_empty() || is_offset(rest))
}

/// Splits at the `]]` that is not part of a regex's brackets.
fn split_block(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 => return Some((&text[..at], text[at..].strip_prefix("]]")?)),
            b']' => depth -= 1,
            b'[' => depth += 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    None
}
