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
    /// Scalar ALU instructions that have yet to write an SGPR.
    pub const SA_SDST: Self = Self { name: "sa_sdst", shift: 0, width: 1 };
    /// Vector ALU instructions that have yet to write an SGPR.
    pub const VA_SDST: Self = Self { name: "va_sdst", shift: 9, width: 3 };
    /// Vector ALU instructions that have yet to write `$vcc`.
    pub const VA_VCC: Self = Self { name: "va_vcc", shift: 1, width: 1 };
    const HOLD_CNT: Self = Self { name: "hold_cnt", shift: 7, width: 1 };

    /// The fields that a subtarget has, in the order in which assembly lists them.
    pub fn all_on(subtarget: &Subtarget) -> impl Iterator<Item = Self> {
        let hold = subtarget.has(Feature::Gfx10BEncoding).then_some(Self::HOLD_CNT);
        hold.into_iter().chain([
            Self::SA_SDST,
            Self::VA_VDST,
            Self::VA_SDST,
            Self { name: "va_ssrc", shift: 8, width: 1 },
            Self::VA_VCC,
            Self::VM_VSRC,
        ])
    }

    /// The immediate that waits for nothing.
    pub fn idle(subtarget: &Subtarget) -> i64 {
        Self::all_on(subtarget).fold(0, |immediate, field| field.set(immediate, field.max()))
    }

    /// The immediate that waits until each of `fields` is zero, and for nothing else.
    pub fn draining(fields: &[Self], subtarget: &Subtarget) -> i64 {
        fields.iter().fold(Self::idle(subtarget), |immediate, field| field.set(immediate, 0))
    }

    /// The immediate that waits for all that `first` and `second` wait for.
    pub fn combined(first: i64, second: i64, subtarget: &Subtarget) -> i64 {
        Self::all_on(subtarget).fold(0, |both, field| field.set(both, field.get(first).min(field.get(second))))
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
