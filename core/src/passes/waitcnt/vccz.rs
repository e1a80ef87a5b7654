//! Before gfx10, the `vccz` bit that branches test can fall out of step with `$vcc`. Writing all of `$vcc` mends it.

use super::events::Event;
use super::model::{Model, Trait};
use super::reason::Reason;
use super::scoreboard::Scoreboard;
use super::site::Site;
use crate::ir::{Editor, Inst, InstId, Operand, Position};
use crate::target::{PhysReg, Prop, op};

#[derive(Clone, Copy, PartialEq)]
pub enum Vccz {
    Right,
    /// Since this instruction, or since an earlier block.
    Doubtful(Option<InstId>),
}

impl Vccz {
    pub fn at_block_start(model: &Model) -> Self {
        if model.is(Trait::HALF_WRITES_MISS_VCCZ) { Self::Doubtful(None) } else { Self::Right }
    }

    /// Follows an instruction that is about to issue.
    pub fn observe(&mut self, board: &Scoreboard, site: Site) {
        if !board.model.is(Trait::HALF_WRITES_MISS_VCCZ) {
            return;
        }
        let corruptible = board.model.is(Trait::SCALAR_LOADS_CORRUPT_VCCZ);
        let (mut half, mut whole) = (false, false);
        for written in site.defs().filter_map(|operand| operand.reg.phys()) {
            half |= written == PhysReg::VCC_LO || written == PhysReg::VCC_HI;
            whole |= written == PhysReg::VCC;
        }
        if half || corruptible && site.is(Prop::SMRD) {
            *self = Self::Doubtful(Some(site.id));
        } else if whole && corruptible && board.is_pending(Event::ScalarAccess) {
            *self = Self::Doubtful(board.witness(Event::ScalarAccess).map(|load| load.inst));
        } else if whole {
            *self = Self::Right;
        }
    }

    /// Makes the bit right for a branch that reads it.
    pub fn refresh(&mut self, editor: &mut Editor<Reason>, model: &Model, branch: InstId) {
        let Self::Doubtful(culprit) = std::mem::replace(self, Self::Right) else { return };
        let (opcode, vcc) =
            (if model.subtarget.is_wave32() { op::S_MOV_B32 } else { op::S_MOV_B64 }, model.subtarget.vcc());
        let copy = Inst::new(opcode, [Operand::def(vcc), Operand::read(vcc)]).derived_from(branch, &editor[branch]);
        editor.insert(Position::Before(branch), copy, || Reason::RefreshVccz { branch, culprit });
    }
}
