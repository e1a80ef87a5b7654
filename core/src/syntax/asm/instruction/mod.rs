//! One instruction: from its text to an [`Inst`] with MIR's opcode and operands, and back.
//!
//! Reading has four steps. `statement` cuts the text into items, one for each operand and modifier. `matcher` finds the
//! first of the mnemonic's forms whose slots take those items. `build` puts each item where its slot says. `rules` then
//! checks what concerns several operands at once. `print` walks the slots of a form the other way.

mod build;
mod constant;
mod cursor;
mod high_bits;
mod matcher;
mod named;
mod print;
mod register;
mod rules;
mod statement;
#[cfg(test)]
mod tests;
mod unknown;
mod value;

use std::ops::Range;

pub use high_bits::apply_vgpr_msb;
pub use print::print_inst;
pub use register::spell as spell_register;

use super::expression::{Symbols, split_name};
use crate::ir::Inst;
use crate::target::syntax::{Dialect, Ending, Mnemonic, Trait};
use crate::target::{Generation, Opcode, Subtarget, op};
use cursor::Cursor;

/// How much is read beyond what llvm-mc takes for the subtarget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    Exact,
    /// Also the GPU's other wave size and its 16-bit registers, and the mnemonics of other GPUs.
    Names,
    /// Also what is valid on any other GPU, and what only a disassembler writes.
    Listing,
}

#[derive(Debug)]
pub struct Parsed {
    /// A label, or an expression that the linker finishes, is an `Operand::Other`.
    pub inst: Inst,
    /// In bytes.
    pub size: u8,
    /// Why the subtarget's assembler would refuse it, if it belongs to another GPU.
    pub warning: Option<String>,
    /// It could only be read as wave64 code, which the subtarget is not.
    pub is_wave64: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    UnknownMnemonic,
    UndefinedSymbol(String),
    Invalid,
}

#[derive(Clone, Debug)]
pub struct ParseError {
    pub kind: ErrorKind,
    /// The part of the statement that is at fault.
    pub bytes: Range<usize>,
    pub message: String,
}

impl ParseError {
    fn new(bytes: Range<usize>, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, bytes, message: message.into() }
    }
}

type Result<T> = std::result::Result<T, ParseError>;

/// The mnemonic that `code` starts with. The assembler takes it in either case.
pub fn mnemonic_of(code: &str) -> Option<Mnemonic> {
    named_mnemonic(split_name(code).0).map(|(mnemonic, _)| mnemonic)
}

/// The waits of gfx10 and gfx11 that add a register to their count.
pub fn adds_register(opcode: Opcode) -> bool {
    matches!(opcode, op::S_WAITCNT_VSCNT | op::S_WAITCNT_VMCNT | op::S_WAITCNT_LGKMCNT | op::S_WAITCNT_EXPCNT)
}

fn named_mnemonic(word: &str) -> Option<(Mnemonic, Ending)> {
    let find = |word: &str| Some((Mnemonic::named(word)?, Ending::split(word).1));
    find(word).or_else(|| find(&word.to_ascii_lowercase()))
}

/// The machine whose syntax applies.
#[derive(Clone, Copy)]
struct Machine<'a> {
    subtarget: &'a Subtarget,
    dialect: Dialect,
}

impl Machine<'_> {
    fn speaking(dialect: Dialect) -> Self {
        Self { subtarget: dialect.subtarget(), dialect }
    }

    fn is_from(self, generation: Generation) -> bool {
        self.subtarget.generation() >= generation
    }

    /// The message for something that it does not have.
    fn lacks(self, name: &str) -> String {
        format!("{} has no `{name}`", self.subtarget.gpu())
    }

    fn misaligned(self, tuple: &str) -> String {
        format!("on {} a tuple must start at an even register, which `{tuple}` does not", self.subtarget.gpu())
    }
}

#[derive(Clone, Debug)]
pub struct Parser {
    subtarget: Subtarget,
    dialect: Dialect,
    tolerance: Tolerance,
}

/// One statement, with its mnemonic looked up.
struct Request<'a> {
    code: &'a str,
    symbols: &'a Symbols,
    /// Where the mnemonic is in `code`.
    word: Range<usize>,
    mnemonic: Mnemonic,
    ending: Ending,
}

impl Parser {
    pub fn new(subtarget: &Subtarget, tolerance: Tolerance) -> Self {
        Self { subtarget: subtarget.clone(), dialect: Dialect::of(subtarget), tolerance }
    }

    /// `code` has no label and no comment.
    pub fn parse(&self, code: &str, symbols: &Symbols) -> Result<Parsed> {
        let start = code.len() - code.trim_ascii_start().len();
        let name = split_name(&code[start..]).0;
        let word = start..start + name.len();
        let Some((mnemonic, ending)) = named_mnemonic(name) else {
            let error = ParseError::new(word, format!("`{name}` is no instruction that LLVM 22 knows"));
            return Err(ParseError { kind: ErrorKind::UnknownMnemonic, ..error });
        };
        let request = Request { code, symbols, word, mnemonic, ending };
        let own = Machine { subtarget: &self.subtarget, dialect: self.dialect };
        match request.read(own, true) {
            Err(error) if self.tolerance > Tolerance::Exact && error.kind == ErrorKind::Invalid => {
                self.tolerate(&request, own, error)
            }
            result => result,
        }
    }

    fn tolerate(&self, request: &Request, own: Machine, mut error: ParseError) -> Result<Parsed> {
        let modes = Dialect::other_modes(&self.subtarget);
        for &dialect in &modes {
            if let Ok(parsed) = request.read(Machine::speaking(dialect), true) {
                return Ok(Parsed {
                    is_wave64: own.subtarget.is_wave32() && !dialect.subtarget().is_wave32(),
                    ..parsed
                });
            }
        }
        let is_listing = self.tolerance == Tolerance::Listing;
        let is_foreign = modes.iter().chain([&own.dialect]).all(|&dialect| request.mnemonic.meaning(dialect).is_none());
        // The same counts are another immediate on another GPU.
        if !is_foreign && (!is_listing || request.mnemonic.opcode() == op::S_WAITCNT) {
            return Err(error);
        }
        let warning = Some(format!("{}; is that the right GPU?", error.message));
        if is_foreign
            && let Some(mnemonic) = self.namesake(request.mnemonic)
            && let Ok(parsed) = (Request { mnemonic, word: request.word.clone(), ..*request }).read(own, true)
        {
            return Ok(Parsed { warning, ..parsed });
        }
        let others = request.mnemonic.dialects().nearest(&self.subtarget);
        for (index, &dialect) in others.iter().enumerate() {
            let other = Machine::speaking(dialect);
            match request.read(other, true) {
                Ok(parsed) => return Ok(Parsed { warning, ..parsed }),
                // What is wrong with its operands says more than that the GPU lacks it.
                Err(nearest) if is_foreign && index == 0 => error = nearest,
                Err(_) => {}
            }
        }
        // A disassembler prints any encoding, also one that breaks a rule.
        let mut machines = [own].into_iter().chain(others.into_iter().map(Machine::speaking));
        let unchecked = if is_listing { machines.find_map(|machine| request.read(machine, false).ok()) } else { None };
        let warning = Some(format!("the assembler would refuse this: {}", error.message));
        unchecked.map(|parsed| Parsed { warning, ..parsed }).ok_or(error)
    }

    /// This GPU's name for the instruction that other GPUs call `mnemonic`.
    fn namesake(&self, mnemonic: Mnemonic) -> Option<Mnemonic> {
        let mut printed = mnemonic.forms().iter().flat_map(|form| Mnemonic::printing(form.opcode));
        printed.find(|(_, form)| form.dialects.contains(self.dialect)).map(|(namesake, _)| namesake)
    }
}

impl Request<'_> {
    fn read(&self, machine: Machine, checks_rules: bool) -> Result<Parsed> {
        let lacks = || ParseError::new(self.word.clone(), machine.lacks(&self.code[self.word.clone()]));
        let mnemonic = self.mnemonic.meaning(machine.dialect).ok_or_else(lacks)?;
        let forms = mnemonic.forms().iter();
        let forms = forms.filter(|form| form.dialects.contains(machine.dialect) && form.suits(self.ending));
        let first = forms.clone().next().ok_or_else(lacks)?;
        let cursor = Cursor::new(self.code, self.word.end, self.symbols, machine);
        let statement = statement::read(cursor, self.word.clone(), mnemonic, first)?;

        let mut broken = None;
        for form in forms.clone() {
            // A dual instruction that breaks a rule of its short encoding may still have the long one.
            if broken.is_some() && !form.has(Trait::Vopd3) {
                continue;
            }
            let Some(placement) = matcher::place(&statement, form) else { continue };
            let built = build::build(&statement, form, placement);
            match if checks_rules { rules::check(&built) } else { Ok(()) } {
                Ok(()) => return Ok(built.finish()),
                Err(error) => broken = Some(error),
            }
        }
        Err(broken.unwrap_or_else(|| matcher::explain(&statement, forms)))
    }
}
