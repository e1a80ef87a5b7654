//! What an instruction does to a trace: its [`Action`]s, and what can only be followed with each lane's number at hand.

use crate::analysis::values::action::{Action, Formula, Slot, Source, Test};
use crate::analysis::values::lower::is_storage;
use crate::analysis::values::number::Arithmetic;
use crate::ir::{Function, Reg, RegOperand};
use crate::target::SubReg;

/// The lower half of a 64-bit value, and the upper.
pub type Wide = [Source; 2];
/// A function that gives nothing unless all its sources are known.
pub type Exact = fn(u64, u64, u64) -> u64;

pub const ZERO: Source = Source::Constant(0);
pub const EXEC: Source = Source::Slot(Slot::EXEC);

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Action(Action),
    /// Sets a pair of temporaries.
    Exact(Slot, Exact, [Wide; 3]),
    /// Gives each lane all ones or 0, by its bit of a mask.
    Spread {
        to: Slot,
        mask: Source,
    },
    /// Sets a mask to the active lanes in which `of` is 1.
    Gather {
        to: Slot,
        of: Source,
        cause: Cause,
    },
    ReadLane {
        to: Slot,
        of: Source,
        lane: Source,
    },
    WriteLane {
        to: Slot,
        value: Source,
        lane: Source,
    },
    /// Sets a vector register in all its lanes, active or not.
    Overwrite {
        to: Slot,
        value: Source,
    },
    /// `is_masked` spares the lanes of a vector register that are off.
    Forget {
        first: Slot,
        dwords: u32,
        is_masked: bool,
    },
    ForgetVectors,
    /// Forgets what the call's register mask does not preserve.
    Call,
}

/// What decides a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Compare,
    /// It is the same for all lanes.
    Uniform,
    Carry,
}

/// A register, or a part of one.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: Slot,
    pub bits: u32,
    /// Whether it is the upper 16 bits of its slot.
    pub is_high: bool,
}

impl Place {
    pub fn of(operand: &RegOperand, function: &Function) -> Option<Self> {
        match operand.reg {
            Reg::Phys(reg) => is_storage(reg).then(|| Self {
                slot: Slot::of(reg),
                bits: reg.bits(),
                is_high: reg.units().start % 2 == 1,
            }),
            Reg::Virt(reg) => {
                let class = function[reg].class?;
                let whole = Self { slot: Slot::of_virtual(reg, !class.is_sgpr()), bits: class.bits(), is_high: false };
                operand.sub.map_or(Some(whole), |sub| whole.part(sub))
            }
            Reg::None => None,
        }
    }

    pub fn part(self, sub: SubReg) -> Option<Self> {
        let (offset, bits) = (sub.offset(), sub.bits());
        (offset + bits <= self.bits).then(|| Self {
            slot: self.slot.plus(offset / 32),
            bits,
            is_high: offset % 32 != 0,
        })
    }
}

impl Effect {
    /// The first slot that it writes.
    pub fn result(&self) -> Option<Slot> {
        match *self {
            Self::Action(Action::Test(_)) => Some(Slot::SCC),
            Self::Action(Action::Set { to, .. })
            | Self::Exact(to, ..)
            | Self::Spread { to, .. }
            | Self::Gather { to, .. }
            | Self::ReadLane { to, .. }
            | Self::WriteLane { to, .. }
            | Self::Overwrite { to, .. }
            | Self::Forget { first: to, .. } => Some(to),
            Self::Action(_) | Self::ForgetVectors | Self::Call => None,
        }
    }

    /// Whether it compares lanes, sets `exec`, or branches on a mask.
    pub fn is_about_lanes(&self) -> bool {
        match self {
            Self::Gather { cause, .. } => *cause != Cause::Carry,
            Self::Action(Action::Branch { test: Test::NonZero { is_mask, .. }, .. }) => *is_mask,
            _ => self.result().map(Slot::lower) == Some(Slot::EXEC),
        }
    }

    /// The masks that it makes a mask of, bit by bit.
    pub fn masks_read(&self) -> impl Iterator<Item = Slot> + use<> {
        let sources = match *self {
            Self::Action(Action::Set { is_mask: true, formula, .. }) => match formula {
                Formula::Copy(a) => [a, ZERO],
                Formula::Select(a, b) | Formula::Apply(Arithmetic::And | Arithmetic::Or | Arithmetic::Xor, a, b) => {
                    [a, b]
                }
                _ => [ZERO; 2],
            },
            _ => [ZERO; 2],
        };
        sources.into_iter().filter_map(Source::slot).filter(|&slot| slot != Slot::EXEC)
    }

    /// The mask that it decides from something other than masks.
    pub fn decision(&self) -> Option<(Slot, Cause)> {
        match *self {
            Self::Gather { to, cause, .. } => Some((to, cause)),
            Self::Action(Action::Set { to, is_mask: true, formula: Formula::Select(a, b) }) => [a, b]
                .iter()
                .all(|source| matches!(source, Source::Constant(0 | u32::MAX)))
                .then_some((to, Cause::Uniform)),
            _ => None,
        }
    }
}
