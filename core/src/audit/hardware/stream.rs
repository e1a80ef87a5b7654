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
    Lds,
    Gds,
    /// Scalar memory, whose operations also overtake one another.
    Scalar,
    Message,
    /// A barrier's answer in SCC.
    Barrier,
    ColourExport,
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
    Tensor,
}

impl Stream {
    pub fn counter(self, subtarget: &Subtarget) -> Counter {
        let split = subtarget.generation() >= Generation::Gfx12;
        match self {
            Self::Vector => Counter::Load,
            Self::Store => Counter::Store,
            Self::Sample => Counter::Sample,
            Self::Bvh => Counter::Bvh,
            Self::Scalar | Self::Message | Self::Barrier if split => Counter::Km,
            Self::Lds | Self::Gds | Self::Scalar | Self::Message | Self::Barrier => Counter::Ds,
            Self::ColourExport
            | Self::PositionExport
            | Self::PrimitiveExport
            | Self::ParameterExport
            | Self::GdsData
            | Self::StoreData
            | Self::Parameter => Counter::Exp,
            Self::VectorAddress | Self::ScalarAddress => Counter::X,
            Self::Async => Counter::Async,
            Self::Tensor => Counter::Tensor,
        }
    }

    /// Its counter, if that is one of `Counter::WAITCNT`. The audit models capacity and fences only for those.
    pub fn waitcnt_counter(self, subtarget: &Subtarget) -> Option<Counter> {
        (!matches!(self, Self::Async | Self::Tensor)).then(|| self.counter(subtarget))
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
            Self::VectorAddress => &[Self::Vector, Self::Store],
            Self::ScalarAddress => &[Self::Scalar],
            _ => &[],
        }
    }

    /// Whether a function may leave its operations in flight for its callee, and a callee for its caller.
    pub fn outlives_calls(self) -> bool {
        matches!(self, Self::Store | Self::Async | Self::Tensor)
    }
}

/// A path into the registers on which a later operation cannot overtake an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Port {
    Vector,
    Sampler,
    Bvh,
    Lds,
    Gds,
    Parameter,
}
