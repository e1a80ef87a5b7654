//! Keeps an address right when a wait is inserted among the instructions that compute it from `s_getpc_b64`.

use crate::ir::{Editor, Inst, InstId, Operand};
use crate::target::op;

const WAIT_BYTES: i64 = 4;

/// Adds the size of `wait` to the offset of each global that follows it in such a bundle.
pub fn shift_getpc_offsets<R>(editor: &mut Editor<R>, wait: InstId, reason: impl Fn() -> R) {
    if !editor[wait].in_bundle {
        return;
    }
    let Some(head) = editor.heads_before(wait).next() else { return };
    let first = editor.bundle(head).find(|&id| editor[id].opcode != op::BUNDLE);
    if first.is_none_or(|first| editor[first].opcode != op::S_GETPC_B64) {
        return;
    }
    let names_global = |inst: &Inst| inst.operands.iter().any(|operand| matches!(operand, Operand::Global(_)));
    let users: Vec<_> = editor.bundle(wait).filter(|&id| names_global(&editor[id])).collect();
    for id in users {
        editor.rewrite(id, |inst| inst.operands.iter_mut().for_each(shift), &reason);
    }
}

fn shift(operand: &mut Operand) {
    let Operand::Global(text) = operand else { return };
    let split = |sign: &str, factor: i64| {
        let (name, number) = text.rsplit_once(sign)?;
        Some((name, factor * number.parse::<i64>().ok()?))
    };
    let (name, offset) = split(" + ", 1).or_else(|| split(" - ", -1)).unwrap_or((text, 0));
    let shifted = match offset.wrapping_add(WAIT_BYTES) {
        0 => name.to_owned(),
        offset => format!("{name} {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
    };
    *text = shifted.into();
}
