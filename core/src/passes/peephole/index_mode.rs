//! Merges two regions of VGPR index mode that use the same index in the same way.
//!
//! The mode then stays on between them, where it would offset any VGPR. So nothing there may name one.

use super::Reason;
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Operand, Reg, RegOperand};
use crate::target::{PhysReg, Role, op};

/// The second `S_SET_GPR_IDX_ON` must be among this many instructions after the last one. Debug instructions count.
pub const INDEX_MODE_REACH: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexObstacle {
    /// `debug` of the `distance` instructions are debug instructions.
    TooFar {
        distance: usize,
        debug: usize,
    },
    OtherOperands,
    /// It writes `$m0`, the mode or the index.
    Writer(InstId),
    NamesVgpr(InstId),
}

pub(super) fn merge(editor: &mut Editor<Reason>, block: BlockId) {
    let mut open = None;
    let (mut distance, mut debug) = (0, 0);
    let mut next = editor.first(block);
    while let Some(second) = next {
        next = editor.next(second);
        distance += 1;
        debug += usize::from(editor[second].is_debug());
        if editor[second].opcode != op::S_SET_GPR_IDX_ON {
            continue;
        }
        if let Some(first) = open.replace(second) {
            let offs = match distance {
                ..=INDEX_MODE_REACH => switches_off(editor, first, second),
                _ => Err(IndexObstacle::TooFar { distance, debug }),
            };
            match offs {
                Ok(offs) => {
                    for id in offs.into_iter().chain([second]) {
                        editor.remove(id, || Reason::IndexModeMerged { first, second });
                    }
                    open = Some(first);
                }
                Err(obstacle) => editor.note(second, || Reason::IndexModeKept { first, obstacle }),
            }
        }
        (distance, debug) = (0, 0);
    }
}

/// The `S_SET_GPR_IDX_OFF`s between the two, if the mode can stay on.
fn switches_off(function: &Function, first: InstId, second: InstId) -> Result<Vec<InstId>, IndexObstacle> {
    if !have_same_operands(&function[first], &function[second]) {
        return Err(IndexObstacle::OtherOperands);
    }
    let index = function[second].reg(Role::Src0).map_or(Reg::None, |index| index.reg);
    let is_vector = |operand: &RegOperand| match operand.reg {
        Reg::Phys(reg) => reg.is_vector(),
        Reg::Virt(reg) => function[reg].class.is_some_and(|class| !class.is_sgpr()),
        Reg::None => false,
    };
    let mut offs = Vec::new();
    for id in function.insts_after(first).take_while(|&id| id != second) {
        let inst = &function[id];
        match inst.opcode {
            _ if inst.opcode == op::BUNDLE || inst.is_debug() => {}
            op::S_SET_GPR_IDX_OFF => offs.push(id),
            op::S_SET_GPR_IDX_MODE => return Err(IndexObstacle::Writer(id)),
            _ if inst.modifies_reg(PhysReg::M0) || inst.modifies_reg(index) => return Err(IndexObstacle::Writer(id)),
            op::V_MOV_B32_indirect_read | op::V_MOV_B32_indirect_write if offs.is_empty() => {}
            _ if inst.regs().any(is_vector) => return Err(IndexObstacle::NamesVgpr(id)),
            _ => {}
        }
    }
    Ok(offs)
}

/// Flags such as `killed` do not count.
fn have_same_operands(one: &Inst, other: &Inst) -> bool {
    let is_same = |pair: (&Operand, &Operand)| match pair {
        (Operand::Reg(a), Operand::Reg(b)) => (a.reg, a.sub, a.is_def()) == (b.reg, b.sub, b.is_def()),
        (a, b) => a == b,
    };
    one.operands.len() == other.operands.len() && one.operands.iter().zip(&other.operands).all(is_same)
}
