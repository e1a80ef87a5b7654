//! Matches the opcodes and operand lists of other LLVM releases to LLVM 22's.
//!
//! Lists have changed in two ways. Up to LLVM 12, each cache policy bit was an operand of its own, so old memory
//! instructions have more operands than today's. And modifiers were added over time, so other old instructions have
//! fewer. The input keeps its operands; each is given the role that it has today.

use crate::ir::{Function, Inst, Operand, Reg, RegFlags, Slot};
use crate::target::{Opcode, OperandInfo, OperandType, Prop, Role, cpol, op};

/// Parts of names that have changed, old and new.
const RENAMED: [(&str, &str); 7] = [
    ("V_ADD_I32_", "V_ADD_CO_U32_"),
    ("V_SUB_I32_", "V_SUB_CO_U32_"),
    ("V_SUBREV_I32_", "V_SUBREV_CO_U32_"),
    ("_FMAX_X2", "_MAX_F64"),
    ("_FMIN_X2", "_MIN_F64"),
    ("WWM", "STRICT_WWM"),
    ("V_MOV_B32_indirect", "V_MOV_B32_indirect_write"),
];

const GLC: Slot = Slot::CacheBit(cpol::GLC as u8);
const SLC: Slot = Slot::CacheBit(cpol::SLC as u8);
const DLC: Slot = Slot::CacheBit(cpol::DLC as u8);

/// Today's opcode for a retired name. Opcodes with only a 64-bit encoding had no `_e64` before LLVM 12.
pub fn renamed(name: &str) -> Option<Opcode> {
    let replaced = RENAMED.iter().filter(|(old, _)| name.contains(old)).map(|(old, new)| name.replacen(old, new, 1));
    replaced.chain([format!("{name}_e64")]).find_map(|name| Opcode::named(&name))
}

/// Gives each operand its role. The error is for the user: some operand has none.
pub fn assign(inst: &mut Inst, function: &Function) -> Result<(), String> {
    // These two names were reused for the forms without a carry.
    if matches!(inst.opcode, op::V_ADD_I32_e64 | op::V_SUB_I32_e64)
        && inst.defs().nth(1).is_some_and(|def| !def.is_implicit())
    {
        let name = inst.opcode.name();
        inst.opcode = renamed(&name).unwrap_or(inst.opcode);
        inst.rare_mut().name = Some(name.into());
    }
    let declared = inst.opcode.operands();
    let is_explicit = |operand: &&Operand| !operand.is_implicit() && !matches!(operand, Operand::RegMask(_));
    let written = &inst.operands[..inst.operands.iter().take_while(is_explicit).count()];
    let is_free = inst.has(Prop::VARIADIC | Prop::META | Prop::PRE_ISEL);
    if inst.opcode == op::COPY && written.len() != declared.len() {
        return Err("`COPY` takes one result and one source; passes may misread these operands".to_owned());
    }
    if is_free || written.len() == declared.len() && fits(declared.iter(), written) {
        for (operand, _) in inst.operands.iter_mut().zip(declared.iter()).filter(|(_, info)| info.early_clobber) {
            if let Operand::Reg(reg) = operand {
                reg.flags |= RegFlags::EARLY_CLOBBER;
            }
        }
        return Ok(());
    }
    let slots = if written.len() > declared.len() { longer(inst, written, function) } else { shorter(inst, written) };
    let Some(slots) = slots else {
        return Err(format!(
            "these operands match no known form of `{}`, which has {} in LLVM 22; passes may misread them",
            inst.opcode,
            declared.len(),
        ));
    };
    inst.rare_mut().slots = Some(slots);
    Ok(())
}

fn fits<'a>(declared: impl Iterator<Item = &'a OperandInfo>, written: &[Operand]) -> bool {
    declared.zip(written).all(|(info, operand)| match (info.kind, operand) {
        (OperandType::Immediate | OperandType::Modifiers, Operand::Reg(_)) => false,
        // A buffer's scalar offset is a register only from gfx12 on.
        (_, Operand::Imm(_)) => !info.is_register || info.role == Some(Role::Soffset),
        _ => true,
    })
}

fn slot(info: &OperandInfo) -> Slot {
    info.role.map_or(Slot::Other, Slot::Role)
}

/// A list from before some modifiers, a tied input or trailing immediates were added.
fn shorter(inst: &Inst, written: &[Operand]) -> Option<Vec<Slot>> {
    let without_modifiers = |info: &OperandInfo| info.kind != OperandType::Modifiers;
    let without_ties = |info: &OperandInfo| info.tied_to.is_none();
    let choices: [&dyn Fn(&OperandInfo) -> bool; 3] = [&without_modifiers, &|_| true, &without_ties];
    choices.into_iter().find_map(|keeps| {
        let declared: Vec<&OperandInfo> = inst.opcode.operands().iter().filter(|info| keeps(info)).collect();
        let (present, absent) = declared.split_at_checked(written.len())?;
        // The immediate of a wait or a branch was never optional.
        let is_optional = |info: &&OperandInfo| {
            matches!(info.kind, OperandType::Immediate | OperandType::Any) && !info.is_register && !present.is_empty()
                || info.tied_to.is_some()
                || inst.has(Prop::RETURN)
        };
        let matches = absent.iter().all(is_optional) && fits(present.iter().copied(), written);
        matches.then(|| present.iter().copied().map(slot).collect())
    })
}

/// A memory instruction from before the cache policy was one operand, or before a buffer's `tfe` was dropped.
fn longer(inst: &Inst, written: &[Operand], function: &Function) -> Option<Vec<Slot>> {
    let declared = inst.opcode.operands();
    let surplus = written.len() - declared.len();
    let mut slots: Vec<Slot> = declared.iter().map(slot).collect();
    // These had a `gds` operand, which was always set.
    if inst.has(Prop::GWS) && surplus == 1 {
        return Some([slots, vec![Slot::Other]].concat());
    }
    // After LLVM 22, a load into LDS ends with whether it is asynchronous. Those that are cannot be modelled.
    if inst.opcode.name().contains("_LDS_") && inst.defs().all(|def| def.is_implicit()) {
        let is_synchronous = surplus == 1 && written[declared.len()].imm() == Some(0);
        return (is_synchronous && fits(declared.iter(), written)).then(|| [slots, vec![Slot::Other]].concat());
    }
    let policy = inst.opcode.operand_index(Role::Cpol)?;
    let after_policy = slots.split_off(policy).split_off(1);
    let tail = &written[policy..];
    let bits: &[Slot] = if inst.has(Prop::SMRD) {
        &[GLC, DLC]
    } else if inst.has(Prop::FLAT) {
        &[GLC, SLC, DLC]
    } else if inst.has(Prop::MIMG) {
        if inst.opcode.operand_index(Role::Dim).is_some() { &[DLC, GLC, SLC] } else { &[GLC, SLC] }
    } else if tail.len() == 3 && !inst.has(Prop::ATOMIC) && tail[1].imm() == Some(0) {
        // `cpol, tfe, swz` in LLVM 13 to 15 has the length of `glc, slc, tfe` up to LLVM 8.
        &[Slot::Role(Role::Cpol), Slot::Other]
    } else {
        &[GLC, SLC, Slot::Other, DLC]
    };
    slots.extend(bits.iter().take(surplus + 1));
    slots.extend(after_policy);
    if slots.len() != written.len() {
        return None;
    }
    // The scalar base of a global load followed its vector offset up to LLVM 11.
    let positions = inst.opcode.operand_index(Role::Saddr).zip(inst.opcode.operand_index(Role::Vaddr));
    let is_vector = |index: usize| match written[index].reg().map(|operand| operand.reg) {
        Some(Reg::Phys(reg)) => reg.is_vector(),
        Some(Reg::Virt(reg)) => function[reg].class.is_some_and(|class| class.has_vgprs()),
        _ => false,
    };
    if let Some((scalar, vector)) = positions.filter(|&(scalar, _)| is_vector(scalar)) {
        slots.swap(scalar, vector);
    }
    let tail_is_constant = tail
        .iter()
        .zip(&slots[policy..])
        .all(|(operand, slot)| matches!(slot, Slot::Role(_)) || operand.imm().is_some());
    (tail_is_constant && fits(declared.iter().take(policy), written)).then_some(slots)
}
