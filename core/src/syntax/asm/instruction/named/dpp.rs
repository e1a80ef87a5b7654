//! The DPP control, which says from which lane each lane takes its first source.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::super::cursor::Cursor;
use super::super::{Machine, Result};
use crate::target::{Feature, Generation};

/// With DPP8, `fi` is part of the code that selects the encoding. The next code has `fi:1`.
pub const DPP8_WITHOUT_FI: i64 = 0xe9;

/// The controls below this are `quad_perm`.
const FIRST_NAMED: i64 = 0x100;

/// Each lane of a row takes from the same lane.
pub const ROW_BROADCASTS: RangeInclusive<i64> = 0x150..=0x15f;

#[derive(Clone, Copy)]
enum Gpus {
    All,
    BeforeGfx10,
    FromGfx10,
    Gfx90a,
}

struct Control {
    keyword: &'static str,
    /// The encoding of the first of `values`. The others follow it.
    first: i64,
    /// `None` for a bare word.
    values: Option<RangeInclusive<i64>>,
    gpus: Gpus,
}

const fn control(keyword: &'static str, first: i64, values: Option<RangeInclusive<i64>>, gpus: Gpus) -> Control {
    Control { keyword, first, values, gpus }
}

static CONTROLS: [Control; 14] = [
    control("row_shl", 0x101, Some(1..=15), Gpus::All),
    control("row_shr", 0x111, Some(1..=15), Gpus::All),
    control("row_ror", 0x121, Some(1..=15), Gpus::All),
    control("wave_shl", 0x130, Some(1..=1), Gpus::BeforeGfx10),
    control("wave_rol", 0x134, Some(1..=1), Gpus::BeforeGfx10),
    control("wave_shr", 0x138, Some(1..=1), Gpus::BeforeGfx10),
    control("wave_ror", 0x13c, Some(1..=1), Gpus::BeforeGfx10),
    control("row_mirror", 0x140, None, Gpus::All),
    control("row_half_mirror", 0x141, None, Gpus::All),
    control("row_bcast", 0x142, Some(15..=15), Gpus::BeforeGfx10),
    control("row_bcast", 0x143, Some(31..=31), Gpus::BeforeGfx10),
    control("row_newbcast", 0x150, Some(0..=15), Gpus::Gfx90a),
    control("row_share", 0x150, Some(0..=15), Gpus::FromGfx10),
    control("row_xmask", 0x160, Some(0..=15), Gpus::FromGfx10),
];

impl Control {
    fn exists(&self, machine: Machine) -> bool {
        match self.gpus {
            Gpus::All => true,
            Gpus::BeforeGfx10 => !machine.is_from(Generation::Gfx10),
            Gpus::FromGfx10 => machine.is_from(Generation::Gfx10),
            Gpus::Gfx90a => machine.subtarget.has(Feature::Gfx90aInsts) && !machine.is_from(Generation::Gfx10),
        }
    }
}

/// Reads a control, if one is next.
pub fn read_control(cursor: &mut Cursor) -> Result<Option<i64>> {
    if cursor.eat_with("quad_perm", b':') {
        return cursor.packed_list(4..=4, 2).map(Some);
    }
    let keyword = cursor.peek_word();
    let mut controls = CONTROLS.iter().filter(|control| control.keyword == keyword);
    let Some(first) = controls.clone().next() else { return Ok(None) };
    if !first.exists(cursor.machine) {
        return Err(cursor.lacking());
    }
    let start = cursor.position();
    cursor.word();
    if first.values.is_none() {
        return Ok(Some(first.first));
    }
    cursor.expect(b':')?;
    let value = cursor.integer()?;
    let encode = |control: &Control| {
        let values = control.values.as_ref().filter(|values| values.contains(&value))?;
        Some(control.first + value - values.start())
    };
    controls
        .find_map(encode)
        .map(Some)
        .ok_or_else(|| cursor.error_since(start, format!("`{keyword}` cannot be {value}")))
}

pub fn write_control(out: &mut String, encoded: i64, machine: Machine) {
    let spell = |control: &Control| {
        let step = encoded.checked_sub(control.first)?;
        match &control.values {
            Some(values) => {
                values.clone().nth(step.try_into().ok()?).map(|value| format!("{}:{value}", control.keyword))
            }
            None => (step == 0).then(|| control.keyword.to_owned()),
        }
    };
    _ = match CONTROLS.iter().filter(|control| control.exists(machine)).find_map(spell) {
        _ if (0..FIRST_NAMED).contains(&encoded) => write!(out, " quad_perm:{}", list(encoded, 4, 2)),
        Some(text) => write!(out, " {text}"),
        None => write!(out, " /* no DPP control is {encoded:#x} on this GPU */"),
    };
}

/// `[a,b,c]`, of `count` elements that are packed into `width` bits each.
pub fn list(packed: i64, count: u32, width: u32) -> String {
    let elements: Vec<_> =
        (0..count).map(|index| (packed >> (index * width) & ((1 << width) - 1)).to_string()).collect();
    format!("[{}]", elements.join(","))
}
