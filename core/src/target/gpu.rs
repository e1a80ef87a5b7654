//! The processors that `-mcpu` can name.

use std::fmt;

use super::feature::Features;

include!(concat!(env!("OUT_DIR"), "/gpus.rs"));

/// A processor name. A code name (`fiji`) and its number (`gfx803`) are different values with the same facts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gpu(u8);

/// The version of the instruction set: 9.0.10 for gfx90a.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Isa {
    pub major: u8,
    pub minor: u8,
    pub stepping: u8,
}

/// gfx1250 is of `Gfx12`; ask for `Feature::Gfx1250Insts` to tell it apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

struct Processor {
    name: &'static str,
    isa: Isa,
    features: Features,
}

impl Gpu {
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|gpu| gpu.name() == name)
    }

    /// Oldest first, code names and generic targets included.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..PROCESSORS.len() as u8).map(Self)
    }

    /// Its position in [`Self::all`].
    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    fn processor(self) -> &'static Processor {
        &PROCESSORS[self.index()]
    }

    pub fn name(self) -> &'static str {
        self.processor().name
    }

    pub fn isa(self) -> Isa {
        self.processor().isa
    }

    pub(super) fn features(self) -> Features {
        self.processor().features
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
