//! What registers hold, as far as branches, exec masks and addresses depend on it. It is no emulator: what it does not
//! know is unknown.
//!
//! **Lattice.** A register has a [`Number`] (a few ranges, and known bits), may have its exact number in each work-item,
//! and may be a lane mask: a Boolean function of a few unknown conditions. Two SGPRs may be known to compare in some way.
//!
//! **Paths.** A test whose answer is open splits the state in two, each of which knows its answer. States are not joined
//! where paths meet, so a flag stays with the path that set it, and a buffer's address with its trip. Past a small number
//! of [`Variants`] at one point, the registers that differ most are blurred until few are left. Only what is live is
//! kept, which is what makes that number enough.
//!
//! **Scope.** For one wave, every test splits. For a workgroup, a state describes all of its waves at once, so only a
//! test that is the same in all of them splits, and what they write while apart is forgotten where they meet again.
//!
//! **One path.** The stepper's [`Trace`] does the same actions to the same numbers, for one given wave and lane by lane.
//!
//! **Imprecision.** Of 64-bit values only masks are followed. Memory, floating point, `v_dual_*` and lane-crossing
//! instructions give unknowns, and a call forgets everything. `v0` is taken to be the work-item's x, and y and z unknown.

mod action;
mod divergence;
mod execute;
mod lanes;
mod lower;
mod number;
mod registers;
mod slice;
mod trace;
mod value;
mod variants;
mod walk;

use std::ops::{Index, Range};
use std::rc::Rc;

use smallvec::SmallVec;

use self::action::{Action, Slot, Slots};
use self::divergence::Divergence;
use self::lanes::Lanes;
use self::slice::Placed;
use super::{Cfg, Sweeps};
use crate::ir::{BlockId, Function, Inst};
use crate::target::{Prop, Subtarget, op};
pub use action::Source;
pub use lower::source_of;
pub use number::{Arithmetic, Number};
pub use registers::Registers;
pub use trace::{Mask, Plan, Question, Shown, Trace, Way};
pub use value::Value;
pub use variants::Variants;
pub use walk::Walk;

/// The work that an analysis may still do, in steps of about one instruction.
pub struct Fuel(usize);

impl Fuel {
    const AT_LEAST: usize = 2_000_000;
    const PER_INSTRUCTION: usize = 200;

    pub fn for_instructions(count: usize) -> Self {
        Self(Self::AT_LEAST + Self::PER_INSTRUCTION * count)
    }

    /// `None` once there is none left.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(steps + 1);
        (self.0 > 0).then_some(())
    }
}

/// A function as a list of instructions, in which those of inline asm may stand for it.
pub struct Code<'a> {
    pub function: &'a Function,
    pub subtarget: &'a Subtarget,
    /// `None` does nothing.
    pub insts: Vec<Option<&'a Inst>>,
    /// The positions of each block's instructions.
    pub blocks: &'a [Range<u32>],
    pub cfg: &'a Cfg,
    /// The blocks that may run, those before their successors as far as loops allow.
    pub order: &'a [BlockId],
    /// Each block's place in that order. It is past the end for one that never runs.
    pub ranks: &'a [u32],
    /// The entry, and the blocks that only a computed jump can reach.
    pub roots: Vec<BlockId>,
}

impl<'a> Code<'a> {
    fn insts_of(&self, block: BlockId) -> impl Iterator<Item = (u32, &'a Inst)> {
        self.blocks[block.index()].clone().filter_map(|at| Some((at, self.insts[at as usize]?)))
    }

    fn rank(&self, block: BlockId) -> Option<usize> {
        Some(self.ranks[block.index()] as usize).filter(|&rank| rank < self.order.len())
    }

    /// Whether `v0` starts as the work-item's id: it is no fragment, no called function and no graphics shader.
    fn is_whole_kernel(&self) -> bool {
        let has = |test: fn(&Inst) -> bool| self.insts.iter().flatten().any(|inst| test(inst));
        self.function.is_entry_function() && has(|inst| inst.opcode == op::S_ENDPGM) && !has(|inst| inst.has(Prop::EXP))
    }
}

/// Whom a state describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Wave,
    /// All the waves of a workgroup of at most so many work-items.
    Workgroup {
        items: u32,
    },
}

impl Scope {
    fn max_variants(self) -> usize {
        if self == Self::Wave { 8 } else { 16 }
    }
}

#[derive(Clone, Copy)]
struct Wave {
    scope: Scope,
    /// In lanes.
    size: u32,
}

impl Wave {
    fn is_wave64(self) -> bool {
        self.size == 64
    }
}

/// Lower ones come before their successors, as far as loops allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentId(pub u32);

/// A part of a block, which ends at a test or at the block's end.
pub struct Segment {
    pub block: BlockId,
    /// The positions of its instructions.
    pub steps: Range<u32>,
    /// The first may belong to the instruction whose test ended the segment before.
    actions: Box<[Placed]>,
    test: Option<Action>,
    /// Whether the test has the same answer in all of the scope.
    is_uniform: bool,
    /// After a test, where its branch leads. Or else, where the block does.
    successors: SmallVec<[BlockId; 2]>,
    /// At its start: what is live, and what waves may have written while they were apart.
    live: Rc<Slots>,
    rejoined: Option<Rc<Slots>>,
}

/// A function, cut down to what bears on its values.
pub struct Flow {
    wave: Wave,
    segments: Vec<Segment>,
    /// The first segment of each block.
    firsts: Vec<SegmentId>,
    /// Where a wave may start, and with what.
    pub starts: Vec<(SegmentId, Registers)>,
    /// `None` for one wave.
    divergence: Option<Divergence>,
}

impl Flow {
    /// `wanted` names the register that will be [read](Registers::read) before an instruction.
    pub fn new(code: &Code, scope: Scope, wanted: fn(&Inst) -> Source, fuel: &mut Fuel) -> Option<Self> {
        let divergence = if scope == Scope::Wave { None } else { Some(Divergence::new(code, fuel)?) };
        let (segments, firsts) = slice::segments(code, wanted, divergence.as_ref(), fuel)?;
        let wave = Wave { scope, size: code.subtarget.wave_size() };
        let start = |&block: &BlockId| {
            let mut registers = Registers::with_exec(Lanes::ENTRY);
            if let (Scope::Workgroup { items }, BlockId::ENTRY) = (scope, block)
                && code.is_whole_kernel()
            {
                wave.write(&mut registers, Slot::FIRST_VGPR, Value::of_items((0..items).collect()));
            }
            (firsts[block.index()], registers)
        };
        let starts = code.roots.iter().map(start).collect();
        Some(Self { wave, segments, firsts, starts, divergence })
    }

    /// Whether the waves of the scope may meet at a barrier through different instructions.
    pub fn parts_barriers(&self) -> bool {
        self.divergence.as_ref().is_some_and(|divergence| divergence.parts_barriers)
    }

    /// Whether all of them run a block, between the same barriers, or none does.
    pub fn is_run_together(&self, block: BlockId) -> bool {
        self.divergence
            .as_ref()
            .is_none_or(|divergence| !divergence.skips_barrier && !divergence.is_parted[block.index()])
    }

    /// The states at the start of each segment. One that cannot run has none.
    pub fn solve(&self, fuel: &mut Fuel) -> Option<Vec<Variants>> {
        let mut states = vec![Variants::default(); self.segments.len()];
        self.starts.iter().for_each(|(at, start)| _ = states[at.0 as usize].add(start.clone(), self.wave.scope));
        let mut sweeps = Sweeps::new(states.len());
        while let Some(at) = sweeps.pop() {
            for registers in states[at].take_new() {
                for exit in self.walk(SegmentId(at as u32), registers).finish(fuel)? {
                    if states[exit.to.0 as usize].add(exit.registers, self.wave.scope) {
                        sweeps.revisit(exit.to.0 as usize);
                    }
                }
            }
        }
        Some(states)
    }
}

impl Index<SegmentId> for Flow {
    type Output = Segment;

    fn index(&self, id: SegmentId) -> &Segment {
        &self.segments[id.0 as usize]
    }
}
