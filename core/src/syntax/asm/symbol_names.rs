//! The names that globals and functions have in assembly, as LLVM's `Mangler` gives them.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::ir::{Inst, Operand};
use crate::llvm_ir::Facts;
use crate::llvm_ir::facts::scan::name_at;

const PRIVATE: &str = ".L";
const UNNAMED: &str = "__unnamed_";

/// An unnamed global keeps its number in the IR, until [`UnnamedGlobals`] gives it llc's.
pub(super) fn symbol(name: &str, ir: &Facts) -> String {
    let private = if ir.is_private(name) { PRIVATE } else { "" };
    let unnamed = if name.parse::<u32>().is_ok() { UNNAMED } else { "" };
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    let symbol = [private, unnamed, name].concat();
    if is_plain { symbol } else { format!("{symbol:?}") }
}

/// The instruction with the symbols of its globals in place of their names.
pub(super) fn with_symbols<'a>(inst: &'a Inst, ir: &Facts) -> Cow<'a, Inst> {
    let mut renamed = Cow::Borrowed(inst);
    for (index, operand) in inst.operands.iter().enumerate() {
        if let Operand::Global(text) = operand
            && let Some((flags, rest)) = text.split_once('@')
        {
            let (name, length) = name_at(rest);
            let text = format!("{flags}@{}{}", symbol(name, ir), &rest[length..]);
            renamed.to_mut().operands[index] = Operand::Global(text.as_str().into());
        }
    }
    renamed
}

/// llc numbers the unnamed globals of a file from 1, in the order in which it first prints them.
#[derive(Default)]
pub struct UnnamedGlobals {
    /// By their numbers in the IR.
    numbers: FxHashMap<u32, usize>,
}

impl UnnamedGlobals {
    /// `assembly` is the file's next function.
    pub fn renumber<'a>(&mut self, assembly: &'a str) -> Cow<'a, str> {
        let Some((start, rest)) = assembly.split_once(UNNAMED) else { return assembly.into() };
        let mut out = start.to_owned();
        for piece in rest.split(UNNAMED) {
            let (digits, length) = name_at(piece);
            let next = self.numbers.len() + 1;
            _ = match digits.parse() {
                Ok(old) => write!(out, "{UNNAMED}{}{}", self.numbers.entry(old).or_insert(next), &piece[length..]),
                Err(_) => write!(out, "{UNNAMED}{piece}"),
            };
        }
        out.into()
    }
}
