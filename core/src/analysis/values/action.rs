//! The few things that an instruction can do to the values that are followed.

use smallvec::{SmallVec, smallvec};

use super::number::{Arithmetic, Order};
use crate::ir::VirtReg;
use crate::target::{Bank, PhysReg};

/// A 32-bit register. A mask of 64 lanes goes by its lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(u32);

impl Slot {
    pub const SCC: Self = Self::of(PhysReg::SCC);
    pub const EXEC: Self = Self::of(PhysReg::EXEC);
    pub const VCC: Self = Self::of(PhysReg::VCC);
    pub const FIRST_VGPR: Self = Self(Bank::Vgpr.units().start as u32 / 2);
    /// Hold what an instruction works out on the way to its result. Each has room for a mask.
    pub const TEMPORARY: [Self; 2] = [Self(Self::REGISTERS), Self(Self::REGISTERS + 2)];
    /// The exec mask at an earlier instruction.
    pub const MARK: Self = Self(Self::REGISTERS + 4);
    const REGISTERS: u32 = PhysReg::UNIT_COUNT.next_multiple_of(4) as u32 / 2;

    pub const fn of(reg: PhysReg) -> Self {
        Self(reg.units().start as u32 / 2)
    }

    /// Each that a register has a part in.
    pub fn all_of(reg: PhysReg) -> impl Iterator<Item = Self> {
        (reg.units().start / 2..reg.units().end.div_ceil(2)).map(|index| Self(index.into()))
    }

    pub fn is_vector(self) -> bool {
        let physical = u32::from(Bank::Agpr.units().start / 2)..u32::from(Bank::Vgpr.units().end / 2);
        physical.contains(&self.0) || (self.is_virtual() && self.0 & Self::IS_VECTOR != 0)
    }

    /// The first of the aligned pair that it is in.
    pub fn lower(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn next(self) -> Self {
        self.plus(1)
    }

    pub fn plus(self, dwords: u32) -> Self {
        Self(self.0 + dwords)
    }
}

/// Those that only a [`Trace`](super::Trace) has. They do not fit in [`Slots`].
impl Slot {
    /// A virtual register's slot is made of these flags, its number above them, and one of its dwords below.
    const IS_VIRTUAL: u32 = 1 << 31;
    const IS_INCOMING: u32 = 1 << 6;
    const IS_VECTOR: u32 = 1 << 5;

    /// One more temporary.
    pub fn spare(number: u32) -> Self {
        Self::MARK.plus(2 * (1 + number))
    }

    pub fn of_virtual(reg: VirtReg, is_vector: bool) -> Self {
        Self(Self::IS_VIRTUAL | (reg.0 * 2 * Self::IS_INCOMING) | (u32::from(is_vector) * Self::IS_VECTOR))
    }

    /// Where predecessors leave the value of the `PHI` that defines this one.
    pub fn incoming(self) -> Self {
        Self(self.0 | Self::IS_INCOMING)
    }

    pub fn is_virtual(self) -> bool {
        self.0 & Self::IS_VIRTUAL != 0
    }

    /// The numbered register that it is.
    pub fn register(self) -> Option<PhysReg> {
        let within = |bank: Bank| PhysReg::new(bank, self.0.checked_sub(u32::from(bank.units().start / 2))?, 1);
        [Bank::Sgpr, Bank::Agpr, Bank::Vgpr].into_iter().find_map(within)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slots([u64; Slot::MARK.0 as usize / 64 + 1]);

impl Slots {
    pub const NONE: Self = Self([0; _]);
    pub const ALL: Self = Self([u64::MAX; _]);

    pub fn contains(&self, slot: Slot) -> bool {
        self.0[slot.0 as usize / 64] >> (slot.0 % 64) & 1 != 0
    }

    pub fn set(&mut self, slot: Slot, is_in: bool) {
        let word = &mut self.0[slot.0 as usize / 64];
        *word = *word & !(1 << (slot.0 % 64)) | u64::from(is_in) << (slot.0 % 64);
    }

    /// Says whether it grew.
    pub fn add_all(&mut self, other: &Self) -> bool {
        let before = self.0;
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
        before != self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Slot(Slot),
    Constant(u32),
    Unknown,
}

impl Source {
    pub fn slot(self) -> Option<Slot> {
        if let Self::Slot(slot) = self { Some(slot) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Forget(PhysReg),
    ForgetAll,
    /// Sets a register. One of the wave's size may be a lane mask too, so And, Or and Xor are followed in that sense as well.
    Set {
        to: Slot,
        is_mask: bool,
        formula: Formula,
    },
    /// Sets SCC. Where the answer is open, each is followed by itself.
    Test(Test),
    /// Follows each answer by itself, and sets nothing.
    Split(Test),
    /// Leaves the block if the test gives this answer.
    Branch {
        test: Test,
        when: bool,
    },
    /// The caller will ask for this register here.
    Keep(Slot),
}

#[derive(Clone, Copy, Debug)]
pub enum Formula {
    Copy(Source),
    Apply(Arithmetic, Source, Source),
    /// The first if SCC is set, or else the second.
    Select(Source, Source),
    /// One or the other, lane by lane.
    Either(Source, Source),
    /// `v_bitop3_b32`: each bit of the result is the bit of the table that those of the three sources select.
    Table(u8, [Source; 3]),
    /// The lanes in which a vector compare holds.
    SomeActiveLanes,
    /// The value in the wave's first active lane.
    FirstLane(Source),
    /// How many lanes of the lower or the upper half of the wave are below this one.
    LanesBelow {
        is_upper: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    Compare {
        a: Source,
        order: Order,
        b: Source,
        is_signed: bool,
    },
    /// One bit is set, or else clear.
    Bit {
        of: Source,
        mask: u32,
        is_set: bool,
    },
    NonZero {
        of: Slot,
        is_mask: bool,
    },
}

/// The registers that a source names. `wide` says that it is a mask of 64 lanes.
fn slots(source: Source, wide: bool) -> impl Iterator<Item = Slot> {
    source.slot().into_iter().flat_map(move |slot| [Some(slot), wide.then(|| slot.next())]).flatten()
}

impl Action {
    pub fn test(&self) -> Option<Test> {
        match *self {
            Self::Test(test) | Self::Split(test) | Self::Branch { test, .. } => Some(test),
            _ => None,
        }
    }

    pub fn writes(&self, is_wave64: bool) -> SmallVec<[Slot; 4]> {
        match *self {
            Self::Forget(reg) => Slot::all_of(reg).collect(),
            Self::Set { to, is_mask, .. } => slots(Source::Slot(to), is_mask && is_wave64).collect(),
            Self::Test(_) => smallvec![Slot::SCC],
            Self::ForgetAll | Self::Split(_) | Self::Branch { .. } | Self::Keep(_) => SmallVec::new(),
        }
    }

    pub fn reads(&self, is_wave64: bool) -> impl Iterator<Item = Slot> {
        let none = Source::Unknown;
        let (sources, is_mask) = match (*self, self.test()) {
            (Self::Set { formula, is_mask, .. }, _) => match formula {
                Formula::Copy(a) | Formula::FirstLane(a) => ([a, none, none], is_mask),
                Formula::Apply(_, a, b) | Formula::Select(a, b) | Formula::Either(a, b) => ([a, b, none], is_mask),
                Formula::Table(_, sources) => (sources, false),
                Formula::SomeActiveLanes | Formula::LanesBelow { .. } => ([none; 3], false),
            },
            (Self::Keep(slot), _) => ([Source::Slot(slot), none, none], false),
            (_, Some(Test::Compare { a, b, .. })) => ([a, b, none], false),
            (_, Some(Test::Bit { of, .. })) => ([of, none, none], false),
            (_, Some(Test::NonZero { of, is_mask })) => ([Source::Slot(of), none, none], is_mask),
            (_, None) => ([none; 3], false),
        };
        let scc = matches!(self, Self::Set { formula: Formula::Select(..), .. }).then_some(Slot::SCC);
        sources.into_iter().flat_map(move |source| slots(source, is_mask && is_wave64)).chain(scc)
    }
}
