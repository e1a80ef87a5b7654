//! The wait that one gap between instructions needs, with the cause of each part.

use super::location::Location;
use super::reason::{Cause, Demand, Dependence, Hazard, Rule};
use super::scoreboard::Scoreboard;
use crate::ir::InstId;
use crate::target::{Counter, Wait};

/// How far back to look for a demand on the same producer.
const RECENT: usize = 64;

pub struct Needs {
    pub counts: Wait,
    /// Empty unless the scoreboard explains.
    pub demands: Vec<Demand>,
}

impl Needs {
    pub const NONE: Self = Self { counts: Wait::NONE, demands: Vec::new() };

    pub fn record(&mut self, board: &Scoreboard, counter: Counter, count: u32, cause: Cause) {
        if board.explains() {
            self.demands.push(Demand { counter, count, cause, outdated: false });
        }
    }

    /// Waits for everything on these counters.
    pub fn drain(&mut self, board: &Scoreboard, counters: impl IntoIterator<Item = Counter>, rule: Rule) {
        for counter in counters {
            self.counts.require(counter, 0);
            self.record(board, counter, 0, Cause::Rule(rule));
        }
    }

    /// Waits for the operation on a counter that holds a location, if there is one.
    pub fn depend(
        &mut self,
        board: &Scoreboard,
        location: Location,
        counter: Counter,
        consumer: InstId,
        hazard: Hazard,
    ) {
        if let Some(age) = board.age(location, counter) {
            self.depend_with(board, location, counter, board.count_for(counter, age), consumer, hazard);
        }
    }

    pub fn depend_with(
        &mut self,
        board: &Scoreboard,
        location: Location,
        counter: Counter,
        count: u32,
        consumer: InstId,
        hazard: Hazard,
    ) {
        self.counts.require(counter, count);
        let Some(producer) = board.holder(location, counter) else { return };
        let known = self.demands.iter_mut().rev().take(RECENT).find_map(|demand| match &mut demand.cause {
            Cause::Dependence(known) if known.journey.producer == producer && demand.count <= count => {
                (demand.counter == counter).then_some(known)
            }
            _ => None,
        });
        if let Some(known) = known {
            // Where an instruction both reads and overwrites the result, the read is the plainer cause.
            let is_read = |hazard| matches!(hazard, Hazard::Register(operand) if operand.is_use());
            if known.consumer == consumer && is_read(hazard) && !is_read(known.hazard) {
                known.hazard = hazard;
            }
        } else if let Some(journey) = board.journey(location, counter) {
            let limit = board.limit(counter, journey.age);
            self.record(
                board,
                counter,
                count,
                Cause::Dependence(Box::new(Dependence { consumer, hazard, journey, limit })),
            );
        }
    }

    pub fn release(&mut self, counter: Counter) {
        self.counts.set(counter, None);
        self.demands.retain(|demand| demand.counter != counter);
    }

    pub fn drop_needless(&mut self, board: &Scoreboard) {
        board.drop_met(&mut self.counts);
        let all = self.counts;
        board.drop_implied(&mut self.counts, all);
        self.demands.retain(|demand| self.counts.has(demand.counter));
    }
}
