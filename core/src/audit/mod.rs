//! The audit: are the waits that are there enough? It judges from the hardware's rules ([`hardware`]), and shares no
//! logic with the wait pass.
//!
//! **Lattice.** A state maps each *claim* (a place, and the stream of an operation that holds it) to an *age*: the
//! fewest operations of that stream that were issued after it, on any path to here. A claim that is absent is not in
//! flight. At a join the lower age wins.
//!
//! **Transfer**, for one step, in this order:
//! 1. A wait for count `n` retires the claims of its counter whose age is at least `n`: if such an operation were still
//!    in flight, so would be all that follow it in its stream, and the counter would be above `n`. In a stream with no
//!    order ages stay 0, so only `n = 0` retires anything.
//! 2. A step that raises a full counter stalls, which retires what is as old as the counter is deep.
//! 3. Touching a claimed place is a missing wait, unless it is a write that is sure to land later. The claim is
//!    dropped, so that an operation is blamed once on each path.
//! 4. The step's own operations age the claims of their streams, and add claims of age 0.
//!
//! Each rule treats each claim by itself, so the solution is exact for the paths of the graph. Whatever it finds is then
//! followed again with the values of the registers ([`feasible`]), and kept only if they allow its path and its lanes.
//! Races in LDS ([`lds`]) and [`hazards`] have searches of their own.
//!
//! **Imprecision.** A path counts unless the values that are known rule it out. A callee is taken to wait on entry. For the
//! streams that are an early stage of others, the counts of different paths are joined one by one, which can only add findings.
//! The search for slack follows a bounded number of operations, which can only hide notes.

pub mod debug;
mod feasible;
mod fence;
mod finding;
mod fixpoint;
mod folding;
pub mod hardware;
pub mod hazards;
pub mod lds;
mod missing_waits;
mod program;
mod slack;
mod state;
mod states;
pub mod stepper;
pub mod written;

use crate::analysis::{Trail, Trails};
use crate::ir::{BlockId, Function, Severity};
use crate::target::Subtarget;
pub use fence::Fence;
pub use finding::{Finding, Kind, MissingWait, Need, Slack};
pub use folding::FEW_WARNINGS;
pub use missing_waits::states_at_exits;
pub use program::{Program, Step, StepKind};
pub use state::Pending;
pub use states::States;

/// How many records of [`Trails`] each search may make. Past that its findings have no path, which bounds the memory
/// where hundreds of operations are in flight through thousands of blocks.
const ROOM_FOR_PATHS: usize = 250_000;

/// A step of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepId(u32);

pub struct Audit {
    pub program: Program,
    /// In the order of the layout.
    pub findings: Vec<Finding>,
    /// Whether it was told what any fence demands.
    pub has_fences: bool,
    trails: Trails,
}

impl Audit {
    /// `None` for a function with virtual registers: waits are placed once registers are allocated.
    pub fn of(function: &Function, subtarget: &Subtarget, fences: &[Fence], setting: hazards::Setting) -> Option<Self> {
        let mut insts = function.all_insts().map(|id| &function[id]).filter(|inst| !inst.is_debug());
        if insts.any(|inst| inst.regs().any(|operand| operand.reg.virt().is_some())) {
            return None;
        }
        let program = Program::new(function, subtarget, fences);
        let code = program.code(function, subtarget);
        let mut trails = Trails::default();
        let mut findings = missing_waits::find(&program, &code, &mut trails);
        findings.extend(lds::find(&program, &code, &mut trails));
        // Slack is not reported while a wait is missing, since the fix may change it; nor if some code was not
        // understood, since that may need any wait.
        let is_understood = !function.has_gap && !findings.iter().any(Finding::is_gap);
        if is_understood && findings.iter().all(|finding| finding.severity() != Severity::Error) {
            findings.extend(slack::find(&program, &code));
        }
        findings.extend(hazards::find(&program, function, subtarget, setting, &mut trails));
        finding::sort_by_step(&mut findings);
        Some(Self { program, findings, has_fences: !fences.is_empty(), trails })
    }

    /// The blocks of the path that shows a missing wait, from the producer's to that of the step at risk. Empty if
    /// there was [no room](ROOM_FOR_PATHS) for it.
    pub fn path(&self, missing: &MissingWait) -> Vec<BlockId> {
        self.blocks(missing.producer, missing.trail)
    }

    /// The blocks that an operation has been through. `None` is one of the caller.
    pub fn blocks(&self, producer: Option<StepId>, trail: Trail) -> Vec<BlockId> {
        let first = producer.map_or(BlockId::ENTRY, |producer| self.program[producer].block);
        self.trails.path(first, trail)
    }

    /// The steps of that path: from the producer up to, but without, the step at risk.
    pub fn replay(&self, at_risk: StepId, missing: &MissingWait) -> Vec<StepId> {
        let path = self.path(missing);
        let mut steps = Vec::new();
        for (index, &block) in path.iter().enumerate() {
            let producer = if index == 0 { missing.producer } else { None };
            let is_last = index + 1 == path.len();
            steps.extend(producer);
            steps.extend(self.program.steps_after(block, producer).take_while(|&step| !is_last || step != at_risk));
        }
        steps
    }
}
