//! Physical registers.
//!
//! A register is a run of 16-bit units in one space that holds every bank, so overlap is a comparison of ranges. The
//! 22,000 numbered registers and tuples are read and spelled by rule; the few hundred others are listed.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use super::{SubReg, reg_set};

include!(concat!(env!("OUT_DIR"), "/registers.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    Sgpr,
    Ttmp,
    Agpr,
    Vgpr,
    /// `$exec`, `$vcc`, `$m0` and all else that has a name and no number.
    Special,
}

impl Bank {
    const NUMBERED: [Self; 4] = [Self::Sgpr, Self::Ttmp, Self::Agpr, Self::Vgpr];

    /// The units of all its registers. Register `n` has the units `2n` and `2n + 1` of these.
    pub const fn units(self) -> Range<u16> {
        let end = if matches!(self, Self::Special) { UNIT_COUNT as u16 } else { BANK_STARTS[self as usize + 1] };
        BANK_STARTS[self as usize]..end
    }

    fn prefix(self) -> &'static str {
        ["sgpr", "ttmp", "agpr", "vgpr", ""][self as usize]
    }
}

/// Ordered by first unit, which is not LLVM's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg {
    first: u16,
    /// The count of units in the low `COUNT_BITS`. Above them, one more than the position in `SPECIALS`, or zero.
    shape: u16,
}

const COUNT_BITS: u16 = 7;

/// `sgpr0_sgpr1_` and so on through every bank, and where each name starts. Any tuple's name is a part of it.
static NUMBERED_NAMES: LazyLock<(String, Vec<usize>)> = LazyLock::new(|| {
    let (mut names, mut starts) = (String::new(), vec![0]);
    for bank in Bank::NUMBERED {
        for index in 0..bank.units().len() / 2 {
            names.extend([bank.prefix(), itoa::Buffer::new().format(index), "_"]);
            starts.push(names.len());
        }
    }
    (names, starts)
});

struct Special {
    register: PhysReg,
    bits: u16,
    allocatable: bool,
}

impl PhysReg {
    pub const UNIT_COUNT: usize = UNIT_COUNT;

    pub(super) const fn special(id: u16, first: u16, units: u16) -> Self {
        Self { first, shape: id << COUNT_BITS | units }
    }

    /// The tuple of `dwords` 32-bit registers from `index` on, if there is one: scalar tuples are aligned.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn new(bank: Bank, index: u32, dwords: u32) -> Option<Self> {
        let aligned = match (bank, dwords) {
            (Bank::Special, _) => false,
            (Bank::Vgpr | Bank::Agpr, _) | (_, 1) => true,
            (_, 2) => index.is_multiple_of(2),
            // Triples were once laid end to end.
            (_, 3) => index.is_multiple_of(4) || index.is_multiple_of(3),
            _ => index.is_multiple_of(4),
        };
        let units = bank.units();
        let fits = index.checked_add(dwords)? <= u32::from(units.end - units.start) / 2;
        (aligned && fits && matches!(dwords, 1..=12 | 16 | 32))
            .then(|| Self { first: units.start + 2 * index as u16, shape: 2 * dwords as u16 })
    }

    pub fn sgpr(index: u32) -> Option<Self> {
        Self::new(Bank::Sgpr, index, 1)
    }

    pub fn vgpr(index: u32) -> Option<Self> {
        Self::new(Bank::Vgpr, index, 1)
    }

    /// The narrowest register that holds a unit.
    pub fn of_unit(unit: u16) -> Option<Self> {
        if unit < Bank::Special.units().start {
            return Some(Self { first: unit, shape: 1 });
        }
        let holders = SPECIALS.iter().map(|special| special.register).filter(|reg| reg.units().contains(&unit));
        holders.min_by_key(|reg| reg.unit_count())
    }

    /// Reads a name as MIR spells it, without the `$`.
    pub fn named(name: &str) -> Option<Self> {
        Self::leading(name.as_bytes()).filter(|(_, rest)| rest.is_empty()).map(|(reg, _)| reg)
    }

    /// The register whose name starts the text, and the rest. The caller must check that the word ends there.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn leading(text: &[u8]) -> Option<(Self, &[u8])> {
        match text.split_first_chunk() {
            // Most instructions name one of these two.
            Some((b"exec", rest @ ([] | [b',' | b' ', ..]))) => Some((Self::EXEC, rest)),
            Some((b"mode", rest @ ([] | [b',' | b' ', ..]))) => Some((Self::MODE, rest)),
            _ => Self::leading_numbered(text).or_else(|| Self::leading_special(text)),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn leading_numbered(text: &[u8]) -> Option<(Self, &[u8])> {
        let (prefix, rest) = text.split_first_chunk()?;
        let bank = match prefix {
            b"vgpr" => Bank::Vgpr,
            b"sgpr" => Bank::Sgpr,
            b"agpr" => Bank::Agpr,
            b"ttmp" => Bank::Ttmp,
            _ => return None,
        };
        let (index, mut rest) = leading_number(rest)?;
        let mut dwords = 1;
        while let [b'_', after @ ..] = rest {
            let (word, after) = after.split_first_chunk()?;
            if word != prefix {
                let first = Self::new(bank, index, 1)?.first + u16::from(word == b"hi16");
                return (dwords == 1 && matches!(word, b"lo16" | b"hi16")).then_some((Self { first, shape: 1 }, after));
            }
            (_, rest) = leading_number(after).filter(|&(next, _)| next == index + dwords)?;
            dwords += 1;
        }
        Some((Self::new(bank, index, dwords)?, rest))
    }

    fn leading_special(text: &[u8]) -> Option<(Self, &[u8])> {
        let (name, rest) = text.split_at(text.iter().take_while(|&&c| c.is_ascii_alphanumeric() || c == b'_').count());
        Some((SPECIALS[SPECIAL_NAMES.find(name)?].register, rest))
    }

    /// The name of a numbered register or tuple; of a half, that of its register.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn spelling(self) -> &'static str {
        let (names, starts) = &*NUMBERED_NAMES;
        let units = self.units();
        &names[starts[usize::from(units.start / 2)]..starts[usize::from(units.end.div_ceil(2))] - 1]
    }

    /// Appends the name, without the `$`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn write_name(&self, out: &mut String) {
        if let Some(id) = self.special_id().checked_sub(1) {
            return out.push_str(SPECIAL_NAMES.get(id));
        }
        out.push_str(self.spelling());
        if self.unit_count() == 1 {
            out.push_str(if self.first.is_multiple_of(2) { "_lo16" } else { "_hi16" });
        }
    }

    #[inline]
    pub fn bank(self) -> Bank {
        Bank::NUMBERED.into_iter().find(|bank| self.first < bank.units().end).unwrap_or(Bank::Special)
    }

    /// Whether it is a VGPR or an AGPR.
    pub fn is_vector(self) -> bool {
        matches!(self.bank(), Bank::Vgpr | Bank::Agpr)
    }

    /// The number of its first 32-bit register within its bank.
    pub fn index(self) -> u32 {
        u32::from(self.first - self.bank().units().start) / 2
    }

    pub fn bits(self) -> u32 {
        self.facts().map_or(16 * self.unit_count(), |special| special.bits).into()
    }

    /// How many 32-bit registers it touches.
    pub fn dwords(self) -> u32 {
        self.bits().div_ceil(32)
    }

    /// Whether some allocatable class holds it. It may still be reserved: `$exec` and `$m0` pass, `$scc` does not.
    pub fn is_allocatable(self) -> bool {
        self.facts().map_or_else(|| reg_set::ALLOCATABLE.contains(self), |special| special.allocatable)
    }

    #[inline]
    pub const fn units(self) -> Range<u16> {
        self.first..self.first + self.unit_count()
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.first < other.units().end && other.first < self.units().end
    }

    /// Whether `other` is this register or a part of it.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.units().end <= self.units().end
    }

    /// Whether two vector registers have a part in the same bank, where the numbers take turns among `banks`.
    pub fn shares_bank_with(self, other: Self, banks: u32) -> bool {
        let banks_of = |reg: Self| (reg.index()..reg.index() + reg.dwords()).map(move |index| index % banks);
        banks_of(self).any(|bank| banks_of(other).any(|other| other == bank))
    }

    /// The part that `index` selects, if that is a register.
    pub fn sub(self, index: SubReg) -> Option<Self> {
        if index.offset() + index.bits() > self.bits() || index.bits() == self.bits() {
            return None;
        }
        let (first, units) = (self.first + (index.offset() / 16) as u16, (index.bits() / 16) as u16);
        if self.facts().is_some() {
            let mut parts = SPECIALS.iter().map(|special| special.register).filter(|part| self.contains(*part));
            return parts.find(|part| part.units() == (first..first + units) && part.bits() == index.bits());
        }
        Some(Self { first, shape: units }).filter(|part| reg_set::ALL.contains(*part))
    }

    const fn unit_count(self) -> u16 {
        self.shape & ((1 << COUNT_BITS) - 1)
    }

    pub(super) fn special_id(self) -> usize {
        (self.shape >> COUNT_BITS).into()
    }

    fn facts(self) -> Option<&'static Special> {
        SPECIALS.get(self.special_id().checked_sub(1)?)
    }
}

/// A number of up to four digits with no leading zero, and what follows it.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn leading_number(text: &[u8]) -> Option<(u32, &[u8])> {
    let [first @ b'0'..=b'9', rest @ ..] = text else { return None };
    let (mut number, mut rest) = (u32::from(first - b'0'), rest);
    while let (1..1000, [digit @ b'0'..=b'9', after @ ..]) = (number, rest) {
        (number, rest) = (number * 10 + u32::from(digit - b'0'), after);
    }
    Some((number, rest))
}

impl fmt::Display for PhysReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut name = String::new();
        self.write_name(&mut name);
        f.write_str(&name)
    }
}

impl fmt::Debug for PhysReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${self}")
    }
}
