//! What a wait's immediate means. This holds for any wait, whoever wrote it.

use crate::ir::Inst;
use crate::records::{BitField, Bits};
use crate::syntax::asm::spell_wait;
use crate::target::{Opcode, Subtarget, Wait, WaitField, WaitLayout};

impl Bits {
    /// The 16-bit immediate of a scalar instruction.
    pub(super) fn of_simm16(immediate: i64, assembly: String, fields: Vec<BitField>) -> Self {
        Self { value: (immediate as u16).into(), width: u16::BITS, assembly, fields }
    }
}

/// The opcode and immediate of an instruction that may be a wait.
pub fn immediate_of(inst: &Inst) -> Option<(Opcode, i64)> {
    Some((inst.opcode, inst.first_imm()?))
}

/// `vmcnt(1) lgkmcnt(0)`, or `None` for what is no wait.
pub fn decoded((opcode, immediate): (Opcode, i64), subtarget: &Subtarget) -> Option<String> {
    let wait = Wait::of(opcode, immediate, subtarget)?;
    Some(if wait.is_empty() { "no wait".to_owned() } else { wait.spelling(subtarget) })
}

pub fn bits((opcode, immediate): (Opcode, i64), subtarget: &Subtarget) -> Option<Bits> {
    let layout = WaitLayout::of(opcode, subtarget).filter(|layout| !layout.fields(subtarget).is_empty())?;
    let wait = Wait::of(opcode, immediate, subtarget)?;
    let field = |field: &WaitField| BitField {
        name: format!("{}{}", field.counter.name(subtarget), if field.count_shift > 0 { " high" } else { "" }),
        shift: field.shift,
        width: field.width,
        meaning: match wait.get(field.counter) {
            None => "no wait".to_owned(),
            Some(count) if field.count_shift > 0 => format!("+{}", count >> field.count_shift << field.count_shift),
            Some(count) => (count & ((1 << field.width) - 1)).to_string(),
        },
    };
    let fields = layout.fields(subtarget).iter().rev().map(field).collect();
    Some(Bits::of_simm16(immediate, spell_wait(opcode, immediate, subtarget), fields))
}
