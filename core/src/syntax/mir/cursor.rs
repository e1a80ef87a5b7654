//! Reads one line of a body, piece by piece.

use crate::ir::Diagnostic;
use crate::syntax::paste::Line;
use crate::syntax::{MAX_NESTING, quotable, too_deep};

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Every method but the `attached` ones first skips spaces and comments.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub line: Line<'a>,
    pub at: usize,
}

pub const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (set[*byte as usize], bytes) = (true, rest);
    }
    set
}

/// Letters, digits and `extra`.
pub const fn ascii_set(extra: &[u8]) -> [bool; 256] {
    let mut set = byte_set(extra);
    let mut byte = 0;
    while byte < 256 {
        set[byte] |= (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    set
}

/// The same, and all that is not ASCII.
const fn name_set(extra: &[u8]) -> [bool; 256] {
    let mut set = ascii_set(extra);
    let mut byte = 128;
    while byte < 256 {
        set[byte] = true;
        byte += 1;
    }
    set
}

static WORD: [bool; 256] = name_set(b"_-.$");
/// A dot after a register starts its sub-register.
static REGISTER: [bool; 256] = name_set(b"_-$");

/// The bytes that can start a space or a comment.
static TRIVIA: [bool; 256] = byte_set(b" \t/;");

impl<'a> Cursor<'a> {
    pub fn new(line: Line<'a>) -> Self {
        Self { line, at: line.indent() }
    }

    /// The rest of the line.
    pub fn bytes(&self) -> &'a [u8] {
        &self.line.text.as_bytes()[self.at..]
    }

    /// The text from `start` to here.
    pub fn since(&self, start: usize) -> &'a str {
        &self.line.text[start..self.at]
    }

    /// The next byte that matters; `None` at the end of the line.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn peek(&mut self) -> Option<u8> {
        match *self.bytes() {
            [byte, ..] if !TRIVIA[usize::from(byte)] => Some(byte),
            [b' ', byte, ..] if !TRIVIA[usize::from(byte)] => {
                self.at += 1;
                Some(byte)
            }
            [] => None,
            _ => self.skip_trivia(),
        }
    }

    fn skip_trivia(&mut self) -> Option<u8> {
        loop {
            match self.bytes() {
                [b' ', b' ', b' ', b' ', ..] => self.at += 4,
                [b' ' | b'\t', ..] => self.at += 1,
                [b'/', b'*', rest @ ..] if let Some(end) = memchr::memmem::find(rest, b"*/") => self.at += end + 4,
                [] | [b';', ..] => return None,
                [byte, ..] => return Some(*byte),
            }
        }
    }

    /// Where the next piece starts.
    #[inline]
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn eat(&mut self, text: &str) -> bool {
        self.peek().is_some() && self.attached(text)
    }

    /// Takes `text` only if it comes right here, with no space before it.
    #[inline]
    pub fn attached(&mut self, text: &str) -> bool {
        let found = self.bytes().first() == text.as_bytes().first() && self.bytes().starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    #[cold]
    fn missing(&mut self, text: &str) -> Box<Diagnostic> {
        self.expected(&format!("`{text}`"))
    }

    #[inline]
    fn run(&mut self, set: &[bool; 256]) -> &'a str {
        let start = self.start();
        self.at += self.bytes().iter().take_while(|&&byte| set[usize::from(byte)]).count();
        self.since(start)
    }

    /// A keyword, opcode or IR name; empty if none comes next.
    pub fn word(&mut self) -> &'a str {
        self.run(&WORD)
    }

    pub fn peek_word(&mut self) -> &'a str {
        self.peek();
        { *self }.word()
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek().is_some() && self.attached_word(word)
    }

    /// Takes `word` only if it comes right here, and is not the start of a longer word.
    #[inline]
    pub fn attached_word(&mut self, word: &str) -> bool {
        self.bytes().get(word.len()).is_none_or(|&next| !WORD[usize::from(next)]) && self.attached(word)
    }

    pub fn register_name(&mut self) -> &'a str {
        self.run(&REGISTER)
    }

    /// A word, or a string with its quotes.
    pub fn name(&mut self) -> Parsed<&'a str> {
        let start = self.start();
        if self.peek() == Some(b'"') {
            self.string()?;
        } else if self.word().is_empty() {
            return Err(self.expected("a name"));
        }
        Ok(self.since(start))
    }

    /// What is between two quotes or backquotes. MIR writes a quote inside a string as `\22`.
    pub fn string(&mut self) -> Parsed<&'a str> {
        let start = self.start();
        let Some(&quote @ (b'"' | b'`')) = self.bytes().first() else { return Err(self.expected("a string")) };
        let Some(length) = memchr::memchr(quote, &self.bytes()[1..]) else {
            self.at = self.line.text.len();
            return Err(self.error(start, "this string is not closed on its line"));
        };
        self.at += length + 2;
        Ok(&self.line.text[start + 1..self.at - 1])
    }

    /// What is inside the bracket that comes next.
    pub fn bracketed(&mut self, open: u8, close: u8) -> Parsed<&'a str> {
        let start = self.start();
        let mut depth = 0;
        loop {
            match self.bytes().first() {
                Some(&byte) if byte == open && depth == MAX_NESTING => {
                    return Err(self.error(start, too_deep()));
                }
                Some(&byte) if byte == open => depth += 1,
                _ if depth == 0 => return Err(self.expected(&format!("`{}`", char::from(open)))),
                Some(&byte) if byte == close => depth -= 1,
                Some(b'"') => {
                    self.string()?;
                    continue;
                }
                Some(_) => {}
                None => return Err(self.error(start, format!("this `{}` is not closed on its line", char::from(open)))),
            }
            self.at += 1;
            if depth == 0 {
                return Ok(&self.line.text[start + 1..self.at - 1]);
            }
        }
    }

    /// A decimal or `0x` number that fits in a `T`.
    pub fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let start = self.start();
        let value = self.integer()?.and_then(|value| T::try_from(value).ok());
        value.ok_or_else(|| self.error(start, "this number is out of range"))
    }

    /// `None` if its magnitude needs more than 64 bits.
    #[inline]
    fn integer(&mut self) -> Parsed<Option<i128>> {
        let start = self.at;
        let negative = self.attached("-");
        let radix = if self.attached("0x") { 16 } else { 10 };
        let first = self.at;
        let mut value = Some(0u64);
        for digit in self.bytes().iter().map_while(|&byte| char::from(byte).to_digit(radix)) {
            value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
            self.at += 1;
        }
        if self.at == first {
            self.at = start;
            return Err(self.expected("a number"));
        }
        Ok(value.map(|value| if negative { -i128::from(value) } else { i128::from(value) }))
    }

    /// `+ 4` or `- 4`, if one follows.
    pub fn offset(&mut self) -> Parsed<i64> {
        if self.eat("+") {
            self.number()
        } else if self.eat("-") {
            self.number().map(i64::wrapping_neg)
        } else {
            Ok(0)
        }
    }

    /// An error that covers the text from `start` to here.
    pub fn error(&self, start: usize, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(self.line.span(start..self.at), message))
    }

    /// An error at what comes next.
    pub fn expected(&mut self, what: &str) -> Box<Diagnostic> {
        let start = self.start();
        let Some(next) = self.peek() else {
            return self.error(start, format!("expected {what}, but the line ends"));
        };
        if self.bytes().starts_with(b"/*") {
            return Self { at: start + 2, ..*self }.error(start, "this comment is not closed on its line");
        }
        let mut after = *self;
        after.at += usize::from(!WORD[usize::from(next)]);
        after.at += after.bytes().iter().take_while(|&&byte| WORD[usize::from(byte)]).count();
        after.error(start, format!("expected {what}, found `{}`", quotable(after.since(start))))
    }
}
