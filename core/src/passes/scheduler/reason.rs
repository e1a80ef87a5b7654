//! Why the scheduler did what it did.

use std::sync::Arc;

use super::pressure::File;
use crate::analysis::liveness::Renamed;
use crate::ir::{InstId, Reg};

#[derive(Clone, Debug)]
pub enum Reason {
    Renamed(Renamed),
    /// One of the moves that turn a region's old order into its new one.
    Reordered,
    /// A note on each scheduled instruction, in the order of the picks that were kept.
    Placed(Box<Placement>),
    /// A note on a debug value, which is put back after `anchor`, or with none at the top of its region.
    Anchored {
        anchor: Option<InstId>,
    },
    /// A note on a label or probe, which stays behind when the instructions round it move.
    Unanchored,
    /// It went to its only user, so that its result takes no register on the way there.
    Sunk {
        user: InstId,
        goal: Goal,
    },
    /// It had been sunk in vain, and went to the end of its old region.
    Returned {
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
    /// They should be neighbours. This is the only kind that a schedule may break.
    Cluster,
    /// It keeps a third instruction out of a cluster.
    Together,
    /// A `SCHED_BARRIER`, a `SCHED_GROUP_BARRIER` or an `IGLP_OPT` asks for it.
    Directive,
}

impl Dependence {
    pub fn is_data(self) -> bool {
        matches!(self, Self::Data(_))
    }

    /// It only steers the schedule: the code would be right without it.
    pub fn is_artificial(self) -> bool {
        matches!(self, Self::LiveOut | Self::Together | Self::Directive)
    }
}

/// The end of the region that grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Top,
    Bottom,
}

/// A way to choose between two instructions that are both ready. Each measures a cost, and the lower cost wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heuristic {
    /// Keeps the lives of physical registers short. The cost is -1, 0 or 1.
    PhysicalRegister,
    /// How far pressure would pass what the allocator can give; see [`Strain`].
    Excess,
    /// How far pressure would pass what the target occupancy allows; see [`Strain`].
    Critical,
    /// The cycles that it would wait.
    Stall,
    /// -1 if it is in a cluster with the last pick.
    Cluster,
    /// The members of its cluster that should go first.
    ClusterOrder,
    /// Its cycles on the unit that this end has overloaded.
    BusyUnit,
    /// Less its cycles on the unit that the rest of the region will overload.
    NeededUnit,
    /// The latency of the longest path from this end of the region to it, if that is not yet covered.
    Depth,
    /// Less the latency of the longest path from it to the other end.
    Path,
    /// Loads that take ten times as long as the rival go up.
    SlowLoad,
    /// Keeps the order of the input.
    Order,
}

/// By how many registers of a file a pick would reach or pass a limit.
pub type Strain = Option<(File, u32)>;

#[derive(Clone, Copy, Debug)]
pub struct Contest {
    pub rival: InstId,
    pub rival_side: Side,
    /// `None` if nothing told them apart.
    pub heuristic: Option<Heuristic>,
    /// The winner's, then the rival's.
    pub costs: [i64; 2],
    pub strains: [Strain; 2],
    /// The unit that the heuristic is about.
    pub unit: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pick {
    /// Counted from 1 in its region.
    pub number: u32,
    pub side: Side,
    /// Counted from that end.
    pub cycle: u32,
    /// `None` if nothing else was ready.
    pub contest: Option<Contest>,
    /// This later pick drew it to its side, since a physical register joins them.
    pub drawn_to: Option<InstId>,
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
    pub listed: Vec<Link>,
    pub left_out: usize,
}

#[derive(Clone, Debug)]
pub struct Placement {
    /// `None` if the region keeps the order that it came in.
    pub pick: Option<Pick>,
    pub needs: Links,
    pub needed_by: Links,
    /// Every attempt at its region.
    pub attempts: Arc<[Attempt]>,
    pub profile: Arc<Profile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Initial,
    /// Without clusters and with tighter limits, in the hope of one more wave.
    Unclustered,
    /// With the looser limits of the occupancy that the function has dropped to.
    Relaxed,
    /// After instructions have been sunk.
    Sunk,
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub stage: Stage,
    pub target_waves: u32,
    pub before: Demand,
    pub after: Demand,
    /// Why its order was thrown away, if it was.
    pub reverted: Option<Revert>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Revert {
    FewerWaves,
    MoreSpills,
    /// The longer stalls outweigh the waves gained.
    Slower,
    /// It misses the occupancy that instructions were sunk for.
    GoalMissed,
}

/// Registers in use, and the occupancy that they alone would allow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    pub sgprs: u32,
    pub vgprs: u32,
    pub waves: u32,
}

/// Pressure at each instruction of a block.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub before: Vec<(InstId, Demand)>,
    pub after: Vec<(InstId, Demand)>,
    /// The occupancy that the whole function ends with.
    pub waves: u32,
    /// The most registers that allow it.
    pub sgpr_limit: u32,
    pub vgpr_limit: u32,
}
