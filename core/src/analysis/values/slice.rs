//! Keeps the actions that bear on a branch, on the exec mask or on what the caller asks for, and cuts the blocks
//! into segments that each end at a test.

use std::ops::Range;

use smallvec::SmallVec;

use super::action::{Action, Slot, Slots, Source};
use super::divergence::Divergence;
use super::lower::{lower, writes_by_index};
use super::{Code, Fuel, Segment, SegmentId};
use crate::analysis::{Interner, Sweeps};
use crate::ir::{BlockId, Inst, Operand};
use crate::target::{PhysReg, Prop, op};

const ALWAYS_LIVE: [Slot; 3] = [Slot::EXEC, Slot::of(PhysReg::EXEC_HI), Slot::MARK];

/// An action, with the position of its instruction.
pub type Placed = (u32, Action);

pub fn segments(
    code: &Code,
    wanted: fn(&Inst) -> Source,
    divergence: Option<&Divergence>,
    fuel: &mut Fuel,
) -> Option<(Vec<Segment>, Vec<SegmentId>)> {
    // A vector register bears on nothing else, unless it is asked for or one of its lanes is read.
    let reads_vectors = |inst: &&Inst| inst.opcode == op::V_READFIRSTLANE_B32 || wanted(inst) != Source::Unknown;
    let follows_vectors = code.insts.iter().flatten().any(reads_vectors);
    let actions: Vec<Box<[Placed]>> =
        code.function.blocks().map(|block| actions_of(code, block, wanted, follows_vectors)).collect();
    let live_out = liveness(code, &actions, fuel)?;

    let (mut segments, mut firsts) = (Vec::new(), vec![SegmentId(0); code.blocks.len()]);
    let mut sets = Interner::default();
    for &block in code.order {
        let (first, Range { start, mut end }) = (segments.len(), code.blocks[block.index()].clone());
        firsts[block.index()] = SegmentId(first as u32);
        let mut walk = Backwards::new(code, &live_out[block.index()]);
        let mut earlier = actions[block.index()].iter().rev();
        // The test that ends the segment, with its position. The block's last segment has none.
        let mut ending: Option<Placed> = None;
        loop {
            let (mut kept, mut opening) = (Vec::new(), None);
            for &(at, action) in earlier.by_ref() {
                if walk.needs(&action) && action.test().is_some() {
                    opening = Some((at, action));
                    break;
                } else if walk.needs(&action) {
                    kept.push((at, action));
                }
                walk.pass(&action);
            }
            let differs = |(at, _): Placed| divergence.is_some_and(|divergence| divergence.differs[at as usize]);
            let rejoined = divergence.and_then(|divergence| divergence.rejoined[block.index()].as_deref());
            segments.push(Segment {
                block,
                steps: opening.map_or(start, |(at, _)| at + 1)..end,
                actions: kept.into_iter().rev().collect(),
                test: ending.map(|(_, test)| test),
                is_uniform: !ending.is_some_and(differs),
                successors: match ending {
                    Some((at, _)) => code.insts[at as usize].and_then(target).into_iter().collect(),
                    None => unconditional_successors(code, block, &actions[block.index()]),
                },
                live: sets.intern(&walk.live),
                rejoined: if opening.is_none() { rejoined.map(|written| sets.intern(written)) } else { None },
            });
            let Some((at, test)) = opening else { break };
            walk.pass(&test);
            (ending, end) = (opening, at + 1);
        }
        segments[first..].reverse();
    }
    segments.shrink_to_fit();
    Some((segments, firsts))
}

pub fn target(inst: &Inst) -> Option<BlockId> {
    inst.operands.iter().find_map(Operand::block)
}

fn actions_of(code: &Code, block: BlockId, wanted: fn(&Inst) -> Source, follows_vectors: bool) -> Box<[Placed]> {
    let (mut placed, mut actions) = (Vec::new(), Vec::new());
    for (at, inst) in code.insts_of(block).filter(|(_, inst)| follows_vectors || !writes_only_vectors(inst)) {
        actions.extend(wanted(inst).slot().map(Action::Keep));
        lower(inst, code.subtarget, &mut actions);
        let is_edge = target(inst).is_some_and(|target| code.function.successors(block).any(|next| next == target));
        let followed = actions.drain(..).filter(|action| is_edge || !matches!(action, Action::Branch { .. }));
        placed.extend(followed.map(|action| (at, action)));
    }
    placed.into()
}

fn writes_only_vectors(inst: &Inst) -> bool {
    inst.has(Prop::VALU | Prop::VMEM | Prop::DS)
        && !inst.is_unknown()
        && !writes_by_index(inst)
        && inst.defs().all(|def| def.reg.phys().is_some_and(PhysReg::is_vector))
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
fn liveness(code: &Code, actions: &[Box<[Placed]>], fuel: &mut Fuel) -> Option<Vec<Slots>> {
    let last = code.order.len().saturating_sub(1);
    let mut always = Slots::NONE;
    ALWAYS_LIVE.into_iter().for_each(|slot| always.set(slot, true));
    let mut live_out = vec![always; code.blocks.len()];
    let mut sweeps = Sweeps::new(code.order.len());
    while let Some(from_end) = sweeps.pop() {
        let block = code.order[last - from_end];
        fuel.spend(actions[block.index()].len())?;
        let mut walk = Backwards::new(code, &live_out[block.index()]);
        actions[block.index()].iter().rev().for_each(|(_, action)| walk.pass(action));
        for &earlier in code.cfg.predecessors(block) {
            if let Some(rank) = code.rank(earlier)
                && live_out[earlier.index()].add_all(&walk.live)
            {
                sweeps.revisit(last - rank);
            }
        }
    }
    Some(live_out)
}
