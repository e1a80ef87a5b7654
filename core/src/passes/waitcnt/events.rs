//! The kinds of operation that can be in flight.

/// LLVM's `WaitEventType`. Except for scalar memory, operations of one type finish in order. Those of different types
/// need not, even on one counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitEvent {
    /// A vector load. Also a store where there is no store counter, and a sample where there is no sample counter.
    VmemAccess,
    VmemSamplerRead,
    VmemBvhRead,
    /// `GLOBAL_INV`, which counts as a load and keeps its place among loads.
    GlobalInvAccess,
    VmemWrite,
    ScratchWrite,
    LdsAccess,
    GdsAccess,
    SmemAccess,
    SqMessage,
    /// A barrier instruction that answers in `$scc`.
    SccWrite,
    ExpGprLock,
    ExpPosAccess,
    ExpParamAccess,
    /// A GDS operation, until it has read its registers.
    GdsGprLock,
    /// A gfx6 store, until it has read its data.
    VmwGprLock,
    /// A direct read of LDS for interpolation.
    ExpLdsAccess,
    /// An access until its address is translated. Up to then a fault may replay it, from the same registers.
    VmemGroup,
    SmemGroup,
    VgprCsmaccWrite,
    VgprDpmaccWrite,
    VgprTransWrite,
    VgprXdlWrite,
    VgprLdsRead,
    VgprFlatRead,
    VgprVmemRead,
}

pub type EventSet = u32;

impl WaitEvent {
    #[rustfmt::skip]
    pub const ALL: [Self; 26] = {
        use WaitEvent::*;
        [
            VmemAccess, VmemSamplerRead, VmemBvhRead, GlobalInvAccess, VmemWrite, ScratchWrite, LdsAccess, GdsAccess,
            SmemAccess, SqMessage, SccWrite, ExpGprLock, ExpPosAccess, ExpParamAccess, GdsGprLock, VmwGprLock,
            ExpLdsAccess, VmemGroup, SmemGroup, VgprCsmaccWrite, VgprDpmaccWrite, VgprTransWrite, VgprXdlWrite,
            VgprLdsRead, VgprFlatRead, VgprVmemRead,
        ]
    };

    pub const fn bit(self) -> EventSet {
        1 << self as u32
    }

    pub fn among(events: EventSet) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |event| events & event.bit() != 0)
    }

    pub fn is_scalar_memory(self) -> bool {
        matches!(self, Self::SmemAccess | Self::SmemGroup)
    }
}
