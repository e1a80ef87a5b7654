//! Turns `mask = V_CMP` and `saved = S_AND_SAVEEXEC mask` into `saved = S_MOV $exec` and `V_CMPX`.
//!
//! The scalar unit then need not wait for the compare's result. The compare moves down to the `S_AND_SAVEEXEC`, so its
//! sources must last until there, and nothing else may read its result.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{Reason, between, live_into};
use crate::analysis::Budget;
use crate::ir::{BlockId, Editor, Function, Inst, InstId, LiveIn, Operand, Position, Reg, RegFlags, RegOperand};
use crate::passes::Context;
use crate::target::{Feature, LaneMask, PhysReg, Prop, Role, SubReg, op};

/// How many instructions before the `S_AND_SAVEEXEC` are searched for the compare. Debug instructions do not count.
pub const COMPARE_REACH: usize = 20;

/// The compare's operands that `V_CMPX` takes over, in its order.
const KEPT_OPERANDS: [Role; 6] =
    [Role::Src0Modifiers, Role::Src0, Role::Src1Modifiers, Role::Src1, Role::Clamp, Role::OpSel];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CmpxObstacle {
    /// The `S_AND_SAVEEXEC` is too far from the end of its block.
    FarFromEnd,
    FarFromCompare,
    /// LLVM pairs the compare with no `V_CMPX`, or it is in the short encoding.
    NoCmpxForm,
    ExecWritten(InstId),
    SourceWritten(InstId),
    ResultRead(InstId),
    LiveOut(BlockId),
    ReservedResult,
}

pub(super) struct Fusion<'a> {
    context: &'a Context<'a>,
    budget: OnceCell<Budget>,
    /// The sources of the compares that moved, and the kills of registers that overlap a source on the way.
    sources: FxHashSet<Reg>,
    passed_kills: Vec<(InstId, usize)>,
    has_fused: bool,
}

impl<'a> Fusion<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            budget: OnceCell::new(),
            sources: FxHashSet::default(),
            passed_kills: Vec::new(),
            has_fused: false,
        }
    }

    pub fn fuse(&mut self, editor: &mut Editor<Reason>, block: BlockId, save: InstId, is_near_end: bool) {
        let subtarget = self.context.subtarget;
        let is_and = editor.block_of(save).is_some() && editor[save].opcode == subtarget.lane_mask_ops().and_saveexec;
        if !is_and || !subtarget.has(Feature::Gfx103Insts) {
            return;
        }
        let [Operand::Reg(saved), Operand::Reg(mask), ..] = editor[save].operands[..] else { return };
        let writer = editor.heads_before(save).find(|&id| editor[id].modifies_reg(mask.reg));
        let is_compare = |&id: &InstId| editor[id].has(Prop::VALU) && editor[id].has(Prop::COMPARE | Prop::VOPC);
        let Some(compare) = writer.filter(is_compare) else { return };
        let checked =
            if is_near_end { self.check(editor, block, compare, save) } else { Err(CmpxObstacle::FarFromEnd) };
        match checked {
            Ok(cmpx) => {
                let reason = || Reason::Cmpx { compare, save };
                let is_narrow = saved.reg.phys().map_or(subtarget.is_wave32(), |reg| reg.dwords() == 1);
                let mov = if is_narrow { op::S_MOV_B32 } else { op::S_MOV_B64 };
                let operands = [Operand::def(saved.reg), Operand::read(subtarget.exec())];
                editor.rewrite(save, |inst| inst.rebuild(mov, operands), reason);
                editor.insert(Position::After(save), cmpx.derived_from(compare, &editor[compare]), reason);
                editor.remove(compare, reason);
                self.sources.extend(sources(&editor[compare]));
                self.has_fused = true;
            }
            Err(obstacle) => {
                for id in [compare, save] {
                    editor.note(id, || Reason::NoCmpx { compare, save, obstacle });
                }
            }
        }
    }

    /// The `V_CMPX`, if it can stand for the two.
    fn check(
        &mut self,
        function: &Function,
        block: BlockId,
        compare: InstId,
        save: InstId,
    ) -> Result<Inst, CmpxObstacle> {
        let (inst, subtarget) = (&function[compare], self.context.subtarget);
        let (Some(opcode), Some(result)) = (inst.opcode.cmpx_form(), inst.reg(Role::Sdst)) else {
            return Err(CmpxObstacle::NoCmpxForm);
        };
        let passed: Vec<_> = between(function, compare, save).filter(|&id| !function[id].is_debug()).collect();
        if passed.len() >= COMPARE_REACH {
            return Err(CmpxObstacle::FarFromCompare);
        }
        if let Some(&writer) = passed.iter().rfind(|&&id| function[id].modifies_reg(subtarget.exec())) {
            return Err(CmpxObstacle::ExecWritten(writer));
        }
        if sources(inst).any(|source| function[save].modifies_reg(source)) {
            return Err(CmpxObstacle::SourceWritten(save));
        }
        if let Some(successor) = live_into(function, block, result.reg) {
            return Err(CmpxObstacle::LiveOut(successor));
        }
        if let Some(result) = result.reg.phys() {
            check_unread(function, result, between(function, compare, save), [])?;
            check_unread(function, result, function.heads_after(save), function.successors(block))?;
            if self.budget.get_or_init(|| Budget::new(function, subtarget, self.context.ir)).reserves(result) {
                return Err(CmpxObstacle::ReservedResult);
            }
        }
        for &id in passed.iter().rev() {
            for source in sources(inst) {
                if function[id].modifies_reg(source) {
                    return Err(CmpxObstacle::SourceWritten(id));
                }
                let overlaps = |operand: &RegOperand| operand.reg != source && operand.reg.overlaps(source);
                let operands = function[id].operands.iter().zip(0..);
                self.passed_kills
                    .extend(operands.filter(|(it, _)| it.reg().is_some_and(overlaps)).map(|(_, at)| (id, at)));
            }
        }
        Ok(Inst::new(opcode, KEPT_OPERANDS.into_iter().filter_map(|role| inst.operand(role).cloned())))
    }

    /// A source now lives longer. LLVM drops its `killed` flags in the whole function.
    pub fn clear_kills(mut self, editor: &mut Editor<Reason>) {
        if !self.has_fused {
            return;
        }
        for id in editor.all_insts() {
            let is_source =
                |operand: &Operand| operand.reg().is_some_and(|operand| self.sources.contains(&operand.reg));
            let operands = editor[id].operands.iter().zip(0..);
            self.passed_kills.extend(operands.filter(|(operand, _)| is_source(operand)).map(|(_, at)| (id, at)));
        }
        for (id, operand) in self.passed_kills {
            editor.set_liveness(id, operand, RegFlags::KILLED, false);
        }
    }
}

fn sources(compare: &Inst) -> impl Iterator<Item = Reg> {
    [Role::Src0, Role::Src1].into_iter().filter_map(|role| Some(compare.reg(role)?.reg))
}

/// Checks that no part of `reg` is read in `code`, or is live into one of `successors`, before it is written again.
fn check_unread(
    function: &Function,
    reg: PhysReg,
    code: impl Iterator<Item = InstId>,
    successors: impl IntoIterator<Item = BlockId>,
) -> Result<(), CmpxObstacle> {
    let mut unwritten: Vec<_> = reg.units().filter_map(PhysReg::of_unit).collect();
    for id in code {
        let mut reads = function[id].uses().filter(|operand| operand.reads());
        if reads.any(|operand| unwritten.iter().any(|&unit| operand.reg.overlaps(unit.into()))) {
            return Err(CmpxObstacle::ResultRead(id));
        }
        unwritten.retain(|&unit| !function[id].modifies_reg(unit));
    }
    let needs_it = |&block: &BlockId| {
        function[block].live_ins.iter().any(|live_in| unwritten.iter().any(|&unit| holds(live_in, unit)))
    };
    successors.into_iter().find(needs_it).map_or(Ok(()), |block| Err(CmpxObstacle::LiveOut(block)))
}

fn holds(&LiveIn { reg, lanes }: &LiveIn, unit: PhysReg) -> bool {
    let offset = || u32::from(unit.units().start - reg.units().start) * unit.bits();
    reg.contains(unit)
        && (lanes == LaneMask::MAX || SubReg::at(offset(), unit.bits()).is_none_or(|part| part.lanes() & lanes != 0))
}
