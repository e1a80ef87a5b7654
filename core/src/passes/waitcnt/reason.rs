//! Why the pass did what it did, as it knew it at that moment.

use std::sync::Arc;

use super::events::WaitEvent;
use crate::ir::{BlockId, InstId, RegOperand};
use crate::target::Counter;

#[derive(Clone, Debug)]
pub enum Reason {
    /// The instruction carries a part of the decision: a wait that is new, changed or kept, or an interpolation's own
    /// wait. A later visit's entry supersedes the earlier ones.
    Wait(Arc<Decision>),
    /// Another wait has taken over what this one asked for.
    Merged {
        into: InstId,
        decision: Arc<Decision>,
    },
    /// Nothing that this wait asked for was in flight.
    Needless(Arc<Decision>),
    /// A later visit found operations in flight that a soft wait, deleted by then, had asked to wait for.
    DeletedTooEarly(Vec<Backlog>),
    /// A wait of another generation, or one with no count.
    Unmanaged,
    /// A wait of the user's in assembly whose waits are recomputed: removed, or noted if it may order memory.
    Recomputed,
    /// Inline assembly, whose text the pass does not read.
    Opaque,
    /// `$vcc` is copied to itself for this branch. The culprit is unknown if it may be in an earlier block.
    RefreshVccz {
        branch: InstId,
        culprit: Option<InstId>,
    },
    /// The wave may not end right after the wait for this GDS operation.
    PauseAfterGds(InstId),
    FlushScalarCache {
        store: InstId,
    },
    /// Expert scheduling mode is switched on, or off for the call or return.
    ExpertMode {
        off_for: Option<InstId>,
    },
    ReleaseVgprs(Release),
}

impl Reason {
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Wait(decision) | Self::Merged { decision, .. } | Self::Needless(decision) => Some(decision),
            _ => None,
        }
    }

    /// Whether it records a decision on what to wait for.
    pub fn is_about_counts(&self) -> bool {
        self.decision().is_some() || matches!(self, Self::DeletedTooEarly(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Release {
    Dynamic,
    /// Before the message, a pause that the hardware needs.
    Pause,
    /// Stores are in flight, and VGPRs limit the occupancy; `used` is unknown in a function with calls.
    Message {
        store: Option<InstId>,
        used: Option<u32>,
    },
}

/// Everything that the waits at one point were decided from.
#[derive(Clone, Debug)]
pub struct Decision {
    pub block: BlockId,
    pub demands: Vec<Demand>,
    /// What was in flight, for each counter with anything.
    pub backlogs: Vec<Backlog>,
}

impl Decision {
    pub fn backlog(&self, counter: Counter) -> Option<&Backlog> {
        self.backlogs.iter().find(|backlog| backlog.counter == counter)
    }
}

#[derive(Clone, Debug)]
pub struct Demand {
    pub counter: Counter,
    pub count: u32,
    pub cause: Cause,
    /// Only an earlier visit to the block needed this. The pass never loosens its own waits.
    pub outdated: bool,
}

#[derive(Clone, Debug)]
pub enum Cause {
    Dependence(Box<Dependence>),
    Rule(Rule),
    /// A wait that was there before the pass.
    Existing {
        wait: InstId,
        soft: bool,
    },
}

/// An instruction needs one particular operation to have finished.
#[derive(Clone, Debug)]
pub struct Dependence {
    pub consumer: InstId,
    pub kind: DependenceKind,
    pub trace: Trace,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug)]
pub enum DependenceKind {
    /// The consumer reads or writes this register.
    Register(RegOperand),
    CallTarget(RegOperand),
    ReturnAddress(RegOperand),
    /// The consumer accesses LDS that the producer may write.
    Lds(Overlap),
    /// The consumer is the legalizer's request that loads into LDS finish.
    LdsRelease,
    /// The consumer must not overtake a GDS operation.
    GdsOrder,
}

/// What was known about whether two accesses to LDS alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// The consumer names no object, or has no alias metadata.
    Unknown,
    /// Both have metadata, and it does not prove them disjoint.
    MayAlias,
    /// The metadata proves them disjoint, but the pass has no alias information.
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub inst: InstId,
    pub event: WaitEvent,
}

/// What happened between a producer and its consumer, on the path that has the fewest operations in between.
#[derive(Clone, Debug)]
pub struct Trace {
    pub producer: Operation,
    /// How many operations on its counter are younger.
    pub age: u32,
    /// Some of them, newest first.
    pub younger: Vec<Operation>,
    /// The blocks left on the way, from the producer's on; or only the last ones, if `cut`.
    pub path: Vec<BlockId>,
    pub cut: bool,
}

/// What sets a dependence's count.
#[derive(Clone, Debug)]
pub enum Limit {
    /// The number of younger operations.
    Younger,
    /// The counter cannot count that many.
    Capacity,
    /// This FLAT operation is in flight.
    Flat(InstId),
    /// One operation of each kind that is pending on the counter.
    OutOfOrder(Vec<Operation>),
}

/// A reason to wait for all operations on a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Entry,
    Return,
    Barrier,
    CacheInvalidate,
    GsDone,
    /// `$exec` is written, which this export or GDS operation may not have read yet.
    ExecWrite(Option<Operation>),
    VcczBranch,
    /// A store to memory that this scalar load reads. Both may merely lack a pointer.
    StoreAfterScalarLoad {
        load: InstId,
        same_pointer: bool,
    },
    /// In the loop with this header, `user` reads a register that `producer` is loading.
    Preheader {
        header: BlockId,
        user: InstId,
        producer: Option<InstId>,
    },
    /// After this access, for `+precise-memory`.
    PreciseMemory(InstId),
    AfterGds(InstId),
    /// A bug in llc, at this write of `$scc`. Its count need not be 0.
    MisreadScc(InstId),
    UnknownOpcode,
}

impl Rule {
    /// Whether the wait is for the instruction after it, rather than the one before.
    pub fn is_for_next(self) -> bool {
        !matches!(self, Self::Entry | Self::PreciseMemory(_) | Self::AfterGds(_))
    }
}

/// The operations in flight on one counter, on the path that has the most.
#[derive(Clone, Debug)]
pub struct Backlog {
    pub counter: Counter,
    pub count: u32,
    pub in_order: bool,
    /// Some of them, newest first.
    pub newest: Vec<Operation>,
}
