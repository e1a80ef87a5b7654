//! A place in a statement, and the words, marks and numbers that all its parts are made of.

use std::ops::{Range, RangeInclusive};

use super::{ErrorKind, Machine, ParseError, Result};
use crate::syntax::asm::expression::{self, Symbols, split_name};

/// It never stands at a space.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub code: &'a str,
    pub rest: &'a str,
    pub symbols: &'a Symbols,
    pub machine: Machine<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(code: &'a str, start: usize, symbols: &'a Symbols, machine: Machine<'a>) -> Self {
        Self { code, rest: code[start..].trim_ascii_start(), symbols, machine }
    }

    pub fn position(&self) -> usize {
        self.code.len() - self.rest.len()
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Goes on with `rest`, which is an end of the statement.
    pub fn resume(&mut self, rest: &'a str) {
        self.rest = rest.trim_ascii_start();
    }

    pub fn sees(&self, mark: u8) -> bool {
        self.rest.as_bytes().first() == Some(&mark)
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.sees(mark);
        if is_there {
            self.resume(&self.rest[1..]);
        }
        is_there
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.error(format!("`{}` is missing here", char::from(mark)))) }
    }

    /// The name or number that is next, which may be empty.
    pub fn peek_word(&self) -> &'a str {
        split_name(self.rest).0
    }

    pub fn word(&mut self) -> &'a str {
        let (word, rest) = split_name(self.rest);
        self.resume(rest);
        word
    }

    /// Whether a name is next, with `mark` after it.
    pub fn sees_name_before(&self, mark: u8) -> bool {
        let mut ahead = *self;
        ahead.word().starts_with(|c: char| !c.is_ascii_digit()) && ahead.sees(mark)
    }

    /// Takes `name` and the `mark` after it, or nothing.
    pub fn eat_with(&mut self, name: &str, mark: u8) -> bool {
        let mut ahead = *self;
        let is_there = self.rest.starts_with(name) && ahead.word() == name && ahead.eat(mark);
        if is_there {
            *self = ahead;
        }
        is_there
    }

    /// An expression whose value is known.
    pub fn integer(&mut self) -> Result<i64> {
        let (value, rest) = expression::absolute(self.rest, self.symbols).map_err(|error| self.located(error))?;
        self.resume(rest);
        Ok(value)
    }

    pub fn integer_in(&mut self, range: RangeInclusive<i64>, what: &str) -> Result<i64> {
        let start = self.position();
        let value = self.integer()?;
        if range.contains(&value) {
            return Ok(value);
        }
        let (least, most) = range.into_inner();
        let allowed = if least == most { least.to_string() } else { format!("from {least} to {most}") };
        Err(self.error_since(start, format!("{what} must be {allowed}, not {value}")))
    }

    /// The position among `names` of the word that is next.
    pub fn choice(&mut self, names: &[&str]) -> Result<i64> {
        let word = self.peek_word();
        let index = names.iter().position(|name| *name == word);
        let index = index.ok_or_else(|| self.error(format!("this must be one of {}", names.join(", "))))?;
        self.word();
        Ok(index as i64)
    }

    /// `[a, b, ...]` with a count of elements in `lengths`, each of `width` bits, packed from the lowest bit on.
    pub fn packed_list(&mut self, lengths: RangeInclusive<u32>, width: u32) -> Result<i64> {
        self.expect(b'[')?;
        let mut packed = 0;
        for length in 1..=*lengths.end() {
            packed |= self.integer_in(0..=(1 << width) - 1, "an element")? << ((length - 1) * width);
            if length == *lengths.end() || (lengths.contains(&length) && self.sees(b']')) {
                break;
            }
            self.expect(b',')?;
        }
        self.expect(b']')?;
        Ok(packed)
    }

    /// What was read from `start` on.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.code[..self.position()].trim_ascii_end().len().max(start)
    }

    pub fn error_since(&self, start: usize, message: impl Into<String>) -> ParseError {
        ParseError::new(self.since(start), message)
    }

    /// An error at the word or mark that is next.
    pub fn error(&self, message: impl Into<String>) -> ParseError {
        let length = self.peek_word().len().max(usize::from(!self.is_at_end()));
        ParseError::new(self.position()..self.position() + length, message)
    }

    /// An error at the word that is next, which this GPU does not have.
    pub fn lacking(&self) -> ParseError {
        self.error(self.machine.lacks(self.peek_word()))
    }

    pub fn located(&self, error: expression::Error) -> ParseError {
        let at = Self { rest: &self.code[self.code.len() - error.remaining..], ..*self };
        let kind = error.undefined.map_or(ErrorKind::Invalid, ErrorKind::UndefinedSymbol);
        ParseError { kind, ..at.error(error.message) }
    }
}
