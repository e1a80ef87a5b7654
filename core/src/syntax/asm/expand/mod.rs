//! The assembler's macro language, as llvm-mc 22 reads it.
//!
//! The [`Expander`] hands out one statement at a time, so that its caller sees the symbols as they stand there. It keeps
//! a stack of bodies that are being gone through. A line is taken from the innermost, and has that body's arguments put
//! in; nothing is expanded ahead of time. Conditionals, macros, repetitions and includes are then followed, and all else
//! is handed out.

mod arguments;
mod bodies;
mod conditions;
mod directives;
mod file;
mod frames;
mod limits;
mod lines;
mod substitute;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::bodies::Macro;
use self::conditions::{Conditional, Conditions};
pub use self::file::{CodeLine, File};
use self::frames::{Body, Frames};
use self::limits::{Excess, MAX_CODE_LINES};
use super::environment::Missing;
use super::expression::{Error, Symbols};
use super::line::{after_colon, split_symbol};
use super::report::{Report, Site};
use crate::ir::{Diagnostic, Text};
use crate::syntax::paste::Line;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The statement's text is its name.
    Label,
    /// Of this symbol. The expander has made it.
    Assignment(Text),
    /// An instruction, a directive that is no part of the macro language, or junk.
    Other,
}

pub struct Statement {
    pub kind: Kind,
    pub text: Text,
    pub site: Site,
    /// That of its line, in bytes.
    pub indent: usize,
    /// In a listing.
    pub address: Option<u64>,
    /// The input's lines that hold it, or that hold the use that it comes from.
    pub extent: Range<usize>,
}

/// Lines of the input that are macro language: a use, a definition, a conditional or what that skips.
#[derive(Clone, Debug)]
pub struct Construct {
    pub lines: Range<usize>,
    /// Whether later lines need more of it than the statements that it gives: a macro, a mode or an open conditional.
    pub leaves_state: bool,
}

/// Gives the text of the file that an `.include` names.
pub type FindFile<'a> = &'a dyn Fn(&str) -> Option<Text>;

pub struct Expander<'a> {
    state: State,
    find_file: FindFile<'a>,
    lines: &'a [Line<'a>],
    pub report: Report<'a>,
    pub constructs: Vec<Construct>,
    /// The limit that was passed, after which nothing more is read. Its error is the report's last.
    excess: Option<Excess>,
    was_tried: bool,
    /// About how many more statements there are, whenever that has just become known.
    pub forecast: Option<usize>,
}

/// All that decides what the rest of the text expands to.
#[derive(Clone)]
struct State {
    frames: Frames,
    symbols: Symbols,
    conditions: Conditions,
    macros: FxHashMap<Text, Macro>,
    files: FxHashMap<Text, Body>,
    macros_used: u64,
    is_alternate: bool,
    macros_are_off: bool,
    has_ended: bool,
    /// What follows a label on its line.
    rest_of_line: Option<CodeLine>,
}

/// The line that is being followed.
struct Current {
    line: CodeLine,
    site: Site,
}

impl<'a> Expander<'a> {
    pub fn new(lines: &'a [Line<'a>], input: File, symbols: Symbols, find_file: FindFile<'a>) -> Self {
        let mut report = Report::new(lines);
        for flaw in input.flaws {
            report.say(flaw.kind.level(), &Site { line: flaw.position, ..Site::default() }, flaw.kind.message());
        }
        let forecast = Some(input.code.len());
        let one_too_many = input.code.get(MAX_CODE_LINES).map(|line| line.position);
        let state = State {
            frames: Frames::new(Body { file: None, lines: input.code.into() }),
            symbols,
            conditions: Conditions::default(),
            macros: FxHashMap::default(),
            files: FxHashMap::default(),
            macros_used: 0,
            is_alternate: false,
            macros_are_off: false,
            has_ended: false,
            rest_of_line: None,
        };
        let mut expander =
            Self { state, find_file, lines, report, constructs: Vec::new(), excess: None, was_tried: false, forecast };
        if let Some(line) = one_too_many {
            expander.refuse(Excess::Lines, &Site { line, ..Site::default() });
        }
        expander
    }

    /// For a caller that does nothing with the statements, so that a trial would only take the same time again.
    pub fn without_trial(self) -> Self {
        Self { was_tried: true, ..self }
    }

    pub fn symbols(&self) -> &Symbols {
        &self.state.symbols
    }

    pub fn symbols_mut(&mut self) -> &mut Symbols {
        &mut self.state.symbols
    }

    /// Whether a limit was passed. The report's last message says which.
    pub fn is_refused(&self) -> bool {
        self.excess.is_some()
    }

    /// Whether the text that a use gives depends on how many uses came before it.
    pub fn counts_uses(&self) -> bool {
        self.state.frames.has_counted
    }

    /// The bytes that the lines of all expansions have counted for so far.
    pub fn spent(&self) -> usize {
        self.state.frames.spent
    }

    pub fn next_statement(&mut self) -> Option<Statement> {
        loop {
            let current = self.next_line()?;
            let (word, operands) = split_symbol(&current.line.text);
            let directive = lower_case(word);
            let outcome = if let Some(conditional) = Conditional::named(&directive) {
                self.state.conditions.follow(conditional, operands, &current.site, &self.state.symbols)
            } else if self.state.conditions.is_skipping() || current.line.text.starts_with('#') {
                Ok(())
            } else if !word.is_empty()
                && let Some(rest) = after_colon(operands)
            {
                return Some(self.label(&current, word, rest));
            } else if !matches!(word, "" | ".")
                && let Some(value) = arguments::after_equals(operands)
            {
                match self.assign(word, value, true) {
                    Ok(kind) => return Some(self.statement(kind, current)),
                    Err(error) => Err(error),
                }
            } else if !self.state.macros_are_off && self.state.macros.contains_key(word) {
                self.use_macro(&current, word, operands)
            } else if matches!(&*directive, ".set" | ".equ" | ".equiv") {
                match self.set(operands, directive != ".equiv") {
                    Ok(kind) => return Some(self.statement(kind, current)),
                    Err(error) => Err(error),
                }
            } else if let Some(outcome) = self.directive(&current, &directive, operands) {
                outcome
            } else {
                return Some(self.statement(Kind::Other, current));
            };
            self.note_construct(&current);
            if let Err(error) = outcome {
                self.fail(&current, error);
            }
        }
    }

    /// The next line as it is, for text that is no assembly, such as metadata.
    pub fn next_verbatim(&mut self) -> Option<Statement> {
        let current = self.next_line()?;
        Some(self.statement(Kind::Other, current))
    }

    fn fail(&mut self, current: &Current, error: Error) {
        let end = current.line.text.len();
        let start = if error.remaining == 0 { 0 } else { end.saturating_sub(error.remaining) };
        self.report.say_at(Diagnostic::error, &current.site, start..end, error.message);
        if let Some(name) = error.undefined {
            self.report.miss(Missing::Symbol(name));
        }
    }

    fn statement(&self, kind: Kind, current: Current) -> Statement {
        let Current { line, site } = current;
        let extent = match self.constructs.last() {
            Some(construct) if !self.state.frames.is_at_top() => construct.lines.clone(),
            _ => line.extent,
        };
        Statement { kind, text: line.text, site, indent: line.indent, address: line.address, extent }
    }

    /// Records the lines that a construct in the input itself has taken up.
    fn note_construct(&mut self, current: &Current) {
        if current.site.origin.is_none() {
            let end = self.state.frames.top_line().map_or(current.line.extent.end, |last| last.extent.end);
            self.constructs.push(Construct { lines: current.line.extent.start..end, leaves_state: false });
        }
    }

    /// Records that the use which is being expanded has changed how later lines are read.
    fn note_state(&mut self) {
        if let Some(construct) = self.constructs.last_mut() {
            construct.leaves_state = true;
        }
    }

    fn label(&mut self, current: &Current, name: &str, rest: &str) -> Statement {
        let Current { line, site } = current;
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            self.state.symbols.set_label(&format!("{name}b"));
        } else {
            self.state.symbols.set_label(name);
        }
        let rest = rest.trim_ascii_start();
        if !rest.is_empty() && !rest.starts_with('#') {
            let start = line.start.map(|start| start + line.text.len() - rest.len());
            // The rest is copied, so a line of very many labels has to count against the limit.
            self.state.frames.spent += rest.len();
            self.state.rest_of_line = Some(CodeLine { text: rest.into(), start, ..line.clone() });
        }
        let line = CodeLine { text: name.into(), ..line.clone() };
        self.statement(Kind::Label, Current { line, site: site.clone() })
    }
}

/// Directives may be written in capitals. Any other word is left as it is.
pub fn lower_case(word: &str) -> Cow<'_, str> {
    let has_capitals = word.starts_with('.') && word.bytes().any(|byte| byte.is_ascii_uppercase());
    if has_capitals { word.to_ascii_lowercase().into() } else { word.into() }
}
