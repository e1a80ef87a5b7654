//! How the GPU and the function's attributes shape the pass.

use super::events::{EventSet, WaitEvent};
use crate::analysis::pointers::Captures;
use crate::ir::Function;
use crate::passes::Context;
use crate::target::{Counter, Feature, Generation, Subtarget};

bitflags::bitflags! {
    /// What sets a generation apart, as far as no subtarget feature says it. In parentheses are `GCNSubtarget`'s names.
    #[derive(Clone, Copy)]
    pub struct Trait: u8 {
        /// A vector store reads its data late, and counts on expcnt until it has (`vmemWriteNeedsExpWaitcnt`).
        const STORES_HOLD_DATA = 1;
        /// A scalar load that returns may corrupt `vccz` (`hasReadVCCZBug`).
        const SCALAR_LOADS_CORRUPT_VCCZ = 1 << 1;
        /// Writing half of `$vcc` does not update `vccz` (not `partialVCCWritesUpdateVCCZ`).
        const HALF_WRITES_MISS_VCCZ = 1 << 2;
        /// FLAT lowers its unused counter ahead of older operations (not `hasFlatLgkmVMemCountInOrder`).
        const FLAT_FINISHES_EARLY = 1 << 3;
        /// Geometry shaders end with a `GS_DONE` message.
        const GS_DONE = 1 << 4;
        /// A wave can give up its VGPRs while its stores are in flight.
        const RELEASES_VGPRS = 1 << 5;
        /// Samples, BVH operations and scalar memory have counters of their own, and each counter has an instruction.
        const EXTENDED_WAIT_COUNTS = 1 << 6;
    }
}

fn traits(generation: Generation) -> Trait {
    let before_gfx10 = Trait::HALF_WRITES_MISS_VCCZ | Trait::FLAT_FINISHES_EARLY | Trait::GS_DONE;
    match generation {
        Generation::Gfx6 => before_gfx10 | Trait::SCALAR_LOADS_CORRUPT_VCCZ | Trait::STORES_HOLD_DATA,
        Generation::Gfx7 => before_gfx10 | Trait::SCALAR_LOADS_CORRUPT_VCCZ,
        Generation::Gfx8 | Generation::Gfx9 => before_gfx10,
        Generation::Gfx10 => Trait::GS_DONE,
        Generation::Gfx11 => Trait::RELEASES_VGPRS,
        Generation::Gfx12 => Trait::RELEASES_VGPRS | Trait::EXTENDED_WAIT_COUNTS,
    }
}

pub struct Model<'a> {
    pub context: Context<'a>,
    pub subtarget: &'a Subtarget,
    pub captures: Captures,
    traits: Trait,
    /// The counter of scalar memory and messages: lgkmcnt, or kmcnt where counters are split.
    pub scalar: Counter,
    events: [EventSet; Counter::NUM_TRACKED],
    /// Unless the function is `optnone`, soft waits may go and VGPRs are released early.
    pub optimizes: bool,
    pub expert_mode: bool,
    /// Wait for one operation at a time, so that a profiler's samples show which one stalls.
    pub expands_for_profiling: bool,
    pub dynamic_vgprs: bool,
    /// Whether FLAT and buffer instructions can reach scratch memory.
    pub has_scratch: bool,
}

impl<'a> Model<'a> {
    pub fn new(function: &Function, context: &Context<'a>) -> Self {
        let traits = traits(context.subtarget.generation());
        let extended = traits.contains(Trait::EXTENDED_WAIT_COUNTS);
        let attribute = |key| context.attribute(function, key);
        let mut model = Self {
            context: *context,
            captures: Captures::default(),
            subtarget: context.subtarget,
            traits,
            scalar: if extended { Counter::Km } else { Counter::Ds },
            events: [0; Counter::NUM_TRACKED],
            optimizes: !context.skips_optimization(function),
            expert_mode: extended
                && context
                    .expert_scheduling
                    .unwrap_or_else(|| attribute("amdgpu-expert-scheduling-mode") == Some("true")),
            expands_for_profiling: attribute("amdgpu-expand-waitcnt-profiling").is_some(),
            dynamic_vgprs: matches!(attribute("amdgpu-dynamic-vgpr-block-size"), Some("16" | "32")),
            has_scratch: attribute("amdgpu-no-flat-scratch-init").is_none(),
        };
        for event in WaitEvent::ALL {
            model.events[model.counter_of(event).index()] |= event.bit();
        }
        model
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(wanted)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.subtarget.has(feature)
    }

    pub fn counter_of(&self, event: WaitEvent) -> Counter {
        use WaitEvent::*;
        match event {
            VmemAccess | GlobalInvAccess => Counter::Load,
            VmemSamplerRead => Counter::Sample,
            VmemBvhRead => Counter::Bvh,
            VmemWrite | ScratchWrite => Counter::Store,
            LdsAccess | GdsAccess => Counter::Ds,
            SmemAccess | SqMessage | SccWrite => self.scalar,
            ExpGprLock | ExpPosAccess | ExpParamAccess | GdsGprLock | VmwGprLock | ExpLdsAccess => Counter::Exp,
            VmemGroup | SmemGroup => Counter::X,
            VgprCsmaccWrite | VgprDpmaccWrite | VgprTransWrite | VgprXdlWrite => Counter::VaVdst,
            VgprLdsRead | VgprFlatRead | VgprVmemRead => Counter::VmVsrc,
        }
    }

    pub fn events_on(&self, counter: Counter) -> EventSet {
        self.events[counter.index()]
    }

    /// The counters that "wait for everything" covers. That is never xcnt, and storecnt only with `stores`.
    pub fn all_zero_counters(&self, stores: bool) -> impl Iterator<Item = Counter> + use<> {
        let (extended, expert) = (self.is(Trait::EXTENDED_WAIT_COUNTS), self.expert_mode);
        let stores = stores && self.has(Feature::Vscnt);
        Counter::TRACKED.into_iter().filter(move |&counter| match counter {
            Counter::Load | Counter::Ds | Counter::Exp => true,
            Counter::Store => stores,
            Counter::X => false,
            Counter::VaVdst | Counter::VmVsrc => expert,
            _ => extended,
        })
    }
}
