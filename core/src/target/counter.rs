//! The hardware's counters of operations in flight.

use super::{DepCtr, Generation, Opcode, Subtarget, op};

/// LLVM's `InstCounterType`, under the gfx12 names. Before gfx12 `Load` is vmcnt, `Ds` is lgkmcnt and `Store` is vscnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Counter {
    Load,
    Ds,
    Exp,
    Store,
    Sample,
    Bvh,
    Km,
    X,
    /// VALU instructions that have not written their result. This and `VmVsrc` are fields of `S_WAITCNT_DEPCTR`.
    VaVdst,
    /// Memory instructions that have not read their VGPRs.
    VmVsrc,
    /// Asynchronous LDS DMA on gfx1250. LLVM leaves the waits on this and on `Tensor` to the programmer.
    Async,
    Tensor,
}

impl Counter {
    /// In the order of [`Self::index`], which is LLVM's.
    pub(super) const ALL: [Self; 12] = {
        use Counter::*;
        [Load, Ds, Exp, Store, Sample, Bvh, Km, X, VaVdst, VmVsrc, Async, Tensor]
    };
    /// The counters of `S_WAITCNT` and of the instructions that replace it: those that a `WaitLayout` can hold.
    pub const WAITCNT: [Self; Self::X.index() + 1] = *Self::ALL.first_chunk().unwrap();
    /// The counters that LLVM's wait pass tracks.
    pub const TRACKED: [Self; Self::NUM_TRACKED] = *Self::ALL.first_chunk().unwrap();
    pub const NUM_TRACKED: usize = Self::VmVsrc.index() + 1;
    /// The counters of vector memory operations that have a result.
    pub const VMEM_READS: [Self; 3] = [Self::Load, Self::Sample, Self::Bvh];

    pub const fn index(self) -> usize {
        self as usize
    }

    /// Its bit in a set of counters.
    pub const fn bit(self) -> u16 {
        1 << self.index()
    }

    /// Those of [`Self::WAITCNT`] that this subtarget has.
    pub fn all_on(subtarget: &Subtarget) -> impl Iterator<Item = Self> + '_ {
        Self::WAITCNT.into_iter().filter(|counter| counter.exists(subtarget))
    }

    pub fn exists(self, subtarget: &Subtarget) -> bool {
        self.width(subtarget) > 0
    }

    /// The name in the GPU's ISA manual.
    pub fn name(self, subtarget: &Subtarget) -> &'static str {
        let split = subtarget.generation() >= Generation::Gfx12;
        match self {
            Self::Load if !split => "vmcnt",
            Self::Ds if !split => "lgkmcnt",
            Self::Store if !split => "vscnt",
            Self::Load => "loadcnt",
            Self::Ds => "dscnt",
            Self::Exp => "expcnt",
            Self::Store => "storecnt",
            Self::Sample => "samplecnt",
            Self::Bvh => "bvhcnt",
            Self::Km => "kmcnt",
            Self::X => "xcnt",
            Self::VaVdst => DepCtr::VA_VDST.name,
            Self::VmVsrc => DepCtr::VM_VSRC.name,
            Self::Async => "asynccnt",
            Self::Tensor => "tensorcnt",
        }
    }

    /// The highest count that it holds, so a wait for that count never stalls. It is 0 if there is no such counter.
    pub fn max(self, subtarget: &Subtarget) -> u32 {
        (1 << self.width(subtarget)) - 1
    }

    pub(super) fn width(self, subtarget: &Subtarget) -> u32 {
        let isa = subtarget.isa();
        match (self, isa.major) {
            (Self::Load, ..=8) | (Self::Ds, ..=9) => 4,
            (Self::Load | Self::Ds, _) | (Self::Store, 10..) | (Self::Sample, 12..) => 6,
            (Self::Exp, _) | (Self::Bvh, 12..) => 3,
            (Self::Km, 12..) => 5,
            (Self::X | Self::Async | Self::Tensor, 12) if isa.minor == 5 => 6,
            (Self::VaVdst, _) => DepCtr::VA_VDST.width,
            (Self::VmVsrc, _) => DepCtr::VM_VSRC.width,
            _ => 0,
        }
    }

    /// The gfx12 instruction that waits on this counter.
    pub fn wait_opcode(self) -> Opcode {
        match self {
            Self::Load => op::S_WAIT_LOADCNT,
            Self::Ds => op::S_WAIT_DSCNT,
            Self::Exp => op::S_WAIT_EXPCNT,
            Self::Store => op::S_WAIT_STORECNT,
            Self::Sample => op::S_WAIT_SAMPLECNT,
            Self::Bvh => op::S_WAIT_BVHCNT,
            Self::Km => op::S_WAIT_KMCNT,
            Self::X => op::S_WAIT_XCNT,
            Self::VaVdst | Self::VmVsrc => op::S_WAITCNT_DEPCTR,
            Self::Async => op::S_WAIT_ASYNCCNT,
            Self::Tensor => op::S_WAIT_TENSORCNT,
        }
    }
}
