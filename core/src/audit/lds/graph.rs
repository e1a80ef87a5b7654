//! The function unfolded by its values: a node for each segment and each state that enters it. A loop whose buffers
//! alternate so becomes a cycle of two trips, each with its own addresses.

use rustc_hash::FxHashMap;

use super::footprint::{Footprint, Workgroup};
use crate::analysis::values::{Code, Flow, Fuel, Registers, SegmentId};
use crate::audit::hardware::{Place, Stream, ends_program};
use crate::audit::{Program, Step, StepId};
use crate::ir::{BlockId, Inst};
use crate::target::Prop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
    Atomic,
}

impl Direction {
    pub fn conflicts_with(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub direction: Direction,
    /// It is in flight on this stream, which is not that of LDS instructions if it moves data from or to memory.
    pub stream: Stream,
    pub footprint: Footprint,
}

impl Access {
    pub fn is_transfer(&self) -> bool {
        self.stream != Stream::Lds
    }
}

/// What a step does to LDS, and on which stream.
pub fn direction_of(step: &Step, inst: &Inst) -> Option<(Direction, Stream)> {
    if inst.opcode.is_lds_dma() {
        let direction = if inst.opcode.loads_into_lds() { Direction::Write } else { Direction::Read };
        return Some((direction, step.effects.tokens.first()?.stream));
    }
    let direction = match (inst.may_load(), inst.may_store()) {
        (true, true) => Direction::Atomic,
        (false, true) => Direction::Write,
        (_, false) => Direction::Read,
    };
    let touches = step.effects.touches.iter().any(|touch| touch.place == Place::Lds);
    (touches && !(inst.has(Prop::DS) && inst.is_gds())).then_some((direction, Stream::Lds))
}

/// A step that may matter to an access in flight.
pub struct Event {
    pub step: StepId,
    pub access: Option<Box<Access>>,
    pub signals: bool,
    /// It goes on only when the barrier has been signalled by all waves.
    pub joins: bool,
    /// It leads to code that is not in the function.
    pub leaves: bool,
}

pub struct Node {
    pub events: Box<[Event]>,
    pub successors: Box<[Edge]>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub node: usize,
    /// `None` if it goes on in the same block.
    pub entered: Option<BlockId>,
}

pub fn unfold(program: &Program, code: &Code, flow: &Flow, workgroup: Workgroup, fuel: &mut Fuel) -> Option<Vec<Node>> {
    let states = flow.solve(fuel)?;
    // The segment and the variant of each node that has been reached, and the other way round.
    let mut reached: Vec<(SegmentId, usize)> = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut number = |reached: &mut Vec<_>, segment: SegmentId, registers: &Registers| {
        let key = (segment, states[segment.0 as usize].find(registers)?);
        Some(*numbers.entry(key).or_insert_with(|| {
            reached.push(key);
            reached.len() - 1
        }))
    };
    for (segment, registers) in &flow.starts {
        number(&mut reached, *segment, registers)?;
    }

    let mut nodes = Vec::new();
    while let Some(&(segment, variant)) = reached.get(nodes.len()) {
        let mut walk = flow.walk(segment, states[segment.0 as usize].iter().nth(variant)?.clone());
        fuel.spend(flow[segment].steps.len())?;
        let (mut events, mut successors) = (Vec::new(), Vec::new());
        for at in flow[segment].steps.clone() {
            let (step, Some(inst)) = (&program[StepId(at)], code.insts[at as usize]) else { continue };
            let access = direction_of(step, inst).map(|(direction, stream)| {
                let footprint = Footprint::of(inst, walk.before(at), flow.is_run_together(step.block), workgroup);
                Box::new(Access { direction, stream, footprint })
            });
            let is_last = program.successors(step.block).is_empty() && at + 1 == code.blocks[step.block.index()].end;
            let event = Event {
                step: StepId(at),
                access,
                signals: inst.opcode.is_barrier_start(),
                joins: inst.opcode.is_barrier_end(),
                leaves: inst.has(Prop::CALL) || (is_last && !ends_program(inst)),
            };
            let counts = !step.effects.tokens.is_empty() || !step.effects.wait.is_empty();
            if counts || event.signals || event.joins || event.leaves {
                events.push(event);
            }
        }
        for exit in walk.finish(fuel)? {
            let entered = exit.enters_block.then_some(flow[exit.to].block);
            successors.push(Edge { node: number(&mut reached, exit.to, &exit.registers)?, entered });
        }
        nodes.push(Node { events: events.into(), successors: successors.into() });
    }
    Some(nodes)
}
