//! Undoes what editors, web pages and chat programs do to text, so that every reader sees clean lines.
//!
//! Repairs drop lines, cut their ends or put one character for another, so each line still knows its place in what the
//! user gave. Only colour codes are taken from inside a line; [`Plain::restore`] makes up for that. A repair that drops
//! a line which looks like code reports a gap there.

mod code;
mod colours;
mod cutting;
mod logs;
mod margins;
mod markdown;
mod patch;

use std::borrow::Cow;

pub use self::code::{directive_name, is_elision, is_mir, skipped};
use self::colours::Colours;
pub use self::patch::{Hunk, Mark, PatchedFile};
use super::Source;
use crate::ir::{Diagnostic, Span};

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
    Timestamps,
    LitOutput,
    Patch,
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
            Self::Colours => "removed a terminal's colour codes",
            Self::Timestamps => "removed a log's timestamps",
            Self::LitOutput => "read only the output that lit shows behind `# |`",
            Self::Patch => "read the new side of a patch, without the lines marked `-`",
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
    colours: Colours,
}

pub struct Repaired<'a> {
    pub lines: Vec<Line<'a>>,
    pub repairs: Vec<Repair>,
    /// About code that the repairs left out.
    pub diagnostics: Vec<Diagnostic>,
    /// Both sides, if `lines` are the new side of a patch.
    pub patch: Vec<PatchedFile<'a>>,
}

/// Whether a word processor has curled the quotes of the code, and not only those of its comments.
fn has_curled_code(text: &str) -> bool {
    text.match_indices(['“', '”', '‘', '’']).any(|(at, quote)| {
        let (before, after) = (text[..at].trim_end_matches(' '), &text[at + quote.len()..]);
        before.ends_with(['=', '(', '$', '&', '!', '@']) || before.ends_with("target") || after.starts_with(['=', '$'])
    })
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
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let mut colours = Colours::default();
        if let Some((colourless, removed)) = Colours::remove(&text) {
            (text, colours) = (colourless.into(), removed);
            repairs.push(Repair::Colours);
        }
        Self { text, repairs, colours }
    }

    /// Moves a span that a [`Line`] gave past the colour codes of the user's text.
    pub fn restore(&self, span: &mut Span) {
        self.colours.restore(span);
    }

    /// The lines as they are, for a file that was not pasted.
    pub fn lines(&self) -> Vec<Line<'_>> {
        self.text.lines().zip(1..).map(|(text, number)| Line { text, number, shift: 0 }).collect()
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
        let mut repaired =
            Repaired { lines, repairs: self.repairs.clone(), diagnostics: Vec::new(), patch: Vec::new() };
        // Wrappers nest in any order, such as a fence inside a quotation, so go round until none is left.
        for _ in 0..margins::STEPS.len() {
            let mut changed = false;
            for (repair, marks, step) in margins::STEPS {
                if starts.include_any(marks) && step(&mut repaired) {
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
    source: &mut Source,
) -> &'s [Line<'a>] {
    let (title, code) = lines.split_at(lines.iter().position(|line| starts_code(line.code())).unwrap_or(0));
    match title.iter().filter(|line| !line.text.is_empty()).count() {
        0 => {}
        lines => source.repairs.push(Repair::Title { lines }),
    }
    source.diagnostics.extend(skipped(title, "above the start of the file", "remove it, or move it into a function"));
    code
}
