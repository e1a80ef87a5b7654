//! What a trace needs to know of a function before it starts: each instruction's effects, and which masks steer.
//!
//! A mask *steers* while `exec` may yet be made of it. That tells a saved mask from any other SGPR, and a compare that
//! parts the lanes from one that only selects a value.

use std::ops::Range;

use super::builder::Builder;
use super::effect::{Effect, Place};
use crate::analysis::Sweeps;
use crate::analysis::values::Code;
use crate::analysis::values::action::{Action, Slot, Test};
use crate::ir::{BlockId, Inst, RegFlags, RegOperand};
use crate::target::op;

/// Deeper nests than this are followed too, but their inner masks are not known to steer.
const MOST_STEERING: usize = 64;

pub struct Plan<'a> {
    pub(super) code: Code<'a>,
    /// Whether `v0` starts as the work-item's id.
    pub has_ids: bool,
    /// Whether the function compares lanes, sets `exec`, or branches on a mask.
    pub has_masks: bool,
    effects: Vec<Effect>,
    /// The effects of each instruction, and those by which each block feeds the `PHI`s of its successors.
    of_insts: Vec<Range<usize>>,
    of_exits: Vec<Range<usize>>,
    /// For each block, the masks that steer at its end.
    steering: Vec<Vec<Slot>>,
    /// For each instruction, whether it decides a mask that steers.
    steers: Vec<bool>,
}

impl<'a> Plan<'a> {
    /// A shader's `v0` is an argument.
    pub fn new(code: Code<'a>, is_shader: bool) -> Self {
        let (function, mut effects) = (code.function, Vec::new());
        let (mut of_insts, mut of_exits) = (vec![0..0; code.insts.len()], Vec::new());
        for block in function.blocks() {
            let find = |opcode| code.insts_of(block).map(|(_, inst)| inst).find(|inst| inst.opcode == opcode);
            let mut else_to_open = find(op::SI_ELSE);
            let is_join = else_to_open.or(find(op::SI_END_CF)).is_some();
            for (at, inst) in code.insts_of(block).filter(|(_, inst)| !inst.is_debug()) {
                let start = effects.len();
                if inst.opcode == op::PHI {
                    Builder::new(inst, &code, &mut effects).phi(is_join);
                } else {
                    if let Some(last) = else_to_open.take() {
                        Builder::new(last, &code, &mut effects).rejoin_for_else();
                    }
                    Builder::new(inst, &code, &mut effects).lower();
                }
                of_insts[at as usize] = start..effects.len();
            }
            let start = effects.len();
            let phis = |next| code.insts_of(next).map(|(_, inst)| inst).take_while(|inst| inst.opcode == op::PHI);
            for phi in function.successors(block).flat_map(phis) {
                Builder::new(phi, &code, &mut effects).feed_phi(block);
            }
            of_exits.push(start..effects.len());
        }
        let (steering, steers) = (vec![Vec::new(); code.blocks.len()], vec![false; code.insts.len()]);
        let has_ids = !is_shader && code.is_whole_kernel();
        let has_masks = effects.iter().any(Effect::is_about_lanes);
        let mut plan = Self { code, has_ids, has_masks, effects, of_insts, of_exits, steering, steers };
        plan.find_steering();
        plan
    }

    pub(super) fn inst(&self, at: u32) -> Option<&'a Inst> {
        self.code.insts[at as usize]
    }

    pub(super) fn effects(&self, at: u32) -> &[Effect] {
        &self.effects[self.of_insts[at as usize].clone()]
    }

    pub(super) fn exit(&self, block: BlockId) -> &[Effect] {
        &self.effects[self.of_exits[block.index()].clone()]
    }

    pub(super) fn steers(&self, at: u32) -> bool {
        self.steers[at as usize]
    }

    /// The test of a conditional branch, and the answer at which it jumps.
    pub(super) fn branch(&self, at: u32) -> Option<(Test, bool)> {
        self.effects(at).iter().find_map(|effect| match *effect {
            Effect::Action(Action::Branch { test, when }) => Some((test, when)),
            _ => None,
        })
    }

    /// The register that the function has this mask in. `None` if it names no mask there. The search starts at
    /// an instruction that is likely to.
    pub(super) fn register(&self, slot: Slot, near: Option<u32>) -> Option<RegOperand> {
        let Code { function, subtarget, insts, .. } = &self.code;
        let named = |reg| RegOperand::new(reg, RegFlags::empty());
        if slot == Slot::EXEC {
            return Some(named(subtarget.exec()));
        }
        let is_it = |place: Place| place.slot == slot && (slot == Slot::VCC || place.bits == subtarget.wave_size());
        let (earlier, later) = insts.split_at(near.unwrap_or(0) as usize);
        let mut operands = later.iter().chain(earlier).flatten().flat_map(|inst| inst.regs());
        let found = operands.find(|operand| Place::of(operand, function).is_some_and(is_it))?;
        Some(if slot == Slot::VCC { named(subtarget.vcc()) } else { *found })
    }

    /// The masks that steer just before an instruction.
    pub(super) fn steering_before(&self, position: u32) -> Vec<Slot> {
        let block = self.code.blocks.partition_point(|steps| steps.end <= position);
        self.walk_back(BlockId(block as u32), position, &mut |_| ())
    }

    /// Goes from a block's end to before an instruction. `found` is told those that decide a mask that steers.
    fn walk_back(&self, block: BlockId, until: u32, found: &mut dyn FnMut(u32)) -> Vec<Slot> {
        let mut steering = self.steering[block.index()].clone();
        let mut pass = |effect: &Effect| {
            let count = steering.len();
            steering.retain(|&slot| Some(slot) != effect.result());
            let steers = steering.len() < count || effect.result() == Some(Slot::EXEC);
            if steers {
                effect.masks_read().for_each(|slot| _ = add(&mut steering, slot));
            }
            steers && effect.decision().is_some()
        };
        self.exit(block).iter().rev().for_each(|effect| _ = pass(effect));
        for at in (until..self.code.blocks[block.index()].end).rev() {
            self.effects(at).iter().rev().filter(|effect| pass(effect)).for_each(|_| found(at));
        }
        steering
    }

    fn find_steering(&mut self) {
        let Code { cfg, order, .. } = self.code;
        let (mut sweeps, mut steers) = (Sweeps::new(order.len()), std::mem::take(&mut self.steers));
        while let Some(from_end) = sweeps.pop() {
            let block = order[order.len() - 1 - from_end];
            let start = self.code.blocks[block.index()].start;
            let at_start = self.walk_back(block, start, &mut |at| steers[at as usize] = true);
            for &earlier in cfg.predecessors(block) {
                let added = at_start.iter().filter(|&&slot| add(&mut self.steering[earlier.index()], slot)).count();
                if added > 0
                    && let Some(rank) = self.code.rank(earlier)
                {
                    sweeps.revisit(order.len() - 1 - rank);
                }
            }
        }
        self.steers = steers;
    }
}

/// Says whether the set grew.
fn add(set: &mut Vec<Slot>, slot: Slot) -> bool {
    let is_new = set.len() < MOST_STEERING && !set.contains(&slot);
    if is_new {
        set.push(slot);
    }
    is_new
}
