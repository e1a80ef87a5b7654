//! Gives a function's instructions LLVM 22's opcodes, operand lists and spelling.

use std::sync::Arc;

use super::{Change, Changes, module};
use crate::ir::{
    Dialect, Function, Inst, InstFlags, MemFlags, MemOperand, MemSize, Operand, Pointer, Reg, RegFlags, RegOperand,
    Slot,
};
use crate::syntax::mir;
use crate::target::{Opcode, OperandInfo, PhysReg, Prop, RegMask, Role, Subtarget, op};

/// The cache policy bit that makes an atomic return its old value.
const GLC: i64 = 1;

pub fn rewrite(function: &mut Function, subtarget: &Subtarget, changes: &mut Changes) {
    let ids: Vec<_> = function.all_insts().collect();
    let is_named_wait = |operand: &Operand| matches!(operand, Operand::Mnemonic(_));
    if function.dialect.named_waits && ids.iter().flat_map(|&id| &function[id].operands).any(is_named_wait) {
        changes.insert(Change::NamedImmediates);
        mir::bind(function, subtarget, &mut Vec::new());
    }
    let dialect = std::mem::take::<Dialect>(&mut function.dialect);
    changes.insert_if(dialect.percent_registers, Change::RegisterNames);
    changes.insert_if(dialect.named_asm_flags, Change::NamedImmediates);
    for info in function.virts_mut() {
        if let Some(ty) = info.ty.as_deref().and_then(untyped) {
            changes.insert(Change::Types);
            info.ty = Some(ty.into());
        }
    }
    for id in ids {
        let inst = &mut function[id];
        if let Some(rare) = inst.rare.as_mut().map(Arc::make_mut) {
            // Up to LLVM 12 this marked where a later pass would skip code for which no lane is active.
            if rare.name.as_deref() == Some("SI_MASK_BRANCH") {
                inst.opcode = op::S_CBRANCH_EXECZ;
            }
            changes.insert_if(rare.mmra.take().is_some(), Change::MmraTags);
            changes.insert_if(rare.name.take_if(|_| inst.opcode != Opcode::UNKNOWN).is_some(), Change::Opcodes);
        }
        changes.insert_if(inst.flags.contains(InstFlags::LR_SPLIT), Change::Flags);
        inst.flags -= InstFlags::LR_SPLIT;
        changes.insert_if(rewrite_explicit_operands(inst), Change::OperandLists);
        changes.insert_if(add_implicit_operands(inst), Change::ImplicitOperands);
        changes.insert_if(add_image_memory(inst), Change::OperandLists);
        inst.regs_mut().for_each(|operand| operand.flags -= RegFlags::DEBUG_USE);
        for operand in &mut inst.operands {
            if let Operand::RegMask(name) = operand
                && let Some(successor) = RegMask::successor_of(name)
            {
                changes.insert(Change::RegisterMasks);
                *name = successor.into();
            }
        }
        inst.memory.iter_mut().for_each(|memory| rewrite_memory(memory, changes));
    }
}

/// Puts each operand where LLVM 22 has its role, and fills in those that were added since.
fn rewrite_explicit_operands(inst: &mut Inst) -> bool {
    let Some(slots) = inst.rare.as_ref().and_then(|rare| rare.slots.as_ref()) else { return false };
    let (written, rest) = inst.operands.split_at(slots.len());
    let mut roleless = slots.iter().zip(written).filter(|(slot, _)| **slot == Slot::Other).map(|(_, operand)| operand);
    let mut operands: Vec<Operand> = Vec::new();
    for info in inst.opcode.operands().iter() {
        let operand = match info.role {
            Some(Role::Cpol) => {
                let returns = if inst.has(Prop::ATOMIC_RET) { GLC } else { 0 };
                Some(Operand::Imm(inst.imm(Role::Cpol).unwrap_or(0) | returns))
            }
            Some(role) => inst.operand(role).cloned(),
            None => roleless.next().cloned(),
        };
        operands.push(operand.unwrap_or_else(|| added_operand(info, &operands)));
    }
    operands.extend_from_slice(rest);
    let early_results = operands.iter_mut().zip(inst.opcode.operands().iter()).filter(|(_, info)| info.early_clobber);
    for result in early_results.filter_map(|(operand, _)| operand.reg_mut()) {
        result.flags |= RegFlags::EARLY_CLOBBER;
    }
    inst.operands = operands;
    inst.rare_mut().slots = None;
    true
}

/// A modifier that does nothing, or a tied input whose value the older form did not read.
fn added_operand(info: &OperandInfo, earlier: &[Operand]) -> Operand {
    match info.tied_to.and_then(|result| earlier.get(usize::from(result))?.reg()) {
        Some(result) => Operand::Reg(RegOperand { flags: RegFlags::UNDEF, ..*result }),
        None => Operand::Imm(0),
    }
}

/// llc wants each implicit operand that the opcode declares, and `$vcc` even where it prints `$vcc_lo`.
fn add_implicit_operands(inst: &mut Inst) -> bool {
    if inst.has(Prop::CALL) {
        return false;
    }
    let defs = inst.opcode.implicit_defs().iter().map(|&reg| (reg, RegFlags::DEF));
    let uses = inst.opcode.implicit_uses().iter().map(|&reg| (reg, RegFlags::empty()));
    let first_implicit = inst.operands.iter().position(Operand::is_implicit).unwrap_or(inst.operands.len());
    let (mut next, mut is_changed) = (first_implicit, false);
    for (reg, kind) in defs.chain(uses) {
        let find = |reg: PhysReg| {
            let is_it = |operand: &RegOperand| operand.reg == Reg::Phys(reg) && operand.flags & RegFlags::DEF == kind;
            let implicit = &inst.operands[first_implicit..];
            implicit.iter().position(|operand| operand.reg().is_some_and(is_it)).map(|at| first_implicit + at)
        };
        let exact = find(reg);
        is_changed |= exact.is_none();
        let narrowed = if reg == PhysReg::VCC { find(PhysReg::VCC_LO) } else { None };
        let at = exact.or(narrowed).unwrap_or_else(|| {
            inst.operands.insert(next, Operand::Reg(RegOperand::new(reg, RegFlags::IMPLICIT | kind)));
            next
        });
        if let Some(operand) = inst.operands[at].reg_mut() {
            operand.reg = reg.into();
        }
        next = at + 1;
    }
    is_changed
}

/// An image access has needed a memory operand since LLVM 11. This one says nothing of the address.
fn add_image_memory(inst: &mut Inst) -> bool {
    let is_image = inst.has(Prop::MIMG | Prop::VIMAGE | Prop::VSAMPLE);
    if !is_image || !inst.memory.is_empty() || !inst.may_load() && !inst.may_store() {
        return false;
    }
    let mut memory = MemOperand { base_align: 1, ..MemOperand::default() };
    memory.flags.set(MemFlags::LOAD, inst.may_load());
    memory.flags.set(MemFlags::STORE, inst.may_store());
    inst.memory.push(memory);
    true
}

fn rewrite_memory(memory: &mut MemOperand, changes: &mut Changes) {
    match &mut memory.size {
        MemSize::Bytes(bytes) => {
            changes.insert(Change::MemoryOperands);
            memory.size = MemSize::Type { name: format!("s{}", bytes.saturating_mul(8)).into(), bytes: *bytes };
        }
        MemSize::Type { name, .. } => {
            if let Some(ty) = untyped(name) {
                changes.insert(Change::Types);
                *name = ty.into();
            }
        }
        MemSize::Unknown => {}
    }
    if let Some(Pointer::Constant(constant)) = &mut memory.pointer
        && constant.contains('*')
    {
        changes.insert(Change::MemoryOperands);
        match module::opaque_constant(constant) {
            Some(opaque) => *constant = opaque.into(),
            None => memory.pointer = None,
        }
    }
    if memory.metadata.iter().any(|(kind, _)| *kind == "mem.cache_hint") {
        changes.insert(Change::Flags);
        memory.metadata.retain(|(kind, _)| *kind != "mem.cache_hint");
    }
}

/// `s32` for the `i32` or `f32` of later releases, also in a vector. `None` if the type needs no change.
fn untyped(ty: &str) -> Option<String> {
    let (count, element) = ty.split_at(ty.rfind(' ').map_or(0, |space| space + 1));
    let bits = ["bf", "f", "i"].into_iter().find_map(|kind| element.strip_prefix(kind))?;
    Some(format!("{count}s{bits}"))
}
