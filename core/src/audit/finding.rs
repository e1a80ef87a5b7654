//! What the audit can find.

use super::StepId;
use super::hardware::{Doubt, Hold, Place, Stream, Touch};
use super::hazards::{LongNop, TooClose};
use super::lds::Race;
use crate::analysis::Trail;
use crate::ir::Severity;
use crate::target::{Counter, PhysReg, Wait};

#[derive(Clone, Debug)]
pub struct Finding {
    /// The step that is at risk, or that the finding is about.
    pub step: StepId,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A place is touched while an operation that holds it may be in flight.
    MissingWait(MissingWait),
    /// No wait covers the operation, but so many follow it that the counter cannot hold it too.
    Capacity(MissingWait),
    /// A wait asks for more than the registers need.
    Slack(Vec<Slack>),
    /// The first call or return that does not follow LLVM's calling convention.
    OtherConvention,
    /// Two accesses to LDS may meet.
    Lds(Box<Race>),
    /// The search for those went past its bound.
    LdsNotChecked,
    /// The step follows another too closely.
    Hazard(Box<TooClose>),
    LongNop(LongNop),
    Unknown,
    HiddenBranch,
}

#[derive(Clone, Debug)]
pub struct MissingWait {
    pub touch: Touch,
    /// `None` is the caller.
    pub producer: Option<StepId>,
    pub held: Place,
    pub hold: Hold,
    pub stream: Stream,
    /// How many operations are sure to retire after the producer, on the path that shows the finding.
    pub younger: u32,
    pub doubt: Option<Doubt>,
    /// The weakest wait that is enough, directly before the step.
    pub fix: Wait,
    /// How many later findings are left out because they depend on the same doubt.
    pub repeats: u32,
    pub(super) trail: Trail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slack {
    pub counter: Counter,
    pub written: u32,
    pub need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The largest safe count.
    Count(u32),
    /// Operations may be in flight, but no register depends on this wait for them.
    NoRegister,
    /// Nothing can be in flight on the counter.
    Idle,
}

impl Need {
    pub fn count(self) -> Option<u32> {
        if let Self::Count(count) = self { Some(count) } else { None }
    }
}

impl MissingWait {
    /// The register that both name: the narrower of the two.
    pub fn contested(&self) -> Option<PhysReg> {
        [self.touch.place, self.held].into_iter().filter_map(Place::reg).min_by_key(|reg| reg.bits())
    }
}

/// Into the order of the layout. Those of one step keep theirs.
pub(super) fn sort_by_step(findings: &mut [Finding]) {
    findings.sort_by_key(|finding| finding.step);
}

impl Finding {
    /// Whether it says that a step was not checked.
    pub fn is_gap(&self) -> bool {
        matches!(self.kind, Kind::Unknown | Kind::HiddenBranch | Kind::LdsNotChecked)
    }

    /// The operation in flight, or the first instruction of a hazard.
    pub fn producer(&self) -> Option<StepId> {
        match &self.kind {
            Kind::MissingWait(missing) | Kind::Capacity(missing) => missing.producer,
            Kind::Lds(race) => Some(race.youngest().first),
            Kind::Hazard(hazard) => hazard.producer,
            _ => None,
        }
    }

    /// The weakest wait that is the remedy, directly before the step.
    pub fn missing_wait(&self) -> Option<Wait> {
        match &self.kind {
            Kind::MissingWait(missing) => Some(missing.fix),
            Kind::Lds(race) => Some(race.fix).filter(|fix| !fix.is_empty()),
            _ => None,
        }
    }

    pub fn severity(&self) -> Severity {
        match &self.kind {
            Kind::MissingWait(MissingWait { doubt: None, .. }) => Severity::Error,
            Kind::Lds(race) => race.severity(),
            Kind::Hazard(hazard) => hazard.severity(),
            Kind::LongNop(_) => Severity::Note,
            Kind::MissingWait(_) | Kind::Unknown | Kind::HiddenBranch | Kind::LdsNotChecked => Severity::Warning,
            Kind::Capacity(_) | Kind::Slack(_) | Kind::OtherConvention => Severity::Note,
        }
    }
}
