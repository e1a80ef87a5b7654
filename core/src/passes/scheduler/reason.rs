//! Why the scheduler did what it did.

use std::sync::Arc;

use smallvec::SmallVec;

use super::pressure::RegKind;
use super::steering::Steering;
use crate::analysis::liveness::Renamed;
use crate::ir::{InstId, Reg};

#[derive(Clone, Debug)]
pub enum Reason {
    Renamed(Renamed),
    /// One of the moves that turn a region's old order into its new one.
    Reordered,
    /// A note on each scheduled instruction, in the order of the picks that were kept.
    Placed(Placement),
    /// The same after register allocation.
    Issued(Box<Issue>),
    /// A note on a debug value, which is put back after `anchor`, or with none at the top of its region.
    Anchored {
        anchor: Option<InstId>,
    },
    /// A note on a label or probe, which stays behind when the instructions round it move.
    Unanchored,
    /// It went to its only user, so that its result takes no register on the way there.
    Rematerialized {
        user: InstId,
        goal: Goal,
    },
    /// Its rematerialization gained no wave, so it went to the end of its old region.
    RolledBack {
        waves: u32,
    },
}

/// Why an instruction ends a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    Terminator,
    Call,
    /// It changes which lanes are active.
    Exec,
    /// It changes a mode that other instructions depend on without naming it.
    Mode,
    /// `SCHED_BARRIER 0`.
    Directive,
    /// A label or the like, which marks a place in the code.
    Marker,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Waves(u32),
    FewerSpills,
}

/// Why one instruction comes before another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// The later one reads what the earlier one writes.
    Data(Reg),
    /// The later one overwrites what the earlier one reads.
    Anti(Reg),
    /// Both write it.
    Output(Reg),
    /// They may touch the same memory.
    Memory,
    /// One of them has side effects, or is volatile or atomic.
    Barrier,
    /// The result is needed after the region.
    LiveOut,
    /// They should be neighbours. This is the only weak kind: a schedule may break it.
    Cluster,
    /// It keeps a third instruction out of a cluster.
    Artificial,
    /// A `SCHED_BARRIER`, a `SCHED_GROUP_BARRIER` or an `IGLP_OPT` asks for it.
    Directive,
}

impl Dependence {
    pub fn is_data(self) -> bool {
        matches!(self, Self::Data(_))
    }

    /// It only steers the schedule: the code would be right without it.
    pub fn is_artificial(self) -> bool {
        matches!(self, Self::LiveOut | Self::Artificial | Self::Directive)
    }
}

/// The end of the region that grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    Top,
    Bottom,
}

/// LLVM's `CandReason`: a way to choose between two ready instructions. Each measures a cost, and the lower cost wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heuristic {
    /// Keeps the lives of physical registers short. The cost is -1, 0 or 1.
    PhysReg,
    /// How far pressure would pass what the allocator can give; see [`ExcessPressure`].
    RegExcess,
    /// How far pressure would pass what the target occupancy allows; see [`ExcessPressure`].
    RegCritical,
    /// The cycles that it would wait.
    Stall,
    /// -1 if it is in a cluster with the last pick.
    Cluster,
    /// Its weak edges left: the members of its cluster that should go first.
    Weak,
    /// Its cycles on the unit that this end has overloaded.
    ResourceReduce,
    /// Its cycles on the unit that the rest of the region will overload, negated.
    ResourceDemand,
    /// The latency of the longest path from this end of the region to it, if that is not yet covered.
    DepthReduce,
    /// The latency of the longest path from it to the other end, negated.
    PathReduce,
    /// Loads that take ten times as long as the rival go up.
    LongLatencyLoad,
    /// Keeps the order of the input.
    NodeOrder,
}

/// By how many registers of a kind a pick would reach or pass a limit.
pub type ExcessPressure = (RegKind, u32);

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub rival: InstId,
    pub rival_side: Side,
    /// `None` if nothing told them apart.
    pub heuristic: Option<Heuristic>,
    /// The winner's, then the rival's.
    pub costs: [i64; 2],
    pub excess: [Option<ExcessPressure>; 2],
    /// The unit that the heuristic is about.
    pub unit: Option<&'static str>,
}

/// The instructions at one end of a region that depend on nothing more.
#[derive(Clone, Debug)]
pub struct ReadyList {
    /// How many can issue now, and how many only later.
    pub available: u32,
    pub pending: u32,
    /// The first of them, available ones first.
    pub listed: SmallVec<[InstId; ReadyList::LISTED]>,
}

impl ReadyList {
    pub const LISTED: usize = 5;
}

#[derive(Clone, Debug)]
pub struct Pick {
    /// Counted from 1 in its region.
    pub number: u32,
    pub side: Side,
    /// Counted from that end.
    pub cycle: u32,
    /// Just before the pick, by [`Side`].
    pub ready: [ReadyList; 2],
    /// `None` if nothing else was ready.
    pub comparison: Option<Comparison>,
    /// The later pick that it was moved next to, since they share a physical register.
    pub moved_beside: Option<InstId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub other: InstId,
    pub kind: Dependence,
    pub latency: u32,
}

/// An instruction's dependences in one direction. In a large region it can have hundreds.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// Data first and artificial ones last, and of each kind the nearest.
    pub listed: Box<[Link]>,
    pub left_out: usize,
}

/// What limits an instruction's place.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    pub preds: Links,
    pub succs: Links,
    pub steering: Steering,
}

/// One instruction's part of a [`RegionOutcome`].
#[derive(Clone, Debug)]
pub struct Placement {
    pub region: Arc<RegionOutcome>,
    /// Positions in its picks and in its constraints.
    pub(super) pick: Option<u32>,
    pub(super) node: Option<u32>,
}

impl Placement {
    /// `None` if the region keeps the order that it came in.
    pub fn pick(&self) -> Option<&Pick> {
        Some(&self.region.picks[self.pick? as usize].1)
    }

    /// `None` if it was in no attempt at the region.
    pub fn constraints(&self) -> Option<&Constraints> {
        Some(&self.region.constraints[self.node? as usize])
    }
}

/// What came of a region.
#[derive(Debug)]
pub struct RegionOutcome {
    pub attempts: Vec<Attempt>,
    /// Of its block.
    pub profile: Arc<Profile>,
    pub(super) picks: Vec<(InstId, Pick)>,
    pub(super) constraints: Vec<Constraints>,
}

/// A pick after register allocation, where a region is filled from the top in one attempt.
#[derive(Clone, Debug, Default)]
pub struct Issue {
    /// Counted from 1 in its region.
    pub number: u32,
    pub cycle: u32,
    /// The cycles just before it in which nothing issues.
    pub stall: u32,
    /// How many instructions were ready, itself included.
    pub ready: usize,
    /// The best of the others, best first.
    pub rivals: Vec<Comparison>,
    /// How many depended on nothing more but could not issue, and the first of them.
    pub pending: usize,
    pub held: Vec<(InstId, Hold)>,
    pub dual_partner: Option<InstId>,
    pub constraints: Constraints,
}

/// Why an instruction is pending.
#[derive(Clone, Copy, Debug)]
pub enum Hold {
    Hazard { rule: &'static str, producer: Option<InstId>, missing: u32 },
    Unit { name: &'static str, cycles: u32 },
    FullQueue,
}

/// `GCNSchedStageID`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    OccInitial,
    /// Without clusters and with tighter limits, to gain one wave.
    UnclusteredHighRp,
    /// With the looser limits of the occupancy that the function has dropped to.
    ClusteredLowOcc,
    PreRaRemat,
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub stage: Stage,
    pub target_occupancy: u32,
    pub before: RegUsage,
    pub after: RegUsage,
    /// Why its order was thrown away, if it was.
    pub reverted: Option<Revert>,
    /// It lowered the function's occupancy, though its region has only one instruction besides debug instructions.
    pub is_lone_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Revert {
    FewerWaves,
    MoreSpills,
    /// The longer stalls outweigh the waves gained.
    Slower,
    /// It misses the occupancy that instructions were rematerialized for.
    GoalMissed,
}

/// Registers in use, and the occupancy that they alone would allow.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegUsage {
    pub sgprs: u32,
    pub vgprs: u32,
    pub waves: u32,
}

/// Pressure at each instruction of a block.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub before: Vec<(InstId, RegUsage)>,
    pub after: Vec<(InstId, RegUsage)>,
    /// The occupancy that the whole function ends with.
    pub waves: u32,
    /// The most registers that allow it.
    pub sgpr_limit: u32,
    pub vgpr_limit: u32,
}
