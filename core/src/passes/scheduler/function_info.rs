//! A function's strategy, machine model and limits on occupancy: what LLVM asks of `SIMachineFunctionInfo`.

use std::cell::Cell;
use std::cmp::Ordering;

use super::dag::LdsWrites;
use super::pressure::{RegPressure, SGPR, VGPR};
use super::reason::RegUsage;
use crate::analysis::Budget;
use crate::analysis::pointers::Captures;
use crate::ir::Function;
use crate::llvm_ir::Facts;
use crate::passes::Context;
use crate::target::{Feature, Model, PhysReg, Subtarget};

/// The function attribute that chooses a strategy.
pub const STRATEGY: &str = "amdgpu-sched-strategy";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "these are LLVM's names")]
pub enum Strategy {
    /// The default: as many waves as possible, and then as few stalls.
    MaxOccupancy,
    /// `max-ilp`: latency comes before occupancy.
    MaxIlp,
    /// `max-memory-clause`: clusters come before latency.
    MaxMemoryClause,
}

pub struct FunctionInfo<'a> {
    pub subtarget: &'a Subtarget,
    pub ir: &'a Facts,
    pub captures: Captures,
    pub model: Option<&'static Model>,
    pub strategy: Strategy,
    pub budget: Budget,
    /// The most data that one cluster of accesses may move.
    pub cluster_dwords: u32,
    /// The occupancy that the function starts with.
    pub start_occupancy: u32,
    /// The most that its work-groups allow.
    pub group_waves: u32,
    /// It is limited by memory, so four waves are enough.
    pub is_memory_bound: bool,
    allocatable: [u32; 2],
    /// Use alias scopes and address spaces, as llc's whole pipeline does.
    pub alias_info: bool,
    /// What `IGLP_OPT 1` has counted so far.
    pub lds_writes: Cell<LdsWrites>,
}

/// The pressures at which the list scheduler starts to care. Each is for SGPRs, then for VGPRs.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Past this, the function spills.
    pub excess: [i32; 2],
    /// Past this, it loses a wave.
    pub critical: [i32; 2],
}

impl<'a> FunctionInfo<'a> {
    pub fn new(function: &Function, context: &Context<'a>) -> Self {
        let Context { subtarget, ir, alias_info, .. } = *context;
        let budget = Budget::new(function, subtarget, ir);
        let field = |field, attribute| context.function_info(function, field, attribute);
        let number = |text: Option<&str>| text?.split(',').next()?.trim().parse::<u32>().ok();
        let group_waves =
            budget.occupancy_with_lds(number(field("machineFunctionInfo.ldsSize", "amdgpu-lds-size")).unwrap_or(0)).1;
        let allocatable = |count, reg: fn(u32) -> Option<PhysReg>| {
            (0..count).filter_map(reg).filter(|&reg| !budget.reserves(reg)).count() as u32
        };
        let is_memory_bound = field("machineFunctionInfo.memoryBound", "amdgpu-memory-bound") == Some("true")
            || field("machineFunctionInfo.waveLimiter", "amdgpu-wave-limiter") == Some("true");
        let occupancy = number(function.properties.get("machineFunctionInfo.occupancy"));
        Self {
            subtarget,
            ir,
            captures: Captures::default(),
            model: Model::of(subtarget.gpu()),
            strategy: match context.attribute(function, STRATEGY) {
                Some("max-ilp") => Strategy::MaxIlp,
                Some("max-memory-clause") => Strategy::MaxMemoryClause,
                _ => Strategy::MaxOccupancy,
            },
            cluster_dwords: context.max_cluster_dwords(function),
            start_occupancy: occupancy.filter(|&waves| waves > 0).unwrap_or(group_waves),
            group_waves,
            is_memory_bound,
            allocatable: [allocatable(budget.sgprs, PhysReg::sgpr), allocatable(budget.arch_vgprs, PhysReg::vgpr)],
            budget,
            alias_info,
            lds_writes: Cell::default(),
        }
    }

    /// The limits for a target occupancy, less a margin for the error of the estimate.
    pub fn limits(&self, waves: u32, spills: bool, margin: u32) -> Limits {
        let capacity = &self.budget.capacity;
        let vgprs = if spills {
            // A share of what one wave can address, which is much less than a share of the file where that is large.
            (capacity.addressable_vgprs / waves / capacity.vgpr_granule).max(1) * capacity.vgpr_granule
        } else {
            capacity.max_vgprs_at(waves)
        };
        let critical = [capacity.max_sgprs_at(waves, true).min(self.allocatable[0]), vgprs.min(self.allocatable[1])];
        let lower = |limit: u32| limit.saturating_sub(margin).cast_signed();
        Limits { excess: self.allocatable.map(lower), critical: critical.map(lower) }
    }

    pub fn shares_vector_file(&self) -> bool {
        self.subtarget.has(Feature::Gfx90aInsts)
    }

    /// The occupancy that the SGPRs allow, and the one that the VGPRs do.
    fn waves_by_file(&self, pressure: &RegPressure) -> [u32; 2] {
        let (capacity, vgprs) = (&self.budget.capacity, pressure.vgprs(self.shares_vector_file()));
        [capacity.waves_with_sgprs(pressure.sgprs()), capacity.waves_with_vgprs(vgprs)]
    }

    pub fn usage(&self, pressure: &RegPressure) -> RegUsage {
        let [by_sgprs, by_vgprs] = self.waves_by_file(pressure);
        let waves = by_sgprs.min(by_vgprs);
        RegUsage { sgprs: pressure.sgprs(), vgprs: pressure.vgprs(self.shares_vector_file()), waves }
    }

    pub fn spills(&self, pressure: &RegPressure) -> bool {
        let RegUsage { sgprs, vgprs, .. } = self.usage(pressure);
        sgprs > self.budget.sgprs
            || vgprs > self.budget.vgprs
            || pressure.vgprs(false) > self.budget.capacity.addressable_arch_vgprs
    }

    /// `GCNRegPressure::less`: compares by occupancy, then by spills, then by the size of the tuples, then by the count
    /// of the kind that limits occupancy.
    pub fn is_less(&self, one: &RegPressure, other: &RegPressure) -> bool {
        let (budget, shared) = (&self.budget, self.shares_vector_file());
        let bank = budget.capacity.addressable_arch_vgprs;
        let sgpr_spills = |pressure: &RegPressure| pressure.sgprs().saturating_sub(budget.sgprs);
        let own_spills = |pressure: &RegPressure, more: u32| {
            (pressure.vgprs(shared) + more).saturating_sub(budget.vgprs)
                + (pressure.vgprs(false) + more).saturating_sub(bank)
        };
        // SGPRs are spilled to the lanes of VGPRs.
        let vgpr_spills = |pressure: &RegPressure| {
            own_spills(pressure, sgpr_spills(pressure).div_ceil(budget.capacity.wave_size))
                + pressure.agprs().saturating_sub(if shared { bank } else { budget.vgprs })
        };
        let by = |measure: &dyn Fn(&RegPressure) -> u32| measure(one).cmp(&measure(other));
        let by_sgpr_spills = match by(&|pressure| own_spills(pressure, 0)) {
            Ordering::Equal => by(&sgpr_spills),
            _ => by(&sgpr_spills).reverse(),
        };
        let (sgpr_tuples, vgpr_tuples) = (by(&RegPressure::sgpr_tuples), by(&RegPressure::vgpr_tuples));
        let limited_by_sgprs = [one, other].map(|it| self.waves_by_file(it)).iter().all(|it| it[SGPR] < it[VGPR]);
        let by_size = if limited_by_sgprs {
            sgpr_tuples.then(vgpr_tuples).then(by(&RegPressure::sgprs))
        } else {
            vgpr_tuples.then(sgpr_tuples).then(by(&|pressure| pressure.vgprs(shared)))
        };
        let by_occupancy = by(&|pressure| self.usage(pressure).waves).reverse();
        by_occupancy.then(by(&vgpr_spills)).then(by_sgpr_spills).then(by_size).is_lt()
    }

    /// Whether a fence with this scope number concerns no other wave. LLVM gives the names that the module does not
    /// mention the next free numbers, so an unknown number can turn out to be one of them.
    pub fn is_within_wave(&self, scope: i64) -> bool {
        const NARROW: [&str; 3] = ["wavefront", "wavefront-one-as", "singlethread-one-as"];
        let named = self.ir.sync_scopes();
        let unnamed = NARROW.into_iter().filter(|name| !named.iter().any(|known| known == name));
        let mut names = ["wavefront", "system"].into_iter().chain(named.iter().map(String::as_str)).chain(unnamed);
        names.nth(usize::from(scope as u8)).is_some_and(|name| NARROW.contains(&name))
    }
}
