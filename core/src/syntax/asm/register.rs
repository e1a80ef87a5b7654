//! Registers as assembly spells them: `v4`, `s[0:3]`, `v1.h`, `vcc_lo`, `[v7, v[2:3]]`.

use smallvec::{SmallVec, smallvec};

use super::expression::{Symbols, evaluate};
use crate::target::{Bank, PhysReg};

pub type Registers = SmallVec<[PhysReg; 2]>;

const BANKS: [(&str, Bank); 5] =
    [("v", Bank::Vgpr), ("s", Bank::Sgpr), ("a", Bank::Agpr), ("acc", Bank::Agpr), ("ttmp", Bank::Ttmp)];

/// The most registers that one operand has.
const WIDEST: u32 = 32;

/// The names that differ from MIR's, by how they start: assembly's, then MIR's.
const RENAMED: [(&str, &str); 2] = [("flat_scratch", "flat_scr"), ("null", "sgpr_null")];

/// A source without the modifiers that are written round it.
fn bare(mut word: &str) -> &str {
    loop {
        let enclosed = |(open, close): (&str, &str)| word.strip_prefix(open)?.strip_suffix(close);
        match [("-", ""), ("|", "|"), ("abs(", ")"), ("neg(", ")"), ("sext(", ")")].into_iter().find_map(enclosed) {
            Some(inner) => word = inner.trim_ascii(),
            None => return word,
        }
    }
}

/// Whether it is meant as a register, even if [`parse`] cannot tell which.
pub fn is_meant(word: &str) -> bool {
    let rests = BANKS.iter().filter_map(|(prefix, _)| bare(word).strip_prefix(prefix));
    rests.into_iter().any(|rest| rest.starts_with('[') || rest.parse::<u32>().is_ok())
}

/// A list gives several, and so does a range for which LLVM has no tuple.
pub fn parse(word: &str, symbols: &Symbols) -> Option<Registers> {
    let word = bare(word);
    match word.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        Some(list) => list.split(',').try_fold(Registers::new(), |mut all, item| {
            all.extend(single(item.trim_ascii(), symbols)?);
            Some(all)
        }),
        None => single(word, symbols),
    }
}

fn single(word: &str, symbols: &Symbols) -> Option<Registers> {
    if let Some((whole, half @ ("l" | "h"))) = word.rsplit_once('.') {
        return Some(smallvec![half_of(*numbered(whole, symbols)?.first()?, half == "h")?]);
    }
    numbered(word, symbols).or_else(|| {
        let renamed = RENAMED.iter().find_map(|(own, mir)| Some(format!("{mir}{}", word.strip_prefix(own)?)));
        let special = PhysReg::named(renamed.as_deref().unwrap_or(word)).filter(|reg| reg.bank() == Bank::Special);
        Some(smallvec![special?])
    })
}

fn numbered(word: &str, symbols: &Symbols) -> Option<Registers> {
    let (prefix, rest) = word.split_at(word.find(|c: char| !c.is_ascii_lowercase())?);
    let bank = BANKS.iter().find(|(name, _)| *name == prefix)?.1;
    let index = |text| u32::try_from(evaluate(text, symbols)?).ok();
    let (first, last) = match rest.strip_prefix('[').and_then(|range| range.strip_suffix(']')) {
        Some(range) => range.split_once(':').map_or((index(range), index(range)), |(a, b)| (index(a), index(b))),
        None => (rest.parse().ok(), rest.parse().ok()),
    };
    let (first, last) = (first?, last?);
    match PhysReg::new(bank, first, last.checked_sub(first).filter(|&more| more < WIDEST)? + 1) {
        Some(tuple) => Some(smallvec![tuple]),
        None => (first..=last).map(|index| PhysReg::new(bank, index, 1)).collect(),
    }
}

pub fn half_of(reg: PhysReg, high: bool) -> Option<PhysReg> {
    PhysReg::of_unit(reg.units().start / 2 * 2 + u16::from(high)).filter(|_| reg.is_vector())
}

/// The VGPR that `reg` stands for when `s_set_vgpr_msb` supplies the bits above its eight.
pub fn with_high_bits(reg: PhysReg, bits: u8) -> PhysReg {
    let index = reg.index() + 256 * u32::from(bits);
    let moved = PhysReg::new(Bank::Vgpr, index, reg.dwords()).filter(|_| bits != 0 && reg.bank() == Bank::Vgpr);
    let moved = if reg.bits() == 16 { moved.and_then(|moved| half_of(moved, is_high(reg))) } else { moved };
    moved.unwrap_or(reg)
}

fn is_high(half: PhysReg) -> bool {
    !half.units().start.is_multiple_of(2)
}

pub fn spell(reg: PhysReg) -> String {
    let Some((prefix, _)) = BANKS.iter().find(|(_, bank)| *bank == reg.bank()) else {
        let name = reg.to_string();
        return RENAMED.iter().find_map(|(own, mir)| Some(format!("{own}{}", name.strip_prefix(mir)?))).unwrap_or(name);
    };
    let first = reg.index();
    match reg.bits() {
        16 => format!("{prefix}{first}.{}", if is_high(reg) { 'h' } else { 'l' }),
        32 => format!("{prefix}{first}"),
        _ => format!("{prefix}[{first}:{}]", first + reg.dwords() - 1),
    }
}
