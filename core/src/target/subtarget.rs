//! The machine that one function is compiled for: a GPU, an operating system and a string of features.

use super::feature::Features;
use super::{Feature, Generation, Gpu, Isa, PhysReg};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Os {
    #[default]
    Unknown,
    Hsa,
    Pal,
    Mesa,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subtarget {
    gpu: Gpu,
    os: Os,
    generation: Generation,
    pub(super) features: Features,
    wave32: bool,
    xnack: bool,
}

/// Newest first.
const GENERATIONS: [(Feature, Generation); 7] = [
    (Feature::Gfx12, Generation::Gfx12),
    (Feature::Gfx11, Generation::Gfx11),
    (Feature::Gfx10, Generation::Gfx10),
    (Feature::Gfx9, Generation::Gfx9),
    (Feature::VolcanicIslands, Generation::Gfx8),
    (Feature::SeaIslands, Generation::Gfx7),
    (Feature::SouthernIslands, Generation::Gfx6),
];

impl Subtarget {
    /// Also returns the entries of `features` that name no feature; like llc, it ignores them.
    ///
    /// `features` is read as a `target-features` attribute: case counts, and a name with no sign is switched off. Pass
    /// the value of `-mattr` through [`Self::features_of_mattr`] first.
    pub fn new(gpu: Option<Gpu>, os: Os, features: &str) -> (Self, Vec<String>) {
        let default = if os == Os::Hsa { "generic-hsa" } else { "generic" };
        let gpu = gpu.or_else(|| Gpu::named(default)).expect("the table has the default processors");
        let entries = || features.split(',').filter(|entry| !entry.is_empty());

        let mut set = gpu.features();
        for entry in defaults(os, features) {
            set.apply(entry);
        }
        let unknown = entries().filter(|entry| !set.apply(entry)).map(str::to_owned).collect();

        let named = GENERATIONS.into_iter().find(|(feature, _)| set.has(*feature)).map(|(_, generation)| generation);
        let generation = named.unwrap_or(if os == Os::Hsa { Generation::Gfx7 } else { Generation::Gfx6 });
        let mut wave32 = set.has(Feature::Wavefrontsize32) && !set.has(Feature::Wavefrontsize64);
        if named.is_some() && !set.has(Feature::Wavefrontsize32) && !set.has(Feature::Wavefrontsize64) {
            // LLVM sets the feature on any generation, but only goes by it from gfx10 on.
            set.set(Feature::Wavefrontsize32, true);
            wave32 = generation >= Generation::Gfx10;
        }
        if !features.contains("flat-for-global") {
            // Flat instructions came with gfx7, and from gfx8 on buffer instructions cannot take a 64-bit address.
            let wanted = set.has(Feature::FlatForGlobal) || generation >= Generation::Gfx8;
            set.set(Feature::FlatForGlobal, wanted && generation >= Generation::Gfx7);
        }
        let xnack = set.has(Feature::XnackSupport)
            && entries().rfind(|entry| matches!(*entry, "+xnack" | "-xnack")) != Some("-xnack");
        (Self { gpu, os, generation, features: set, wave32, xnack }, unknown)
    }

    /// The feature string that llc makes of `-mattr`: in lower case, and with `+` where there is no sign.
    pub fn features_of_mattr(mattr: &str) -> String {
        let signed = |entry: &str| format!("{}{entry}", if entry.starts_with(['+', '-']) { "" } else { "+" });
        let entries: Vec<_> = mattr.split(',').filter(|entry| !entry.is_empty()).map(signed).collect();
        entries.join(",").to_ascii_lowercase()
    }

    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    pub fn os(&self) -> Os {
        self.os
    }

    pub fn generation(&self) -> Generation {
        self.generation
    }

    pub fn isa(&self) -> Isa {
        self.gpu.isa()
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    pub fn is_wave32(&self) -> bool {
        self.wave32
    }

    pub fn wave_size(&self) -> u32 {
        if self.is_wave32() { 32 } else { 64 }
    }

    /// The part of `$exec` that a wave uses.
    pub fn exec(&self) -> PhysReg {
        if self.wave32 { PhysReg::EXEC_LO } else { PhysReg::EXEC }
    }

    /// The part of `$vcc` that a wave uses.
    pub fn vcc(&self) -> PhysReg {
        if self.wave32 { PhysReg::VCC_LO } else { PhysReg::VCC }
    }

    /// Whether a memory instruction may be replayed after a page fault: the GPU can, and `-xnack` does not forbid it.
    pub fn xnack_enabled(&self) -> bool {
        self.xnack
    }

    /// LLVM's number for the rules that give operands their register classes.
    pub(super) fn hardware_mode(&self) -> usize {
        let wave32 = self.has(Feature::Wavefrontsize32) && !self.has(Feature::Wavefrontsize64);
        match (self.has(Feature::VgprAlign2), self.has(Feature::MaiInsts), wave32) {
            (true, true, _) => 1,
            (true, false, true) => 2,
            (true, false, false) => 3,
            (false, _, true) => 4,
            (false, _, false) => 0,
        }
    }
}

/// The entries that LLVM puts before the user's.
fn defaults(os: Os, features: &str) -> Vec<&'static str> {
    let mut entries = vec!["+promote-alloca", "+load-store-opt", "+enable-ds128", "+enable-prt-strict-null"];
    if os == Os::Hsa {
        entries.extend(["+flat-for-global", "+unaligned-access-mode", "+trap-handler"]);
    }
    // Asking for one wave size drops the GPU's own.
    let features = features.to_ascii_lowercase();
    if features.contains("+wavefrontsize") {
        let sizes = ["-wavefrontsize16", "-wavefrontsize32", "-wavefrontsize64"];
        entries.extend(sizes.into_iter().filter(|size| !features.contains(&size[1..])));
    }
    entries
}
