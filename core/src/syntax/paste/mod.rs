//! Undoes what editors, web pages and chat programs do to text, so that every reader sees clean lines.
//!
//! Repairs only drop lines, cut their ends or put one character for another, so each line still knows its place in what the user gave.

mod margins;

use std::borrow::Cow;

use crate::ir::Span;

/// A line of the input, without its line break and trailing spaces.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// Its number in the user's text, from 1.
    pub number: u32,
    /// How many characters were cut from its start.
    pub shift: u32,
}

impl<'a> Line<'a> {
    /// The line without its first `bytes` bytes.
    pub fn skip(self, bytes: usize) -> Self {
        let (cut, text) = self.text.split_at(bytes);
        Self { text, shift: self.shift + cut.chars().count() as u32, ..self }
    }

    /// The line without its indentation.
    pub fn code(&self) -> &'a str {
        self.text.trim_ascii_start()
    }

    /// The bytes of its indentation.
    pub fn indent(&self) -> usize {
        self.text.len() - self.code().len()
    }

    /// Where these bytes of the line are in the user's text.
    pub fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        let column = |at: usize| self.shift + self.text[..self.text.floor_char_boundary(at)].chars().count() as u32;
        Span { line: self.number, columns: Some(column(bytes.start)..column(bytes.end)) }
    }

    /// Where the line's code is in the user's text.
    pub fn whole(&self) -> Span {
        self.span(self.indent()..self.text.len())
    }
}

/// Damage that was undone. Line endings and a byte order mark are not worth a mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    UnusualSpaces,
    CurlyQuotes,
    Colours,
    Fence,
    Quotation,
    NumberColumn,
    LineNumbers,
    Separators,
    Title {
        lines: usize,
    },
    Indentation,
    /// A function body came without the YAML round it.
    Envelope,
}

impl std::fmt::Display for Repair {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::UnusualSpaces => "read non-breaking and invisible spaces as plain ones",
            Self::CurlyQuotes => "read curly quotes as straight ones",
            Self::Colours => "read a terminal's colour codes as spaces",
            Self::Fence => "read only what is inside the Markdown fence",
            Self::Quotation => "read only what is quoted, without the quotation marks",
            Self::NumberColumn => "removed a column of line numbers above the text",
            Self::LineNumbers => "removed the line numbers",
            Self::Separators => "removed `|` separators",
            Self::Title { lines: 1 } => "skipped a title line",
            Self::Title { lines } => return write!(out, "skipped a title of {lines} lines"),
            Self::Indentation => "restored the indentation",
            Self::Envelope => "read a bare body as one function, which is not an entry function",
        })
    }
}

/// The input with plain spaces, quotes and line breaks. It owns the text that [`Line`]s borrow.
pub struct Plain<'a> {
    text: Cow<'a, str>,
    repairs: Vec<Repair>,
}

pub struct Repaired<'a> {
    pub lines: Vec<Line<'a>>,
    pub repairs: Vec<Repair>,
}

/// Whether a word processor has curled the quotes of the code, and not only those of its comments.
fn has_curled_code(text: &str) -> bool {
    text.match_indices(['“', '”', '‘', '’']).any(|(at, quote)| {
        let (before, after) = (text[..at].trim_end_matches(' '), &text[at + quote.len()..]);
        before.ends_with(['=', '(', '$', '&', '!', '@']) || before.ends_with("target") || after.starts_with(['=', '$'])
    })
}

/// The text with spaces in the place of each `ESC[31m` and the like, if it has any.
fn without_colours(text: &str) -> Option<String> {
    let (mut plain, mut copied) = (String::new(), 0);
    for start in memchr::memchr_iter(0x1b, text.as_bytes()) {
        let numbers = text[start + 1..].strip_prefix('[').unwrap_or_default();
        if let Some(rest) =
            numbers.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix(['m', 'K'])
        {
            let end = text.len() - rest.len();
            plain.extend([&text[copied..start], &" ".repeat(end - start)]);
            copied = end;
        }
    }
    (copied > 0).then(|| plain + &text[copied..])
}

impl<'a> Plain<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_unusual = |c: char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        let mut text = Cow::Borrowed(text.strip_prefix('\u{feff}').unwrap_or(text));
        let (is_ascii, mut repairs) = (text.is_ascii(), Vec::new());
        if !is_ascii && text.contains(is_unusual) {
            text = text.replace(is_unusual, " ").into();
            repairs.push(Repair::UnusualSpaces);
        }
        if !is_ascii && has_curled_code(&text) {
            let straight = |c| match c {
                '“' | '”' => '"',
                '‘' | '’' => '\'',
                _ => c,
            };
            text = text.chars().map(straight).collect::<String>().into();
            repairs.push(Repair::CurlyQuotes);
        }
        let has_controls = memchr::memchr2(0x1b, b'\r', text.as_bytes()).is_some();
        if has_controls && let Some(colourless) = without_colours(&text) {
            text = colourless.into();
            repairs.push(Repair::Colours);
        }
        if has_controls && text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        Self { text, repairs }
    }

    pub fn repair(&self) -> Repaired<'_> {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', self.text.as_bytes()).chain([self.text.len()]);
        let texts = ends.map(|end| self.text[std::mem::replace(&mut start, end + 1)..end].trim_ascii_end());
        let mut lines = Vec::with_capacity(memchr::memchr_iter(b'\n', self.text.as_bytes()).count() + 1);
        let mut starts = margins::Starts::default();
        for (text, number) in texts.zip(1..) {
            let line = Line { text, number, shift: 0 };
            starts.add(&line);
            lines.push(line);
        }
        let mut repaired = Repaired { lines, repairs: self.repairs.clone() };
        // Wrappers nest in any order, such as a fence inside a quotation, so go round until none is left.
        for _ in 0..margins::STEPS.len() {
            let mut changed = false;
            for (repair, marks, step) in margins::STEPS {
                if starts.include_any(marks) && step(&mut repaired.lines) {
                    changed = true;
                    repaired.lines.iter().for_each(|line| starts.add(line));
                    if !repaired.repairs.contains(&repair) {
                        repaired.repairs.push(repair);
                    }
                }
            }
            if !changed {
                break;
            }
        }
        repaired
    }
}

/// Skips what stands above the first line of code, such as a file name and its size. `starts_code` must accept
/// comments too, and is given each line without its indentation.
pub fn skip_title<'s, 'a>(
    lines: &'s [Line<'a>],
    starts_code: impl Fn(&str) -> bool,
    repairs: &mut Vec<Repair>,
) -> &'s [Line<'a>] {
    let (title, code) = lines.split_at(lines.iter().position(|line| starts_code(line.code())).unwrap_or(0));
    match title.iter().filter(|line| !line.text.is_empty()).count() {
        0 => {}
        lines => repairs.push(Repair::Title { lines }),
    }
    code
}
