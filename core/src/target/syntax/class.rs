//! Which registers and constants a slot takes.

use std::sync::OnceLock;

use super::{Dialect, Dialects};

include!(concat!(env!("OUT_DIR"), "/operand_classes.rs"));

/// The operands of one kind fit the same slots. Each operand is of exactly one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One or more VGPRs, from an even one below 128.
    Vgpr,
    OddVgpr,
    /// From an even one at 128 or above.
    HighVgpr,
    /// `v0.l` to `v127.h`.
    Half,
    HighHalf,
    Agpr,
    OddAgpr,
    Sgpr,
    Ttmp,

    /// 0 to 64.
    Small,
    Byte,
    Unsigned16,
    Unsigned32,
    /// -16 to -1.
    SmallNegative,
    Negative16,
    Negative32,
    /// -16 to -1, written as an unsigned number of that many bits.
    SmallNegative16,
    SmallNegative32,
    /// An integer that holds the bits of an inline real, such as 1.0.
    InlineF16Bits,
    InlineBf16Bits,
    InlineF32Bits,
    InlineF64Bits,
    Wide,

    InlineReal,
    /// A real that becomes an inline one when it is rounded to that type.
    InlineAsF32,
    InlineAsF16,
    /// 1/(2 pi), to the precision of an `f32`.
    Inv2Pi,
    /// Another real, by the narrowest type in whose range it is.
    RealF16,
    RealF32,
    RealF64,

    /// An expression whose value the linker supplies.
    Symbol,
    Off,

    Vcc,
    VccLo,
    VccHi,
    Exec,
    ExecLo,
    ExecHi,
    M0,
    Null,
    FlatScratch,
    FlatScratchHalf,
    XnackMask,
    XnackMaskHalf,
    /// `tba` and `tma`.
    TrapAddress,
    TrapAddressHalf,
    Scc,
    /// `vccz` and `execz`.
    IsZero,
    /// The bases and limits of the shared and private segments.
    Aperture,
    ExitingWave,
    LdsDirect,
    ScratchBaseLo,
    ScratchBaseHi,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// A bit for each count of numbered registers.
    widths: u64,
    kinds: u64,
}

struct Row {
    number: u8,
    dialects: u8,
    class: Class,
}

impl Class {
    /// Every class as one dialect has it, by its number.
    pub fn all_in(dialect: Dialect) -> &'static [Self] {
        static BY_DIALECT: [OnceLock<Vec<Class>>; u64::BITS as usize] = [const { OnceLock::new() }; _];
        BY_DIALECT[dialect.index()].get_or_init(|| {
            let mut classes = vec![Self::default(); ROWS.last().map_or(0, |row| usize::from(row.number) + 1)];
            for row in ROWS.iter().filter(|row| Dialects::numbered(row.dialects.into()).contains(dialect)) {
                classes[usize::from(row.number)] = row.class;
            }
            classes
        })
    }

    #[inline]
    pub fn has(self, kind: Kind) -> bool {
        self.kinds >> kind as u64 & 1 != 0
    }

    /// Whether it takes that many numbered registers.
    #[inline]
    pub fn has_width(self, dwords: u32) -> bool {
        self.widths >> dwords & 1 != 0
    }

    pub fn widths(self) -> impl Iterator<Item = u32> {
        (0..u64::BITS).filter(move |&dwords| self.has_width(dwords))
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { widths: self.widths | other.widths, kinds: self.kinds | other.kinds }
    }
}
