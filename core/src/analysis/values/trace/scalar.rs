//! The effects of scalar instructions, and of the pseudos that stand for divergent control flow.

use super::builder::Builder;
use super::effect::{EXEC, Effect, Exact, Place, Wide, ZERO};
use crate::analysis::values::action::{Action, Formula, Slot, Source, Test};
use crate::analysis::values::lower::{ALL_ONES, source_operands};
use crate::analysis::values::number::Arithmetic::{self, *};
use crate::analysis::values::number::Order;
use crate::ir::{BlockId, Operand};
use crate::target::op;

impl Builder<'_> {
    pub fn scalar(&mut self) -> Option<()> {
        let inst = self.inst;
        let result = inst.defs().next().and_then(|def| Place::of(def, self.function)).filter(|to| to.bits >= 32);
        let operands = source_operands(inst);
        let wide = operands.map(|operand| operand.map_or([Source::Unknown; 2], |operand| self.wide(operand)));
        let ([a, b, _], [low_a, low_b, _]) = (wide, wide.map(|[lower, _]| [lower, ZERO]));
        let (function, sources): (Exact, [Wide; 2]) = match inst.opcode {
            op::SI_IF | op::SI_ELSE | op::SI_IF_BREAK | op::SI_LOOP | op::SI_END_CF | op::SI_WATERFALL_LOOP => {
                return self.control_flow();
            }
            op::S_MOV_B64 | op::S_MOV_B64_IMM_PSEUDO => return self.copy(result?, operands[0]?),
            op::S_CMP_EQ_U64 | op::S_CMP_LG_U64 => {
                let differences = [0, 1].map(|half| self.apply(Xor, a[half], b[half]));
                let a = self.apply(Or, differences[0], differences[1]);
                let order = if inst.opcode == op::S_CMP_EQ_U64 { Order::EQUAL } else { Order::GREATER };
                self.effects.push(Effect::Action(Action::Test(Test::Compare { a, order, b: ZERO, is_signed: false })));
                return Some(());
            }
            op::S_LSHL_B64 => (|a, by, _| a << (by % 64), [a, low_b]),
            op::S_LSHR_B64 => (|a, by, _| a >> (by % 64), [a, low_b]),
            op::S_BFM_B32 => (|width, at, _| ((1 << (width % 32)) - 1) << (at % 32), [low_a, low_b]),
            op::S_BFM_B64 => (|width, at, _| ((1 << (width % 64)) - 1) << (at % 64), [low_a, low_b]),
            op::S_BREV_B32 => (|a, _, _| a.reverse_bits() >> 32, [low_a; 2]),
            op::S_BCNT1_I32_B32 => (count_ones, [low_a; 2]),
            op::S_BCNT1_I32_B64 => (count_ones, [a; 2]),
            op::S_FF1_I32_B32 => (first_one, [low_a; 2]),
            op::S_FF1_I32_B64 => (first_one, [a; 2]),
            _ => {
                let is_mask = result.is_some_and(|to| self.is_mask(to));
                let sources = operands.map(|operand| match operand {
                    Some(operand) if is_mask => self.mask(operand),
                    operand => operand.map_or(Source::Unknown, |operand| self.source(operand)),
                });
                let result = result.map(|to| (to.slot, to.bits));
                return self.shared(inst.opcode, sources, &|lowering| lowering.scalar(result));
            }
        };
        let value = self.exact(function, &sources);
        self.set_wide(result?, value);
        Some(())
    }

    fn mask_at(&mut self, index: usize) -> Option<Source> {
        Some(self.mask(self.inst.operands.get(index)?))
    }

    fn mask_result(&self) -> Option<Slot> {
        self.place(self.inst.operands.first()?).filter(|&to| self.is_mask(to)).map(|to| to.slot)
    }

    fn combine(&mut self, operation: Arithmetic, a: Source, b: Source) -> Source {
        let to = self.spare();
        self.set_mask(to, Formula::Apply(operation, a, b))
    }

    /// Each does what `si-lower-control-flow` makes of it.
    fn control_flow(&mut self) -> Option<()> {
        let jumps_with_lanes = match self.inst.opcode {
            op::SI_IF => {
                let (to, condition) = (self.mask_result()?, self.mask_at(1)?);
                let entering = self.combine(And, EXEC, condition);
                self.set_mask(to, Formula::Apply(Xor, EXEC, entering));
                self.set_mask(Slot::EXEC, Formula::Copy(entering));
                Some(false)
            }
            op::SI_ELSE => {
                let to = self.mask_result()?;
                let done = self.set_mask(to, Formula::Apply(And, EXEC, Source::Slot(to)));
                self.set_mask(Slot::EXEC, Formula::Apply(Xor, EXEC, done));
                Some(false)
            }
            op::SI_IF_BREAK => {
                let (to, condition, gone) = (self.mask_result()?, self.mask_at(1)?, self.mask_at(2)?);
                let leaving = self.combine(And, EXEC, condition);
                self.set_mask(to, Formula::Apply(Or, leaving, gone));
                None
            }
            op::SI_LOOP => {
                let gone = self.mask_at(0)?;
                let staying = self.combine(Xor, gone, ALL_ONES);
                self.set_mask(Slot::EXEC, Formula::Apply(And, EXEC, staying));
                Some(true)
            }
            op::SI_END_CF => {
                let waiting = self.mask_at(0)?;
                self.set_mask(Slot::EXEC, Formula::Apply(Or, EXEC, waiting));
                None
            }
            _ => Some(true),
        };
        let test = Test::NonZero { of: Slot::EXEC, is_mask: true };
        self.effects.extend(jumps_with_lanes.map(|when| Effect::Action(Action::Branch { test, when })));
        Some(())
    }

    /// What `SI_ELSE` does at the top of its block: the lanes of both arms run that.
    pub fn rejoin_for_else(&mut self) -> Option<()> {
        let (to, waiting) = (self.mask_result()?, self.mask_at(1)?);
        let both = self.combine(Or, EXEC, waiting);
        self.set_mask(to, Formula::Copy(EXEC));
        self.set_mask(Slot::EXEC, Formula::Copy(both));
        Some(())
    }

    /// A `PHI` takes what its predecessors left. Where lanes rejoin, it does so for those that are still off too.
    pub fn phi(&mut self, is_at_join: bool) -> Option<()> {
        let to = self.place(self.inst.operands.first()?).filter(|to| to.slot.is_virtual())?;
        if self.is_mask(to) {
            self.set_mask(to.slot, Formula::Copy(Source::Slot(to.slot.incoming())));
            return Some(());
        }
        for to in (0..to.bits.div_ceil(32)).map(|dword| to.slot.plus(dword)) {
            let value = Source::Slot(to.incoming());
            if is_at_join && to.is_vector() {
                self.effects.push(Effect::Overwrite { to, value });
            } else {
                self.set(to, Formula::Copy(value));
            }
        }
        Some(())
    }

    /// Leaves a `PHI` its input from one predecessor.
    pub fn feed_phi(&mut self, from: BlockId) -> Option<()> {
        let to = self.place(self.inst.operands.first()?).filter(|to| to.slot.is_virtual())?;
        let to = Place { slot: to.slot.incoming(), ..to };
        let input = self.inst.operands[1..].chunks(2).find(|input| input.get(1) == Some(&Operand::Block(from)));
        if input.and_then(|input| self.copy(to, &input[0])).is_none() {
            self.effects.push(Effect::Forget { first: to.slot, dwords: to.bits.div_ceil(32), is_masked: true });
        }
        Some(())
    }
}

fn count_ones(a: u64, _: u64, _: u64) -> u64 {
    a.count_ones().into()
}

fn first_one(a: u64, _: u64, _: u64) -> u64 {
    if a == 0 { u64::MAX } else { a.trailing_zeros().into() }
}
