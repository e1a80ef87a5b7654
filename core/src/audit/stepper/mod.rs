//! A wave, run a move at a time on the [hardware model](super::hardware).
//!
//! The audit asks what may happen on any path, in any order of completion. Here one path and one order are chosen, by
//! the [`Move`]s of a [`Script`]. Nothing finishes by itself: an operation stays in flight until a move finishes it, or
//! until the wave is stalled on it. So a missing wait always shows as a [`Collision`], unless a move finishes the
//! operation in time. The successor at a branch is a move too, whether or not the wave's values say which it is, so a
//! script means the same however much is known of them.
//!
//! A [`Workgroup`] may have a second wave. Which accesses to LDS meet is the audit's word: see [`Pairs`](super::lds::Pairs).

mod barriers;
mod collision;
mod lanes;
mod replay;
mod script;
mod workgroup;

use self::barriers::Barriers;
use super::hardware::{Doubt, Stream, Token, left_by_caller};
use super::{Program, Step, StepId, StepKind};
use crate::analysis::values::Trace;
use crate::ir::{BlockId, Function, Inst, Reg, RegOperand};
use crate::target::{Counter, Prop, Subtarget};
pub use collision::Collision;
pub use replay::{replay, replay_lds};
pub use script::{Move, Script};
pub use workgroup::Workgroup;

#[derive(Clone, Debug)]
pub struct Operation {
    /// Its place in the order of issue.
    pub serial: u32,
    /// How many steps had run before it. The operations of one instruction share this.
    issued: u32,
    /// How many operations of its stream are sure to retire after it.
    younger: u32,
    /// `None` is the caller.
    pub producer: Option<StepId>,
    pub counter: Counter,
    pub token: Token,
}

impl Operation {
    /// Whether it cannot finish before `other`.
    pub fn must_follow(&self, other: &Self) -> bool {
        let Token { stream, overtakes, .. } = self.token;
        stream.is_ordered() && overtakes.is_none() && other.token.stream == stream && other.serial < self.serial
    }
}

/// Why the next step cannot issue: `counter` holds more than `limit`.
#[derive(Clone, Copy, Debug)]
pub struct Stall {
    pub counter: Counter,
    pub limit: u32,
    /// No wait asks for it: the counter has no room for one more.
    pub is_full: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Status {
    Ready(StepId),
    Stalled(Stall),
    /// The other wave has yet to signal the barrier that this one waits for.
    AtBarrier,
    /// The block has several successors, and it is time to pick one.
    Choosing,
    Ended,
}

#[derive(Clone)]
pub struct Wave<'a> {
    pub function: &'a Function,
    pub program: &'a Program,
    pub subtarget: &'a Subtarget,
    /// The blocks entered so far; the last is the present one.
    pub route: Vec<BlockId>,
    /// The steps that the block has left, last first.
    ahead: Vec<StepId>,
    /// The successor that the block will be left for.
    chosen: Option<BlockId>,
    /// Oldest first.
    pub in_flight: Vec<Operation>,
    /// Those of the last move.
    pub collisions: Vec<Collision>,
    /// What the last move finished.
    pub finished: Vec<Operation>,
    /// Where the last move's branch would have led, if the move sent the wave elsewhere.
    pub overruled: Option<BlockId>,
    /// How many moves in a row, up to the last, have finished an operation of the caller.
    pub moves_for_caller: usize,
    /// How many steps have collided with an operation of the caller.
    pub races_with_caller: usize,
    /// Its values, if they are [followed](Self::follow).
    pub trace: Option<Trace<'a>>,
    /// The last step that the last move ran.
    ran: Option<StepId>,
    barriers: Barriers,
    executed: u32,
    serials: u32,
}

impl<'a> Wave<'a> {
    pub fn new(function: &'a Function, program: &'a Program, subtarget: &'a Subtarget) -> Self {
        let mut wave = Self {
            function,
            program,
            subtarget,
            route: Vec::new(),
            ahead: Vec::new(),
            chosen: None,
            in_flight: Vec::new(),
            collisions: Vec::new(),
            finished: Vec::new(),
            overruled: None,
            moves_for_caller: 0,
            races_with_caller: 0,
            trace: None,
            ran: None,
            barriers: Barriers::ALL_OPEN,
            executed: 0,
            serials: 0,
        };
        if program.has_caller() {
            wave.launch(&left_by_caller(subtarget), None);
        }
        wave.chosen = function.blocks().next();
        wave.settle();
        wave
    }

    /// The instruction of a step, which may be inside inline asm.
    pub fn inst(&self, step: StepId) -> &'a Inst {
        self.program[step].instruction(self.function)
    }

    /// The step that runs next.
    pub fn next(&self) -> Option<StepId> {
        self.ahead.last().copied()
    }

    pub fn ways(&self) -> &'a [BlockId] {
        self.route.last().map_or(&[], |&block| self.program.successors(block))
    }

    pub fn count(&self, counter: Counter) -> u32 {
        self.in_flight.iter().filter(|operation| operation.counter == counter).count() as u32
    }

    pub fn status(&self) -> Status {
        let is_open = self.chosen.is_none() && self.ways().len() > 1;
        let Some(step) = self.next() else { return if is_open { Status::Choosing } else { Status::Ended } };
        match self.limits(step).find(|stall| self.count(stall.counter) > stall.limit) {
            Some(stall) => Status::Stalled(stall),
            None if self.is_at_barrier() && self.barriers.hold(self.inst(step)) => Status::AtBarrier,
            None if is_open && self.function[self.program[step].inst].has(Prop::BRANCH) => Status::Choosing,
            None => Status::Ready(step),
        }
    }

    /// Whether it is stalled, and a step would finish an operation of the caller.
    pub fn waits_for_caller(&self) -> bool {
        matches!(self.status(), Status::Stalled(stall) if self.oldest(stall.counter).is_some_and(|it| it.producer.is_none()))
    }

    fn oldest(&self, counter: Counter) -> Option<&Operation> {
        self.in_flight.iter().find(|operation| operation.counter == counter)
    }

    /// Whether the next step waits for a barrier that the wave has signalled.
    pub fn is_at_barrier(&self) -> bool {
        self.next()
            .is_some_and(|step| self.program[step].kind != StepKind::Fence && self.barriers.is_due(self.inst(step)))
    }

    /// How far each counter must drain before a step can issue.
    pub fn limits(&self, step: StepId) -> impl Iterator<Item = Stall> + use<'a> {
        let (effects, subtarget) = (&self.program[step].effects, self.subtarget);
        let raised = effects.tokens.iter().map(|token| token.stream.counter(subtarget));
        let room = raised.map(|counter| (counter, counter.max(subtarget).saturating_sub(1)));
        let stall = |is_full| move |(counter, limit)| Stall { counter, limit, is_full };
        effects.wait.iter().map(stall(false)).chain(room.map(stall(true)))
    }

    /// Whether nothing that must finish before this operation is still in flight.
    pub fn can_finish(&self, operation: &Operation) -> bool {
        !self.in_flight.iter().any(|other| operation.must_follow(other))
    }

    fn play(&mut self, next: Move) -> bool {
        let before = (std::mem::take(&mut self.collisions), std::mem::take(&mut self.finished), self.ran.take());
        let overruled = self.overruled.take();
        let is_possible = match (next, self.status()) {
            (Move::Finish(serial), _) => self.finish(serial),
            (Move::Pick(lanes), _) => self.pick(lanes),
            (Move::Step, Status::Ready(_) | Status::Stalled(..)) => self.advance(),
            (Move::Take(way), Status::Choosing) if (way as usize) < self.ways().len() => {
                let entered = self.route.len();
                self.choose(self.ways()[way as usize]);
                while self.route.len() == entered && self.advance() {}
                true
            }
            _ => false,
        };
        if is_possible {
            let is_for_caller = self.ran.is_none() && self.finished.iter().any(|done| done.producer.is_none());
            self.moves_for_caller = if is_for_caller { self.moves_for_caller + 1 } else { 0 };
        } else {
            ((self.collisions, self.finished, self.ran), self.overruled) = (before, overruled);
        }
        is_possible
    }

    fn choose(&mut self, block: BlockId) {
        self.chosen = Some(block);
        self.settle();
    }

    /// Runs the next instruction or, while that is stalled, finishes the oldest operation that it waits for.
    fn advance(&mut self) -> bool {
        match self.status() {
            Status::Ready(step) => {
                self.execute(step);
                // What a fence demands of an instruction is a step of its own, just before it.
                let is_same = |next: &StepId| self.program[*next].inst == self.program[step].inst && *next > step;
                if let Some(rest) = self.next().filter(is_same)
                    && self.program[step].statement.is_none()
                    && matches!(self.status(), Status::Ready(_))
                {
                    self.execute(rest);
                }
                true
            }
            Status::Stalled(stall) => {
                self.oldest(stall.counter).map(|operation| operation.serial).is_some_and(|serial| self.finish(serial))
            }
            Status::AtBarrier | Status::Choosing | Status::Ended => false,
        }
    }

    fn finish(&mut self, serial: u32) -> bool {
        let found = self.in_flight.iter().find(|operation| operation.serial == serial && self.can_finish(operation));
        let Some(done) = found.cloned() else { return false };
        // An operation's early stages are over when it is, and so are those before them.
        let own = self.in_flight.iter().filter(|other| other.issued == done.issued);
        let stages: Vec<Stream> = own
            .map(|other| other.token.stream)
            .filter(|stream| stream.stage_of().contains(&done.token.stream))
            .collect();
        let is_passed = |other: &Operation| stages.contains(&other.token.stream) && other.issued <= done.issued;
        self.in_flight.retain(|other| other.serial != serial && !is_passed(other));
        self.finished.push(done);
        true
    }

    fn execute(&mut self, step: StepId) {
        let Step { effects, kind, .. } = &self.program[step];
        if *kind != StepKind::Fence && !self.barriers.arrive(step, self.inst(step), &self.in_flight) {
            return;
        }
        self.ran = Some(step);
        self.in_flight.retain(|operation| !effects.drains.contains(&operation.token.stream));
        let collisions = self.collisions_at(step);
        self.races_with_caller += usize::from(collisions.iter().any(|collision| collision.with.producer.is_none()));
        self.collisions.extend(collisions);
        for Operation { token, younger, .. } in &mut self.in_flight {
            let follows = |later: &Token| later.stream == token.stream && later.overtakes.is_none();
            *younger += u32::from(effects.tokens.iter().any(follows));
            token.doubt = effects.doubt_after(token.stream, token.doubt);
        }
        if effects.calls {
            self.in_flight.retain(|operation| operation.token.stream.outlives_calls());
        }
        self.trace_step(step);
        self.executed += 1;
        self.launch(&effects.tokens, Some(step));
        self.ahead.pop();
        self.settle();
    }

    fn launch(&mut self, tokens: &[Token], producer: Option<StepId>) {
        for token in tokens.iter().cloned() {
            let counter = token.stream.counter(self.subtarget);
            self.in_flight.push(Operation {
                serial: self.serials,
                issued: self.executed,
                younger: 0,
                producer,
                counter,
                token,
            });
            self.serials += 1;
        }
    }

    /// Passes over debug instructions, and over the ends of blocks where there is no choice.
    fn settle(&mut self) {
        // A cycle of empty blocks never reaches an instruction.
        for _ in 0..=self.program.block_count() {
            while self.next().is_some_and(|step| self.inst(step).is_debug()) {
                self.ahead.pop();
            }
            let only = if let [only] = self.ways() { Some(*only) } else { None };
            let (Some(block), None) = (self.chosen.or(only), self.next()) else { return };
            self.chosen = None;
            if self.route.last().is_some_and(|&from| Program::is_jump(from, block)) {
                self.in_flight.retain(|operation| Doubt::outlives_jumps(operation.token.doubt));
            }
            self.trace_edge(block);
            self.route.push(block);
            self.ahead.extend(self.program.steps(block).rev());
        }
    }

    /// The virtual registers that an operation has yet to write. The hardware model knows only physical ones.
    fn virtual_results(&self, operation: &Operation) -> impl Iterator<Item = &'a RegOperand> + use<'a> {
        let producer =
            if operation.token.has_results() { operation.producer.map(|step| self.inst(step)) } else { None };
        producer.into_iter().flat_map(Inst::defs).filter(|def| def.reg.virt().is_some())
    }

    /// The registers that an operation has yet to write, or else to read.
    pub fn registers(&self, operation: &Operation) -> Vec<Reg> {
        let physical = operation.token.places.iter().filter_map(|place| place.reg()).map(Reg::Phys);
        physical.chain(self.virtual_results(operation).map(|def| def.reg)).collect()
    }
}
