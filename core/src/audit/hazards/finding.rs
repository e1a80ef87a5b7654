//! What the search for hazards can find, and the instructions that mend it.

use crate::analysis::Trail;
use crate::audit::{Audit, StepId};
use crate::hazards::{Case, Caution, Hazard, Link, Remedy, longest_nop};
use crate::ir::{BlockId, Inst, Operand, Severity};
use crate::target::{DepCtr, PhysReg, Role, Subtarget, op};

/// A consumer that is too close to its producer.
#[derive(Clone, Debug)]
pub struct TooClose {
    pub hazard: &'static Hazard,
    pub case: Option<&'static Case>,
    pub link: Option<&'static Link>,
    /// `None` for a row that has none.
    pub producer: Option<StepId>,
    /// The narrower of the two instructions' registers.
    pub reg: Option<PhysReg>,
    /// In the row's unit. Both are 0 where no distance is enough.
    pub needed: u32,
    pub present: u32,
    /// Whether `present` includes the fixes of earlier errors.
    pub counts_fixes: bool,
    pub doubt: Option<Doubt>,
    /// The least that is enough, directly before the step. Empty if nothing there would do.
    pub fix: Vec<Inst>,
    /// The later steps that are left out because they depend on the same doubt.
    pub repeats: Vec<StepId>,
    pub(super) trail: Trail,
}

/// What the text or the sources leave open, and makes a hazard a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Xnack,
    /// Whether a store writes what its clause has loaded, and XNACK is on.
    StoreAddress,
    /// Whether the wave is in expert scheduling mode.
    ExpertMode,
    /// Whether a wait on another counter shows that a memory instruction has read its registers, as llc takes it to.
    OtherCounter,
    /// What a caller or a callee does with an SGPR.
    OtherFunction,
    /// Whether llc has yet to run the pass that mends it.
    LaterPass,
    /// How many VGPRs the wave has.
    Allocation,
    /// LLVM has a workaround here, and does not say when it is needed.
    Workaround,
    Caution(Caution),
}

impl Doubt {
    /// Whether shipped kernels show that code runs with so many places of this kind in a function.
    pub(super) fn is_harmless(self, places: usize) -> bool {
        /// So many are their author's habit. Fewer may be a nop that was lost.
        const HABIT: usize = 3;
        match self {
            Self::Caution(Caution::Overwritten | Caution::BrokenByMiopen) => true,
            Self::Caution(Caution::LaneMask) => places >= HABIT,
            _ => false,
        }
    }
}

/// An `s_nop` that gives more wait states than any hazard needs.
#[derive(Clone, Copy, Debug)]
pub struct LongNop {
    pub written: u32,
    pub needed: u32,
    /// The producer and the consumer that need most.
    pub pair: Option<(StepId, StepId)>,
}

impl TooClose {
    pub(super) fn new(hazard: &'static Hazard, producer: Option<StepId>) -> Self {
        Self {
            hazard,
            case: None,
            link: None,
            producer,
            reg: None,
            needed: 0,
            present: 0,
            counts_fixes: false,
            doubt: None,
            fix: Vec::new(),
            repeats: Vec::new(),
            trail: Trail::START,
        }
    }

    pub fn severity(&self) -> Severity {
        match self.doubt {
            None => Severity::Error,
            Some(doubt) if doubt.is_harmless(1 + self.repeats.len()) => Severity::Note,
            Some(_) => Severity::Warning,
        }
    }

    pub fn missing(&self) -> u32 {
        self.needed.saturating_sub(self.present)
    }

    /// Works out `fix` from the row's remedy.
    pub(super) fn with_fix(self, consumer: &Inst, subtarget: &Subtarget) -> Self {
        let fix = match self.hazard.remedy {
            Remedy::Nop => nops(self.missing(), subtarget),
            Remedy::VNop => vec![Inst::new(op::V_NOP_e32, []); self.missing() as usize],
            Remedy::VMov => {
                let source = consumer.reg(Role::Src0).and_then(|source| source.reg.phys());
                Vec::from_iter(source.map(|reg| Inst::new(op::V_MOV_B32_e32, [Operand::def(reg), Operand::read(reg)])))
            }
            Remedy::SMovNull => vec![Inst::new(op::S_MOV_B32, [Operand::def(PhysReg::SGPR_NULL), Operand::Imm(0)])],
            Remedy::WaitStores => vec![Inst::wait(op::S_WAITCNT_VSCNT, 0)],
            Remedy::WaitIdle => vec![wait_alu(0)],
            Remedy::MoveShiftAmount | Remedy::ExportPriority => Vec::new(),
            remedy => {
                let count = if super::counted::is_counted(self.hazard) { self.present } else { 0 };
                let set = |immediate, field: &DepCtr| field.set(immediate, count);
                vec![wait_alu(remedy.fields().iter().fold(DepCtr::idle(subtarget), set))]
            }
        };
        Self { fix, ..self }
    }

    /// The blocks of the path that shows it, from the producer's on.
    pub fn path(&self, audit: &Audit) -> Vec<BlockId> {
        if self.producer.is_some() { audit.blocks(self.producer, self.trail) } else { Vec::new() }
    }
}

pub(super) fn wait_alu(immediate: i64) -> Inst {
    Inst::new(op::S_WAITCNT_DEPCTR, [Operand::Imm(immediate)])
}

/// The fewest `s_nop` that give so many wait states.
pub fn nops(wait_states: u32, subtarget: &Subtarget) -> Vec<Inst> {
    let longest = longest_nop(subtarget);
    let nop = |given: u32| Inst::new(op::S_NOP, [Operand::Imm(i64::from(longest.min(wait_states - given)) - 1)]);
    (0..wait_states).step_by(longest as usize).map(nop).collect()
}
