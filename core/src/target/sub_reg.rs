//! Sub-register indices.

use std::fmt;
use std::num::NonZeroU16;

include!(concat!(env!("OUT_DIR"), "/sub_registers.rs"));

/// A bit for each 16-bit part of a register, as in LLVM: `sub0` is `0b11`, and its *high* half is the low bit.
pub type LaneMask = u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubReg(NonZeroU16);

impl SubReg {
    pub fn named(name: &str) -> Option<Self> {
        Self::from_id(NAMES.find(name)? as u32 + 1)
    }

    /// The index with this number in LLVM 22, where 0 means none.
    pub fn from_id(id: u32) -> Option<Self> {
        NonZeroU16::new(id.try_into().ok()?).filter(|id| usize::from(id.get()) <= INDICES.len()).map(Self)
    }

    /// The index that selects `bits` bits from bit `offset` on.
    pub fn at(offset: u32, bits: u32) -> Option<Self> {
        let position = INDICES.iter().position(|index| (index.0.into(), index.1.into()) == (offset, bits))?;
        Self::from_id(position as u32 + 1)
    }

    pub fn id(self) -> u32 {
        self.0.get().into()
    }

    fn position(self) -> usize {
        usize::from(self.0.get()) - 1
    }

    pub fn name(self) -> &'static str {
        NAMES.get(self.position())
    }

    /// In bits.
    pub fn offset(self) -> u32 {
        INDICES[self.position()].0.into()
    }

    pub fn bits(self) -> u32 {
        INDICES[self.position()].1.into()
    }

    pub fn lanes(self) -> LaneMask {
        INDICES[self.position()].2
    }
}

impl fmt::Debug for SubReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
