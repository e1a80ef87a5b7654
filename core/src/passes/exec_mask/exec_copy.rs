//! Folds a copy of `$exec` into its only reader.
//!
//! ```text
//! %saved = COPY $exec                  =>
//! %lanes = S_AND %saved, %condition         %lanes = S_AND $exec, %condition
//! ```
//!
//! Only the last such copy of a block is tried, and only near the block's end. Like LLVM, this does not check that
//! `$exec` keeps its value from the copy to the reader.

use super::{OptimizeExecMasking, Reason};
use crate::ir::{BlockId, Function, Inst, InstId, Reg, RegFlags, RegOperand, Slot, VirtReg};
use crate::target::{Generation, OperandType, PhysReg, Prop, op};

/// How many instructions at the end of a block are searched for the copy. Debug instructions count.
pub const SCAN_LIMIT: usize = 10;

#[derive(Clone, Copy, Debug)]
pub enum CopyObstacle {
    NoSuccessors,
    /// It is beyond the scan limit: `following` instructions come after it, `debug` of them debug instructions.
    TooEarly {
        following: usize,
        debug: usize,
    },
    LaterCopy(InstId),
    NoReader,
    SeveralReaders([InstId; 2]),
    ReaderInOtherBlock(InstId),
    /// The reader has it as an implicit operand, or in a list of any length.
    UndeclaredOperand(InstId),
    /// The operand's register class lacks `$exec`.
    WrongClass(InstId),
    /// The reader has more scalar operands than the constant bus carries.
    ConstantBus(InstId),
}

impl OptimizeExecMasking<'_, '_> {
    pub(super) fn fold_exec_copy(&mut self, block: BlockId) {
        let function: &Function = self.editor;
        let is_exit = function[block].successors.is_empty();
        let reach = if self.editor.explains() { usize::MAX } else { SCAN_LIMIT };
        let (mut later, mut debug, mut verdicts) = (None, 0, Vec::new());
        for (following, copy) in function.heads_rev(block).enumerate().take(reach) {
            debug += usize::from(function[copy].is_debug());
            let Some(result) = exec_copy_result(&function[copy], self.subtarget.exec()) else { continue };
            if let Reg::Virt(saved) = result {
                let verdict = match later {
                    _ if is_exit => Err(CopyObstacle::NoSuccessors),
                    _ if following >= SCAN_LIMIT => Err(CopyObstacle::TooEarly { following, debug }),
                    Some(later) => Err(CopyObstacle::LaterCopy(later)),
                    None => self.only_reader(block, saved),
                };
                verdicts.push((copy, saved, verdict));
            }
            later.get_or_insert(copy);
        }
        for (copy, saved, verdict) in verdicts {
            match verdict {
                Ok(reader) => self.replace_with_exec(copy, saved, reader),
                Err(obstacle) => self.editor.note(copy, || Reason::CopyKept(obstacle)),
            }
        }
    }

    /// The one reader of `saved`, if it can take `$exec` instead.
    fn only_reader(&self, block: BlockId, saved: VirtReg) -> Result<InstId, CopyObstacle> {
        let function: &Function = self.editor;
        let mut uses = self.intervals.uses(function, saved);
        let (reader, index) = uses.next().ok_or(CopyObstacle::NoReader)?;
        if let Some((other, _)) = uses.next() {
            return Err(CopyObstacle::SeveralReaders([reader, other]));
        }
        if function.block_of(reader) != Some(block) {
            return Err(CopyObstacle::ReaderInOtherBlock(reader));
        }
        let inst = &function[reader];
        let declared = match inst.rare.as_ref().and_then(|rare| rare.slots.as_ref()?.get(index)) {
            Some(Slot::Role(role)) => inst.opcode.operand_index(*role),
            _ => (!inst.operands[index].is_implicit()).then_some(index),
        };
        let info = declared.and_then(|index| inst.opcode.operands().get(index));
        let info = info.ok_or(CopyObstacle::UndeclaredOperand(reader))?;
        let fits = info
            .class(self.subtarget)
            .map_or(info.kind == OperandType::Any, |class| class.contains(self.subtarget.exec()));
        if !fits {
            return Err(CopyObstacle::WrongClass(reader));
        }
        if inst.has(Prop::VALU) && self.overloads_constant_bus(inst, saved) {
            return Err(CopyObstacle::ConstantBus(reader));
        }
        Ok(reader)
    }

    /// Whether a vector instruction would read too many scalar registers with `$exec` for `saved`. The verifier counts
    /// two parts of one register once, so this can hold of valid code.
    fn overloads_constant_bus(&self, inst: &Inst, saved: VirtReg) -> bool {
        let is_scalar = |operand: &&RegOperand| match operand.reg {
            Reg::Virt(reg) => reg != saved && self.editor[reg].class.is_some_and(|class| class.is_sgpr()),
            Reg::Phys(reg) if operand.is_implicit() => [PhysReg::VCC, PhysReg::VCC_LO, PhysReg::M0].contains(&reg),
            Reg::Phys(reg) => !reg.is_vector() && !reg.overlaps(PhysReg::SGPR_NULL) && reg != self.subtarget.exec(),
            Reg::None => false,
        };
        let mut others = inst.uses().filter(is_scalar).map(|operand| (operand.reg, operand.sub));
        let Some(first) = others.next() else { return false };
        let is_long_shift =
            matches!(inst.opcode, op::V_LSHLREV_B64_e64 | op::V_LSHRREV_B64_e64 | op::V_ASHRREV_I64_e64);
        let carries_two = self.subtarget.generation() >= Generation::Gfx10 && !is_long_shift;
        !carries_two || others.any(|other| other != first)
    }

    fn replace_with_exec(&mut self, copy: InstId, saved: VirtReg, reader: InstId) {
        let (exec, reason) = (self.subtarget.exec(), || Reason::CopyFolded { copy, reader });
        self.editor.remove(copy, reason);
        self.intervals.forget(copy);
        let mut naming: Vec<_> = self.intervals.mentions().operands(self.editor, saved).map(|(id, ..)| id).collect();
        naming.dedup();
        naming.retain(|&id| self.editor.block_of(id).is_some());
        let replace = |inst: &mut Inst| {
            for operand in inst.regs_mut().filter(|operand| operand.reg == Reg::Virt(saved)) {
                operand.reg = exec.into();
                if let Some(sub) = operand.sub.take() {
                    operand.reg = exec.sub(sub).map_or(Reg::None, Reg::Phys);
                    operand.flags.set(RegFlags::UNDEF, operand.is_undef() && operand.is_use());
                }
            }
        };
        for id in naming {
            self.intervals.note_edit(id);
            self.editor.rewrite(id, replace, reason);
        }
    }
}

/// The register that `inst` copies the whole of `exec` to.
fn exec_copy_result(inst: &Inst, exec: PhysReg) -> Option<Reg> {
    if inst.opcode != op::COPY {
        return None;
    }
    let (result, source) = (inst.defs().next()?, inst.uses().next()?);
    (source.reg == Reg::Phys(exec) && source.sub.is_none() && result.sub.is_none()).then_some(result.reg)
}
