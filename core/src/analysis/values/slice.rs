//! Keeps the actions that bear on a branch, on the exec mask or on what the caller asks for, and cuts the blocks
//! into segments that each end at a test.

use smallvec::SmallVec;

use super::action::{Action, Slot, Slots, Source};
use super::divergence::Divergence;
use super::lower::lower;
use super::{Code, Fuel, Segment, SegmentId};
use crate::analysis::{Cfg, Sweeps};
use crate::ir::{BlockId, Inst, Operand};
use crate::target::{PhysReg, Prop};

const ALWAYS_LIVE: [Slot; 3] = [Slot::EXEC, Slot::of(PhysReg::EXEC_HI), Slot::MARK];

/// An action, with the position of its instruction.
pub type Placed = (u32, Action);

pub fn segments(
    code: &Code,
    wanted: fn(&Inst) -> Source,
    divergence: Option<&Divergence>,
    fuel: &mut Fuel,
) -> Option<(Vec<Segment>, Vec<SegmentId>)> {
    let actions: Vec<Vec<Placed>> = code.function.blocks().map(|block| actions_of(code, block, wanted)).collect();
    let live_out = liveness(code, &actions, fuel)?;

    let (mut segments, mut firsts) = (Vec::new(), vec![SegmentId(0); code.blocks.len()]);
    for &block in code.order {
        let (first, steps) = (segments.len(), code.blocks[block.index()].clone());
        firsts[block.index()] = SegmentId(first as u32);
        let mut walk = Backwards::new(code, &live_out[block.index()]);
        let mut segment = Segment {
            successors: unconditional_successors(code, block, &actions[block.index()]),
            ..Segment::new(block, steps.clone())
        };
        for &(at, action) in actions[block.index()].iter().rev() {
            if action.test().is_some() && walk.needs(&action) {
                segment.steps.start = at + 1;
                segment.live = walk.live.clone();
                let earlier = Segment {
                    test: Some(action),
                    is_uniform: divergence.is_none_or(|divergence| !divergence.differs[at as usize]),
                    successors: code.insts[at as usize].and_then(target).into_iter().collect(),
                    ..Segment::new(block, steps.start..at + 1)
                };
                segments.push(std::mem::replace(&mut segment, earlier));
            } else if walk.needs(&action) {
                segment.actions.push((at, action));
            }
            walk.pass(&action);
        }
        segment.live = walk.live;
        segment.rejoined = divergence.and_then(|divergence| divergence.rejoined[block.index()].clone());
        segments.push(segment);
        segments[first..].reverse();
        segments[first..].iter_mut().for_each(|segment| segment.actions.reverse());
    }
    Some((segments, firsts))
}

pub fn target(inst: &Inst) -> Option<BlockId> {
    inst.operands.iter().find_map(Operand::block)
}

fn actions_of(code: &Code, block: BlockId, wanted: fn(&Inst) -> Source) -> Vec<Placed> {
    let (mut placed, mut actions) = (Vec::new(), Vec::new());
    for (at, inst) in code.insts_of(block) {
        actions.extend(wanted(inst).slot().map(Action::Keep));
        lower(inst, code.subtarget, &mut actions);
        let is_edge = target(inst).is_some_and(|target| code.function.successors(block).any(|next| next == target));
        let followed = actions.drain(..).filter(|action| is_edge || !matches!(action, Action::Branch { .. }));
        placed.extend(followed.map(|action| (at, action)));
    }
    placed
}

/// Where a block leads if none of the branches whose tests are followed is taken.
fn unconditional_successors(code: &Code, block: BlockId, actions: &[Placed]) -> SmallVec<[BlockId; 2]> {
    let branches = actions.iter().filter(|(_, action)| matches!(action, Action::Branch { .. }));
    let mut others: SmallVec<[BlockId; 2]> = code.function.successors(block).collect();
    let followed: Vec<BlockId> = branches.filter_map(|&(at, _)| target(code.insts[at as usize]?)).collect();
    let last = code.insts_of(block).map(|(_, inst)| inst).filter(|inst| !inst.is_debug()).last();
    let last = last.filter(|inst| inst.has(Prop::BARRIER)).map_or(code.function.next_block(block), target);
    others.retain(|next| Some(*next) == last || !followed.contains(next));
    others
}

/// The live registers, on the way back through a block.
struct Backwards {
    live: Slots,
    is_wave64: bool,
    /// Whether the action that was passed last is needed. A split stands just before the action that it serves.
    was_needed: bool,
}

impl Backwards {
    fn new(code: &Code, live: &Slots) -> Self {
        Self { live: live.clone(), is_wave64: !code.subtarget.is_wave32(), was_needed: false }
    }

    fn needs(&self, action: &Action) -> bool {
        match action {
            Action::ForgetAll | Action::Branch { .. } | Action::Keep(_) => true,
            Action::Split(_) => self.was_needed,
            _ => action.writes(self.is_wave64).into_iter().any(|slot| self.live.contains(slot)),
        }
    }

    fn pass(&mut self, action: &Action) {
        self.was_needed = self.needs(action);
        if self.was_needed {
            action.writes(self.is_wave64).into_iter().for_each(|slot| self.live.set(slot, false));
            action.reads(self.is_wave64).chain(ALWAYS_LIVE).for_each(|slot| self.live.set(slot, true));
        }
    }
}

/// What is live at the end of each block.
fn liveness(code: &Code, actions: &[Vec<Placed>], fuel: &mut Fuel) -> Option<Vec<Slots>> {
    let (cfg, ranks, last) = (Cfg::new(code.function), code.ranks(), code.order.len().saturating_sub(1));
    let mut always = Slots::NONE;
    ALWAYS_LIVE.into_iter().for_each(|slot| always.set(slot, true));
    let mut live_out = vec![always; code.blocks.len()];
    let mut sweeps = Sweeps::new(code.order.len());
    while let Some(from_end) = sweeps.pop() {
        let block = code.order[last - from_end];
        fuel.spend(actions[block.index()].len())?;
        let mut walk = Backwards::new(code, &live_out[block.index()]);
        actions[block.index()].iter().rev().for_each(|(_, action)| walk.pass(action));
        for earlier in cfg.predecessors(block) {
            if let Some(rank) = ranks[earlier.index()]
                && live_out[earlier.index()].add_all(&walk.live)
            {
                sweeps.revisit(last - rank);
            }
        }
    }
    Some(live_out)
}
