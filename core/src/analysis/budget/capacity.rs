//! How many waves fit on a GPU, given the registers and the LDS that each needs.
//!
//! Waves are counted for each SIMD. A "unit" is what the waves of a work-group share: a CU, or a WGP in WGP mode.

use crate::target::{Feature, Generation, Subtarget};

/// A minimum and a maximum, both included.
pub type Bounds = (u32, u32);

/// The SGPRs of each wave that go to the trap handler.
const TRAP_SGPRS: u32 = 16;
/// Some gfx8 parts must allocate exactly this many SGPRs.
pub(super) const INIT_BUG_SGPRS: u32 = 96;

#[derive(Clone, Debug)]
pub struct Capacity {
    pub wave_size: u32,
    pub max_waves: u32,
    /// VGPRs are allocated in blocks of this many.
    pub vgpr_granule: u32,
    /// How many vector registers a wave can have, the AGPRs of a unified file included.
    pub addressable_vgprs: u32,
    /// How many of those can be VGPRs.
    pub addressable_arch_vgprs: u32,
    pub addressable_sgprs: u32,
    total_vgprs: u32,
    generation: Generation,
    major: u8,
    trap_sgprs: u32,
    simds: u32,
    barriers: u32,
    lds_bytes: u32,
}

impl Capacity {
    /// `dynamic_vgprs` is the block size in dynamic VGPR mode, and otherwise 0.
    pub fn new(subtarget: &Subtarget, dynamic_vgprs: u32) -> Self {
        let has = |feature| subtarget.has(feature);
        let (unified, major) = (has(Feature::Gfx90aInsts), subtarget.isa().major);
        let rdna = subtarget.generation() >= Generation::Gfx10;
        let wgp = rdna && !has(Feature::Cumode);
        let addressable_arch_vgprs = if unified { 256 } else { subtarget.addressable_vgprs() };
        let (vgpr_granule, addressable_vgprs) = match dynamic_vgprs {
            block @ 1.. if !unified => (block, 8 * block),
            _ => (subtarget.vgpr_granule(), subtarget.addressable_vgprs()),
        };
        let lds_sizes = [
            (Feature::Addressablelocalmemorysize327680, 327_680),
            (Feature::Addressablelocalmemorysize163840, 163_840),
            (Feature::Addressablelocalmemorysize65536, 65_536),
        ];
        let lds_bytes = lds_sizes.into_iter().find(|(feature, _)| has(*feature)).map_or(32_768, |(_, bytes)| bytes);
        Self {
            wave_size: subtarget.wave_size(),
            max_waves: subtarget.max_waves(),
            vgpr_granule,
            addressable_vgprs,
            addressable_arch_vgprs,
            addressable_sgprs: match major {
                _ if has(Feature::SgprInitBug) => INIT_BUG_SGPRS,
                10.. => 106,
                8.. => 102,
                _ => 104,
            },
            total_vgprs: subtarget.total_vgprs(),
            generation: subtarget.generation(),
            major,
            trap_sgprs: if has(Feature::TrapHandler) { TRAP_SGPRS } else { 0 },
            simds: if rdna && !wgp && !has(Feature::Gfx1250Insts) { 2 } else { 4 },
            barriers: if wgp { 32 } else { 16 },
            lds_bytes: if wgp { 2 * lds_bytes } else { lds_bytes },
        }
    }

    pub fn waves_with_sgprs(&self, sgprs: u32) -> u32 {
        let steps: &[u32] = match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => &[48, 56, 64, 72, 80],
            Generation::Gfx8 | Generation::Gfx9 => &[80, 88, 100],
            _ => return self.max_waves,
        };
        10 - steps.iter().filter(|&&step| sgprs > step).count() as u32
    }

    pub fn waves_with_vgprs(&self, vgprs: u32) -> u32 {
        if vgprs < self.vgpr_granule {
            return self.max_waves;
        }
        (self.total_vgprs / self.vgpr_granule / vgprs.div_ceil(self.vgpr_granule)).clamp(1, self.max_waves)
    }

    /// A wave's share of the SGPR file, before gfx10.
    fn sgpr_share(&self, waves: u32) -> u32 {
        let (total, granule) = if self.major >= 8 { (800, 16) } else { (512, 8) };
        (total / waves.max(1)).saturating_sub(self.trap_sgprs) / granule * granule
    }

    /// The most SGPRs that allow `waves`. Unless `addressable`, that counts `$vcc` and its like too.
    pub fn max_sgprs_at(&self, waves: u32, addressable: bool) -> u32 {
        match (self.major, addressable) {
            (10.., true) => self.addressable_sgprs,
            (10.., false) => 108,
            (8.., false) => self.sgpr_share(waves).min(112),
            _ => self.sgpr_share(waves).min(self.addressable_sgprs),
        }
    }

    /// The fewest SGPRs that rule out more than `waves`.
    pub(super) fn min_sgprs_at(&self, waves: u32) -> u32 {
        if self.major >= 10 || waves >= self.max_waves {
            return 0;
        }
        (self.sgpr_share(waves + 1) + 1).min(self.addressable_sgprs)
    }

    fn vgpr_share(&self, waves: u32) -> u32 {
        self.total_vgprs / waves.max(1) / self.vgpr_granule * self.vgpr_granule
    }

    /// The most vector registers that allow `waves`.
    pub fn max_vgprs_at(&self, waves: u32) -> u32 {
        self.vgpr_share(waves).min(self.addressable_vgprs)
    }

    /// The fewest vector registers that rule out more than `waves`.
    pub(super) fn min_vgprs_at(&self, waves: u32) -> u32 {
        let waves = waves.max(self.waves_with_vgprs(self.addressable_vgprs));
        if waves >= self.max_waves || self.vgpr_share(waves) == self.vgpr_share(self.max_waves) {
            return 0;
        }
        (1 + self.vgpr_share(waves + 1).min(self.vgpr_share(waves) - self.vgpr_granule)).min(self.addressable_vgprs)
    }

    /// The waves that each SIMD must hold for one work-group of this size to run at all.
    pub(super) fn waves_for_group(&self, size: u32) -> u32 {
        size.div_ceil(self.wave_size).div_ceil(self.simds)
    }

    /// The occupancy that work-groups within these sizes reach, when each takes `lds_bytes`.
    pub(super) fn occupancy(&self, (smallest, largest): Bounds, lds_bytes: u32) -> Bounds {
        let groups_by_lds = self.lds_bytes / lds_bytes.max(1);
        if groups_by_lds == 0 {
            return (1, 1);
        }
        let slots = self.max_waves * self.simds;
        // A group of one wave needs no barrier.
        let groups_of =
            |waves: u32| (slots / waves).min(if waves == 1 { slots } else { self.barriers }).min(groups_by_lds);
        let [small, large] = [smallest, largest].map(|size| size.div_ceil(self.wave_size));
        let (most_groups, fewest_groups) = (groups_of(small), groups_of(large).max(1));
        let (mut low, mut high) = (large * fewest_groups, small * most_groups);
        if low >= high {
            (low, high) = (high, low);
        } else {
            // A size in between may fit the same number of groups and so be worse, or better, than either end.
            let worst_waves = slots.div_ceil(fewest_groups + 1);
            low -= fewest_groups * large.saturating_sub(worst_waves).min(large - small);
            high += most_groups * ((slots - high) / most_groups).min(large - small);
        }
        ((low / self.simds).clamp(1, self.max_waves), high.div_ceil(self.simds).clamp(1, self.max_waves))
    }
}
