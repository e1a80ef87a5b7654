//! The hardware's counters of operations in flight.

use super::{Generation, Opcode, Subtarget, op};

/// A counter, under its gfx12 name. Before gfx12 `Load` is vmcnt, `Ds` is lgkmcnt and `Store` is vscnt.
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
}

impl Counter {
    pub const COUNT: usize = 8;

    /// In LLVM's order, which is also that of `as usize`.
    pub const ALL: [Self; Self::COUNT] =
        [Self::Load, Self::Ds, Self::Exp, Self::Store, Self::Sample, Self::Bvh, Self::Km, Self::X];

    /// The counters that a wait can name on this subtarget.
    pub fn all_on(subtarget: &Subtarget) -> impl Iterator<Item = Self> + '_ {
        Self::ALL.into_iter().filter(|counter| counter.exists(subtarget))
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
            (Self::X, 12) if isa.minor == 5 => 6,
            _ => 0,
        }
    }

    /// The gfx12 instruction that waits on this counter alone.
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
        }
    }
}
