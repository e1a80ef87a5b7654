//! Reduces a file to its lines of code, which is all that the expander looks at.

use std::ops::Range;

use super::limits::{MAX_CODE_LINES, MAX_MESSAGES};
use crate::ir::{Diagnostic, Text};
use crate::syntax::asm::expression::split_name;
use crate::syntax::asm::line::{Splitter, without_comments};
use crate::syntax::asm::report::Level;
use crate::syntax::paste::Line;

/// A line that has code, with spaces in place of the comments between its operands.
#[derive(Clone, Debug)]
pub struct CodeLine {
    pub text: Text,
    /// Its position among the file's lines, and its number there.
    pub position: usize,
    pub number: u32,
    /// The byte where `text` starts in that line, if it stands there as it is.
    pub start: Option<usize>,
    /// In bytes.
    pub indent: usize,
    /// The lines that comments tie to it, and itself.
    pub extent: Range<usize>,
    /// In a listing.
    pub address: Option<u64>,
}

impl CodeLine {
    /// `continued` is the code after a comment that ends on a later line.
    fn finished(self, extent: Range<usize>, continued: &str) -> Self {
        if continued.is_empty() {
            return Self { extent, ..self };
        }
        Self { text: [&self.text, continued].concat().into(), start: None, extent, ..self }
    }
}

/// What is wrong with a line before anything is expanded.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub position: usize,
    pub number: u32,
    pub kind: FlawKind,
}

#[derive(Clone, Copy, Debug)]
pub enum FlawKind {
    UnclosedComment,
    /// A directive of the C preprocessor, which the assembler takes for a comment.
    Preprocessor(&'static str),
}

const PREPROCESSOR: [&str; 12] =
    ["if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif", "define", "undef", "include", "error"];

pub struct File {
    pub code: Vec<CodeLine>,
    pub flaws: Vec<Flaw>,
}

impl File {
    /// Reads the lines at the positions for which `is_read` holds, until there are more than the limits allow.
    pub fn new(lines: &[Line], is_read: &dyn Fn(usize) -> bool) -> Self {
        let filled = lines.iter().filter(|line| !line.text.is_empty()).take(MAX_CODE_LINES + 1).count();
        let mut file = Self { code: Vec::with_capacity(filled), flaws: Vec::new() };
        let last_close = lines.iter().rposition(|line| line.text.contains("*/"));
        let mut splitter = Splitter::default();
        // The first of the lines that a comment ties together, and the code that they have had so far.
        let (mut first, mut open): (usize, Option<CodeLine>) = (0, None);
        let mut continued = String::new();
        for (position, line) in lines.iter().enumerate().filter(|&(position, _)| is_read(position)) {
            if file.code.len() > MAX_CODE_LINES || file.flaws.len() > MAX_MESSAGES {
                break;
            } else if !splitter.in_comment {
                first = position;
            }
            let parts = splitter.split_with_labels(line.text);
            let flaw = |kind| Flaw { position, number: line.number, kind };
            if let Some(directive) = parts.after_hash.and_then(|text| file.preprocessor_directive(text)) {
                file.flaws.push(flaw(FlawKind::Preprocessor(directive)));
            }
            if splitter.in_comment && last_close.is_none_or(|last| last <= position) {
                file.flaws.push(flaw(FlawKind::UnclosedComment));
                splitter.in_comment = false;
            }
            let (text, start) = match parts.symbol {
                Some(name) => (format!("\"{}\":", name.replace(['"', '\\'], "_")).into(), None),
                None => (without_comments(parts.code), Some(parts.start)),
            };
            match &mut open {
                _ if text.is_empty() => {}
                Some(_) => continued.extend([" ", &text]),
                None => {
                    let (number, indent, address) = (line.number, line.indent(), parts.address);
                    open = Some(CodeLine { text: text.into(), position, number, start, indent, extent: 0..0, address });
                }
            }
            if !splitter.in_comment {
                file.code.extend(open.take().map(|code| code.finished(first..position + 1, &continued)));
                continued.clear();
            }
        }
        file.code.extend(open.map(|code| code.finished(first..lines.len(), &continued)));
        file
    }

    /// `# if the tile is full` is a comment, unless the file has shown that it is meant for the preprocessor.
    fn preprocessor_directive(&self, after_hash: &str) -> Option<&'static str> {
        let word = split_name(if self.flaws.is_empty() { after_hash } else { after_hash.trim_ascii_start() }).0;
        PREPROCESSOR.into_iter().find(|directive| *directive == word)
    }
}

impl FlawKind {
    pub fn level(self) -> Level {
        match self {
            Self::UnclosedComment => Diagnostic::error,
            Self::Preprocessor(_) => Diagnostic::gap,
        }
    }

    pub fn message(self) -> String {
        match self {
            Self::UnclosedComment => "this `/*` is never closed; add `*/`".to_owned(),
            Self::Preprocessor(directive) => format!(
                "`#{directive}` is passed over, since the C preprocessor is not run; run it first: \
                 clang -E -P -x assembler-with-cpp FILE"
            ),
        }
    }
}
