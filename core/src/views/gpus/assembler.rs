//! What llvm-mc makes of an instruction on a GPU other than the one that it was read for.

use std::borrow::Cow;

use crate::ir::{Function, Inst, Operand};
use crate::syntax::asm::instruction::{ParseError, Parsed, Parser, Tolerance};
use crate::syntax::asm::{self, Emitted, Emitter, Symbols, without_comments};
use crate::target::syntax::{Dialect, Mnemonic};
use crate::target::{Opcode, Subtarget, op};
use crate::versions::machine::Machine;

/// Why llvm-mc would not assemble an instruction.
pub enum Refusal {
    /// The GPU has no instruction of that name.
    Mnemonic,
    /// With the assembler's message.
    Operands(String),
}

pub struct Assembler {
    subtarget: Subtarget,
    exact: Parser,
    lenient: Parser,
}

impl Assembler {
    pub fn new(subtarget: &Subtarget) -> Self {
        let [exact, lenient] = [Tolerance::Exact, Tolerance::Listing].map(|it| Parser::new(subtarget, it));
        Self { subtarget: subtarget.clone(), exact, lenient }
    }

    fn assemble(&self, statement: &str) -> Result<Parsed, ParseError> {
        self.exact.parse(&without_comments(statement), &Symbols::default())
    }

    pub fn refusal(&self, statement: &str) -> Option<Refusal> {
        let error = self.assemble(statement).err()?;
        let has_mnemonic = asm::instruction::mnemonic_of(statement).is_some_and(|it| self.has(it));
        Some(if has_mnemonic { Refusal::Operands(error.message) } else { Refusal::Mnemonic })
    }

    /// In any wave size, and with either kind of 16-bit register.
    fn has(&self, mnemonic: Mnemonic) -> bool {
        let mut dialects = [Dialect::of(&self.subtarget)].into_iter().chain(Dialect::other_modes(&self.subtarget));
        dialects.any(|dialect| mnemonic.meaning(dialect).is_some())
    }

    /// For an instruction of MIR, as llc would print it. With virtual registers, only its opcode can be judged.
    pub fn refusal_of_mir(&self, machine: &Machine, inst: &Inst) -> Option<Refusal> {
        let emitter = Emitter { function: machine.run.result(), subtarget: &self.subtarget, ir: &machine.source.ir };
        match emitter.inst(inst) {
            Emitted::Instruction(text) => self.refusal(&text),
            Emitted::InlineAsm(_) => {
                let statements = asm::inline_statements(inst, &self.subtarget);
                let mut known = statements.iter().filter(|(_, inner)| !inner.is_unknown());
                known.find_map(|(_, inner)| self.refusal(inner.spelling.as_deref()?))
            }
            Emitted::Pseudo => self.lacks(inst.opcode).then_some(Refusal::Mnemonic),
            Emitted::Nothing => None,
        }
    }

    /// A pseudo has no mnemonic on any GPU, so none lacks it.
    fn lacks(&self, opcode: Opcode) -> bool {
        let mut mnemonics = Mnemonic::printing(opcode).map(|(mnemonic, _)| mnemonic).peekable();
        mnemonics.peek().is_some() && !mnemonics.any(|mnemonic| self.has(mnemonic))
    }

    /// An instruction that was read for this GPU, as its author wrote it, but with values in the place of symbols.
    pub fn statement<'a>(&self, inst: &'a Inst) -> Option<Cow<'a, str>> {
        let written = if inst.is_unknown() { return None } else { inst.spelling.as_deref()? };
        let is_resolved = |parsed: Parsed| !parsed.inst.operands.iter().any(|it| matches!(it, Operand::Other(_)));
        if self.lenient.parse(&without_comments(written), &Symbols::default()).is_ok_and(is_resolved) {
            return Some(written.into());
        }
        // The printer would rename an alias, and add the suffix of one encoding.
        let printed = asm::spell_values(inst, &self.subtarget);
        let operands = printed.split_once(char::is_whitespace).map_or("", |(_, operands)| operands);
        Some(format!("{} {operands}", written.split_whitespace().next()?).into())
    }

    /// Assembly that was read for this GPU, as `other` would assemble it: the same counts are another immediate there.
    pub fn port(&self, function: &Function, other: &Self) -> Function {
        let mut ported = function.clone();
        for id in function.ids().filter(|&id| function[id].opcode == op::S_WAITCNT) {
            if let Some(parsed) = self.statement(&function[id]).and_then(|text| other.assemble(&text).ok()) {
                ported[id].set_spelled_count(parsed.inst.operands.first().and_then(Operand::imm));
                ported[id].operands = parsed.inst.operands;
            }
        }
        ported
    }
}
