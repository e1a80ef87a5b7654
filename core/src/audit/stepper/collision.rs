//! What a step touches too early.

use super::{Operation, Wave};
use crate::audit::StepId;
use crate::audit::hardware::{Access, Doubt, Place, reads};
use crate::audit::lds::{Conflict, Direction, Encounter, Pairs, RaceKind, direction_of};
use crate::audit::state::State;
use crate::ir::{Reg, Severity};

/// A step touches what an operation in flight holds.
#[derive(Clone, Debug)]
pub struct Collision {
    pub step: StepId,
    pub with: Operation,
    /// `None` is memory.
    pub register: Option<Reg>,
    pub access: Access,
    pub doubt: Option<Doubt>,
    /// In LDS: what the audit knows of the two accesses.
    pub lds: Option<Conflict>,
}

impl Collision {
    pub fn is_between_waves(&self) -> bool {
        self.lds.is_some_and(|conflict| conflict.kind != RaceKind::OwnWave)
    }
}

impl Wave<'_> {
    fn lds_pairs(&self) -> Option<&Pairs> {
        self.program.lds_pairs(self.function, self.subtarget)
    }

    /// The collision of an operation of either wave with a step of this one, if the audit has them meet in LDS.
    pub(super) fn lds_collision(&self, encounter: Encounter, operation: &Operation) -> Option<Collision> {
        let conflict =
            *self.lds_pairs()?.get(encounter).filter(|conflict| conflict.stream == operation.token.stream)?;
        let step = encounter.second;
        let is_read = matches!(direction_of(&self.program[step], self.inst(step)), Some((Direction::Read, _)));
        Some(Collision {
            step,
            with: operation.clone(),
            register: None,
            access: if is_read { Access::Read } else { Access::Write },
            doubt: (conflict.severity() != Severity::Error).then_some(Doubt::LdsAddress),
            lds: Some(conflict),
        })
    }

    /// What a step would collide with if it ran now: at most one collision for each producer, the surest.
    pub fn collisions_at(&self, step: StepId) -> Vec<Collision> {
        let mut found: Vec<Collision> = Vec::new();
        for operation in &self.in_flight {
            if let Operation { producer: Some(first), younger, .. } = *operation {
                let encounter = Encounter { kind: RaceKind::OwnWave, first, at: step, younger, second: step };
                found.extend(self.lds_collision(encounter, operation));
            }
            let mut collide = |register, access, doubt| {
                found.push(Collision { step, with: operation.clone(), register, access, doubt, lds: None });
            };
            let mut alone = State::default();
            alone.issue(std::slice::from_ref(&operation.token), operation.producer, self.subtarget);
            alone.touch(&self.program[step].effects, &mut |hit| {
                let named = [hit.touch.place, hit.pending.claim.place].into_iter().filter_map(Place::reg);
                // Where the audit gave up on addresses, a transfer may meet any access of its own wave.
                if hit.pending.claim.place != Place::Lds || self.lds_pairs().is_none() {
                    collide(named.min_by_key(|reg| reg.bits()).map(Reg::Phys), hit.touch.access, hit.doubt);
                }
                true
            });
            for result in self.virtual_results(operation) {
                if self.inst(step).uses().any(|used| reads(used, result)) {
                    collide(Some(result.reg), Access::Read, operation.token.doubt);
                }
            }
        }
        found.sort_by_key(|collision| (collision.with.issued, collision.doubt));
        found.dedup_by_key(|collision| collision.with.issued);
        found
    }
}
