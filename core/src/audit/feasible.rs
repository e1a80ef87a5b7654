//! Follows each suspect operation along only the paths that can run.
//!
//! The search starts at the operation, with what the [values](crate::analysis::values) are known to be there. It keeps
//! the values of different paths apart as long as the operation's age differs on them, or it has retired on one. Those
//! are the differences that decide whether a wait is enough, so few variants do.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::StepId;
use super::hardware::{Access, Doubt, Hold, Place};
use super::program::Program;
use super::state::{Hit, Pending, State};
use crate::analysis::values::{Code, Flow, Fuel, Scope, SegmentId, Source, Variants, Walk};
use crate::analysis::{Trail, Trails};
use crate::ir::BlockId;
use crate::target::{Opcode, PhysReg, Prop, op};

/// Replaces the hits of all paths by those that nothing known rules out. Those of the caller stay. Past the bound on work,
/// those that are not yet confirmed stay too, and are doubted if they cross an edge.
pub fn confirm(program: &Program, code: &Code, hits: &mut Vec<(StepId, Hit)>, trails: &mut Trails) {
    let masks_lanes = || code.insts.iter().flatten().any(|inst| inst.defines_phys(PhysReg::EXEC));
    let has_one_path = program.block_count() == 1 && program.successors(BlockId::ENTRY).is_empty();
    if hits.iter().all(|(_, hit)| hit.pending.producer.is_none()) || (has_one_path && !masks_lanes()) {
        return;
    }
    let mut open: Vec<_> = hits.extract_if(.., |(_, hit)| hit.pending.producer.is_some()).collect();
    if search(program, code, &mut open, hits, trails).is_none() {
        let crossing = open.iter_mut().filter(|(_, hit)| hit.pending.trail != Trail::START);
        crossing.for_each(|(_, hit)| hit.doubt = hit.doubt.or(Some(Doubt::Path)));
        hits.append(&mut open);
    }
}

/// Adds to `hits`, and takes from `open` what those confirm. `None` past the bound.
fn search(
    program: &Program,
    code: &Code,
    open: &mut Vec<(StepId, Hit)>,
    hits: &mut Vec<(StepId, Hit)>,
    trails: &mut Trails,
) -> Option<()> {
    let mut fuel = Fuel::for_instructions(code.insts.len());
    let flow = Flow::new(code, Scope::Wave, |_| Source::Unknown, &mut fuel)?;
    let states = flow.solve(&mut fuel)?;
    let mut search = Search { program, code, flow: &flow, trails, fuel, hits, seen: FxHashMap::default() };

    // The operations that the hits name come first, as they mostly confirm them.
    let racing = open.iter().map(|(_, hit)| hit.pending).filter(|pending| !pending.is_pushed_out(code.subtarget));
    let named: FxHashSet<_> = racing.map(|pending| (pending.producer, pending.claim.place)).collect();
    let outcome = search.follow_all(&states, &|step, place| named.contains(&(Some(step), place)));
    let key = |(step, hit): &(StepId, Hit)| (*step, hit.pending.producer, hit.pending.claim.place, hit.pending.age);
    let confirmed: FxHashSet<_> = search.hits.iter().map(key).collect();
    open.retain(|hit| !confirmed.contains(&key(hit)));
    outcome?;
    // An operation on a path that cannot run may hide an older one of the same place.
    let places: FxHashSet<Place> = open.iter().map(|(_, hit)| hit.pending.claim.place).collect();
    search.follow_all(&states, &|step, place| places.contains(&place) && !named.contains(&(Some(step), place)))
}

/// A path that is being followed: what one operation holds, and the values, with the rest of a segment ahead.
struct Path<'a> {
    segment: SegmentId,
    steps: Range<u32>,
    state: State,
    walk: Walk<'a>,
}

struct Search<'a> {
    program: &'a Program,
    code: &'a Code<'a>,
    flow: &'a Flow,
    trails: &'a mut Trails,
    fuel: Fuel,
    hits: &'a mut Vec<(StepId, Hit)>,
    /// For the present operation: with which values each of its states has entered each segment.
    seen: FxHashMap<SegmentId, Vec<(State, Variants)>>,
}

impl<'a> Search<'a> {
    /// Follows each claim that `is_meant` picks, by the step that makes it and by its place.
    fn follow_all(&mut self, states: &[Variants], is_meant: &dyn Fn(StepId, Place) -> bool) -> Option<()> {
        let flow = self.flow;
        for (segment, variants) in (0..).map(SegmentId).zip(states) {
            let steps = flow[segment].steps.clone();
            let mut walks = None;
            for step in steps.clone().map(StepId) {
                let tokens = &self.program[step].effects.tokens;
                if !tokens.iter().flat_map(|token| &token.places).any(|&place| is_meant(step, place)) {
                    continue;
                }
                let mut state = State::default();
                state.issue(tokens, Some(step), self.code.subtarget);
                state.0.retain(|pending| is_meant(step, pending.claim.place));
                self.seen.clear();
                let (hits_before, trail_before) = (self.hits.len(), self.trails.newest());
                let start = || Vec::from_iter(variants.iter().map(|registers| flow.walk(segment, registers.clone())));
                for walk in walks.get_or_insert_with(start) {
                    walk.before(step.0).mark_active_lanes();
                    let steps = step.0 + 1..steps.end;
                    self.follow(Path { segment, steps, state: state.clone(), walk: walk.clone() })?;
                }
                if self.hits.len() == hits_before {
                    self.trails.forget_after(trail_before);
                }
            }
        }
        Some(())
    }

    fn follow(&mut self, first: Path<'a>) -> Option<()> {
        let mut paths = VecDeque::from([first]);
        while let Some(Path { segment, mut steps, mut state, mut walk }) = paths.pop_front() {
            while !state.0.is_empty()
                && let Some(at) = steps.next()
            {
                self.fuel.spend(1)?;
                self.advance(StepId(at), &mut state, &mut walk);
            }
            if state.0.is_empty() {
                continue;
            }
            for exit in walk.finish(&mut self.fuel)? {
                let (to, mut state) = (&self.flow[exit.to], state.clone());
                if exit.enters_block {
                    let is_jump = Program::is_jump(self.flow[segment].block, to.block);
                    state.0.retain(|pending| !is_jump || Doubt::outlives_jumps(pending.claim.doubt));
                }
                let known = self.seen.entry(exit.to).or_default();
                let index = known.iter().position(|(other, _)| is_alike(other, &state)).unwrap_or(known.len());
                if index == known.len() {
                    known.push((state.clone(), Variants::default()));
                }
                if known[index].1.add(exit.registers, Scope::Wave) && exit.enters_block {
                    state.0.iter_mut().for_each(|pending| pending.trail = self.trails.extend(pending.trail, to.block));
                }
                paths.extend(known[index].1.take_new().into_iter().map(|registers| Path {
                    segment: exit.to,
                    steps: to.steps.clone(),
                    state: state.clone(),
                    walk: self.flow.walk(exit.to, registers),
                }));
            }
        }
        Some(())
    }

    fn advance(&mut self, step: StepId, state: &mut State, walk: &mut Walk) {
        let (effects, subtarget) = (&self.program[step].effects, self.code.subtarget);
        let obeys_exec = self.code.insts[step.0 as usize].is_some_and(|inst| writes_only_active_lanes(inst.opcode));
        state.arrive(effects, subtarget, &mut |hit| {
            let is_vector = hit.pending.claim.place.reg().is_some_and(|reg| reg.is_vector());
            let both_write = hit.touch.access == Access::Write && hit.pending.claim.hold == Hold::Write;
            let is_apart = is_vector && both_write && obeys_exec && walk.before(step.0).is_apart_from_mark();
            if !is_apart {
                self.hits.push((step, hit));
            }
            is_apart
        });
        if effects.tokens.is_empty() {
            return;
        }
        state.age_by(&effects.tokens, subtarget);
        // The search from a younger operation with the same claim, on the same lanes or more, finds all that is left.
        let is_renewed = |pending: &Pending| effects.tokens.iter().any(|token| token.renews(&pending.claim));
        if state.0.iter().any(is_renewed) && walk.before(step.0).includes_mark() {
            state.0.retain(|pending| !is_renewed(pending));
        }
    }
}

fn is_alike(one: &State, other: &State) -> bool {
    let key = |pending: &Pending| (pending.claim, pending.age, pending.later_stages);
    one.0.iter().map(key).eq(other.0.iter().map(key))
}

fn writes_only_active_lanes(opcode: Opcode) -> bool {
    opcode != op::V_WRITELANE_B32
        && opcode.has(Prop::VALU | Prop::VMEM | Prop::DS)
        && !opcode.has(Prop::MAI | Prop::WMMA | Prop::SWMMAC | Prop::SPILL)
}
