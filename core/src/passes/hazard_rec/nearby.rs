//! The instructions that run shortly before one, on any path. Most rows have no producer among them, and need no search.

use crate::hazards::Unit;
use crate::ir::{Function, Inst, InstId, Operand};
use crate::target::{PhysReg, Prop};

/// A run of inline asm, or a wide join, can put any number within reach. Only searches have a limit on their steps.
const TOO_MANY: usize = 256;

/// It is found by a walk, and then follows the pass down its block for as long as nothing is inserted.
#[derive(Default)]
pub struct Nearby {
    /// The farthest first.
    insts: Vec<Near>,
    at: Option<InstId>,
    /// What is this far away is left out.
    pub reach: u32,
    /// The function's at the time of the walk.
    id_count: usize,
}

struct Near {
    id: InstId,
    /// The wait states that lie between it and `at`.
    distance: u32,
    registers: Registers,
}

impl Near {
    fn new(function: &Function, id: InstId, distance: u32) -> Self {
        Self { id, distance, registers: Registers::of(&function[id]) }
    }
}

/// What an instruction names, with a bit for each 32-bit register. Several registers share a bit.
#[derive(Clone, Copy, Default)]
struct Registers {
    named: u128,
    written: u128,
}

impl Registers {
    fn of(inst: &Inst) -> Self {
        let mut registers = Self::default();
        for operand in &inst.operands {
            let (bits, is_written) = match operand {
                Operand::Reg(operand) => (operand.reg.phys().map_or(0, bits_of), operand.is_def()),
                Operand::RegMask(_) => (u128::MAX, true),
                _ => continue,
            };
            registers.named |= bits;
            registers.written |= if is_written { bits } else { 0 };
        }
        registers
    }

    fn may_depend_on(self, other: Self) -> bool {
        (self.named & other.written) | (self.written & other.named) != 0
    }
}

fn bits_of(reg: PhysReg) -> u128 {
    let (first, end) = (u32::from(reg.units().start / 2), u32::from(reg.units().end.div_ceil(2)));
    ((1_u128 << (end - first)) - 1).rotate_left(first)
}

impl Nearby {
    pub fn new(function: &Function, at: InstId, reach: u32, mut insts: Vec<(InstId, u32)>) -> Self {
        insts.sort_by_key(|&(_, distance)| std::cmp::Reverse(distance));
        let insts = insts.into_iter().map(|(id, distance)| Near::new(function, id, distance)).collect();
        Self { insts, at: Some(at), reach, id_count: function.id_count() }
    }

    /// Returns false if only a new walk can tell what is near `to`.
    pub fn advance(&mut self, function: &Function, to: InstId) -> bool {
        let is_current = function.id_count() == self.id_count;
        while let Some(passed) = self.at.filter(|&at| at != to) {
            if !is_current || function.block_of(passed) != function.block_of(to) {
                return false;
            }
            let wait_states = Unit::WaitStates.of(&function[passed]);
            if wait_states > 0 {
                self.insts.retain_mut(|near| {
                    near.distance += wait_states;
                    near.distance < self.reach
                });
            }
            self.insts.push(Near::new(function, passed, 0));
            self.at = function.next(passed);
        }
        is_current && self.at.is_some()
    }

    pub fn may_hold(&self, reach: u32, wanted: impl FnMut(InstId) -> bool) -> bool {
        let within = self.insts.iter().rev().take_while(|near| near.distance < reach);
        self.insts.len() > TOO_MANY || within.map(|near| near.id).any(wanted)
    }

    /// The properties of those that may write a register of `consumer`, or name one that it writes.
    pub fn dependences(&self, function: &Function, consumer: InstId) -> Prop {
        if self.insts.len() > TOO_MANY {
            return Prop::all();
        }
        let registers = Registers::of(&function[consumer]);
        let related = self.insts.iter().filter(|near| registers.may_depend_on(near.registers));
        related.fold(Prop::empty(), |props, near| props | function[near.id].opcode.props())
    }
}
