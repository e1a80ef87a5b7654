//! What several views ask of machine code: the names of its parts, facts about it, and copies with less in them.

use crate::audit::Fence;
pub(crate) use crate::explain::register_name;
use crate::ir::{BlockId, Editor, Function, Inst, RegFlags};
use crate::pipeline::Run;
use crate::sort::Sorted;
use crate::syntax::asm;
use crate::syntax::mir::Printer;
use crate::target::Subtarget;

/// What to call a block: `bb.2`, or in assembly its label or its line.
pub fn block_name(function: &Function, block: BlockId) -> String {
    match &function[block].name {
        _ if function.assembly.is_none() => format!("bb.{}", block.0),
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
    match inst.rare.as_deref() {
        Some(rare) if rare.spelling.is_some() => asm::spell(inst, subtarget).split_whitespace().take(1).collect(),
        rare => rare.and_then(|rare| rare.name.as_deref()).map_or_else(|| inst.opcode.name(), str::to_owned),
    }
}

pub fn inst_text(printer: &Printer, inst: &Inst) -> String {
    let mut text = String::new();
    printer.inst(inst, &mut text);
    text
}

/// A copy without the debug instructions, and how many there were.
pub fn without_debug(function: &Function) -> (Function, usize) {
    let mut bare = function.clone();
    let mut editor = Editor::new(&mut bare, false);
    let debug = function.all_insts().filter(|&id| function[id].is_debug());
    let count = debug.inspect(|&id| editor.remove(id, || ())).count();
    (bare, count)
}

pub fn without_liveness(inst: &Inst) -> Inst {
    let mut inst = inst.clone();
    inst.regs_mut().for_each(|operand| operand.flags -= RegFlags::LIVENESS);
    inst
}

/// What the soft waits of this version and of earlier ones demand.
pub fn fences(run: &Run, version: usize) -> Vec<Fence> {
    // The last version that has a soft wait shows best where it stands.
    let all = (0..=version).rev().flat_map(|at| Fence::all_in(run.before(at), &run.target.subtarget));
    let mut fences: Vec<Fence> = all.collect();
    fences.order_by_key(|fence| fence.wait);
    fences.dedup_by_key(|fence| fence.wait);
    fences
}

pub fn has_virtual_registers(function: &Function) -> bool {
    function.has_virtual_registers()
}
