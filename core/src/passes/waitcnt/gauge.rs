//! The counts that the pass tracks, and a wait on them.

use std::ops::Index;

use crate::target::{Counter, DepCtr, Subtarget, Wait};

/// A hardware counter, or one of the two dependency counts that gfx12's expert scheduling mode leaves to software.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gauge {
    Counter(Counter),
    /// `va_vdst`: VALU instructions that have not written their result.
    ValuResults,
    /// `vm_vsrc`: memory instructions that have not read their VGPRs.
    MemorySources,
}

impl Gauge {
    pub const LOAD: Self = Self::Counter(Counter::Load);
    pub const DS: Self = Self::Counter(Counter::Ds);
    pub const EXP: Self = Self::Counter(Counter::Exp);
    pub const STORE: Self = Self::Counter(Counter::Store);
    pub const SAMPLE: Self = Self::Counter(Counter::Sample);
    pub const BVH: Self = Self::Counter(Counter::Bvh);
    pub const KM: Self = Self::Counter(Counter::Km);
    pub const X: Self = Self::Counter(Counter::X);

    pub const COUNT: usize = Counter::COUNT + 2;
    pub const ALL: [Self; Self::COUNT] = [
        Self::LOAD,
        Self::DS,
        Self::EXP,
        Self::STORE,
        Self::SAMPLE,
        Self::BVH,
        Self::KM,
        Self::X,
        Self::ValuResults,
        Self::MemorySources,
    ];
    /// Those that count vector memory operations with a result.
    pub const VECTOR_LOADS: [Self; 3] = [Self::LOAD, Self::SAMPLE, Self::BVH];

    pub const fn index(self) -> usize {
        match self {
            Self::Counter(counter) => counter as usize,
            Self::ValuResults => Counter::COUNT,
            Self::MemorySources => Counter::COUNT + 1,
        }
    }

    /// The set of this gauge alone.
    pub const fn bit(self) -> GaugeSet {
        1 << self.index()
    }

    pub fn name(self, subtarget: &Subtarget) -> &'static str {
        match self {
            Self::Counter(counter) => counter.name(subtarget),
            Self::ValuResults => DepCtr::VA_VDST.name,
            Self::MemorySources => DepCtr::VM_VSRC.name,
        }
    }

    /// The highest count that a wait can name. It means "no wait".
    pub fn max(self, subtarget: &Subtarget) -> u32 {
        match self {
            Self::Counter(counter) => counter.max(subtarget),
            Self::ValuResults => DepCtr::VA_VDST.max(),
            Self::MemorySources => DepCtr::VM_VSRC.max(),
        }
    }
}

pub type GaugeSet = u16;

/// For each gauge, the count that it must fall to. Indexing gives [`Counts::ANY`] for one that is not waited on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts([u32; Gauge::COUNT]);

impl Counts {
    pub const ANY: u32 = u32::MAX;
    pub const NONE: Self = Self([Self::ANY; Gauge::COUNT]);

    pub fn on(gauge: Gauge, count: u32) -> Self {
        let mut counts = Self::NONE;
        counts.require(gauge, count);
        counts
    }

    pub fn has(&self, gauge: Gauge) -> bool {
        self[gauge] != Self::ANY
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(Self::ANY, |all, count| all & count) == Self::ANY
    }

    pub fn require(&mut self, gauge: Gauge, count: u32) {
        self.0[gauge.index()] = self[gauge].min(count);
    }

    pub fn release(&mut self, gauge: Gauge) {
        self.0[gauge.index()] = Self::ANY;
    }

    /// The weakest wait that satisfies both.
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    pub fn iter(self) -> impl Iterator<Item = (Gauge, u32)> {
        Gauge::ALL.into_iter().zip(self.0).filter(|&(_, count)| count != Self::ANY)
    }
}

impl Index<Gauge> for Counts {
    type Output = u32;

    fn index(&self, gauge: Gauge) -> &u32 {
        &self.0[gauge.index()]
    }
}

impl From<Wait> for Counts {
    fn from(wait: Wait) -> Self {
        let mut counts = Self::NONE;
        wait.iter().for_each(|(counter, count)| counts.require(Gauge::Counter(counter), count));
        counts
    }
}

impl From<Counts> for Wait {
    fn from(counts: Counts) -> Self {
        let mut wait = Self::NONE;
        for (gauge, count) in counts.iter() {
            if let Gauge::Counter(counter) = gauge {
                wait.require(counter, count);
            }
        }
        wait
    }
}
