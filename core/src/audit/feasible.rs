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
use super::path::{Trail, Trails};
use super::program::Program;
use super::state::{Hit, Pending, State};
use crate::analysis::values::{Code, Flow, Fuel, Scope, SegmentId, Source, Variants, Walk};
use crate::ir::BlockId;
use crate::target::{Opcode, PhysReg, Prop, op};

/// Replaces the hits of all paths by those that nothing known rules out. Those of the caller stay. Past the bound on work,
/// all stay, and those that cross an edge are doubted.
pub fn confirm(program: &Program, code: &Code, hits: &mut Vec<(StepId, Hit)>, trails: &mut Trails) {
    let own = hits.iter().filter(|(_, hit)| hit.pending.producer.is_some());
    let suspects: FxHashSet<Place> = own.map(|(_, hit)| hit.pending.claim.place).collect();
    let masks_lanes = || code.insts.iter().flatten().any(|inst| inst.defines_phys(PhysReg::EXEC));
    if suspects.is_empty()
        || (program.block_count() == 1 && program.successors(BlockId::ENTRY).is_empty() && !masks_lanes())
    {
        return;
    }
    if let Some(confirmed) = search(program, code, &suspects, trails) {
        hits.retain(|(_, hit)| hit.pending.producer.is_none());
        hits.extend(confirmed);
    } else {
        let crossing = hits.iter_mut().filter(|(_, hit)| hit.pending.trail != Trail::START);
        crossing.for_each(|(_, hit)| hit.doubt = hit.doubt.or(Some(Doubt::Path)));
    }
}

fn search(
    program: &Program,
    code: &Code,
    suspects: &FxHashSet<Place>,
    trails: &mut Trails,
) -> Option<Vec<(StepId, Hit)>> {
    let mut fuel = Fuel::for_instructions(code.insts.len());
    let flow = Flow::new(code, Scope::Wave, |_| Source::Unknown, &mut fuel)?;
    let states = flow.solve(&mut fuel)?;
    let mut search = Search { program, code, flow: &flow, trails, fuel, hits: Vec::new(), seen: FxHashMap::default() };
    for (segment, variants) in (0..).map(SegmentId).zip(&states) {
        let steps = flow[segment].steps.clone();
        let mut walks: Vec<Walk> = variants.iter().map(|registers| flow.walk(segment, registers.clone())).collect();
        for at in steps.clone() {
            let tokens = &program[StepId(at)].effects.tokens;
            if !tokens.iter().flat_map(|token| &token.places).any(|place| suspects.contains(place)) {
                continue;
            }
            let mut state = State::default();
            state.issue(tokens, Some(StepId(at)), code.subtarget);
            state.0.retain(|pending| suspects.contains(&pending.claim.place));
            search.seen.clear();
            for walk in &mut walks {
                walk.before(at).mark_active_lanes();
                search.follow(Lead { segment, steps: at + 1..steps.end, state: state.clone(), walk: walk.clone() })?;
            }
        }
    }
    Some(search.hits)
}

/// What one operation holds, and the values, with the rest of a segment ahead.
struct Lead<'a> {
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
    hits: Vec<(StepId, Hit)>,
    /// For the present operation: with which values each of its states has entered each segment.
    seen: FxHashMap<SegmentId, Vec<(State, Variants)>>,
}

impl<'a> Search<'a> {
    fn follow(&mut self, first: Lead<'a>) -> Option<()> {
        let mut leads = VecDeque::from([first]);
        while let Some(Lead { segment, mut steps, mut state, mut walk }) = leads.pop_front() {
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
                    state.0.iter_mut().for_each(|pending| pending.trail = self.trails.extend(pending.trail, to.block));
                }
                let known = self.seen.entry(exit.to).or_default();
                let index = known.iter().position(|(other, _)| is_alike(other, &state)).unwrap_or(known.len());
                if index == known.len() {
                    known.push((state.clone(), Variants::default()));
                }
                known[index].1.add(exit.registers, Scope::Wave);
                leads.extend(known[index].1.take_new().into_iter().map(|registers| Lead {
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
        state.arrive(effects, subtarget, |hit| {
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
