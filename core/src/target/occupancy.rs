//! How many waves fit on one SIMD, given the VGPRs that each needs.

use super::{Feature, Generation, Subtarget};

impl Subtarget {
    pub fn max_waves(&self) -> u32 {
        match self.generation() {
            _ if self.has(Feature::Gfx90aInsts) => 8,
            generation if generation < Generation::Gfx10 => 10,
            _ if self.has(Feature::Gfx103Insts) => 16,
            _ => 20,
        }
    }

    /// The VGPRs that the waves of one SIMD share. From gfx90a on, its AGPRs count too.
    pub fn total_vgprs(&self) -> u32 {
        match self.generation() {
            _ if self.has(Feature::Gfx90aInsts) => 512,
            generation if generation < Generation::Gfx10 => 256,
            _ if self.has(Feature::Allocate15xvgprs) => self.doubled_in_wave32(768),
            _ => self.doubled_in_wave32(512),
        }
    }

    /// A wave is given VGPRs in blocks of this many.
    pub fn vgpr_granule(&self) -> u32 {
        if self.has(Feature::Gfx90aInsts) {
            8
        } else if self.has(Feature::Allocate15xvgprs) {
            self.doubled_in_wave32(12)
        } else {
            self.doubled_in_wave32(if self.has(Feature::Gfx103Insts) { 8 } else { 4 })
        }
    }

    /// The VGPRs that one wave can name, with the AGPRs where they share a file.
    pub fn addressable_vgprs(&self) -> u32 {
        if self.has(Feature::Gfx90aInsts) {
            512
        } else if self.has(Feature::AddressableVgprs1024) {
            self.doubled_in_wave32(512)
        } else {
            256
        }
    }

    pub fn waves_with_vgprs(&self, vgprs: u32) -> u32 {
        let granule = self.vgpr_granule();
        (self.total_vgprs() / granule / vgprs.div_ceil(granule).max(1)).clamp(1, self.max_waves())
    }

    fn doubled_in_wave32(&self, count: u32) -> u32 {
        if self.has(Feature::Wavefrontsize32) { 2 * count } else { count }
    }
}
