//! Dialects: the groups of GPUs and modes for which the assembler takes the same text.

use std::sync::LazyLock;

use super::Families;
use crate::target::{Feature, Generation, Gpu, Os, Subtarget};

include!(concat!(env!("OUT_DIR"), "/dialects.rs"));

/// The features of each column of `BY_MODE`. They mean nothing before gfx10, and true16 nothing before gfx11.
const MODE_FEATURES: [&str; MODES] = [
    "+wavefrontsize64,-real-true16",
    "+wavefrontsize32,-real-true16",
    "+wavefrontsize64,+real-true16",
    "+wavefrontsize32,+real-true16",
];
const MODES: usize = 4;
const WAVE32: usize = 1;
const TRUE16: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect(u8);

/// A subtarget for each dialect.
static SUBTARGETS: LazyLock<Vec<Subtarget>> = LazyLock::new(|| {
    let subtarget = |dialect: u8| {
        let speaker = |gpu| Some((gpu, modes_of(gpu).iter().position(|&own| own == dialect)?));
        let (gpu, mode) = Gpu::all().filter_map(speaker).min_by_key(|(gpu, _)| gpu.name().contains("generic"))?;
        Some(Subtarget::new(Some(gpu), Os::Unknown, MODE_FEATURES[mode]).0)
    };
    (0..=u8::MAX).map_while(subtarget).collect()
});

fn modes_of(gpu: Gpu) -> &'static [u8; MODES] {
    &BY_MODE[GPUS.find(gpu.name()).expect("each GPU has a dialect")]
}

fn mode_of(subtarget: &Subtarget) -> usize {
    WAVE32 * usize::from(subtarget.is_wave32()) + TRUE16 * usize::from(subtarget.has(Feature::RealTrue16))
}

impl Dialect {
    pub fn of(subtarget: &Subtarget) -> Self {
        Self(modes_of(subtarget.gpu())[mode_of(subtarget)])
    }

    /// The dialects of the same GPU in its other modes, the nearest first.
    pub fn other_modes(subtarget: &Subtarget) -> Vec<Self> {
        let (modes, own) = (modes_of(subtarget.gpu()), mode_of(subtarget));
        let mut others = Vec::new();
        for change in [TRUE16, WAVE32, TRUE16 | WAVE32] {
            let other = Self(modes[own ^ change]);
            if other.0 != modes[own] && !others.contains(&other) {
                others.push(other);
            }
        }
        others
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..SUBTARGETS.len() as u8).map(Self)
    }

    /// One of the subtargets that speak it.
    pub fn subtarget(self) -> &'static Subtarget {
        &SUBTARGETS[self.index()]
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of dialects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialects(u64);

impl Dialects {
    /// By its number in `dialect_sets.tsv`.
    pub(super) fn numbered(number: usize) -> Self {
        Self(SETS[number])
    }

    #[inline]
    pub fn contains(self, dialect: Dialect) -> bool {
        self.0 >> dialect.0 & 1 != 0
    }

    /// Those of `subtarget`'s generation come first, then the newer ones and the older ones by their distance.
    pub fn nearest(self, subtarget: &Subtarget) -> Vec<Dialect> {
        let mut dialects: Vec<_> = Dialect::all().filter(|&dialect| self.contains(dialect)).collect();
        dialects.sort_by_key(|dialect| {
            let other = dialect.subtarget();
            let distance = (other.generation() as u8).abs_diff(subtarget.generation() as u8);
            let is_wave64 = other.generation() >= Generation::Gfx10 && !other.is_wave32();
            let keeps_wave = subtarget.generation() >= Generation::Gfx10 && other.is_wave32() == subtarget.is_wave32();
            (distance, !keeps_wave, is_wave64, std::cmp::Reverse(other.isa()))
        });
        dialects
    }

    pub fn families(self) -> Families {
        static FAMILIES: LazyLock<Vec<Families>> = LazyLock::new(|| SUBTARGETS.iter().map(Families::of).collect());
        Dialect::all().filter(|&dialect| self.contains(dialect)).map(|dialect| FAMILIES[dialect.index()]).collect()
    }
}

impl FromIterator<Self> for Dialects {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}
