//! Follows gfx1250's `s_set_vgpr_msb` along every path, and gives each instruction the VGPRs that it then means.

use super::instruction::apply_vgpr_msb;
use crate::ir::{BlockId, Function, Inst, InstId};
use crate::target::{Hwreg, Role, op};

/// MODE holds the bits from this one up, with the result's first.
const MODE_MSB_SHIFT: u32 = 12;

/// Any write of a literal to MODE also sets them, whichever field it names.
fn bits_set_by(inst: &Inst) -> Option<u8> {
    match inst.opcode {
        op::S_SET_VGPR_MSB => Some(inst.imm(Role::Simm16)? as u8),
        op::S_SETREG_IMM32_B32 if Hwreg::decode(inst.imm(Role::Simm16)?).id == Hwreg::MODE => {
            Some(((inst.imm(Role::Imm)? >> MODE_MSB_SHIFT) as u8).rotate_right(2))
        }
        _ => None,
    }
}

/// Returns the instructions whose registers differ with the path to them. They get those of one path.
pub fn rename_vgprs(function: &mut Function) -> Vec<InstId> {
    let mut ambiguous = Vec::new();
    for (block, mut possible) in function.blocks().zip(bits_on_entry(function)) {
        for id in function.insts(block).collect::<Vec<_>>() {
            let renamed = |&bits: &u8| {
                let mut inst = Inst::bare(function[id].opcode, function[id].operands.clone());
                apply_vgpr_msb(&mut inst, bits);
                inst.operands
            };
            let mut choices = possible.iter().map(renamed);
            if let Some(first) = choices.next() {
                ambiguous.extend(choices.any(|other| other != first).then_some(id));
                if function[id].operands != first {
                    function[id].operands = first;
                }
            }
            if let Some(bits) = bits_set_by(&function[id]) {
                possible = vec![bits];
            }
        }
    }
    ambiguous
}

/// For each block, the values that the bits may have, rising. They are 0 where a function starts.
fn bits_on_entry(function: &Function) -> Vec<Vec<u8>> {
    let last_set = |block| function.insts_rev(block).find_map(|id| bits_set_by(&function[id]));
    let last_set: Vec<Option<u8>> = function.blocks().map(last_set).collect();
    let mut possible = vec![Vec::new(); last_set.len()];
    let mut pending = vec![(BlockId::ENTRY, 0)];
    while let Some((block, bits)) = pending.pop() {
        if let Err(place) = possible[block.index()].binary_search(&bits) {
            possible[block.index()].insert(place, bits);
            let bits = last_set[block.index()].unwrap_or(bits);
            pending.extend(function.successors(block).map(|successor| (successor, bits)));
        }
    }
    possible
}
