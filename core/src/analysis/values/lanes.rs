//! Lane masks, as Boolean functions of a few conditions that are not known, such as the result of a `v_cmp`.
//!
//! A function is a truth table: bit `n` is about the lanes in which the conditions are as the bits of `n`. Condition 0
//! is "the lane was on at the function's entry".

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// For each condition, the rows in which it holds.
const CONDITIONS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(usize);

impl Condition {
    /// All but that of the entry, which keeps its meaning.
    pub fn reusable() -> impl Iterator<Item = Self> {
        (1..CONDITIONS.len()).map(Self)
    }

    /// The table with the condition negated.
    fn flip(self, table: u64) -> u64 {
        let (holds, distance) = (CONDITIONS[self.0], 1 << self.0);
        (table & holds) >> distance | (table & !holds) << distance
    }
}

/// The lanes that are sure to be in a mask, and those that may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    sure: u64,
    possible: u64,
}

impl Lanes {
    pub const NONE: Self = Self::exactly(0);
    pub const ALL: Self = Self::exactly(u64::MAX);
    pub const ENTRY: Self = Self::exactly(CONDITIONS[0]);
    pub const UNKNOWN: Self = Self { sure: 0, possible: u64::MAX };

    const fn exactly(table: u64) -> Self {
        Self { sure: table, possible: table }
    }

    pub fn is_exact(self) -> bool {
        self.sure == self.possible
    }

    pub fn is_empty(self) -> bool {
        self.possible == 0
    }

    /// Whether it is sure to hold each lane of `other`.
    pub fn includes(self, other: Self) -> bool {
        other.possible & !self.sure == 0
    }

    /// Whether every mask that `other` describes fits this description too.
    pub fn covers(self, other: Self) -> bool {
        self.join(other) == self
    }

    pub fn join(self, other: Self) -> Self {
        Self { sure: self.sure & other.sure, possible: self.possible | other.possible }
    }

    /// The lanes that may be in it.
    pub fn at_most(self) -> Self {
        Self::exactly(self.possible)
    }

    pub fn depends_on(self, condition: Condition) -> bool {
        self.without(condition) != self
    }

    /// What is still known when a condition loses its meaning.
    pub fn without(self, condition: Condition) -> Self {
        self.join(Self { sure: condition.flip(self.sure), possible: condition.flip(self.possible) })
    }

    /// Gives a condition that nothing depends on the meaning "the lane is in this mask".
    pub fn named(self, condition: Condition) -> Self {
        Self::exactly(self.sure | (self.possible & CONDITIONS[condition.0]))
    }
}

impl Not for Lanes {
    type Output = Self;

    fn not(self) -> Self {
        Self { sure: !self.possible, possible: !self.sure }
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { sure: self.sure & other.sure, possible: self.possible & other.possible }
    }
}

impl BitOr for Lanes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl BitXor for Lanes {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        (self & !other) | (!self & other)
    }
}
