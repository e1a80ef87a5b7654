//! Masks that a trace cannot know, and that its user may decide.
//!
//! Each is asked for at its source, so that all that is made of it agrees: after the compare that gives it, or else
//! before the instruction that would make `exec` of it, or else once it is `exec`.

use super::effect::{Cause, Effect};
use super::{Mask, Trace};
use crate::analysis::values::action::Slot;
use crate::ir::RegOperand;

#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub(super) slot: Slot,
    /// `v_cmpx` may write its mask twice.
    twin: Option<Slot>,
    pub register: RegOperand,
    /// The lanes that are asked for.
    pub open: u64,
    /// The position of the instruction that wrote the mask. `None` if the next one reads it.
    pub writer: Option<u32>,
    /// It holds in all of those lanes or in none.
    pub is_uniform: bool,
    /// Without an answer, `exec` will not be known.
    pub steers: bool,
}

impl Trace<'_> {
    /// What may be decided now, before the instruction at `next`.
    pub fn question(&self, next: Option<u32>) -> Option<Question> {
        if !self.plan.has_masks {
            return None;
        }
        let decided = self.about_result();
        let urgent = decided.filter(|question| question.steers);
        urgent.or_else(|| self.about_source(next?)).or_else(|| self.about_exec()).or(decided)
    }

    /// Of the lanes that are asked for, `on` are on and the others off.
    pub fn decide(&mut self, question: Question, on: u64) {
        self.replaced.clear();
        for slot in [question.slot].into_iter().chain(question.twin) {
            let old = self.mask(slot);
            self.set_mask(slot, Mask { on: old.on | (on & question.open), unknown: old.unknown & !question.open });
        }
    }

    /// A question about those of some lanes that are unknown, if any are.
    fn ask(&self, slot: Slot, lanes: u64, steers: bool) -> Option<Question> {
        let open = Some(self.mask(slot).unknown & lanes).filter(|&open| open != 0)?;
        let register = self.plan.register(slot, self.last)?;
        Some(Question { slot, twin: None, register, open, writer: self.last, is_uniform: false, steers })
    }

    fn about_result(&self) -> Option<Question> {
        let (effects, steers) = (self.plan.effects(self.last?), self.plan.steers(self.last?));
        let mut decisions = effects.iter().rev().filter_map(Effect::decision);
        let (slot, cause) = decisions.next()?;
        if !steers && !effects.iter().any(Effect::is_about_lanes) {
            return None;
        }
        let twin = decisions.next().map(|(slot, _)| slot);
        Some(Question { twin, is_uniform: cause == Cause::Uniform, ..self.ask(slot, u64::MAX, steers)? })
    }

    fn about_source(&self, next: u32) -> Option<Question> {
        let effects = self.plan.effects(next);
        if self.exec().unknown != 0 || effects.iter().all(|effect| effect.result() != Some(Slot::EXEC)) {
            return None;
        }
        let mut later = self.clone();
        later.run(next);
        let mut sources = effects.iter().flat_map(Effect::masks_read);
        Some(Question { writer: None, ..sources.find_map(|slot| self.ask(slot, later.exec().unknown, true))? })
    }

    fn about_exec(&self) -> Option<Question> {
        self.ask(Slot::EXEC, u64::MAX, self.before(Slot::EXEC)?.unknown == 0)
    }
}
