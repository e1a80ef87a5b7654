//! Assignments, and the directives of the macro language that are no conditionals.

use super::{Current, Expander, Kind};
use crate::ir::Diagnostic;
use crate::syntax::asm::expression::{self, Error, expect_end};
use crate::syntax::asm::line::{split_string, split_symbol};

impl Expander<'_> {
    pub(super) fn set(&mut self, operands: &str, may_change: bool) -> Result<Kind, Error> {
        let (name, value) = name_and_rest(operands, "a value")?;
        self.assign(name, value, may_change)
    }

    pub(super) fn assign(&mut self, name: &str, text: &str, may_change: bool) -> Result<Kind, Error> {
        let (value, rest) = expression::parse(text, &self.state.symbols)?;
        expect_end(rest)?;
        if !may_change && self.state.symbols.value(name).is_some() {
            return Err(Error::new("", format!("`{name}` is defined already")));
        }
        self.state.symbols.set(name, value);
        Ok(Kind::Assignment(name.into()))
    }

    /// `None` if the directive is no part of the macro language.
    pub(super) fn directive(
        &mut self,
        current: &Current,
        directive: &str,
        operands: &str,
    ) -> Option<Result<(), Error>> {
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
                // The assembler refuses an `.end` inside a conditional, which after an `.error` adds nothing.
                let follows_error = self.report.diagnostics.last().is_some_and(Diagnostic::is_error);
                if self.state.conditions.depth() > 0 && !follows_error {
                    self.report.say(Diagnostic::error, &current.site, "this `.end` is inside an `.if`; move it out");
                }
                self.report.say(Diagnostic::note, &current.site, "the assembler reads nothing after `.end`");
                self.state.has_ended = true;
                expect_end(operands)
            }
            _ => return None,
        })
    }
}

/// The operands `name, rest`. `what` is what the rest should be.
pub(super) fn name_and_rest<'t>(operands: &'t str, what: &str) -> Result<(&'t str, &'t str), Error> {
    let (name, rest) = split_symbol(operands);
    match rest.trim_ascii_start().strip_prefix(',') {
        Some(rest) if !name.is_empty() => Ok((name, rest)),
        _ => Err(Error::new(operands, format!("expected a name, a comma and {what}"))),
    }
}
