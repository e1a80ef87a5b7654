//! Each GPU's caches, and the instructions and policy bits that get past them.
//!
//! | Family | A work-group spans several first-level caches | Between an agent's waves | Beyond the agent |
//! |---|---|---|---|
//! | gfx6 to gfx9 | never | L1 | nothing: L2 is coherent |
//! | gfx90a, gfx94x | with `tgsplit` | L1; on gfx94x also L2 | L2 |
//! | gfx10, gfx11 | without `cumode` | L0 and L1 | nothing |
//! | gfx12 | without `cumode` | named by scope; on gfx1250 also L2 | L2 |

use super::mem_op::{AddrSpaces, Kind};
use super::scope::Scope;
use crate::ir::{Inst, MemFlags, Operand};
use crate::target::cpol::{self, DLC, GLC, NT, SC0, SC1, SLC};
use crate::target::{Counter, Feature, Generation, Opcode, Os, Prop, Subtarget, Wait, WaitLayout, op};

/// GPUs whose caches are managed alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Gfx6,
    Gfx90a,
    Gfx940,
    Gfx10,
    Gfx11,
    Gfx12,
    Gfx1250,
}

/// LLVM's `SIMemOp`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemOp {
    Loads,
    Stores,
    Both,
}

/// The earlier accesses that must be complete, as the threads of `scope` see them.
#[derive(Clone, Copy)]
pub(super) struct Awaited {
    pub scope: Scope,
    pub spaces: AddrSpaces,
    pub operations: MemOp,
    pub cross_address_space: bool,
    /// The ordering is `release` or stronger.
    pub in_release: bool,
    /// Only atomics matter, so samples and BVH queries do not.
    pub atomics_only: bool,
}

pub struct CacheControl<'a> {
    subtarget: &'a Subtarget,
    pub family: Family,
    /// Whether the waves of one work-group may run on different CUs, each with its own first-level cache.
    pub group_is_split: bool,
}

impl<'a> CacheControl<'a> {
    pub fn new(subtarget: &'a Subtarget) -> Self {
        let family = match subtarget.generation() {
            Generation::Gfx12 if subtarget.has(Feature::Gfx1250Insts) => Family::Gfx1250,
            Generation::Gfx12 => Family::Gfx12,
            Generation::Gfx11 => Family::Gfx11,
            Generation::Gfx10 => Family::Gfx10,
            _ if subtarget.has(Feature::Gfx940Insts) => Family::Gfx940,
            _ if subtarget.has(Feature::Gfx90aInsts) => Family::Gfx90a,
            _ => Family::Gfx6,
        };
        let group_is_split = match family {
            Family::Gfx6 => false,
            Family::Gfx90a | Family::Gfx940 => subtarget.has(Feature::Tgsplit),
            _ => !subtarget.has(Feature::Cumode),
        };
        Self { subtarget, family, group_is_split }
    }

    /// Whether the scope's threads may sit behind different first-level caches.
    pub fn spans_caches(&self, scope: Scope) -> bool {
        scope > Scope::Workgroup || scope == Scope::Workgroup && self.group_is_split
    }

    /// The bits that name a scope on gfx94x, and from gfx12 on.
    fn scope_bits(&self, scope: Scope) -> i64 {
        match (scope, self.family == Family::Gfx940) {
            (Scope::System, true) => SC0 | SC1,
            (Scope::Agent, true) => SC1,
            (Scope::Workgroup, true) => SC0,
            (_, true) => 0,
            (Scope::System, false) => cpol::SCOPE_SYS,
            (Scope::Agent, false) => cpol::SCOPE_DEV,
            (_, false) => cpol::SCOPE_SE,
        }
    }

    /// The policy of an atomic on global memory that every thread of `scope` must see (`enableLoadCacheBypass`, etc.).
    pub(super) fn cache_bypass_policy(&self, old: i64, kind: Kind, scope: Scope) -> i64 {
        match (self.family, kind) {
            // On a read-modify-write, `sc0` says whether it returns a value.
            (Family::Gfx940, Kind::ReadModifyWrite) => old | if scope == Scope::System { SC1 } else { 0 },
            (Family::Gfx940, _) => old | self.scope_bits(scope),
            _ if !self.spans_caches(scope) => old,
            (Family::Gfx12 | Family::Gfx1250, _) => old & !cpol::SCOPE | self.scope_bits(scope),
            (Family::Gfx10, Kind::Load) if scope > Scope::Workgroup => old | GLC | DLC,
            (_, Kind::Load) => old | GLC,
            // The first-level caches write through.
            _ => old,
        }
    }

    /// A cooperative atomic works at device scope or wider.
    pub(super) fn cooperative_policy(&self, old: i64) -> i64 {
        let is_too_narrow = self.family == Family::Gfx1250 && old & cpol::SCOPE < cpol::SCOPE_DEV;
        if is_too_narrow { old & !cpol::SCOPE | cpol::SCOPE_DEV } else { old }
    }

    /// The policy of a load or a store that is not atomic (`enableVolatileAndOrNonTemporal`).
    pub(super) fn volatile_or_non_temporal_policy(&self, old: i64, kind: Kind, flags: MemFlags) -> i64 {
        let (volatile, non_temporal) = (flags.contains(MemFlags::VOLATILE), flags.contains(MemFlags::NON_TEMPORAL));
        let [volatile_load, volatile_store, non_temporal_load, non_temporal_store] = match self.family {
            Family::Gfx6 | Family::Gfx90a => [GLC, 0, GLC | SLC, GLC | SLC],
            Family::Gfx940 => [SC0 | SC1, SC0 | SC1, NT, NT],
            Family::Gfx10 => [GLC | DLC, 0, SLC, GLC | SLC],
            Family::Gfx11 => [GLC | DLC, DLC, SLC | DLC, GLC | SLC | DLC],
            Family::Gfx12 | Family::Gfx1250 => {
                let hint = match non_temporal {
                    _ if flags.contains(MemFlags::LAST_USE) => cpol::TH_LU,
                    true => cpol::TH_NT,
                    false => old & cpol::TH,
                };
                return old & !cpol::TH | hint | if volatile { cpol::SCOPE_SYS } else { 0 };
            }
        };
        match (kind, volatile, non_temporal) {
            (Kind::Store, true, _) => old | volatile_store,
            (_, true, _) => old | volatile_load,
            (Kind::Store, _, true) => old | non_temporal_store,
            (_, _, true) => old | non_temporal_load,
            _ => old,
        }
    }

    /// The first step of `insertRelease`.
    pub(super) fn write_back(&self, scope: Scope) -> Option<Inst> {
        let (opcode, bits) = match (self.family, scope) {
            (Family::Gfx90a, Scope::System) => (op::BUFFER_WBL2, SC0 | SC1),
            (Family::Gfx940, Scope::System | Scope::Agent) => (op::BUFFER_WBL2, self.scope_bits(scope)),
            (Family::Gfx12, Scope::System) | (Family::Gfx1250, Scope::System | Scope::Agent) => {
                (op::GLOBAL_WB, self.scope_bits(scope))
            }
            _ => return None,
        };
        Some(with_immediate(opcode, bits))
    }

    /// `insertAcquire`. Outer caches come first, or an inner one could refill from a stale outer one.
    pub(super) fn invalidations(&self, scope: Scope) -> Vec<Inst> {
        // Graphics drivers do not mark their memory volatile.
        let volatile_only =
            self.subtarget.generation() > Generation::Gfx6 && !matches!(self.subtarget.os(), Os::Pal | Os::Mesa);
        let l1 = if volatile_only { op::BUFFER_WBINVL1_VOL } else { op::BUFFER_WBINVL1 };
        let opcodes: &[Opcode] = match (self.family, scope) {
            _ if !self.spans_caches(scope) => &[],
            (Family::Gfx940, _) => return vec![with_immediate(op::BUFFER_INV, self.scope_bits(scope))],
            (Family::Gfx12 | Family::Gfx1250, _) => {
                return vec![with_immediate(op::GLOBAL_INV, self.scope_bits(scope))];
            }
            (Family::Gfx90a, Scope::System) => &[op::BUFFER_INVL2, l1],
            (Family::Gfx6 | Family::Gfx90a, _) => &[l1],
            (_, Scope::Workgroup) => &[op::BUFFER_GL0_INV],
            _ => &[op::BUFFER_GL1_INV, op::BUFFER_GL0_INV],
        };
        opcodes.iter().map(|&opcode| Inst::new(opcode, [])).collect()
    }

    /// `insertWait`.
    pub(super) fn waits(&self, awaited: Awaited) -> Vec<Inst> {
        let Awaited { scope, mut spaces, operations, cross_address_space, in_release, atomics_only } = awaited;
        let is_gcn = self.family < Family::Gfx10;
        if is_gcn && self.group_is_split {
            // A split work-group cannot have LDS.
            spaces -= AddrSpaces::LDS;
        }
        // One cache keeps its waves' accesses in order. Yet a release waits, so that another wave of the group can
        // pass it on to a wider scope; and the cache of gfx1250 has two ports with no order between them.
        let waits_in_group = !is_gcn && in_release || self.family == Family::Gfx1250;
        let vector = spaces.intersects(AddrSpaces::GLOBAL | AddrSpaces::SCRATCH)
            && (self.spans_caches(scope) || scope == Scope::Workgroup && waits_in_group);
        let loads = vector && (is_gcn || operations != MemOp::Stores);
        let stores = vector && !is_gcn && operations != MemOp::Loads;
        // LDS and GDS each have one order for all waves, so they need a wait only against other memory.
        let lds = spaces.contains(AddrSpaces::LDS) && scope >= Scope::Workgroup;
        let gds = spaces.contains(AddrSpaces::GDS)
            && self.family < Family::Gfx12
            && (scope > Scope::Workgroup || is_gcn && self.spans_caches(scope));
        let shared = cross_address_space && (lds || gds);

        if self.family >= Family::Gfx12 {
            let images = loads && !atomics_only && self.subtarget.has(Feature::ImageInsts);
            return zero_waits([
                (images, op::S_WAIT_BVHCNT_soft),
                (images, op::S_WAIT_SAMPLECNT_soft),
                (loads, op::S_WAIT_LOADCNT_soft),
                (stores, op::S_WAIT_STORECNT_soft),
                (shared, op::S_WAIT_DSCNT_soft),
            ]);
        }
        let mut insts = Vec::new();
        let mut wait = Wait::NONE;
        wait.set(Counter::Load, loads.then_some(0));
        wait.set(Counter::Ds, shared.then_some(0));
        if !wait.is_empty() {
            let immediate = WaitLayout::of_waitcnt(self.subtarget).encode(wait, self.subtarget);
            insts.push(Inst::wait(op::S_WAITCNT_soft, immediate));
        }
        if lds && scope == Scope::Workgroup && in_release && self.subtarget.has(Feature::VmemToLdsLoadInsts) {
            insts.push(Inst::new(op::S_WAITCNT_lds_direct, []));
        }
        if stores {
            insts.push(Inst::wait(op::S_WAITCNT_VSCNT_soft, 0));
        }
        insts
    }

    /// The wait before a vector memory access that must not be replayed.
    pub(super) fn replay_wait(&self, access: &Inst) -> Option<Inst> {
        (self.family == Family::Gfx1250 && access.has(Prop::VMEM)).then(|| Inst::wait(op::S_WAIT_XCNT_soft, 0))
    }

    /// The waits before a store that is not atomic, if its policy names the system scope.
    pub(super) fn system_store_waits(&self, policy: i64) -> Vec<Inst> {
        let needed = self.family >= Family::Gfx12
            && self.subtarget.has(Feature::WaitsBeforeSystemScopeStores)
            && policy & cpol::SCOPE == cpol::SCOPE_SYS;
        let images = needed && self.subtarget.has(Feature::ImageInsts);
        zero_waits([
            (needed, op::S_WAIT_LOADCNT_soft),
            (images, op::S_WAIT_SAMPLECNT_soft),
            (images, op::S_WAIT_BVHCNT_soft),
            (needed, op::S_WAIT_KMCNT_soft),
            (needed, op::S_WAIT_STORECNT_soft),
        ])
    }
}

fn with_immediate(opcode: Opcode, immediate: i64) -> Inst {
    Inst::new(opcode, [Operand::Imm(immediate)])
}

fn zero_waits(waits: [(bool, Opcode); 5]) -> Vec<Inst> {
    waits.into_iter().filter(|(needed, _)| *needed).map(|(_, opcode)| Inst::wait(opcode, 0)).collect()
}
