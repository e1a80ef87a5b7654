//! The directives that make or use a body of lines: macros, repetitions and includes.

use std::cell::Cell;
use std::rc::Rc;

use super::arguments::{self, Arguments, Parameter};
use super::directives::name_and_rest;
use super::file::File;
use super::frames::{Body, Entry, Rounds};
use super::limits::Excess;
use super::substitute::Substitution;
use super::{Current, Expander};
use crate::ir::{Diagnostic, Place, Text, UseKind};
use crate::syntax::MAX_INPUT_BYTES;
use crate::syntax::asm::environment::Missing;
use crate::syntax::asm::expression::{Error, expect_end, whole_value};
use crate::syntax::asm::line::{split_string, split_symbol};
use crate::syntax::paste::Plain;

#[derive(Clone)]
pub struct Macro {
    name: Text,
    parameters: Rc<[Parameter]>,
    body: Body,
    times_used: Cell<u64>,
}

/// The directives that open a body, and those that close it. Unlike other directives, they count only in lower case.
struct Delimiters {
    open: &'static [&'static str],
    close: &'static [&'static str],
}

const MACRO: Delimiters = Delimiters { open: &[".macro"], close: &[".endm", ".endmacro"] };
const REPEAT: Delimiters = Delimiters { open: &[".rept", ".rep", ".irp", ".irpc"], close: &[".endr"] };

impl Expander<'_> {
    /// Takes the lines up to the directive that closes the body.
    fn collect(&mut self, delimiters: &Delimiters, operands: &str) -> Result<Body, Error> {
        let (mut lines, mut depth) = (Vec::new(), 0);
        while let Some(line) = self.state.frames.next_line() {
            let (word, rest) = split_symbol(&line.text);
            if delimiters.open.contains(&word) {
                depth += 1;
            } else if delimiters.close.contains(&word) && depth > 0 {
                depth -= 1;
            } else if delimiters.close.contains(&word) {
                if !rest.is_empty() {
                    let site = self.state.frames.site(&line);
                    self.report.say(Diagnostic::error, &site, format!("nothing may follow `{word}`"));
                }
                lines.shrink_to_fit();
                return Ok(Body { file: self.state.frames.file(), lines: lines.into() });
            }
            lines.push(line);
        }
        let close = delimiters.close[0];
        Err(Error::new(operands, format!("this has no `{close}`, so nothing after it is read")))
    }

    fn arguments(&self) -> Arguments<'_> {
        Arguments { symbols: &self.state.symbols, is_alternate: self.state.is_alternate }
    }

    fn enter(
        &mut self,
        current: &Current,
        kind: UseKind,
        body: Body,
        substitution: Option<Substitution>,
        rounds: Rounds,
    ) {
        let place = Place { file: self.state.frames.file(), line: current.line.number };
        let entry = Entry { kind, body, substitution, rounds, conditions: self.state.conditions.depth() };
        if let Err(excess) = self.state.frames.enter(entry, &current.site, place) {
            self.refuse(excess, &current.site);
        }
    }

    pub(super) fn define_macro(&mut self, operands: &str) -> Result<(), Error> {
        let body = self.collect(&MACRO, operands)?;
        let (name, rest) = split_symbol(operands);
        if name.is_empty() {
            return Err(Error::new(operands, "expected the macro's name"));
        } else if self.state.macros.contains_key(name) {
            return Err(Error::new(operands, format!("the macro `{name}` is defined already; `.purgem` it first")));
        }
        let parameters = arguments::parameters(rest)?.into();
        let defined = Macro { name: name.into(), parameters, body, times_used: Cell::new(0) };
        self.state.macros.insert(name.into(), defined);
        Ok(())
    }

    pub(super) fn purge_macro(&mut self, operands: &str) -> Result<(), Error> {
        let (name, rest) = split_symbol(operands);
        expect_end(rest)?;
        let purged = self.state.macros.remove(name);
        purged.map(|_| ()).ok_or_else(|| Error::new(operands, format!("there is no macro `{name}`")))
    }

    pub(super) fn use_macro(&mut self, current: &Current, name: &str, operands: &str) -> Result<(), Error> {
        let used = &self.state.macros[name];
        let substitution = Substitution {
            parameters: Rc::clone(&used.parameters),
            values: self.arguments().bind(&used.parameters, operands)?,
            macros_used: Some(self.state.macros_used),
            own_count: used.times_used.replace(used.times_used.get() + 1),
            is_alternate: self.state.is_alternate,
        };
        let (kind, body) = (UseKind::Macro(used.name.clone()), used.body.clone());
        self.state.macros_used += 1;
        self.enter(current, kind, body, Some(substitution), Rounds::Count(1));
        Ok(())
    }

    pub(super) fn repeat(&mut self, current: &Current, operands: &str) -> Result<(), Error> {
        let body = self.collect(&REPEAT, operands)?;
        let count = u64::try_from(whole_value(operands, &self.state.symbols)?);
        let count = count.map_err(|_| Error::new(operands, "the count is negative"))?;
        if count.saturating_mul(body.cost() as u64) > self.state.frames.room() as u64 {
            self.refuse(Excess::Size, &current.site);
        } else if count > 0 && !body.lines.is_empty() {
            let substitution = Substitution { is_alternate: self.state.is_alternate, ..Substitution::default() };
            self.enter(current, UseKind::Repeat(".rept"), body, Some(substitution), Rounds::Count(count));
        }
        Ok(())
    }

    /// `.irp` goes through a list, and `.irpc` through the characters of one word.
    pub(super) fn iterate(&mut self, current: &Current, directive: &'static str, operands: &str) -> Result<(), Error> {
        let body = self.collect(&REPEAT, operands)?;
        let (name, list) = name_and_rest(operands, "the values")?;
        let mut values = self.arguments().list(list)?;
        if directive == ".irpc" {
            let [word] = &values[..] else { return Err(Error::new(list, "expected one word")) };
            values = word.chars().map(String::from).collect();
        }
        let Some(first) = values.first() else { return Ok(()) };
        let substitution = Substitution {
            parameters: [Parameter { name: name.to_owned(), ..Parameter::default() }].into(),
            values: vec![first.clone()],
            macros_used: Some(self.state.macros_used),
            own_count: 0,
            is_alternate: self.state.is_alternate,
        };
        self.enter(current, UseKind::Repeat(directive), body, Some(substitution), Rounds::Values(values.into()));
        Ok(())
    }

    pub(super) fn include(&mut self, current: &Current, operands: &str) -> Result<(), Error> {
        let (name, rest) = split_string(operands).ok_or_else(|| Error::new(operands, "expected a name in quotes"))?;
        expect_end(rest)?;
        let name: Text = name.replace("\\\\", "\\").into();
        let (body, flaws) = match self.state.files.get(&name) {
            Some(body) => (body.clone(), Vec::new()),
            None => {
                let Some(text) = (self.find_file)(&name) else {
                    self.report.miss(Missing::File(name.to_string()));
                    return Err(Error::new(
                        operands,
                        format!("the file `{name}` was not found; give it, or its folder with -I"),
                    ));
                };
                if text.len() > MAX_INPUT_BYTES {
                    self.refuse(Excess::Size, &current.site);
                    return Ok(());
                }
                let File { code, flaws } = File::new(&Plain::new(&text).lines(), &|_| true);
                // Its code counts each time that it is read, and its comments count now.
                let code_bytes: usize = code.iter().map(|line| line.text.len()).sum();
                self.state.frames.spent += text.len().saturating_sub(code_bytes);
                (Body { file: Some(name.clone()), lines: code.into() }, flaws)
            }
        };
        self.state.files.insert(name.clone(), body.clone());
        for flaw in flaws {
            self.report.say(
                flaw.kind.level(),
                &current.site,
                format!("{name}:{}: {}", flaw.number, flaw.kind.message()),
            );
        }
        self.enter(current, UseKind::Include, body, None, Rounds::Count(1));
        Ok(())
    }
}
