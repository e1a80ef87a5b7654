//! The steps that go around one access. What each step takes is left to [`Caches`].
//!
//! | Access | Before | After |
//! |---|---|---|
//! | releasing store, read-modify-write or fence | write back, wait for all earlier accesses | |
//! | `seq_cst` load | wait for all earlier accesses | |
//! | acquiring load or read-modify-write | | wait for it, invalidate |
//! | acquiring fence | wait for earlier atomics, invalidate | |
//! | volatile load or store | | wait for it |

use super::access::{Access, Atomic, Kind, Spaces};
use super::caches::{Awaited, Caches, Operations};
use super::scope::Scope;
use crate::ir::{Inst, MemFlags, Ordering};
use crate::target::{Prop, Role};

/// Why an instruction is inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Earlier writes must leave a cache that the scope's other threads do not share.
    WriteBack,
    /// Earlier accesses must be complete before a release.
    Release,
    /// Earlier accesses must be complete before a `seq_cst` load.
    TotalOrder,
    /// The atomic that acquires must be complete before anything later starts.
    Acquire,
    /// Later loads must not hit lines that were cached before the acquire.
    Invalidate,
    /// A volatile access must be complete before the next one.
    Volatile,
    /// Nothing earlier may still be replayed after a page fault, or this access could be repeated with it.
    NoReplay,
    /// A store at system scope must not overtake earlier loads and atomics.
    SystemStore,
}

#[derive(Default)]
pub(super) struct Plan {
    pub before: Vec<(Inst, Purpose)>,
    pub after: Vec<(Inst, Purpose)>,
    /// The cache policy that the access ends up with, if it has that operand.
    pub policy: Option<i64>,
}

fn tagged(insts: Vec<Inst>, purpose: Purpose) -> impl Iterator<Item = (Inst, Purpose)> {
    insts.into_iter().map(move |inst| (inst, purpose))
}

impl Atomic {
    pub fn releases(&self, kind: Kind) -> bool {
        match (self.ordering, kind) {
            (_, Kind::Load) | (Ordering::AcqRel, Kind::Store) => false,
            (Ordering::Release | Ordering::AcqRel | Ordering::SeqCst, _) => true,
            _ => kind == Kind::ReadModifyWrite && self.failure == Some(Ordering::SeqCst),
        }
    }

    pub fn acquires(&self, kind: Kind) -> bool {
        match (self.ordering, kind) {
            (_, Kind::Store) | (Ordering::AcqRel, Kind::Load) => false,
            (Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst, _) => true,
            _ => kind == Kind::ReadModifyWrite && matches!(self.failure, Some(Ordering::Acquire | Ordering::SeqCst)),
        }
    }

    /// Whether the access itself must reach memory that the whole scope sees.
    fn is_coherent(&self, kind: Kind) -> bool {
        match self.ordering {
            Ordering::Unordered => false,
            Ordering::Monotonic => true,
            _ => self.acquires(kind) || self.releases(kind),
        }
    }

    /// A wait for every earlier access that it orders.
    fn everything(&self, in_release: bool) -> Awaited {
        let Self { scope, orders: spaces, across_spaces, .. } = *self;
        Awaited { scope, spaces, operations: Operations::Both, across_spaces, in_release, atomics_only: false }
    }
}

impl Plan {
    pub(super) fn new(caches: &Caches, access: &Access, inst: &Inst) -> Self {
        let mut plan = Self { policy: inst.imm(Role::Cpol), ..Self::default() };
        match access.atomic {
            Some(atomic) => plan.add_atomic(caches, access, &atomic, inst),
            None if matches!(access.kind, Kind::Load | Kind::Store) => plan.add_plain(caches, access, inst),
            None => {}
        }
        plan
    }

    fn add_atomic(&mut self, caches: &Caches, access: &Access, atomic: &Atomic, inst: &Inst) {
        let (kind, scope) = (access.kind, atomic.scope);
        let bypassed = if kind == Kind::ReadModifyWrite { access.spaces } else { atomic.orders };
        if atomic.is_coherent(kind) && bypassed.contains(Spaces::GLOBAL) {
            self.policy = self.policy.map(|policy| caches.coherent_policy(policy, kind, scope));
        }
        if access.flags.contains(MemFlags::COOPERATIVE) && kind != Kind::ReadModifyWrite {
            self.policy = self.policy.map(|policy| caches.cooperative_policy(policy));
        }

        let orders_global = atomic.orders.contains(Spaces::GLOBAL);
        if atomic.releases(kind) {
            self.before
                .extend(caches.write_back(scope).filter(|_| orders_global).map(|inst| (inst, Purpose::WriteBack)));
            self.before.extend(tagged(caches.waits(atomic.everything(true)), Purpose::Release));
        } else if kind == Kind::Load && atomic.ordering == Ordering::SeqCst {
            self.before.extend(tagged(caches.waits(atomic.everything(true)), Purpose::TotalOrder));
        }

        if atomic.acquires(kind) {
            let in_release = matches!(atomic.ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst);
            let atomics = Awaited { atomics_only: true, ..atomic.everything(in_release) };
            let returns = kind == Kind::Load || inst.has(Prop::ATOMIC_RET);
            let operations = if returns { Operations::Loads } else { Operations::Stores };
            let (steps, awaited) = match kind {
                // A release has just waited for everything.
                Kind::Fence => (&mut self.before, Some(atomics).filter(|_| !in_release)),
                _ => (&mut self.after, Some(Awaited { spaces: access.spaces, operations, ..atomics })),
            };
            steps.extend(awaited.into_iter().flat_map(|awaited| tagged(caches.waits(awaited), Purpose::Acquire)));
            if orders_global {
                steps.extend(tagged(caches.invalidations(scope), Purpose::Invalidate));
            }
        }

        if matches!(kind, Kind::Store | Kind::ReadModifyWrite) {
            self.before.extend(caches.replay_wait(inst).map(|inst| (inst, Purpose::NoReplay)));
        }
    }

    fn add_plain(&mut self, caches: &Caches, access: &Access, inst: &Inst) {
        // Only what reads can be a last use.
        let ignored =
            if access.kind == Kind::Store && !access.is_transfer { MemFlags::LAST_USE } else { MemFlags::empty() };
        self.policy = self.policy.map(|policy| caches.hinted_policy(policy, access.kind, access.flags - ignored));
        if access.flags.contains(MemFlags::VOLATILE) {
            self.before.extend(caches.replay_wait(inst).map(|inst| (inst, Purpose::NoReplay)));
            // Nothing outside the program can see LDS, so this does not order across address spaces.
            let awaited = Awaited {
                scope: Scope::System,
                spaces: access.spaces,
                operations: if access.kind == Kind::Load { Operations::Loads } else { Operations::Stores },
                across_spaces: false,
                in_release: false,
                atomics_only: false,
            };
            self.after.extend(tagged(caches.waits(awaited), Purpose::Volatile));
        }
        if let Some(policy) = self.policy.filter(|_| access.kind == Kind::Store && !access.is_transfer) {
            self.before.extend(tagged(caches.system_store_waits(policy), Purpose::SystemStore));
        }
    }
}
