//! The immediate of `S_WAITCNT_DEPCTR` (`s_wait_alu`), which waits on dependences within the ALUs.

use super::{Feature, Subtarget};

/// One field of the immediate. At its maximum it waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DepCtr {
    pub name: &'static str,
    pub shift: u32,
    pub width: u32,
}

impl DepCtr {
    /// Vector ALU instructions that have yet to write a VGPR.
    pub const VA_VDST: Self = Self { name: "va_vdst", shift: 12, width: 4 };
    /// Vector memory instructions that have yet to read their VGPRs.
    pub const VM_VSRC: Self = Self { name: "vm_vsrc", shift: 2, width: 3 };
    const HOLD_CNT: Self = Self { name: "hold_cnt", shift: 7, width: 1 };

    /// The fields that a subtarget has, in the order in which assembly lists them.
    pub fn all_on(subtarget: &Subtarget) -> impl Iterator<Item = Self> {
        let hold = subtarget.has(Feature::Gfx10BEncoding).then_some(Self::HOLD_CNT);
        hold.into_iter().chain([
            Self { name: "sa_sdst", shift: 0, width: 1 },
            Self::VA_VDST,
            Self { name: "va_sdst", shift: 9, width: 3 },
            Self { name: "va_ssrc", shift: 8, width: 1 },
            Self { name: "va_vcc", shift: 1, width: 1 },
            Self::VM_VSRC,
        ])
    }

    /// The immediate that waits for nothing.
    pub fn idle(subtarget: &Subtarget) -> i64 {
        Self::all_on(subtarget).fold(0, |immediate, field| field.set(immediate, field.max()))
    }

    pub fn max(self) -> u32 {
        (1 << self.width) - 1
    }

    pub fn get(self, immediate: i64) -> u32 {
        (immediate >> self.shift) as u32 & self.max()
    }

    /// `immediate` with this field replaced.
    pub fn set(self, immediate: i64, count: u32) -> i64 {
        immediate & !i64::from(self.max() << self.shift) | i64::from((count & self.max()) << self.shift)
    }
}
