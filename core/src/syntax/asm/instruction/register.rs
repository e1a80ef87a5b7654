//! Registers as assembly spells them: `v4`, `s[0:3]`, `v1.h`, `vcc_lo`, `[s0, s1]`.

use std::fmt::Write;

use super::cursor::Cursor;
use super::{Machine, Result};
use crate::target::syntax::Kind;
use crate::target::{ADDRESSABLE_VGPRS, Bank, Feature, Generation, PhysReg};

/// A longer prefix comes before one that it starts with.
const BANKS: [(&str, Bank); 5] =
    [("v", Bank::Vgpr), ("s", Bank::Sgpr), ("ttmp", Bank::Ttmp), ("acc", Bank::Agpr), ("a", Bank::Agpr)];

/// The registers from here on do not fit the short encodings of 16-bit instructions.
const HIGH_VGPRS: u32 = 128;

struct Special {
    /// As it is printed. `src_` may be left out, but for the base of scratch.
    name: &'static str,
    register: PhysReg,
    kind: Kind,
}

const fn special(name: &'static str, register: PhysReg, kind: Kind) -> Special {
    Special { name, register, kind }
}

const SPECIALS: [Special; 31] = [
    special("vcc", PhysReg::VCC, Kind::Vcc),
    special("vcc_lo", PhysReg::VCC_LO, Kind::VccLo),
    special("vcc_hi", PhysReg::VCC_HI, Kind::VccHi),
    special("exec", PhysReg::EXEC, Kind::Exec),
    special("exec_lo", PhysReg::EXEC_LO, Kind::ExecLo),
    special("exec_hi", PhysReg::EXEC_HI, Kind::ExecHi),
    special("m0", PhysReg::M0, Kind::M0),
    special("null", PhysReg::SGPR_NULL, Kind::Null),
    special("flat_scratch", PhysReg::FLAT_SCR, Kind::FlatScratch),
    special("flat_scratch_lo", PhysReg::FLAT_SCR_LO, Kind::FlatScratchHalf),
    special("flat_scratch_hi", PhysReg::FLAT_SCR_HI, Kind::FlatScratchHalf),
    special("xnack_mask", PhysReg::XNACK_MASK, Kind::XnackMask),
    special("xnack_mask_lo", PhysReg::XNACK_MASK_LO, Kind::XnackMaskHalf),
    special("xnack_mask_hi", PhysReg::XNACK_MASK_HI, Kind::XnackMaskHalf),
    special("tba", PhysReg::TBA, Kind::TrapAddress),
    special("tba_lo", PhysReg::TBA_LO, Kind::TrapAddressHalf),
    special("tba_hi", PhysReg::TBA_HI, Kind::TrapAddressHalf),
    special("tma", PhysReg::TMA, Kind::TrapAddress),
    special("tma_lo", PhysReg::TMA_LO, Kind::TrapAddressHalf),
    special("tma_hi", PhysReg::TMA_HI, Kind::TrapAddressHalf),
    special("src_scc", PhysReg::SRC_SCC, Kind::Scc),
    special("src_vccz", PhysReg::SRC_VCCZ, Kind::IsZero),
    special("src_execz", PhysReg::SRC_EXECZ, Kind::IsZero),
    special("src_shared_base", PhysReg::SRC_SHARED_BASE, Kind::Aperture),
    special("src_shared_limit", PhysReg::SRC_SHARED_LIMIT, Kind::Aperture),
    special("src_private_base", PhysReg::SRC_PRIVATE_BASE, Kind::Aperture),
    special("src_private_limit", PhysReg::SRC_PRIVATE_LIMIT, Kind::Aperture),
    special("src_pops_exiting_wave_id", PhysReg::SRC_POPS_EXITING_WAVE_ID, Kind::ExitingWave),
    special("src_lds_direct", PhysReg::LDS_DIRECT, Kind::LdsDirect),
    special("src_flat_scratch_base_lo", PhysReg::SRC_FLAT_SCRATCH_BASE_LO, Kind::ScratchBaseLo),
    special("src_flat_scratch_base_hi", PhysReg::SRC_FLAT_SCRATCH_BASE_HI, Kind::ScratchBaseHi),
];

fn special_named(word: &str) -> Option<PhysReg> {
    let is_short = |it: &Special| it.name.strip_prefix("src_") == Some(word) && !word.starts_with("flat");
    SPECIALS.iter().find(|it| it.name == word || is_short(it)).map(|it| it.register)
}

/// The special registers that are of one of these kinds.
pub fn specials(is_wanted: impl Fn(Kind) -> bool) -> impl Iterator<Item = PhysReg> {
    SPECIALS.iter().filter(move |it| is_wanted(it.kind)).map(|it| it.register)
}

pub fn kind_of(reg: PhysReg) -> Kind {
    let (is_odd, is_high) = (reg.index() % 2 == 1, reg.index() >= HIGH_VGPRS);
    match reg.bank() {
        Bank::Vgpr if reg.bits() == 16 && is_high => Kind::HighHalf,
        Bank::Vgpr if reg.bits() == 16 => Kind::Half,
        // A single register need not be aligned, and a tuple is never limited to the low registers.
        Bank::Vgpr if is_odd && reg.dwords() > 1 => Kind::OddVgpr,
        Bank::Vgpr if is_high => Kind::HighVgpr,
        Bank::Vgpr if is_odd => Kind::OddVgpr,
        Bank::Vgpr => Kind::Vgpr,
        Bank::Agpr if is_odd => Kind::OddAgpr,
        Bank::Agpr => Kind::Agpr,
        Bank::Sgpr => Kind::Sgpr,
        Bank::Ttmp => Kind::Ttmp,
        Bank::Special => SPECIALS.iter().find(|it| it.register == reg).map_or(Kind::Symbol, |it| it.kind),
    }
}

/// The bank that a word names, and what follows the bank's name: a number, or nothing before a range.
fn numbered_start<'a>(cursor: &Cursor<'a>) -> Option<(Bank, &'a str)> {
    let word = cursor.peek_word();
    let (bank, after) = BANKS.iter().find_map(|(prefix, bank)| Some((*bank, word.strip_prefix(prefix)?)))?;
    let digits = after.strip_suffix(".l").or(after.strip_suffix(".h")).unwrap_or(after);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_number || (after.is_empty() && cursor.sees_name_before(b'['))).then_some((bank, after))
}

pub fn is_next(cursor: &Cursor) -> bool {
    cursor.sees(b'[') || numbered_start(cursor).is_some() || special_named(cursor.peek_word()).is_some()
}

/// Reads a register, if one is next.
pub fn read(cursor: &mut Cursor) -> Result<Option<PhysReg>> {
    if cursor.sees(b'[') { list(cursor).map(Some) } else { single(cursor) }
}

fn single(cursor: &mut Cursor) -> Result<Option<PhysReg>> {
    let start = cursor.position();
    let Some((bank, mut after)) = numbered_start(cursor) else {
        return Ok(special_named(cursor.peek_word()).inspect(|_| _ = cursor.word()));
    };
    cursor.word();
    let (first, last);
    if after.is_empty() {
        cursor.expect(b'[')?;
        first = cursor.integer()?;
        last = if cursor.eat(b':') { cursor.integer()? } else { first };
        cursor.expect(b']')?;
        if first == last && matches!(cursor.peek_word(), ".l" | ".h") {
            after = cursor.word();
        }
    } else {
        first = after.trim_end_matches(['.', 'l', 'h']).parse().unwrap_or(i64::MAX);
        last = first;
    }
    let whole = tuple(bank, first, last, cursor.machine).map_err(|message| cursor.error_since(start, message))?;
    if !after.ends_with(['l', 'h']) {
        return Ok(Some(whole));
    }
    let half = if bank == Bank::Vgpr { half_of(whole, after.ends_with('h')) } else { None };
    half.map(Some).ok_or_else(|| cursor.error_since(start, "only a VGPR has halves that can be named"))
}

/// `[s0, s1]` is `s[0:1]`, and `[vcc_lo, vcc_hi]` is `vcc`.
fn list(cursor: &mut Cursor) -> Result<PhysReg> {
    let start = cursor.position();
    // A macro that takes a register may put brackets round a list.
    let mut depth = 0;
    let mut element = |cursor: &mut Cursor| {
        while cursor.eat(b'[') {
            depth += 1;
        }
        let start = cursor.position();
        let reg = single(cursor)?.ok_or_else(|| cursor.error("a register is missing here"))?;
        if reg.bank() != Bank::Special && reg.dwords() > 1 {
            return Err(cursor.error_since(start, "a list holds single registers"));
        }
        while depth > 0 && cursor.eat(b']') {
            depth -= 1;
        }
        Ok((reg, depth > 0))
    };
    let (first, mut is_open) = element(cursor)?;
    let mut last = first;
    while is_open {
        if !cursor.eat(b',') {
            return Err(cursor.error("`]` is missing here"));
        }
        let (at, previous) = (cursor.position(), last);
        (last, is_open) = element(cursor)?;
        if last.bank() != first.bank() || last.units().start != previous.units().end {
            return Err(cursor.error_since(at, "each register of a list must follow the one before it"));
        }
    }
    let joined = match first.bank() {
        _ if first == last => Ok(first),
        Bank::Special => specials(|_| true)
            .find(|whole| whole.units() == (first.units().start..last.units().end))
            .ok_or_else(|| "these are not the halves of one register".to_owned()),
        bank => tuple(bank, first.index().into(), last.index().into(), cursor.machine),
    };
    joined.map_err(|message| cursor.error_since(start, message))
}

fn tuple(bank: Bank, first: i64, last: i64, machine: Machine) -> std::result::Result<PhysReg, String> {
    let count = match (bank, machine.subtarget.generation()) {
        (Bank::Sgpr, Generation::Gfx6 | Generation::Gfx7) => 104,
        (Bank::Sgpr, Generation::Gfx8 | Generation::Gfx9) => 102,
        (Bank::Sgpr, _) => 106,
        (Bank::Ttmp, _) if machine.is_from(Generation::Gfx9) => 16,
        (Bank::Ttmp, _) => 12,
        _ => ADDRESSABLE_VGPRS,
    };
    if first > last {
        return Err(format!("this range runs backwards, from {first} to {last}"));
    }
    // Only a tuple's first register is encoded, so on gfx1250 it may run on into the next 256.
    let runs_on = bank == Bank::Vgpr && machine.subtarget.has(Feature::AddressableVgprs1024);
    if first < 0 || first >= count.into() || (last >= count.into() && !runs_on) {
        let (gpu, prefix) = (machine.subtarget.gpu(), prefix_of(bank));
        return Err(format!("{gpu} has only `{prefix}0` to `{prefix}{}`", count - 1));
    }
    let (first, dwords) = (first as u32, u32::try_from(last - first).unwrap_or(u32::MAX).min(u16::MAX.into()) + 1);
    let is_scalar = matches!(bank, Bank::Sgpr | Bank::Ttmp);
    let alignment = if is_scalar { dwords.next_power_of_two().min(4) } else { 1 };
    if !first.is_multiple_of(alignment) {
        return Err(format!("a tuple of {dwords} scalar registers must start at a multiple of {alignment}"));
    }
    let exists = if bank == Bank::Ttmp { dwords.is_power_of_two() } else { !is_scalar || dwords <= 16 };
    match PhysReg::new(bank, first, dwords) {
        Some(tuple) if exists => Ok(tuple),
        _ => Err(format!("no operand has {dwords} registers")),
    }
}

fn prefix_of(bank: Bank) -> &'static str {
    BANKS.iter().rfind(|(_, own)| *own == bank).map_or("", |(prefix, _)| prefix)
}

pub fn half_of(reg: PhysReg, high: bool) -> Option<PhysReg> {
    if reg.is_vector() { PhysReg::of_unit(reg.units().start / 2 * 2 + u16::from(high)) } else { None }
}

pub fn is_half(reg: PhysReg) -> bool {
    reg.bits() == 16 && reg.is_vector()
}

pub fn is_high_half(reg: PhysReg) -> bool {
    is_half(reg) && reg.units().start % 2 == 1
}

/// The 32-bit register of which `reg` is a half, or else `reg`.
pub fn whole_of(reg: PhysReg) -> PhysReg {
    if reg.bits() == 16 { PhysReg::new(reg.bank(), reg.index(), 1).unwrap_or(reg) } else { reg }
}

/// The same register or tuple, from another index on.
pub fn moved(reg: PhysReg, index: u32) -> Option<PhysReg> {
    let moved = PhysReg::new(reg.bank(), index, reg.dwords())?;
    if is_half(reg) { half_of(moved, is_high_half(reg)) } else { Some(moved) }
}

/// With error correction, a 16-bit load clears the other half of its register.
pub fn loads_fill_register(machine: Machine) -> bool {
    machine.subtarget.has(Feature::SrameccSupport)
}

pub fn spell(reg: PhysReg) -> String {
    let mut text = String::new();
    write(&mut text, reg);
    text
}

pub fn write(out: &mut String, reg: PhysReg) {
    let (prefix, first) = (prefix_of(reg.bank()), reg.index());
    let [mut low, mut high] = [itoa::Buffer::new(); 2];
    match reg.bits() {
        _ if reg.bank() == Bank::Special => {
            // MIR has further names, for `null` at other widths and for the low halves of the apertures.
            let starts_alike = |it: &&Special| it.register.units().start == reg.units().start;
            match SPECIALS.iter().find(|it| it.register == reg).or_else(|| SPECIALS.iter().find(starts_alike)) {
                Some(special) => out.push_str(special.name),
                None => _ = write!(out, "{reg}"),
            }
        }
        16 if reg.is_vector() => out.extend([prefix, low.format(first), if is_high_half(reg) { ".h" } else { ".l" }]),
        16 | 32 => out.extend([prefix, low.format(first)]),
        _ => out.extend([prefix, "[", low.format(first), ":", high.format(first + reg.dwords() - 1), "]"]),
    }
}
