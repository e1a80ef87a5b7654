//! The text that `mirx expand` prints.

use std::fmt::Write;

use super::Item;
use crate::syntax::asm::environment::Environment;
use crate::syntax::asm::expand::{Kind, Statement};
use crate::syntax::asm::expression::{Expression, Symbols};
use crate::syntax::asm::line::spell_symbol;

pub struct Expansion {
    pub text: String,
    /// Where its last line starts.
    last: usize,
}

impl Expansion {
    /// It starts with the symbols of `--defsym`, so that it needs no flag for them.
    pub fn new(environment: &Environment) -> Self {
        let mut expansion = Self { text: String::new(), last: 0 };
        for (name, value) in &environment.symbols {
            expansion.assign(name, *value);
        }
        expansion
    }

    fn assign(&mut self, name: &str, value: i64) {
        _ = writeln!(self.text, ".set {}, {value}", spell_symbol(name));
    }

    pub fn push(&mut self, statement: &Statement, item: &Item, symbols: &Symbols) {
        self.last = self.text.len();
        if let Kind::Assignment(name) = &statement.kind
            && let Some(value) = symbols.value(name).and_then(Expression::constant)
        {
            self.assign(name, value);
        } else {
            _ = writeln!(self.text, "{item}");
        }
    }

    /// Puts an instruction as llvm-mc prints it in the place of the statement as it was written.
    pub fn replace_last(&mut self, instruction: &str) {
        self.text.truncate(self.last);
        self.text.extend(["\t", instruction, "\n"]);
    }
}
