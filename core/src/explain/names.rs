//! What to call the parts of machine code.

use crate::ir::{BlockId, Function, Inst, Reg};
use crate::syntax::asm;
use crate::syntax::mir::Printer;
use crate::target::{SubReg, Subtarget};

/// What to call a block: `bb.2`, or in assembly its label or its line.
pub fn block_name(function: &Function, block: BlockId) -> String {
    match &function[block].name {
        _ if function.assembly.is_none() => format!("bb.{}", function.block_number(block)),
        Some(label) => label.to_string(),
        // A loop back to the function's own label gets an empty entry block in front of it.
        None if function.blocks().take(block.index()).all(|earlier| function.first(earlier).is_none()) => {
            function.name.clone()
        }
        None => format!("line {}", function[block].line),
    }
}

/// An instruction's mnemonic or opcode, as it is written.
pub fn inst_name(inst: &Inst, subtarget: &Subtarget) -> String {
    if inst.spelling.is_some() {
        return asm::spell(inst, subtarget).split_whitespace().take(1).collect();
    }
    inst.written_name().map_or_else(|| inst.opcode.name(), str::to_owned)
}

pub fn inst_text(printer: &Printer, inst: &Inst) -> String {
    let mut text = String::new();
    printer.inst(inst, &mut text);
    text
}

/// A register as the input's dialect spells it.
pub fn register_name(printer: &Printer, reg: Reg, sub: Option<SubReg>) -> String {
    let mut name = String::new();
    printer.register(reg, sub, &mut name);
    name
}
