//! Every pair of accesses that may meet. Findings keep only a few of them, and the stepper may come upon any.

use rustc_hash::FxHashMap;

use super::{Conflict, RaceKind};
use crate::analysis::Trails;
use crate::analysis::values::Code;
use crate::audit::{Program, StepId};

/// How two accesses come together. In a loop, `younger` tells which trip the first is of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Encounter {
    pub kind: RaceKind,
    pub first: StepId,
    /// These two are as in [`Conflict`].
    pub at: StepId,
    pub younger: u32,
    /// The second access, or the step that leaves the function.
    pub second: StepId,
}

#[derive(Default)]
pub struct Pairs(FxHashMap<Encounter, Conflict>);

impl Pairs {
    /// `None` if the search goes past its bound.
    pub fn of(program: &Program, code: &Code) -> Option<Self> {
        let mut pairs = Self::default();
        if super::first_access(code).is_some() {
            super::conflicts(program, code, super::workgroup_of(code), &mut Trails::none(), Some(&mut pairs))?;
        }
        Some(pairs)
    }

    pub fn get(&self, encounter: Encounter) -> Option<&Conflict> {
        self.0.get(&encounter)
    }

    /// Keeps the surest conflict of each encounter.
    pub(super) fn add(&mut self, second: StepId, conflict: Conflict) {
        let Conflict { kind, first, at, younger, .. } = conflict;
        let known = self.0.entry(Encounter { kind, first, at, younger, second }).or_insert(conflict);
        if (conflict.address.is_some(), conflict.second) > (known.address.is_some(), known.second) {
            *known = conflict;
        }
    }
}
