//! What can still be said of a statement that cannot be read: which registers it names.

use super::cursor::Cursor;
use super::{Machine, Parser, register};
use crate::ir::{Inst, Operand};
use crate::syntax::asm::expression::{Symbols, split_name};
use crate::target::Opcode;

impl Parser {
    /// An unknown instruction that reads each register in `code`.
    pub fn unknown(&self, code: &str, symbols: &Symbols) -> Inst {
        let machine = Machine { subtarget: &self.subtarget, dialect: self.dialect };
        let (name, mut rest) = split_name(code);
        let mut operands = Vec::new();
        while !rest.is_empty() {
            let mut cursor = Cursor::new(code, code.len() - rest.len(), symbols, machine);
            rest = match register::read(&mut cursor) {
                Ok(Some(reg)) => {
                    operands.push(Operand::read(reg));
                    &code[cursor.position()..]
                }
                // All that is no part of a name is ASCII.
                _ => &rest[split_name(rest).0.len().max(1)..],
            };
        }
        let mut inst = Inst::bare(Opcode::UNKNOWN, operands);
        inst.rare_mut().name = Some(name.into());
        inst
    }
}
