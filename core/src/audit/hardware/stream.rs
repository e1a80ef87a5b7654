//! Which operations share a counter, and which of them finish in order.

use crate::target::{Counter, Generation, Subtarget};

/// A kind of operation in flight. Operations of different streams finish in any order, also on one counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stream {
    /// Vector loads. Before gfx12 also samples, and before gfx10 also stores.
    Vector,
    Store,
    Sample,
    Bvh,
    /// On gfx10 and gfx11, the samples of a kernel that has `MEM_ORDERED` off. They share the counter of the loads.
    UnorderedSample,
    Lds,
    Gds,
    /// Scalar memory, whose operations also overtake one another.
    Scalar,
    Message,
    /// A barrier's answer in SCC, with the barrier's number if the instruction names it.
    Barrier(Option<i8>),
    ColourExport,
    DualSourceExport,
    PositionExport,
    PrimitiveExport,
    ParameterExport,
    /// A GDS instruction's reading of its operands.
    GdsData,
    /// On gfx6, a store's reading of its data.
    StoreData,
    /// Loads of interpolation parameters from LDS.
    Parameter,
    /// The translation of a vector access's address, until which the access can be replayed.
    VectorAddress,
    ScalarAddress,
    /// Asynchronous loads into LDS.
    Async,
    /// Asynchronous stores from LDS.
    AsyncStore,
    /// Tensor loads into LDS, and tensor stores from it.
    Tensor,
}

impl Stream {
    /// The most streams that one is [a stage of](Self::stage_of).
    pub const MAX_WHOLES: usize = 4;

    pub fn counter(self, subtarget: &Subtarget) -> Counter {
        let split = subtarget.generation() >= Generation::Gfx12;
        match self {
            Self::Vector | Self::UnorderedSample => Counter::Load,
            Self::Store => Counter::Store,
            Self::Sample => Counter::Sample,
            Self::Bvh => Counter::Bvh,
            Self::Scalar | Self::Message | Self::Barrier(_) if split => Counter::Km,
            Self::Lds | Self::Gds | Self::Scalar | Self::Message | Self::Barrier(_) => Counter::Ds,
            Self::ColourExport
            | Self::DualSourceExport
            | Self::PositionExport
            | Self::PrimitiveExport
            | Self::ParameterExport
            | Self::GdsData
            | Self::StoreData
            | Self::Parameter => Counter::Exp,
            Self::VectorAddress | Self::ScalarAddress => Counter::X,
            Self::Async | Self::AsyncStore => Counter::Async,
            Self::Tensor => Counter::Tensor,
        }
    }

    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Scalar | Self::ScalarAddress)
    }

    /// This stream is an early stage of the operations of those. When one of them is complete, its early stage is
    /// too, and so are the early stages before it.
    pub fn stage_of(self) -> &'static [Self] {
        match self {
            Self::StoreData => &[Self::Vector],
            Self::GdsData => &[Self::Gds],
            Self::VectorAddress => &[Self::Vector, Self::Store, Self::Async, Self::AsyncStore],
            Self::ScalarAddress => &[Self::Scalar],
            _ => &[],
        }
    }

    /// Whether a function may leave its operations in flight for its callee, and a callee for its caller.
    pub fn outlives_calls(self) -> bool {
        matches!(self, Self::Store | Self::Async | Self::AsyncStore | Self::Tensor)
    }
}

/// A path into the registers on which a later operation cannot overtake an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Port {
    Vector,
    Sampler,
    /// The sampler before gfx10. No source says that it keeps its order with `Vector`, nor that it does not.
    GcnSampler,
    Bvh,
    Lds,
    Gds,
    Parameter,
}
