//! How the GPU and the function's attributes shape the pass.

use super::events::{Event, EventSet};
use crate::analysis::pointers::Captures;
use crate::ir::Function;
use crate::passes::Context;
use crate::target::{Counter, Feature, Generation, Subtarget};

bitflags::bitflags! {
    /// What sets a generation apart, as far as no subtarget feature says it.
    #[derive(Clone, Copy)]
    pub struct Trait: u8 {
        /// A vector store reads its data late, and counts on expcnt until it has.
        const STORES_HOLD_DATA = 1;
        /// A scalar load that returns may corrupt `vccz`.
        const SCALAR_LOADS_CORRUPT_VCCZ = 1 << 1;
        /// Writing half of `$vcc` does not update `vccz`.
        const HALF_WRITES_MISS_VCCZ = 1 << 2;
        /// FLAT lowers the counter of the memory that it did not reach at once, ahead of older operations.
        const FLAT_FINISHES_EARLY = 1 << 3;
        /// Geometry shaders end with a `GS_DONE` message.
        const GS_DONE = 1 << 4;
        /// A wave can give up its VGPRs while its stores are in flight.
        const RELEASES_VGPRS = 1 << 5;
        /// Samples, BVH operations and scalar memory have counters of their own, and each counter has an instruction.
        const SPLIT_COUNTERS = 1 << 6;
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
        Generation::Gfx12 => Trait::RELEASES_VGPRS | Trait::SPLIT_COUNTERS,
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
    pub waits_stepwise: bool,
    pub dynamic_vgprs: bool,
    /// Whether FLAT and buffer instructions can reach scratch memory.
    pub has_scratch: bool,
}

impl<'a> Model<'a> {
    pub fn new(function: &Function, context: &Context<'a>) -> Self {
        let traits = traits(context.subtarget.generation());
        let split = traits.contains(Trait::SPLIT_COUNTERS);
        let definition = context.ir.function(&function.name);
        let attribute = |key| definition.and_then(|definition| definition.attribute(key));
        let mut model = Self {
            context: *context,
            captures: Captures::default(),
            subtarget: context.subtarget,
            traits,
            scalar: if split { Counter::Km } else { Counter::Ds },
            events: [0; Counter::NUM_TRACKED],
            optimizes: !definition.is_some_and(|definition| definition.has_keyword("optnone")),
            expert_mode: split
                && context
                    .expert_scheduling
                    .unwrap_or_else(|| attribute("amdgpu-expert-scheduling-mode") == Some("true")),
            waits_stepwise: attribute("amdgpu-expand-waitcnt-profiling").is_some(),
            dynamic_vgprs: matches!(attribute("amdgpu-dynamic-vgpr-block-size"), Some("16" | "32")),
            has_scratch: attribute("amdgpu-no-flat-scratch-init").is_none(),
        };
        for event in Event::ALL {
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

    pub fn counter_of(&self, event: Event) -> Counter {
        use Event::*;
        match event {
            VectorAccess | Invalidate => Counter::Load,
            Sample => Counter::Sample,
            Bvh => Counter::Bvh,
            Store | ScratchStore => Counter::Store,
            Lds | Gds => Counter::Ds,
            ScalarAccess | Message | BarrierState => self.scalar,
            Export | PositionExport | ParameterExport | GdsData | StoreData | ParameterLoad => Counter::Exp,
            VectorAddress | ScalarAddress => Counter::X,
            CoreResult | DoubleResult | TranscendentalResult | MatrixResult => Counter::VaVdst,
            LdsSources | FlatSources | VectorSources => Counter::VmVsrc,
        }
    }

    pub fn events_on(&self, counter: Counter) -> EventSet {
        self.events[counter.index()]
    }

    /// The counters that "wait for everything" covers. Address translations never are; stores, only if asked.
    pub fn everything(&self, stores: bool) -> impl Iterator<Item = Counter> + use<> {
        let (split, expert) = (self.is(Trait::SPLIT_COUNTERS), self.expert_mode);
        let stores = stores && self.has(Feature::Vscnt);
        Counter::TRACKED.into_iter().filter(move |&counter| match counter {
            Counter::Load | Counter::Ds | Counter::Exp => true,
            Counter::Store => stores,
            Counter::X => false,
            Counter::VaVdst | Counter::VmVsrc => expert,
            _ => split,
        })
    }
}
