//! The values of one given wave on one path, lane by lane: what the stepper draws.
//!
//! A register has a [`Number`] in each lane, and a mask is the known bits of one or two SGPRs. The wave starts with all
//! its lanes on. In a kernel, `v0` has their ids in a workgroup of one dimension. All else starts unknown, and what is
//! made of an unknown is unknown, until a [`Question`] about a mask is answered or a branch is decided.

mod builder;
mod effect;
mod execute;
mod plan;
mod question;
mod scalar;
mod vector;

use std::rc::Rc;

use self::effect::Effect;
use super::action::{Action, Slot, Source, Test};
use super::number::Number;
use super::slice::target;
use crate::ir::{BlockId, RegOperand};
use crate::target::{PhysReg, Prop};
pub use plan::Plan;
pub use question::Question;

/// A bit for each lane. A lane that is in neither is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask {
    pub on: u64,
    pub unknown: u64,
}

impl Mask {
    fn is_on(self, lane: usize) -> Option<bool> {
        (self.unknown >> lane & 1 == 0).then_some(self.on >> lane & 1 == 1)
    }
}

/// A mask that is worth showing.
pub struct Shown {
    pub register: RegOperand,
    pub now: Mask,
    /// What it was, if the last instruction or answer wrote it.
    pub before: Option<Mask>,
}

/// Where a block leads, and the last test on the way there.
#[derive(Clone, Copy)]
pub struct Way {
    pub to: BlockId,
    /// `exec`, `vcc` or SCC.
    pub tested: PhysReg,
    pub is_zero: bool,
}

/// A number for each lane, or one that describes them all.
type Numbers = Rc<[Number]>;

#[derive(Clone)]
pub struct Trace<'a> {
    pub plan: &'a Plan<'a>,
    /// Sorted. A register that is absent is unknown.
    registers: Vec<(Slot, Numbers)>,
    /// The last instruction, and what the scalar registers that it wrote held before.
    last: Option<u32>,
    replaced: Vec<(Slot, Number)>,
    /// `exec` before the block's terminators, if one has run.
    exec_in_body: Option<Mask>,
}

impl<'a> Trace<'a> {
    /// The start of the wave with this number in its workgroup.
    pub fn new(plan: &'a Plan<'a>, wave: u32) -> Self {
        let mut trace = Self { plan, registers: Vec::new(), last: None, replaced: Vec::new(), exec_in_body: None };
        trace.set_mask(Slot::EXEC, Mask { on: u64::MAX, unknown: 0 });
        if plan.has_ids {
            let size = trace.size() as u32;
            trace.store(Slot::FIRST_VGPR, (0..size).map(|lane| Number::constant(wave * size + lane)).collect());
        }
        trace.replaced.clear();
        trace
    }

    fn size(&self) -> usize {
        self.plan.code.subtarget.wave_size() as usize
    }

    pub fn has_started(&self) -> bool {
        self.last.is_some()
    }

    pub fn exec(&self) -> Mask {
        self.mask(Slot::EXEC)
    }

    /// Runs the instruction at a position.
    pub fn run(&mut self, at: u32) {
        let Some(inst) = self.plan.inst(at) else { return };
        if inst.has(Prop::TERMINATOR) {
            self.exec_in_body = self.exec_in_body.or(Some(self.exec()));
        }
        // A jump runs in one move with the conditional branch before it.
        if !(inst.has(Prop::BRANCH) && inst.has(Prop::BARRIER)) {
            self.last = Some(at);
            self.replaced.clear();
        }
        self.plan.effects(at).iter().for_each(|effect| self.execute(effect));
    }

    /// For code that may or may not have run.
    pub fn forget_all(&mut self) {
        self.execute(&Effect::Action(Action::ForgetAll));
    }

    /// Where a block leads, once its instructions have run, if that is known.
    pub fn way(&self, block: BlockId) -> Option<Way> {
        let (code, mut last) = (&self.plan.code, None);
        let mut to = code.function.next_block(block);
        for (at, inst) in code.insts_of(block) {
            if let Some((test @ Test::NonZero { of, .. }, when)) = self.plan.branch(at) {
                let answer = self.answer(test)?;
                last = Some((of, !answer));
                if answer != when {
                    continue;
                }
            } else if !inst.has(Prop::BRANCH) {
                continue;
            } else if !inst.has(Prop::BARRIER) {
                // Its test is not followed.
                return None;
            }
            to = target(inst);
            break;
        }
        let (slot, is_zero) = last?;
        let registers = [code.subtarget.exec(), code.subtarget.vcc(), PhysReg::SCC];
        Some(Way { to: to?, tested: registers.into_iter().find(|&reg| Slot::of(reg) == slot)?, is_zero })
    }

    /// Goes from one block to the next. If its branch was open, the way tells what the test gave.
    pub fn leave(&mut self, block: BlockId, next: BlockId) {
        let insts = self.plan.code.insts_of(block);
        let branches: Vec<_> = insts.filter_map(|(at, inst)| Some((self.plan.branch(at)?, target(inst)))).collect();
        if let [((test @ Test::NonZero { of, is_mask }, when), to)] = branches[..]
            && self.plan.code.function.successors(block).len() == 2
            && self.answer(test).is_none()
        {
            match (is_mask, (to == Some(next)) == when) {
                (true, true) => {}
                (true, false) => self.set_mask(of, Mask { on: 0, unknown: 0 }),
                (false, is_set) => self.store(of, [Number::constant(is_set.into())].into()),
            }
        }
        // The copies that a `PHI` stands for come before the terminators.
        let (copies, exec) = (self.plan.exit(block), self.exec());
        let in_body = self.exec_in_body.take().unwrap_or(exec);
        if !copies.is_empty() {
            let replaced = std::mem::take(&mut self.replaced);
            self.set_mask(Slot::EXEC, in_body);
            copies.iter().for_each(|effect| self.execute(effect));
            self.set_mask(Slot::EXEC, exec);
            self.replaced = replaced;
        }
    }

    /// `exec`, `vcc`, the masks that steer before the last instruction or the next, and those that the last one made.
    pub fn shown(&self, next: Option<u32>) -> Vec<Shown> {
        let plan = self.plan;
        let mut others: Vec<Slot> = self.last.into_iter().chain(next).flat_map(|at| plan.steering_before(at)).collect();
        let effects = self.last.map_or(&[][..], |at| plan.effects(at));
        if effects.iter().any(Effect::is_about_lanes) {
            others.extend(effects.iter().filter_map(Effect::result));
        }
        others.retain(|&slot| self.get(Source::Slot(slot)).is_some());
        others.extend(self.question(next).map(|question| question.slot));
        others.retain(|slot| ![Slot::EXEC, Slot::VCC].contains(slot));
        others.sort_unstable();
        others.dedup();
        let shown = |slot| {
            Some(Shown { register: plan.register(slot, self.last)?, now: self.mask(slot), before: self.before(slot) })
        };
        [Slot::EXEC, Slot::VCC].into_iter().chain(others).filter_map(shown).collect()
    }

    /// What a mask was, if the last instruction or answer wrote it.
    fn before(&self, slot: Slot) -> Option<Mask> {
        let old = |slot| self.replaced.iter().find(|(written, _)| *written == slot).map(|&(_, old)| old);
        let halves = [slot, slot.next()];
        halves[..self.size() / 32].iter().find_map(|&half| old(half))?;
        Some(self.mask_of(halves.map(|half| old(half).unwrap_or_else(|| self.read(Source::Slot(half), 0)))))
    }
}
