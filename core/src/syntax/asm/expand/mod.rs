//! The assembler's macro language, as llvm-mc 22 reads it.
//!
//! The [`Expander`] hands out one statement at a time, so that its caller sees the symbols as they stand there. It keeps
//! a stack of bodies that are being gone through. A line is taken from the innermost, and has that body's arguments put
//! in; nothing is expanded ahead of time. Conditionals, macros, repetitions and includes are then followed, and all else
//! is handed out.

mod arguments;
mod bodies;
mod conditions;
mod file;
mod frames;
mod substitute;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::bodies::Macro;
use self::conditions::{Conditional, Conditions};
use self::file::FlawKind;
pub use self::file::{CodeLine, File};
use self::frames::{Body, Excess, Frames, MAX_CODE_LINES, MAX_MESSAGES};
use super::environment::Missing;
use super::expression::{self, Error, Symbols, absolute, too_deep_at};
use super::line::{after_colon, split_string, split_symbol};
use super::report::{Report, Site};
use crate::ir::{Diagnostic, Text};
use crate::syntax::paste::Line;
use crate::syntax::{MAX_INPUT_BYTES, MAX_NESTING};

/// Once an expansion has counted for this much, the rest is tried out before any more of it is handed out.
const TRIAL_AFTER: usize = MAX_INPUT_BYTES / 16;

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
            let level =
                if matches!(flaw.kind, FlawKind::UnclosedComment) { Diagnostic::error } else { Diagnostic::gap };
            report.say(level, &Site { line: flaw.position, ..Site::default() }, flaw.kind.message());
        }
        let (forecast, one_too_many) =
            (Some(input.code.len()), input.code.get(MAX_CODE_LINES).map(|line| line.position));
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

    pub fn next_statement(&mut self) -> Option<Statement> {
        loop {
            let current = self.next_line()?;
            let (word, operands) = split_symbol(&current.line.text);
            let directive = lower_case(word);
            let outcome = if let Some(conditional) = Conditional::named(&directive) {
                self.conditional(conditional, operands, &current.site)
            } else if self.state.conditions.is_skipping() || current.line.text.starts_with('#') {
                Ok(())
            } else if let Some(rest) = after_colon(operands).filter(|_| !word.is_empty()) {
                return Some(self.label(&current, word, rest));
            } else if let Some(value) = arguments::after_equals(operands).filter(|_| !word.is_empty() && word != ".") {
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

    fn next_line(&mut self) -> Option<Current> {
        while !self.state.has_ended && !self.is_refused() {
            if let Some(line) = self.state.rest_of_line.take().or_else(|| self.state.frames.next_line()) {
                let site = self.state.frames.site(&line);
                self.check_limits(&line, &site);
                if !line.text.is_empty() && !self.is_refused() {
                    return Some(Current { line, site });
                }
            } else if self.state.frames.is_at_top() {
                self.state.has_ended = true;
                self.report_unclosed(0);
            } else if let Some(ended) = self.state.frames.end_round() {
                if !ended.is_file && self.state.conditions.is_skipping() {
                    // An `.else` in the body may have turned off an `.if` that was open before it.
                    self.report_unclosed(ended.conditions.min(self.state.conditions.depth() - 1));
                } else if ended.conditions != self.state.conditions.depth() {
                    self.note_state();
                }
            }
        }
        None
    }

    fn check_limits(&mut self, line: &CodeLine, site: &Site) {
        if self.state.frames.room() == 0 {
            self.refuse(Excess::Size, site);
        } else if self.report.diagnostics.len() > MAX_MESSAGES {
            self.refuse(Excess::Messages, site);
        } else if let Some(at) = too_deep_at(&line.text).filter(|&at| !line.text[..at].contains('"')) {
            // The brackets in a string of data need not pair up.
            self.report.say_at(
                Diagnostic::error,
                site,
                at..at + 1,
                format!("nested more than {MAX_NESTING} levels deep"),
            );
            self.excess = Some(Excess::Depth);
        } else if self.state.frames.spent > TRIAL_AFTER && !self.was_tried {
            self.try_rest(line);
        }
    }

    /// Expanding is quick, and reading instructions is not. So a text that will pass the limit is refused unread.
    fn try_rest(&mut self, line: &CodeLine) {
        self.was_tried = true;
        let state = State { rest_of_line: Some(line.clone()), ..self.state.clone() };
        let mut trial = Self { state, report: Report::new(self.lines), constructs: Vec::new(), ..*self };
        self.forecast = Some(std::iter::from_fn(|| trial.next_statement()).count());
        if trial.excess == Some(Excess::Size) {
            self.report.diagnostics.extend(trial.report.diagnostics.pop());
            self.excess = trial.excess;
        }
    }

    fn refuse(&mut self, excess: Excess, site: &Site) {
        self.report.say(Diagnostic::error, site, excess.message());
        self.excess = Some(excess);
    }

    fn fail(&mut self, current: &Current, error: Error) {
        let end = current.line.text.len();
        let start = if error.remaining == 0 { 0 } else { end.saturating_sub(error.remaining) };
        self.report.say_at(Diagnostic::error, &current.site, start..end, error.message);
        if let Some(name) = error.undefined {
            self.report.miss(Missing::Symbol(name));
        }
    }

    fn report_unclosed(&mut self, depth: usize) {
        for site in self.state.conditions.close_to(depth) {
            self.report.say(Diagnostic::error, &site, "this has no `.endif`");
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

    fn conditional(&mut self, conditional: Conditional, operands: &str, site: &Site) -> Result<(), Error> {
        self.state.conditions.follow(conditional, operands, site, &self.state.symbols)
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
        self.statement(
            Kind::Label,
            Current { line: CodeLine { text: name.into(), ..line.clone() }, site: site.clone() },
        )
    }

    fn set(&mut self, operands: &str, may_change: bool) -> Result<Kind, Error> {
        let (name, rest) = split_symbol(operands);
        let value = rest.trim_ascii_start().strip_prefix(',').filter(|_| !name.is_empty());
        self.assign(
            name,
            value.ok_or_else(|| Error::new(operands, "expected a name, a comma and a value"))?,
            may_change,
        )
    }

    fn assign(&mut self, name: &str, text: &str, may_change: bool) -> Result<Kind, Error> {
        let (value, rest) = expression::parse(text, &self.state.symbols)?;
        expect_end(rest)?;
        if !may_change && self.state.symbols.value(name).is_some() {
            return Err(Error::new("", format!("`{name}` is defined already")));
        }
        self.state.symbols.set(name, value);
        Ok(Kind::Assignment(name.into()))
    }

    /// `None` if the directive is no part of the macro language.
    fn directive(&mut self, current: &Current, directive: &str, operands: &str) -> Option<Result<(), Error>> {
        let changes_state = matches!(
            directive,
            ".macro" | ".purgem" | ".altmacro" | ".noaltmacro" | ".macros_on" | ".macros_off" | ".end"
        );
        if changes_state && current.site.origin.is_some() {
            self.note_state();
        }
        let said = || split_string(operands).map_or(directive, |(text, _)| text);
        Some(match directive {
            ".macro" => self.define_macro(operands),
            ".purgem" => self.purge_macro(operands),
            ".rept" | ".rep" => self.repeat(current, operands),
            ".irp" => self.iterate(current, ".irp", operands),
            ".irpc" => self.iterate(current, ".irpc", operands),
            ".include" => self.include(current, operands),
            ".exitm" | ".endm" | ".endmacro" | ".endr" => match self.state.frames.exit() {
                Some(ended) => {
                    self.state.conditions.close_to(ended.conditions);
                    expect_end(operands)
                }
                None => Err(Error::new("", format!("`{directive}` is outside any macro or repetition"))),
            },
            ".altmacro" | ".noaltmacro" => {
                self.state.is_alternate = directive == ".altmacro";
                expect_end(operands)
            }
            ".macros_on" | ".macros_off" => {
                self.state.macros_are_off = directive == ".macros_off";
                expect_end(operands)
            }
            ".err" | ".error" | ".abort" => Err(Error::new("", format!("the text raises an error: {}", said()))),
            ".warning" => {
                self.report.say(Diagnostic::warning, &current.site, format!("the text raises a warning: {}", said()));
                Ok(())
            }
            ".print" => Ok(()),
            ".end" => {
                self.report.say(Diagnostic::note, &current.site, "the assembler reads nothing after `.end`");
                self.state.has_ended = true;
                self.report_unclosed(0);
                expect_end(operands)
            }
            _ => return None,
        })
    }
}

/// Directives may be written in capitals. Any other word is left as it is.
pub fn lower_case(word: &str) -> Cow<'_, str> {
    let has_capitals = word.starts_with('.') && word.bytes().any(|byte| byte.is_ascii_uppercase());
    if has_capitals { word.to_ascii_lowercase().into() } else { word.into() }
}

fn expect_end(rest: &str) -> Result<(), Error> {
    if rest.trim_ascii().is_empty() { Ok(()) } else { Err(Error::new(rest, "expected the end of the line")) }
}

fn whole_value(text: &str, symbols: &Symbols) -> Result<i64, Error> {
    let (value, rest) = absolute(text, symbols)?;
    expect_end(rest)?;
    Ok(value)
}
