//! The choice of the next instruction.
//!
//! Each end puts forward the best of its ready instructions, found by comparing them in turn under a list of
//! heuristics, of which the first that tells two apart decides. The bottom's is taken unless the top's is better for a
//! physical register or a cluster.

use smallvec::SmallVec;

use super::List;
use super::zone::ISSUE;
use crate::ir::{Inst, RegOperand};
use crate::passes::scheduler::pressure::File;
use crate::passes::scheduler::reason::{Contest, Heuristic, Side, Strain};
use crate::passes::scheduler::setting::Strategy;
use crate::target::{Prop, op};

/// VGPRs are watched from this many below their limit, and then SGPRs are not.
const VGPR_WARNING: i32 = 16;

const BETWEEN_ENDS: [Heuristic; 2] = [Heuristic::PhysicalRegister, Heuristic::Cluster];
/// Only these can make it worth waiting for a pending instruction.
const FOR_PENDING: [Heuristic; 5] =
    [Heuristic::PhysicalRegister, Heuristic::Excess, Heuristic::Critical, Heuristic::BusyUnit, Heuristic::NeededUnit];

/// What one end should attend to just now.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Policy {
    latency: bool,
    busy_unit: Option<usize>,
    needed_unit: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    node: usize,
    side: Side,
    excess: Strain,
    critical: Strain,
    is_pending: bool,
}

pub struct Choice {
    pub node: usize,
    pub side: Side,
    pub must_wait: bool,
    pub contest: Option<Contest>,
}

/// What ties an instruction to a physical register.
#[derive(Clone, Copy)]
pub enum Tie {
    None,
    /// A copy, with whether its source and its result are physical. That is by the [`Side`] that they face.
    Copy([bool; 2]),
    /// It puts a constant in one.
    Constant,
}

impl Tie {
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

impl List<'_> {
    pub(super) fn choose(&mut self, explain: bool) -> Option<Choice> {
        for side in [Side::Bottom, Side::Top] {
            let zone = &mut self.zones[side as usize];
            zone.refresh(self.graph);
            if let ([node], true) = (&zone.available[..], zone.pending.is_empty() || !zone.weighs_pending()) {
                return Some(Choice { node: *node, side, must_wait: false, contest: None });
            }
        }

        let policies = [Side::Top, Side::Bottom].map(|side| self.policy(side));
        let (bottom, top) = (self.put_forward(Side::Bottom, policies[1])?, self.put_forward(Side::Top, policies[0])?);
        let top_wins = |heuristics: &[Heuristic]| self.prefers(heuristics, Policy::default(), &top, &bottom);
        let (best, must_wait) = match (bottom.is_pending, top.is_pending) {
            (true, both) => (top, both),
            (false, true) => (bottom, top_wins(&[Heuristic::PhysicalRegister])),
            (false, false) => (if top_wins(&BETWEEN_ENDS) { top } else { bottom }, false),
        };
        let other = if best.side == Side::Top { bottom } else { top };
        let contest = if explain { self.contest(policies[best.side as usize], &best, &other) } else { None };
        Some(Choice { node: best.node, side: best.side, must_wait, contest })
    }

    fn policy(&mut self, side: Side) -> Policy {
        let latency_left = self.zones[side as usize].latency_left();
        let (zone, other) = (&self.zones[side as usize], &self.zones[side.other() as usize]);
        // The work that this end has not done, on the unit that has the most of it.
        let elsewhere = |unit: usize| other.load[unit] + self.load_left[unit];
        let busiest = (0..ISSUE).fold(ISSUE, |most, unit| if elsewhere(unit) > elsewhere(most) { unit } else { most });
        let is_overloaded = self.setting.model.is_some() && elsewhere(busiest) > latency_left.saturating_add(1);
        let unit = |unit: usize, is_overloaded: bool| {
            (is_overloaded && unit != ISSUE && zone.busiest != busiest).then_some(unit)
        };
        Policy {
            latency: !is_overloaded && zone.cycle > 0 && latency_left.saturating_add(zone.cycle) > self.critical_path,
            busy_unit: unit(zone.busiest, zone.is_overloaded),
            needed_unit: unit(busiest, is_overloaded),
        }
    }

    /// Those that can tell two of an end's candidates apart just now.
    fn heuristics(&self, side: Side, policy: Policy) -> SmallVec<[Heuristic; 16]> {
        use Heuristic::*;
        let latency = |wanted: bool| if wanted { &[Depth, Path][..] } else { &[] };
        let (early, late) =
            (latency(self.is_latency_bound_loop), latency(policy.latency && !self.is_latency_bound_loop));
        let units = &[BusyUnit, NeededUnit];
        let parts: [&[Heuristic]; 5] = match self.setting.strategy {
            Strategy::Occupancy => {
                [&[PhysicalRegister, Excess, Critical], early, &[Stall, Cluster, ClusterOrder], units, late]
            }
            Strategy::Ilp => {
                [&[Excess, PhysicalRegister, Stall], units, &[Depth, Path], &[ClusterOrder, Cluster], &[Critical]]
            }
            Strategy::Clauses => {
                [&[PhysicalRegister, Excess, Critical, Cluster], early, &[SlowLoad, Stall, ClusterOrder], units, late]
            }
        };
        let unless = |applies: bool, heuristic: Heuristic| u32::from(!applies) << heuristic as u32;
        let idle = unless(self.has_ties, PhysicalRegister)
            | unless(self.zones[side as usize].cluster.is_some(), Cluster)
            | unless(self.has_clusters, ClusterOrder)
            | unless(policy.busy_unit.is_some(), BusyUnit)
            | unless(policy.needed_unit.is_some(), NeededUnit);
        let (mut list, mut count) = ([Order; 16], 0);
        for part in parts {
            for &heuristic in part.iter().filter(|&&heuristic| idle >> heuristic as u32 & 1 == 0) {
                list[count] = heuristic;
                count += 1;
            }
        }
        SmallVec::from_buf_and_len(list, count + 1)
    }

    /// An end's best candidate. With no policy in force, the one from last time stands until new ones are ready.
    fn put_forward(&mut self, side: Side, policy: Policy) -> Option<Candidate> {
        let standing =
            self.standing[side as usize].filter(|old| policy == Policy::default() && !self.is_placed[old.node]);
        if let Some(old) = standing {
            return Some(Candidate { is_pending: false, ..old });
        }
        let (best, is_strained) = self.best_of(side, policy, None);
        self.is_strained |= is_strained;
        self.standing[side as usize] = best;
        best
    }

    /// Also tells whether any candidate came near a limit.
    fn best_of(&self, side: Side, policy: Policy, except: Option<usize>) -> (Option<Candidate>, bool) {
        let (zone, heuristics) = (&self.zones[side as usize], self.heuristics(side, policy));
        let pending = if zone.weighs_pending() { &zone.pending[..] } else { &[] };
        let (mut best, mut is_strained) = (None, false);
        for (nodes, heuristics, is_pending) in
            [(&zone.available[..], &heuristics[..], false), (pending, &FOR_PENDING, true)]
        {
            for &node in nodes.iter().filter(|&&node| Some(node) != except) {
                let candidate = self.candidate(node, side, is_pending);
                is_strained |= candidate.excess.or(candidate.critical).is_some();
                if best.is_none_or(|best| self.prefers(heuristics, policy, &candidate, &best)) {
                    best = Some(candidate);
                }
            }
        }
        (best, is_strained)
    }

    fn candidate(&self, node: usize, side: Side, is_pending: bool) -> Candidate {
        let (now, then) = match side {
            Side::Top => (self.estimate.top, self.estimate.if_at_top(node)),
            Side::Bottom => (self.estimate.bottom, self.estimate.if_at_bottom(node)),
        };
        let over = |limits: [i32; 2], at: usize| {
            Some(([File::Sgpr, File::Vgpr][at], u32::try_from(then[at] - limits[at]).ok()?))
        };
        let (excess, critical) = (self.limits.excess, self.limits.critical);
        let excess = match () {
            () if now[1] + VGPR_WARNING >= excess[1] => over(excess, 1),
            () if now[0] >= excess[0] => over(excess, 0),
            () => None,
        };
        let critical = over(critical, usize::from(then[0] - critical[0] <= then[1] - critical[1]));
        Candidate { node, side, excess, critical, is_pending }
    }

    #[inline]
    fn prefers(&self, heuristics: &[Heuristic], policy: Policy, one: &Candidate, other: &Candidate) -> bool {
        self.decide(heuristics, policy, one, other).is_some_and(|(_, [one, other])| one < other)
    }

    /// The first heuristic that tells two candidates apart, with their costs.
    #[inline]
    fn decide(
        &self,
        heuristics: &[Heuristic],
        policy: Policy,
        one: &Candidate,
        other: &Candidate,
    ) -> Option<(Heuristic, [i64; 2])> {
        heuristics.iter().find_map(|&heuristic| {
            let costs = [self.cost(heuristic, policy, one, other), self.cost(heuristic, policy, other, one)];
            (costs[0] != costs[1]).then_some((heuristic, costs))
        })
    }

    #[inline(always)]
    fn cost(&self, heuristic: Heuristic, policy: Policy, candidate: &Candidate, rival: &Candidate) -> i64 {
        let (node, zone) = (candidate.node, &self.zones[candidate.side as usize]);
        let downwards = if candidate.side == Side::Top { 1 } else { -1 };
        // Any strain on VGPRs counts as less than any on SGPRs.
        let strain = |strain: Strain| {
            strain.map_or(0, |(file, over)| i64::from(over) + (1 << if file == File::Sgpr { 33 } else { 32 }))
        };
        let cycles_on = |wanted: Option<usize>| {
            self.graph.nodes[node]
                .units()
                .iter()
                .find(|(unit, _)| Some(*unit) == wanted)
                .map_or(0, |&(_, cycles)| i64::from(cycles))
        };
        match heuristic {
            Heuristic::PhysicalRegister => match self.ties[node] {
                Tie::Constant => downwards,
                Tie::Copy(physical) if physical[candidate.side as usize] => -1,
                // The register is at the far end: the copy should wait for that end, unless it is in the way.
                Tie::Copy([true, _] | [_, true]) => {
                    if self.zones[candidate.side.other() as usize].views[node].blockers == 0 { 1 } else { -1 }
                }
                Tie::Copy(_) | Tie::None => 0,
            },
            Heuristic::Excess => strain(candidate.excess),
            Heuristic::Critical => strain(candidate.critical),
            Heuristic::Stall => zone.stall(self.graph, node).into(),
            Heuristic::Cluster => -i64::from(zone.cluster.is_some() && zone.cluster == self.graph.clusters[node]),
            Heuristic::ClusterOrder => zone.views[node].wishes.into(),
            Heuristic::BusyUnit => cycles_on(policy.busy_unit),
            Heuristic::NeededUnit => -cycles_on(policy.needed_unit),
            Heuristic::Depth => zone.views[node].behind.max(zone.elapsed()).into(),
            Heuristic::Path => -i64::from(zone.views[node].ahead),
            Heuristic::SlowLoad => {
                let (own, rival) = (&self.graph.nodes[node], &self.graph.nodes[rival.node]);
                -downwards * i64::from(own.access.loads && own.latency > 10 * rival.latency)
            }
            Heuristic::Order => downwards * node as i64,
        }
    }

    /// What the winner was chosen over: the other end's candidate if that took a heuristic, or else the runner-up.
    fn contest(&self, policy: Policy, winner: &Candidate, other_end: &Candidate) -> Option<Contest> {
        let (rival, decision) = match self.best_of(winner.side, policy, Some(winner.node)).0 {
            Some(rival) if winner.side == Side::Bottom || other_end.is_pending || other_end.node == winner.node => {
                let heuristics = if winner.is_pending || rival.is_pending {
                    FOR_PENDING[..].into()
                } else {
                    self.heuristics(winner.side, policy)
                };
                (rival, self.decide(&heuristics, policy, winner, &rival))
            }
            _ if other_end.node == winner.node => return None,
            _ => (*other_end, self.decide(&BETWEEN_ENDS, policy, winner, other_end)),
        };
        let (heuristic, costs) = decision.filter(|(_, [own, rival])| own < rival).unzip();
        let unit = if heuristic == Some(Heuristic::BusyUnit) { policy.busy_unit } else { policy.needed_unit };
        Some(Contest {
            rival: self.graph.nodes[rival.node].id,
            rival_side: rival.side,
            heuristic,
            costs: costs.unwrap_or_default(),
            strains: [winner, &rival]
                .map(|one| if heuristic == Some(Heuristic::Excess) { one.excess } else { one.critical }),
            unit: self.setting.model.zip(unit).map(|(model, unit)| model.units[unit].name),
        })
    }
}
