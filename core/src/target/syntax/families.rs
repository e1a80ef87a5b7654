//! Families: coarse groups of GPUs, by which the GPU of a text is guessed from its mnemonics.

use crate::target::{Feature, Generation, Subtarget};

bitflags::bitflags! {
    /// Groups of GPUs with one set of mnemonics.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Families: u8 {
        /// With gfx7.
        const GFX6 = 1;
        const GFX8 = 1 << 1;
        const GFX9 = 1 << 2;
        const GFX10 = 1 << 3;
        const GFX11 = 1 << 4;
        const GFX12 = 1 << 5;
        const GFX1250 = 1 << 6;
    }
}

impl Families {
    pub fn of(subtarget: &Subtarget) -> Self {
        match subtarget.generation() {
            Generation::Gfx6 | Generation::Gfx7 => Self::GFX6,
            Generation::Gfx8 => Self::GFX8,
            Generation::Gfx9 => Self::GFX9,
            Generation::Gfx10 => Self::GFX10,
            Generation::Gfx11 => Self::GFX11,
            Generation::Gfx12 if subtarget.has(Feature::Gfx1250Insts) => Self::GFX1250,
            Generation::Gfx12 => Self::GFX12,
        }
    }
}
