//! `saved = S_OR_SAVEEXEC mask` and `$exec = S_XOR $exec, saved` leave on the lanes of `mask` that were off, which is
//! what `saved = S_ANDN2_SAVEEXEC mask` does.

use super::Reason;
use crate::ir::{Editor, InstId, Operand};
use crate::target::Subtarget;

pub(super) fn fuse(editor: &mut Editor<Reason>, subtarget: &Subtarget, xor: InstId) {
    let (ops, exec) = (subtarget.lane_mask_ops(), subtarget.exec());
    let [result, left, right, ..] = &editor[xor].operands[..] else { return };
    if editor[xor].opcode != ops.xor || !result.is_reg(exec) {
        return;
    }
    let Some(or) = editor.heads_before(xor).find(|&id| editor[id].modifies_reg(exec)) else { return };
    let [Operand::Reg(saved), Operand::Reg(mask), ..] = editor[or].operands[..] else { return };
    let flips_saved = left.is_reg(exec) && right.is_reg(saved.reg) || left.is_reg(saved.reg) && right.is_reg(exec);
    if editor[or].opcode != ops.or_saveexec || !flips_saved {
        return;
    }
    if editor.prev(xor) == Some(or) {
        let operands = [Operand::def(saved.reg), Operand::read(mask.reg)];
        editor.rewrite(or, |inst| inst.rebuild(ops.andn2_saveexec, operands), || Reason::ElseFused { or, xor });
        return editor.remove(xor, || Reason::ElseFused { or, xor });
    }
    let real = super::between(editor, or, xor).find(|&id| !editor[id].is_debug());
    if let Some(between) = real.or(editor.next(or)) {
        [or, xor].into_iter().for_each(|id| editor.note(id, || Reason::ElseKept { or, xor, between }));
    }
}
