//! The offset of `ds_swizzle_b32`, which is a pattern of lanes: `swizzle(SWAP, 4)`.
//!
//! Most patterns are three masks. A lane takes from the lane `(own & and | or) ^ xor`.

use std::fmt::Write;

use super::super::cursor::Cursor;
use super::super::{Machine, Result};
use crate::target::Generation;

const QUAD_PERM: i64 = 0x8000;
const ROTATE: i64 = 0xc000;
const FFT: i64 = 0xe000;

const MASK_BITS: i64 = 5;
const ALL_LANES: i64 = (1 << MASK_BITS) - 1;

#[derive(Default)]
struct Masks {
    and: i64,
    or: i64,
    xor: i64,
}

impl Masks {
    fn encode(self) -> i64 {
        self.and | self.or << MASK_BITS | self.xor << (2 * MASK_BITS)
    }

    fn decode(offset: i64) -> Self {
        let [and, or, xor] = [0, 1, 2].map(|index| offset >> (index * MASK_BITS) & ALL_LANES);
        Self { and, or, xor }
    }
}

/// What follows `swizzle(`.
pub fn read(cursor: &mut Cursor) -> Result<i64> {
    let (mode, before) = (cursor.peek_word(), *cursor);
    cursor.choice(&["QUAD_PERM", "BITMASK_PERM", "SWAP", "REVERSE", "BROADCAST", "FFT", "ROTATE"])?;
    let offset = match mode {
        "FFT" | "ROTATE" if !cursor.machine.is_from(Generation::Gfx9) => return Err(before.lacking()),
        "FFT" => FFT | argument(cursor, ALL_LANES)?,
        "ROTATE" => ROTATE | argument(cursor, 1)? << (2 * MASK_BITS) | argument(cursor, ALL_LANES)? << MASK_BITS,
        "QUAD_PERM" => (0..4).try_fold(QUAD_PERM, |all, lane| Ok(all | argument(cursor, 3)? << (2 * lane)))?,
        "SWAP" => Masks { and: ALL_LANES, or: 0, xor: group_size(cursor, 1, 16)? }.encode(),
        "REVERSE" => Masks { and: ALL_LANES, or: 0, xor: group_size(cursor, 2, 32)? - 1 }.encode(),
        "BROADCAST" => {
            let size = group_size(cursor, 2, 32)?;
            Masks { and: ALL_LANES + 1 - size, or: argument(cursor, size - 1)?, xor: 0 }.encode()
        }
        _ => bit_pattern(cursor)?.encode(),
    };
    cursor.expect(b')')?;
    Ok(offset)
}

fn argument(cursor: &mut Cursor, most: i64) -> Result<i64> {
    cursor.expect(b',')?;
    cursor.integer_in(0..=most, "this argument")
}

fn is_power_of_two(value: i64) -> bool {
    value.count_ones() == 1
}

fn group_size(cursor: &mut Cursor, least: i64, most: i64) -> Result<i64> {
    cursor.expect(b',')?;
    let start = cursor.position();
    let size = cursor.integer_in(least..=most, "the size of a group")?;
    if is_power_of_two(size) { Ok(size) } else { Err(cursor.error_since(start, "this must be a power of two")) }
}

/// `"01pip"`: each bit of the lane's number is cleared, set, preserved or inverted.
fn bit_pattern(cursor: &mut Cursor) -> Result<Masks> {
    cursor.expect(b',')?;
    let quoted = cursor.rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let is_valid =
        |(pattern, _): &(&str, _)| pattern.len() == MASK_BITS as usize && pattern.chars().all(|c| "01pi".contains(c));
    let invalid = || cursor.error("this must be five of the letters 0, 1, p and i, in quotes");
    let (pattern, rest) = quoted.filter(is_valid).ok_or_else(invalid)?;
    cursor.resume(rest);
    let mask = |letters: &str| pattern.chars().fold(0, |mask, letter| mask << 1 | i64::from(letters.contains(letter)));
    Ok(Masks { and: mask("pi"), or: mask("1"), xor: mask("i") })
}

pub fn write(out: &mut String, offset: i64, machine: Machine) {
    let Masks { and, or, xor } = Masks::decode(offset);
    let (has_modes, size) = (machine.is_from(Generation::Gfx9), ALL_LANES + 1 - and);
    let arguments = match offset {
        FFT.. if has_modes => format!("FFT,{and}"),
        ROTATE.. if has_modes => format!("ROTATE,{},{or}", xor & 1),
        _ if offset & 0xff00 == QUAD_PERM => {
            format!("QUAD_PERM,{}", super::dpp::list(offset, 4, 2).trim_matches(['[', ']']))
        }
        QUAD_PERM.. => return out.push_str(&format!(" offset:{offset}")),
        _ if and == ALL_LANES && or == 0 && is_power_of_two(xor) => format!("SWAP,{xor}"),
        _ if and == ALL_LANES && or == 0 && xor > 0 && is_power_of_two(xor + 1) => format!("REVERSE,{}", xor + 1),
        _ if size > 1 && is_power_of_two(size) && or < size && xor == 0 => format!("BROADCAST,{size},{or}"),
        _ => {
            let (from_clear, from_set) = (or ^ xor, (and | or) ^ xor);
            let letter =
                |bit: i64| ['0', 'p', 'i', '1'][((from_clear >> bit & 1) * 2 + (from_set >> bit & 1)) as usize];
            format!("BITMASK_PERM,\"{}\"", (0..MASK_BITS).rev().map(letter).collect::<String>())
        }
    };
    _ = write!(out, " offset:swizzle({arguments})");
}
