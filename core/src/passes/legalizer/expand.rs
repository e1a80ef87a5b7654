//! The steps that go around one access. What each step takes is left to [`CacheControl`].
//!
//! | Access | Before | After |
//! |---|---|---|
//! | releasing store, read-modify-write or fence | write back, wait for all earlier accesses | |
//! | `seq_cst` load | wait for all earlier accesses | |
//! | acquiring load or read-modify-write | | wait for it, invalidate |
//! | acquiring fence | wait for earlier atomics, invalidate | |
//! | volatile load or store | | wait for it |

use super::cache_control::{Awaited, CacheControl, MemOp};
use super::mem_op::{AddrSpaces, Atomic, Kind, MemOpInfo};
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
pub(super) struct Expansion {
    pub before: Vec<(Inst, Purpose)>,
    pub after: Vec<(Inst, Purpose)>,
    /// The cache policy that the access ends up with, if it has that operand.
    pub policy: Option<i64>,
}

fn add(steps: &mut Vec<(Inst, Purpose)>, insts: impl IntoIterator<Item = Inst>, purpose: Purpose) {
    steps.extend(insts.into_iter().map(|inst| (inst, purpose)));
}

impl Atomic {
    fn releases(&self, kind: Kind) -> bool {
        match (self.ordering, kind) {
            (_, Kind::Load) | (Ordering::AcqRel, Kind::Store) => false,
            (Ordering::Release | Ordering::AcqRel | Ordering::SeqCst, _) => true,
            _ => kind == Kind::ReadModifyWrite && self.failure == Some(Ordering::SeqCst),
        }
    }

    fn acquires(&self, kind: Kind) -> bool {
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
        let Self { scope, ordered_spaces: spaces, cross_address_space, .. } = *self;
        Awaited { scope, spaces, operations: MemOp::Both, cross_address_space, in_release, atomics_only: false }
    }
}

impl Expansion {
    pub(super) fn new(caches: &CacheControl, access: &MemOpInfo, inst: &Inst) -> Self {
        let mut expansion = Self { policy: inst.imm(Role::Cpol), ..Self::default() };
        match access.atomic {
            Some(atomic) => expansion.expand_atomic(caches, access, &atomic, inst),
            None if matches!(access.kind, Kind::Load | Kind::Store) => {
                expansion.expand_non_atomic(caches, access, inst)
            }
            None => {}
        }
        expansion
    }

    fn expand_atomic(&mut self, caches: &CacheControl, access: &MemOpInfo, atomic: &Atomic, inst: &Inst) {
        let (kind, scope) = (access.kind, atomic.scope);
        let bypassed = if kind == Kind::ReadModifyWrite { access.spaces } else { atomic.ordered_spaces };
        if atomic.is_coherent(kind) && bypassed.contains(AddrSpaces::GLOBAL) {
            self.policy = self.policy.map(|policy| caches.cache_bypass_policy(policy, kind, scope));
        }
        if access.flags.contains(MemFlags::COOPERATIVE) && kind != Kind::ReadModifyWrite {
            self.policy = self.policy.map(|policy| caches.cooperative_policy(policy));
        }

        let orders_global = atomic.ordered_spaces.contains(AddrSpaces::GLOBAL);
        if atomic.releases(kind) {
            if orders_global {
                add(&mut self.before, caches.write_back(scope), Purpose::WriteBack);
            }
            add(&mut self.before, caches.waits(atomic.everything(true)), Purpose::Release);
        } else if kind == Kind::Load && atomic.ordering == Ordering::SeqCst {
            add(&mut self.before, caches.waits(atomic.everything(true)), Purpose::TotalOrder);
        }

        if atomic.acquires(kind) {
            let in_release = matches!(atomic.ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst);
            let atomics = Awaited { atomics_only: true, ..atomic.everything(in_release) };
            let returns = kind == Kind::Load || inst.has(Prop::ATOMIC_RET);
            let operations = if returns { MemOp::Loads } else { MemOp::Stores };
            let (steps, awaited) = match kind {
                Kind::Fence => (&mut self.before, atomics),
                _ => (&mut self.after, Awaited { spaces: access.spaces, operations, ..atomics }),
            };
            // A fence that also releases has just waited for everything.
            if kind != Kind::Fence || !in_release {
                add(steps, caches.waits(awaited), Purpose::Acquire);
            }
            if orders_global {
                add(steps, caches.invalidations(scope), Purpose::Invalidate);
            }
        }

        if matches!(kind, Kind::Store | Kind::ReadModifyWrite) {
            add(&mut self.before, caches.replay_wait(inst), Purpose::NoReplay);
        }
    }

    fn expand_non_atomic(&mut self, caches: &CacheControl, access: &MemOpInfo, inst: &Inst) {
        let only_writes = access.kind == Kind::Store && !access.is_lds_dma;
        // Only a read can be a last use.
        let ignored = if only_writes { MemFlags::LAST_USE } else { MemFlags::empty() };
        self.policy = self
            .policy
            .map(|policy| caches.volatile_or_non_temporal_policy(policy, access.kind, access.flags - ignored));
        if access.flags.contains(MemFlags::VOLATILE) {
            add(&mut self.before, caches.replay_wait(inst), Purpose::NoReplay);
            // Nothing outside the program can see LDS, so this does not order across address spaces.
            let awaited = Awaited {
                scope: Scope::System,
                spaces: access.spaces,
                operations: if access.kind == Kind::Load { MemOp::Loads } else { MemOp::Stores },
                cross_address_space: false,
                in_release: false,
                atomics_only: false,
            };
            add(&mut self.after, caches.waits(awaited), Purpose::Volatile);
        }
        if only_writes && let Some(policy) = self.policy {
            add(&mut self.before, caches.system_store_waits(policy), Purpose::SystemStore);
        }
    }
}
