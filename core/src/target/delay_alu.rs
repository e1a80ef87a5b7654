//! The immediate of `S_DELAY_ALU`, which tells the hardware what the next instructions depend on.
//!
//! It names up to two dependences. The first is that of the next instruction, and the second that of an instruction
//! up to five further on.

const DEPENDENCES: &[&str] = &[
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DelayField {
    pub name: &'static str,
    pub shift: u32,
    pub width: u32,
    /// As assembly names them, from 0 up.
    pub values: &'static [&'static str],
}

impl DelayField {
    pub const FIRST: Self = Self { name: "instid0", shift: 0, width: 4, values: DEPENDENCES };
    /// How many instructions after the first the second dependence applies.
    pub const SKIP: Self = Self { name: "instskip", shift: 4, width: 3, values: SKIPS };
    pub const SECOND: Self = Self { name: "instid1", shift: 7, width: 4, values: DEPENDENCES };
    pub const ALL: [Self; 3] = [Self::FIRST, Self::SKIP, Self::SECOND];

    pub fn get(self, immediate: i64) -> i64 {
        immediate >> self.shift & ((1 << self.width) - 1)
    }
}

/// One dependence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    /// On the VALU instruction this far back, not counting transcendental ones. The last is 1.
    Valu(u8),
    /// On the transcendental instruction this far back.
    Trans(u8),
    /// On a scalar result that takes this many more cycles.
    Salu(u8),
}

impl Delay {
    pub const MAX_VALU: u8 = 4;
    pub const MAX_TRANS: u8 = 3;
    pub const MAX_SALU: u8 = 3;

    /// Its value in [`DelayField::FIRST`] or [`DelayField::SECOND`].
    pub fn code(self) -> i64 {
        i64::from(match self {
            Self::Valu(distance) => distance,
            Self::Trans(distance) => 4 + distance,
            Self::Salu(cycles) => 8 + cycles,
        })
    }

    pub fn name(self) -> &'static str {
        DEPENDENCES[self.code() as usize]
    }
}
