//! The wait instructions that the pass manages, and their immediates.

use super::model::{Model, Trait};
use crate::ir::Inst;
use crate::target::{Counter, DepCtr, Opcode, PhysReg, Role, Subtarget, Wait, WaitLayout, op};

/// The form of a wait: its hard opcode. `PACKED` is `S_WAITCNT`, whose one immediate holds three counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitOpcode(pub Opcode);

/// The fields of `S_WAITCNT_DEPCTR` that the pass manages.
const DEPENDENCY_FIELDS: [(Counter, DepCtr); 2] =
    [(Counter::VaVdst, DepCtr::VA_VDST), (Counter::VmVsrc, DepCtr::VM_VSRC)];

impl WaitOpcode {
    pub const PACKED: Self = Self(op::S_WAITCNT);
    pub const VSCNT: Self = Self(op::S_WAITCNT_VSCNT);
    pub const LOAD_AND_DS: Self = Self(op::S_WAIT_LOADCNT_DSCNT);
    pub const STORE_AND_DS: Self = Self(op::S_WAIT_STORECNT_DSCNT);
    pub const DEPCTR: Self = Self(op::S_WAITCNT_DEPCTR);

    pub fn single(counter: Counter) -> Self {
        Self(counter.wait_opcode())
    }

    /// The form of any generation's wait. `S_WAITCNT_VSCNT` is one only if it adds no register to its count.
    pub fn of(inst: &Inst) -> Option<Self> {
        let form = Self(inst.opcode.hardened());
        let is_wait = match form {
            Self::VSCNT => inst.regs().next().is_none_or(|operand| operand.reg == PhysReg::SGPR_NULL.into()),
            Self::PACKED | Self::LOAD_AND_DS | Self::STORE_AND_DS | Self::DEPCTR => true,
            _ => Counter::WAITCNT.into_iter().any(|counter| Self::single(counter) == form),
        };
        is_wait.then_some(form)
    }

    pub fn is_native(self, model: &Model) -> bool {
        matches!(self, Self::PACKED | Self::VSCNT) != model.is(Trait::EXTENDED_WAIT_COUNTS)
    }

    pub fn carries(self, counter: Counter) -> bool {
        match (self, counter) {
            (Self::PACKED, _) => matches!(counter, Counter::Load | Counter::Ds | Counter::Exp),
            (Self::VSCNT, _) => counter == Counter::Store,
            (Self::LOAD_AND_DS, _) => matches!(counter, Counter::Load | Counter::Ds),
            (Self::STORE_AND_DS, _) => matches!(counter, Counter::Store | Counter::Ds),
            _ => self == Self::single(counter),
        }
    }

    pub fn counters(self) -> impl Iterator<Item = Counter> {
        Counter::TRACKED.into_iter().filter(move |&counter| self.carries(counter))
    }

    /// The counts as written. As in llc, one at its maximum still counts as a wait.
    pub fn decode(self, immediate: i64, subtarget: &Subtarget) -> Wait {
        if let Some(layout) = WaitLayout::of(self.0, subtarget) {
            return layout.decode(immediate);
        }
        let field = |(counter, field): (Counter, DepCtr)| Wait::on(counter, field.get(immediate));
        DEPENDENCY_FIELDS.into_iter().map(field).fold(Wait::NONE, Wait::combine)
    }

    /// The immediate for the counters that this form carries. Fields that the pass does not manage come from `old`.
    pub fn encode(self, counts: Wait, old: Option<i64>, subtarget: &Subtarget) -> i64 {
        if let Some(layout) = WaitLayout::of(self.0, subtarget) {
            return layout.encode(counts, subtarget);
        }
        let others = old.unwrap_or_else(|| DepCtr::idle(subtarget));
        DEPENDENCY_FIELDS.into_iter().fold(others, |immediate, (counter, field)| field.set(immediate, counts[counter]))
    }

    /// Whether this is `S_WAITCNT_DEPCTR` and waits for none of its fields.
    pub fn is_idle(self, immediate: i64, subtarget: &Subtarget) -> bool {
        self == Self::DEPCTR && immediate == DepCtr::idle(subtarget)
    }

    /// What a wait, or the wait field of an interpolation, makes the wave stall for.
    pub fn stalls(inst: &Inst, subtarget: &Subtarget) -> Wait {
        let written = match Self::of(inst) {
            Some(form) => inst.imm(Role::Simm16).map(|immediate| form.decode(immediate, subtarget)),
            None => inst.imm(Role::Waitexp).map(|count| Wait::on(Counter::Exp, count as u32)),
        };
        written.unwrap_or_default().effective(subtarget)
    }
}
