//! The wait that one point between instructions needs, with the cause of each part.

use super::brackets::WaitcntBrackets;
use super::location::Location;
use super::reason::{Cause, Demand, Dependence, DependenceKind, Rule};
use crate::ir::InstId;
use crate::target::{Counter, Wait};

/// How far back to look for a demand on the same producer.
const RECENT: usize = 64;

pub struct Needs {
    pub wait: Wait,
    /// Empty unless the brackets explain.
    pub demands: Vec<Demand>,
}

impl Needs {
    pub const NONE: Self = Self { wait: Wait::NONE, demands: Vec::new() };

    pub fn record(&mut self, brackets: &WaitcntBrackets, counter: Counter, count: u32, cause: Cause) {
        if brackets.explains() {
            self.demands.push(Demand { counter, count, cause, outdated: false });
        }
    }

    /// Waits for everything on these counters.
    pub fn drain(&mut self, brackets: &WaitcntBrackets, counters: impl IntoIterator<Item = Counter>, rule: Rule) {
        for counter in counters {
            self.wait.require(counter, 0);
            self.record(brackets, counter, 0, Cause::Rule(rule));
        }
    }

    /// Waits for the operation on a counter that scored a location, if that may be in flight.
    pub fn determine_wait(
        &mut self,
        brackets: &WaitcntBrackets,
        location: Location,
        counter: Counter,
        consumer: InstId,
        kind: DependenceKind,
    ) {
        let Some(age) = brackets.age(location, counter) else { return };
        let count = match kind {
            // LLVM trusts this count even if the counter is out of order (`getPendingGDSWait`).
            DependenceKind::GdsOrder => age.min(counter.max(brackets.model.subtarget) - 1),
            _ => brackets.count_for(counter, age),
        };
        self.wait.require(counter, count);
        let Some(producer) = brackets.producer(location, counter) else { return };
        let known = self.demands.iter_mut().rev().take(RECENT).find_map(|demand| match &mut demand.cause {
            Cause::Dependence(known) if known.trace.producer == producer && demand.count <= count => {
                (demand.counter == counter).then_some(known)
            }
            _ => None,
        });
        if let Some(known) = known {
            // Where an instruction both reads and overwrites the result, the read is the plainer cause.
            let is_read = |kind| matches!(kind, DependenceKind::Register(operand) if operand.is_use());
            if known.consumer == consumer && is_read(kind) && !is_read(known.kind) {
                known.kind = kind;
            }
        } else if let Some(trace) = brackets.trace(location, counter) {
            let dependence = Dependence { consumer, kind, limit: brackets.limit(counter, trace.age), trace };
            self.record(brackets, counter, count, Cause::Dependence(Box::new(dependence)));
        }
    }

    pub fn release(&mut self, counter: Counter) {
        self.wait.set(counter, None);
        self.demands.retain(|demand| demand.counter != counter);
    }

    pub fn simplify(&mut self, brackets: &WaitcntBrackets) {
        brackets.simplify_wait(&mut self.wait);
        let all = self.wait;
        brackets.simplify_implied(&mut self.wait, all);
        self.demands.retain(|demand| self.wait.has(demand.counter));
    }
}
