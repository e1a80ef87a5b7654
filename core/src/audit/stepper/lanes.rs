//! A wave's values: its masks, and the branches that they decide. They never make a move impossible.

use super::{Move, Status, Wave};
use crate::analysis::values::{Plan, Question, Shown, Trace, Way};
use crate::audit::{StepId, StepKind};
use crate::ir::BlockId;

impl<'a> Wave<'a> {
    /// Has a new wave follow its values, as the first of its workgroup.
    pub fn follow(self, plan: Option<&'a Plan<'a>>) -> Self {
        Self { trace: plan.map(|plan| Trace::new(plan, 0)), ..self }
    }

    /// The mask whose lanes a [`Move::Pick`] would decide.
    pub fn question(&self) -> Option<Question> {
        self.trace.as_ref()?.question(Some(self.next()?.0))
    }

    /// The step that wrote the mask of a question, or else needs it.
    pub fn asker(&self, question: &Question) -> Option<StepId> {
        question.writer.map(StepId).or(self.next())
    }

    pub fn masks(&self) -> Vec<Shown> {
        self.trace.as_ref().map_or_else(Vec::new, |trace| trace.shown(self.next().map(|step| step.0)))
    }

    /// At a branch, the way that the wave's values give, with its number.
    pub fn known_way(&self) -> Option<(u32, Way)> {
        let (Some(trace), Status::Choosing) = (&self.trace, self.status()) else { return None };
        let mut trace = trace.clone();
        self.ahead.iter().rev().for_each(|step| trace.run(step.0));
        let way = trace.way(*self.route.last()?)?;
        Some((self.ways().iter().position(|&block| block == way.to)? as u32, way))
    }

    /// The move that takes no choice: a step, or a branch whose way is known.
    pub fn own_move(&self) -> Option<Move> {
        match self.status() {
            Status::Ready(_) | Status::Stalled(_) => Some(Move::Step),
            _ => self.known_way().map(|(number, _)| Move::Take(number)),
        }
    }

    pub(super) fn pick(&mut self, lanes: u64) -> bool {
        if let (Some(question), Some(trace)) = (self.question(), &mut self.trace) {
            trace.decide(question, lanes);
        }
        true
    }

    pub(super) fn trace_step(&mut self, step: StepId) {
        let (Some(trace), program) = (&mut self.trace, self.program) else { return };
        trace.run(step.0);
        // What follows a branch inside inline asm may be skipped, or repeated.
        let earlier = program.steps_before(program[step].block, Some(step));
        let mut same_asm =
            [step].into_iter().chain(earlier).take_while(|&other| program[other].inst == program[step].inst);
        if same_asm.any(|other| program[other].kind == StepKind::HiddenBranch) {
            trace.forget_all();
        }
    }

    pub(super) fn trace_edge(&mut self, to: BlockId) {
        let (Some(trace), Some(&from)) = (&mut self.trace, self.route.last()) else { return };
        if self.program.successors(from).len() > 1 {
            self.overruled = trace.way(from).map(|way| way.to).filter(|&way| way != to);
        }
        trace.leave(from, to);
    }
}
