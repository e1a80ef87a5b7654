//! Turns the pseudos that are terminators only for the register allocator's sake into plain instructions.

use super::Reason;
use crate::ir::{BlockId, Editor, Function, Inst, InstId};
use crate::target::{Opcode, Prop, op};

/// Whether llc has yet to run the pass. It leaves none of these pseudos, and no `COPY` lasts until the scheduler.
pub fn is_due(function: &Function) -> bool {
    function.all_insts().map(|id| &function[id]).any(|inst| inst.opcode == op::COPY || plain_opcode(inst).is_some())
}

/// Returns where the search for a copy to `$exec` starts: at the last such pseudo, or else at the last instruction that
/// is no terminator. A debug instruction among the terminators hides those above it.
pub(super) fn demote(editor: &mut Editor<Reason>, block: BlockId) -> Option<InstId> {
    let terminators: Vec<_> =
        editor.heads_rev(block).take_while(|&id| editor.bundle_has(id, Prop::TERMINATOR)).collect();
    let above = editor.heads_rev(block).nth(terminators.len());
    let mut last_pseudo = None;
    for &id in &terminators {
        if let Some(opcode) = plain_opcode(&editor[id]) {
            editor.rewrite(id, |inst| inst.set_opcode(opcode), || Reason::NoLongerTerminator);
            last_pseudo.get_or_insert(id);
        }
    }
    last_pseudo.or(above)
}

fn plain_opcode(inst: &Inst) -> Option<Opcode> {
    Some(match inst.opcode {
        op::S_MOV_B32_term | op::S_MOV_B64_term if inst.operands.get(1)?.reg().is_some() => op::COPY,
        op::S_MOV_B32_term => op::S_MOV_B32,
        op::S_MOV_B64_term => op::S_MOV_B64,
        op::S_AND_B32_term => op::S_AND_B32,
        op::S_AND_B64_term => op::S_AND_B64,
        op::S_ANDN2_B32_term => op::S_ANDN2_B32,
        op::S_ANDN2_B64_term => op::S_ANDN2_B64,
        op::S_OR_B32_term => op::S_OR_B32,
        op::S_OR_B64_term => op::S_OR_B64,
        op::S_XOR_B32_term => op::S_XOR_B32,
        op::S_XOR_B64_term => op::S_XOR_B64,
        _ => return None,
    })
}
