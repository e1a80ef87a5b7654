//! The wait that one gap between instructions needs, with the cause of each part.

use super::gauge::{Counts, Gauge};
use super::location::Location;
use super::reason::{Cause, Demand, Dependence, Hazard, Rule};
use super::scoreboard::Scoreboard;
use crate::ir::InstId;

/// How far back to look for a demand on the same producer.
const RECENT: usize = 64;

pub struct Needs {
    pub counts: Counts,
    /// Empty unless the scoreboard explains.
    pub demands: Vec<Demand>,
}

impl Needs {
    pub const NONE: Self = Self { counts: Counts::NONE, demands: Vec::new() };

    pub fn record(&mut self, board: &Scoreboard, gauge: Gauge, count: u32, cause: Cause) {
        if board.explains() {
            self.demands.push(Demand { gauge, count, cause, outdated: false });
        }
    }

    /// Waits for everything on these gauges.
    pub fn drain(&mut self, board: &Scoreboard, gauges: impl IntoIterator<Item = Gauge>, rule: Rule) {
        for gauge in gauges {
            self.counts.require(gauge, 0);
            self.record(board, gauge, 0, Cause::Rule(rule));
        }
    }

    /// Waits for the operation on a gauge that holds a location, if there is one.
    pub fn depend(&mut self, board: &Scoreboard, location: Location, gauge: Gauge, consumer: InstId, hazard: Hazard) {
        if let Some(age) = board.age(location, gauge) {
            self.depend_with(board, location, gauge, board.count_for(gauge, age), consumer, hazard);
        }
    }

    pub fn depend_with(
        &mut self,
        board: &Scoreboard,
        location: Location,
        gauge: Gauge,
        count: u32,
        consumer: InstId,
        hazard: Hazard,
    ) {
        self.counts.require(gauge, count);
        let Some(producer) = board.holder(location, gauge) else { return };
        let known = self.demands.iter_mut().rev().take(RECENT).find_map(|demand| match &mut demand.cause {
            Cause::Dependence(known) if known.journey.producer == producer && demand.count <= count => {
                (demand.gauge == gauge).then_some(known)
            }
            _ => None,
        });
        if let Some(known) = known {
            // Where an instruction both reads and overwrites the result, the read is the plainer cause.
            let is_read = |hazard| matches!(hazard, Hazard::Register(operand) if operand.is_use());
            if known.consumer == consumer && is_read(hazard) && !is_read(known.hazard) {
                known.hazard = hazard;
            }
        } else if let Some(journey) = board.journey(location, gauge) {
            let limit = board.limit(gauge, journey.age);
            self.record(
                board,
                gauge,
                count,
                Cause::Dependence(Box::new(Dependence { consumer, hazard, journey, limit })),
            );
        }
    }

    pub fn release(&mut self, gauge: Gauge) {
        self.counts.release(gauge);
        self.demands.retain(|demand| demand.gauge != gauge);
    }

    pub fn drop_needless(&mut self, board: &Scoreboard) {
        board.drop_met(&mut self.counts);
        let all = self.counts;
        board.drop_implied(&mut self.counts, all);
        self.demands.retain(|demand| self.counts.has(demand.gauge));
    }
}
