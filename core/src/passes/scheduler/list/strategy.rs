//! The choice of the next instruction: `GCNSchedStrategy::pickNode`, and the `tryCandidate` of each strategy.
//!
//! Each end puts forward the best of its ready instructions, found by comparing them in turn under a list of
//! heuristics, of which the first that tells two apart decides. The bottom's is taken unless the top's is better for a
//! physical register or a cluster.

use smallvec::SmallVec;

use super::ListScheduler;
use super::boundary::ISSUE;
use crate::ir::{Inst, RegOperand};
use crate::passes::scheduler::function_info::{Limits, Strategy};
use crate::passes::scheduler::pressure::{RegKind, SGPR, VGPR};
use crate::passes::scheduler::reason::{Comparison, ExcessPressure, Heuristic, Side};
use crate::target::{Prop, op};

/// Within this many VGPRs of their limit, excess pressure is that of VGPRs, and SGPRs are ignored.
const MAX_VGPR_PRESSURE_INC: i32 = 16;
const LONG_LATENCY_RATIO: u32 = 10;

const BETWEEN_ENDS: [Heuristic; 2] = [Heuristic::PhysReg, Heuristic::Cluster];
/// Only these can make it worth waiting for a pending instruction.
const FOR_PENDING: [Heuristic; 5] = [
    Heuristic::PhysReg,
    Heuristic::RegExcess,
    Heuristic::RegCritical,
    Heuristic::ResourceReduce,
    Heuristic::ResourceDemand,
];

/// What one end should reduce or demand at this point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct CandPolicy {
    reduce_latency: bool,
    reduce_unit: Option<usize>,
    demand_unit: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    node: usize,
    side: Side,
    excess: Option<ExcessPressure>,
    critical: Option<ExcessPressure>,
    is_pending: bool,
}

pub struct Choice {
    pub node: usize,
    pub side: Side,
    pub must_wait: bool,
    pub comparison: Option<Comparison>,
}

/// What `biasPhysReg` asks of an instruction.
#[derive(Clone, Copy)]
pub enum PhysRegBias {
    None,
    /// A copy. By [`Side`]: whether its source (the top) and its result (the bottom) are physical.
    Copy([bool; 2]),
    /// A move of an immediate to a physical register.
    Constant,
}

impl PhysRegBias {
    pub fn of(inst: &Inst) -> Self {
        let is_physical = |operand: &RegOperand| operand.reg.phys().is_some();
        if inst.opcode == op::COPY {
            Self::Copy([inst.uses().next(), inst.defs().next()].map(|operand| operand.is_some_and(is_physical)))
        } else if inst.has(Prop::MOVE_IMM) && inst.defs().filter(|def| !def.is_implicit()).all(is_physical) {
            Self::Constant
        } else {
            Self::None
        }
    }
}

impl ListScheduler<'_> {
    pub(super) fn pick_node(&mut self, explain: bool) -> Option<Choice> {
        for side in [Side::Bottom, Side::Top] {
            let zone = &mut self.zones[side as usize];
            zone.refresh(self.dag);
            let has_rivals = !zone.pending.is_empty() && zone.weighs_pending();
            if zone.available.len() == 1 && !has_rivals {
                return Some(Choice { node: zone.available[0], side, must_wait: false, comparison: None });
            }
        }

        let policies = [Side::Top, Side::Bottom].map(|side| self.policy(side));
        let (bottom, top) =
            (self.best_candidate(Side::Bottom, policies[1])?, self.best_candidate(Side::Top, policies[0])?);
        let top_wins = |heuristics: &[Heuristic]| self.prefers(heuristics, CandPolicy::default(), &top, &bottom);
        let (best, must_wait) = match (bottom.is_pending, top.is_pending) {
            (true, both) => (top, both),
            (false, true) => (bottom, top_wins(&[Heuristic::PhysReg])),
            (false, false) => (if top_wins(&BETWEEN_ENDS) { top } else { bottom }, false),
        };
        let other = if best.side == Side::Top { bottom } else { top };
        let comparison = if explain { self.comparison(policies[best.side as usize], &best, &other) } else { None };
        Some(Choice { node: best.node, side: best.side, must_wait, comparison })
    }

    fn policy(&mut self, side: Side) -> CandPolicy {
        let remaining_latency = self.zones[side as usize].remaining_latency();
        let (zone, other) = (&self.zones[side as usize], &self.zones[side.other() as usize]);
        // The work that this end has not done, on the unit that has the most of it.
        let elsewhere = |unit: usize| other.executed[unit] + self.remaining[unit];
        let critical_unit =
            (0..ISSUE).fold(ISSUE, |most, unit| if elsewhere(unit) > elsewhere(most) { unit } else { most });
        let is_resource_limited =
            self.info.model.is_some() && elsewhere(critical_unit) > remaining_latency.saturating_add(1);
        let unit = |unit: usize, is_resource_limited: bool| {
            (is_resource_limited && unit != ISSUE && zone.critical_unit != critical_unit).then_some(unit)
        };
        let is_latency_limited = zone.cycle > 0 && remaining_latency.saturating_add(zone.cycle) > self.critical_path;
        CandPolicy {
            reduce_latency: !is_resource_limited && is_latency_limited,
            reduce_unit: unit(zone.critical_unit, zone.is_resource_limited),
            demand_unit: unit(critical_unit, is_resource_limited),
        }
    }

    /// The strategy's heuristics in order of priority, without those that cannot tell two candidates apart at present.
    fn heuristics(&self, side: Side, policy: CandPolicy) -> SmallVec<[Heuristic; 16]> {
        use Heuristic::*;
        let latency = |wanted: bool| if wanted { &[DepthReduce, PathReduce][..] } else { &[] };
        let early = latency(self.is_acyclic_latency_limited);
        let late = latency(policy.reduce_latency && !self.is_acyclic_latency_limited);
        let units = &[ResourceReduce, ResourceDemand];
        let (pressure, clusters) = (&[PhysReg, RegExcess, RegCritical], &[Stall, Cluster, Weak]);
        let parts: &[&[Heuristic]] = match self.info.strategy {
            Strategy::MaxOccupancy => &[pressure, early, clusters, units, late],
            Strategy::MaxIlp => {
                &[&[RegExcess, PhysReg, Stall], units, &[DepthReduce, PathReduce, Weak, Cluster, RegCritical]]
            }
            Strategy::MaxMemoryClause => &[pressure, &[Cluster], early, &[LongLatencyLoad, Stall, Weak], units, late],
        };
        let applies = |heuristic: &Heuristic| match heuristic {
            PhysReg => self.has_biases,
            Cluster => self.zones[side as usize].cluster.is_some(),
            Weak => self.has_clusters,
            ResourceReduce => policy.reduce_unit.is_some(),
            ResourceDemand => policy.demand_unit.is_some(),
            _ => true,
        };
        parts.iter().copied().flatten().copied().filter(applies).chain([NodeOrder]).collect()
    }

    /// An end's best candidate. With no policy in force, the cached one is reused until a node is released.
    fn best_candidate(&mut self, side: Side, policy: CandPolicy) -> Option<Candidate> {
        if let Some(old) = self.cached[side as usize]
            && policy == CandPolicy::default()
            && !self.is_placed[old.node]
        {
            return Some(Candidate { is_pending: false, ..old });
        }
        let (best, has_high_pressure) = self.pick_from_queue(side, policy, None);
        self.has_high_pressure |= has_high_pressure;
        self.cached[side as usize] = best;
        best
    }

    /// Also tells whether any candidate came near a limit.
    fn pick_from_queue(&self, side: Side, policy: CandPolicy, except: Option<usize>) -> (Option<Candidate>, bool) {
        let (zone, heuristics) = (&self.zones[side as usize], self.heuristics(side, policy));
        let pending = if zone.weighs_pending() { &zone.pending[..] } else { &[] };
        let (mut best, mut has_high_pressure) = (None, false);
        let queues = [(&zone.available[..], &heuristics[..], false), (pending, &FOR_PENDING, true)];
        for (nodes, heuristics, is_pending) in queues {
            for &node in nodes.iter().filter(|&&node| Some(node) != except) {
                let candidate = self.candidate(node, side, is_pending);
                has_high_pressure |= candidate.excess.or(candidate.critical).is_some();
                if best.is_none_or(|best| self.prefers(heuristics, policy, &candidate, &best)) {
                    best = Some(candidate);
                }
            }
        }
        (best, has_high_pressure)
    }

    fn candidate(&self, node: usize, side: Side, is_pending: bool) -> Candidate {
        let (now, then) = match side {
            Side::Top => (self.tracker.top, self.tracker.downward_pressure(node)),
            Side::Bottom => (self.tracker.bottom, self.tracker.upward_pressure(node)),
        };
        let over = |limits: [i32; 2], kind: RegKind| {
            Some((kind, u32::try_from(then[kind as usize] - limits[kind as usize]).ok()?))
        };
        let Limits { excess, critical } = self.limits;
        let excess = if now[VGPR] + MAX_VGPR_PRESSURE_INC >= excess[VGPR] {
            over(excess, RegKind::Vgpr)
        } else if now[SGPR] >= excess[SGPR] {
            over(excess, RegKind::Sgpr)
        } else {
            None
        };
        let sgprs_are_worse = then[SGPR] - critical[SGPR] > then[VGPR] - critical[VGPR];
        let critical = over(critical, if sgprs_are_worse { RegKind::Sgpr } else { RegKind::Vgpr });
        Candidate { node, side, excess, critical, is_pending }
    }

    fn prefers(&self, heuristics: &[Heuristic], policy: CandPolicy, one: &Candidate, other: &Candidate) -> bool {
        self.decide(heuristics, policy, one, other).is_some_and(|(_, [one, other])| one < other)
    }

    /// The first heuristic that tells two candidates apart, with their costs.
    fn decide(
        &self,
        heuristics: &[Heuristic],
        policy: CandPolicy,
        one: &Candidate,
        other: &Candidate,
    ) -> Option<(Heuristic, [i64; 2])> {
        heuristics.iter().find_map(|&heuristic| {
            let costs = [self.cost(heuristic, policy, one, other), self.cost(heuristic, policy, other, one)];
            (costs[0] != costs[1]).then_some((heuristic, costs))
        })
    }

    #[inline(always)]
    fn cost(&self, heuristic: Heuristic, policy: CandPolicy, candidate: &Candidate, rival: &Candidate) -> i64 {
        let (node, zone) = (candidate.node, &self.zones[candidate.side as usize]);
        let downwards = if candidate.side == Side::Top { 1 } else { -1 };
        // Any excess of VGPRs costs less than any of SGPRs, and more than none.
        let pressure_cost = |excess: Option<ExcessPressure>| match excess {
            Some((RegKind::Sgpr, over)) => (2 << u32::BITS) + i64::from(over),
            Some((_, over)) => (1 << u32::BITS) + i64::from(over),
            None => 0,
        };
        match heuristic {
            Heuristic::PhysReg => match self.biases[node] {
                PhysRegBias::Constant => downwards,
                PhysRegBias::Copy(physical) if physical[candidate.side as usize] => -1,
                // The register is at the far end: the copy should wait for that end, unless it is in the way.
                PhysRegBias::Copy([true, _] | [_, true]) => {
                    if self.zones[candidate.side.other() as usize].states[node].edges_left == 0 { 1 } else { -1 }
                }
                PhysRegBias::Copy(_) | PhysRegBias::None => 0,
            },
            Heuristic::RegExcess => pressure_cost(candidate.excess),
            Heuristic::RegCritical => pressure_cost(candidate.critical),
            Heuristic::ResourceReduce => self.dag.nodes[node].cycles_on(policy.reduce_unit).into(),
            Heuristic::ResourceDemand => -i64::from(self.dag.nodes[node].cycles_on(policy.demand_unit)),
            Heuristic::LongLatencyLoad => {
                let (own, rival) = (&self.dag.nodes[node], &self.dag.nodes[rival.node]);
                -downwards * i64::from(own.access.loads && own.latency > LONG_LATENCY_RATIO * rival.latency)
            }
            _ => zone.cost(self.dag, heuristic, node),
        }
    }

    /// What the winner was chosen over: the other end's candidate if that took a heuristic, or else the runner-up.
    fn comparison(&self, policy: CandPolicy, winner: &Candidate, other_end: &Candidate) -> Option<Comparison> {
        let (rival, decision) = match self.pick_from_queue(winner.side, policy, Some(winner.node)).0 {
            Some(rival) if winner.side == Side::Bottom || other_end.is_pending || other_end.node == winner.node => {
                let is_pending = winner.is_pending || rival.is_pending;
                let heuristics = if is_pending { FOR_PENDING[..].into() } else { self.heuristics(winner.side, policy) };
                (rival, self.decide(&heuristics, policy, winner, &rival))
            }
            _ if other_end.node == winner.node => return None,
            _ => (*other_end, self.decide(&BETWEEN_ENDS, policy, winner, other_end)),
        };
        let (heuristic, costs) = decision.filter(|(_, [own, rival])| own < rival).unzip();
        let unit = if heuristic == Some(Heuristic::ResourceReduce) { policy.reduce_unit } else { policy.demand_unit };
        Some(Comparison {
            rival: self.dag.nodes[rival.node].id,
            rival_side: rival.side,
            heuristic,
            costs: costs.unwrap_or_default(),
            excess: [winner, &rival]
                .map(|one| if heuristic == Some(Heuristic::RegExcess) { one.excess } else { one.critical }),
            unit: self.info.model.zip(unit).map(|(model, unit)| model.units[unit].name),
        })
    }
}
