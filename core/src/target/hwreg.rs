//! The immediate of `S_GETREG` and `S_SETREG`: some bits of a hardware register.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hwreg {
    pub id: u32,
    /// The lowest bit, and how many there are.
    pub offset: u32,
    pub size: u32,
}

impl Hwreg {
    pub const MODE: u32 = 1;
    pub const STATUS: u32 = 2;
    /// Up to gfx11.
    pub const TRAPSTS: u32 = 3;
    /// This and the two after it are those of gfx12.
    pub const STATE_PRIV: u32 = 4;
    pub const EXCP_FLAG_PRIV: u32 = 17;
    pub const EXCP_FLAG_USER: u32 = 18;
    pub const FLAT_SCR_LO: u32 = 20;
    pub const FLAT_SCR_HI: u32 = 21;
    /// From gfx12 on.
    pub const SCHED_MODE: u32 = 26;

    pub fn decode(immediate: i64) -> Self {
        let field = |shift: u32, width: u32| (immediate >> shift) as u32 & ((1 << width) - 1);
        Self { id: field(0, 6), offset: field(6, 5), size: field(11, 5) + 1 }
    }

    pub fn encode(self) -> i64 {
        (self.id | self.offset << 6 | (self.size - 1) << 11).into()
    }
}
