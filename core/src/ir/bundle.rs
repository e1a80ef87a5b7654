//! Bundles: walks on which each counts as one instruction, and the header that sums one up (LLVM's `finalizeBundle`).

use thin_vec::ThinVec;

use super::{BlockId, Function, Inst, InstFlags, InstId, MemOperand, Operand, Reg, RegFlags, RegOperand};
use crate::target::{PhysReg, Prop, op};

impl Function {
    /// A block's instructions, without the members of bundles.
    pub fn heads(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        self.insts(block).filter(|&id| !self[id].in_bundle)
    }

    pub fn heads_rev(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        self.insts_rev(block).filter(|&id| !self[id].in_bundle)
    }

    /// The heads that follow `id` in its block.
    pub fn heads_after(&self, id: InstId) -> impl Iterator<Item = InstId> + Clone {
        self.insts_after(id).filter(|&id| !self[id].in_bundle)
    }

    /// The heads that precede `id` in its block, nearest first.
    pub fn heads_before(&self, id: InstId) -> impl Iterator<Item = InstId> + Clone {
        self.insts_before(id).filter(|&id| !self[id].in_bundle)
    }

    /// Whether `head`, or an instruction that is bundled after it, has any of `props`.
    pub fn bundle_has(&self, head: InstId, props: Prop) -> bool {
        self.bundle(head).any(|id| self[id].has(props))
    }

    /// The first of the terminators that end a block. Debug instructions may stand among them.
    pub fn first_terminator(&self, block: BlockId) -> Option<InstId> {
        let ends_block = |&id: &InstId| self[id].is_debug() || self.bundle_has(id, Prop::TERMINATOR);
        self.heads_rev(block).take_while(ends_block).filter(|&id| !self[id].is_debug()).last()
    }
}

/// The registers that a bundle defines and reads, in the order of first mention.
#[derive(Default)]
struct Summary {
    defs: Vec<RegOperand>,
    uses: Vec<RegOperand>,
    /// The physical registers that hold a value from within the bundle.
    written: Vec<PhysReg>,
    /// Those whose value ends within it. As in LLVM, only a second definition takes a register off this list.
    dead: Vec<Reg>,
}

/// Marks the reads of values that come from earlier members, and returns the `BUNDLE` that stands for all of them.
pub(super) fn finalize(function: &mut Function, members: &[InstId]) -> Inst {
    let mut summary = Summary::default();
    let mut flags = InstFlags::empty();
    for &id in members {
        let inst = &mut function[id];
        if inst.is_debug() {
            continue;
        }
        inst.regs_mut().filter(|it| it.is_use() && it.reg != Reg::None).for_each(|operand| summary.read(operand));
        inst.defs().filter(|it| it.reg != Reg::None).for_each(|operand| summary.define(operand));
        flags |= inst.flags & (InstFlags::FRAME_SETUP | InstFlags::FRAME_DESTROY);
    }
    summary.defs.iter_mut().for_each(|def| def.flags.set(RegFlags::DEAD, summary.dead.contains(&def.reg)));
    let operands = summary.defs.into_iter().chain(summary.uses).map(Operand::Reg).collect();
    let accesses = members.iter().map(|&id| &function[id]).filter(|inst| inst.may_load() || inst.may_store());
    Inst { flags, memory: merged_memory(accesses), ..Inst::bare(op::BUNDLE, operands) }
}

impl Summary {
    fn is_internal(&self, reg: Reg) -> bool {
        match reg {
            Reg::Phys(reg) => reg.units().all(|unit| self.written.iter().any(|def| def.units().contains(&unit))),
            _ => self.defs.iter().any(|def| def.reg == reg),
        }
    }

    fn read(&mut self, operand: &mut RegOperand) {
        let killed = operand.flags & RegFlags::KILLED;
        if self.is_internal(operand.reg) {
            operand.flags |= RegFlags::INTERNAL;
            if !killed.is_empty() {
                self.dead.push(operand.reg);
            }
        } else if let Some(known) = self.uses.iter_mut().find(|known| known.reg == operand.reg) {
            known.flags |= killed;
        } else {
            let undef = operand.flags & RegFlags::UNDEF;
            self.uses.push(RegOperand::new(operand.reg, RegFlags::IMPLICIT | killed | undef));
        }
    }

    fn define(&mut self, operand: &RegOperand) {
        if self.defs.iter().any(|known| known.reg == operand.reg) {
            self.dead.retain(|&reg| reg != operand.reg);
        } else {
            self.defs.push(RegOperand::new(operand.reg, RegFlags::IMPLICIT | RegFlags::DEF));
            if !operand.is_dead() {
                self.written.extend(operand.reg.phys());
            }
        }
        if operand.is_dead() {
            self.dead.push(operand.reg);
        }
    }
}

/// All their memory operands but repeats of the first's. If one access has none, neither has the bundle.
fn merged_memory<'a>(mut accesses: impl Iterator<Item = &'a Inst> + Clone) -> ThinVec<MemOperand> {
    if accesses.clone().any(|inst| inst.memory.is_empty()) {
        return ThinVec::new();
    }
    let Some(first) = accesses.next().map(|inst| &inst.memory) else { return ThinVec::new() };
    let repeats = |memory: &[MemOperand]| {
        memory.len() == first.len() && memory.iter().zip(first).all(|(one, other)| is_same_access(one, other))
    };
    let others = accesses.map(|inst| &inst.memory).filter(|memory| !repeats(memory));
    first.iter().chain(others.flatten()).cloned().collect()
}

/// LLVM's equality, which leaves out orderings, scopes and the type beyond its size.
fn is_same_access(one: &MemOperand, other: &MemOperand) -> bool {
    (&one.pointer, one.offset, one.address_space) == (&other.pointer, other.offset, other.address_space)
        && (one.flags, &one.metadata) == (other.flags, &other.metadata)
        && (one.bytes(), one.align()) == (other.bytes(), other.align())
}
