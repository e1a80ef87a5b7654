//! Before gfx10, the `vccz` bit that branches test can fall out of step with `$vcc`. Writing all of `$vcc` restores it.

use super::brackets::WaitcntBrackets;
use super::events::WaitEvent;
use super::inst_ref::InstRef;
use super::model::{Model, Trait};
use super::reason::Reason;
use crate::ir::{Editor, Inst, InstId, Operand, Position};
use crate::target::{PhysReg, Prop};

#[derive(Clone, Copy, PartialEq)]
pub enum Vccz {
    Correct,
    /// Since this instruction, or since an earlier block.
    MaybeStale(Option<InstId>),
}

impl Vccz {
    pub fn at_block_start(model: &Model) -> Self {
        if model.is(Trait::HALF_WRITES_MISS_VCCZ) { Self::MaybeStale(None) } else { Self::Correct }
    }

    /// Follows an instruction that is about to issue.
    pub fn observe(&mut self, brackets: &WaitcntBrackets, inst: InstRef) {
        if !brackets.model.is(Trait::HALF_WRITES_MISS_VCCZ) {
            return;
        }
        let corruptible = brackets.model.is(Trait::SCALAR_LOADS_CORRUPT_VCCZ);
        let (mut half, mut whole) = (false, false);
        for written in inst.defs().filter_map(|operand| operand.reg.phys()) {
            half |= written == PhysReg::VCC_LO || written == PhysReg::VCC_HI;
            whole |= written == PhysReg::VCC;
        }
        if half || corruptible && inst.is(Prop::SMRD) {
            *self = Self::MaybeStale(Some(inst.id));
        } else if whole && corruptible && brackets.has_event(WaitEvent::SmemAccess) {
            *self = Self::MaybeStale(brackets.example(WaitEvent::SmemAccess).map(|load| load.inst));
        } else if whole {
            *self = Self::Correct;
        }
    }

    /// Restores the bit for a branch that reads it.
    pub fn refresh(&mut self, editor: &mut Editor<Reason>, model: &Model, branch: InstId) {
        let Self::MaybeStale(culprit) = std::mem::replace(self, Self::Correct) else { return };
        let (opcode, vcc) = (model.subtarget.lane_mask_ops().mov, model.subtarget.vcc());
        let copy = Inst::new(opcode, [Operand::def(vcc), Operand::read(vcc)]).derived_from(branch, &editor[branch]);
        editor.insert(Position::Before(branch), copy, || Reason::RefreshVccz { branch, culprit });
    }
}
