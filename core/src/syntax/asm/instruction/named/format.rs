//! The format of a typed buffer instruction: a data format with a number format, or from gfx10 on one unified format.

use std::fmt::Write;

use super::super::cursor::Cursor;
use super::super::{Machine, Result};
use crate::target::Generation;
use crate::target::syntax::Group;

/// 8-bit normalised data, in both encodings.
pub const DEFAULT: i64 = 1;

const LAST: i64 = 127;
const NUMBER_SHIFT: i64 = 4;
const DATA_MASK: i64 = (1 << NUMBER_SHIFT) - 1;

/// The older syntax: `dfmt:4, nfmt:7` in either order, or from gfx10 on `format:22`.
pub fn read_before_offset(cursor: &mut Cursor) -> Result<Option<i64>> {
    if cursor.machine.is_from(Generation::Gfx10) {
        return cursor.eat_with("format", b':').then(|| cursor.integer_in(0..=LAST, "a format")).transpose();
    }
    let (mut data, mut number) = (None, None);
    loop {
        let mut ahead = *cursor;
        if data.is_some() || number.is_some() {
            ahead.eat(b',');
        }
        if data.is_none() && ahead.eat_with("dfmt", b':') {
            data = Some(ahead.integer_in(0..=DATA_MASK, "dfmt")?);
        } else if number.is_none() && ahead.eat_with("nfmt", b':') {
            number = Some(ahead.integer_in(0..=LAST >> NUMBER_SHIFT, "nfmt")?);
        } else {
            return Ok(data.or(number).map(|_| joined(data, number)));
        }
        *cursor = ahead;
    }
}

fn joined(data: Option<i64>, number: Option<i64>) -> i64 {
    data.unwrap_or(DEFAULT) | number.unwrap_or(0) << NUMBER_SHIFT
}

/// What follows `format:`.
pub fn read(cursor: &mut Cursor) -> Result<i64> {
    if !cursor.eat(b'[') {
        return cursor.integer_in(0..=LAST, "a format");
    }
    let format = match Group::UnifiedFormat.value(cursor.peek_word(), cursor.machine.dialect) {
        Some(unified) => {
            cursor.word();
            unified
        }
        None => read_split(cursor)?,
    };
    cursor.expect(b']')?;
    Ok(format)
}

fn read_split(cursor: &mut Cursor) -> Result<i64> {
    let (start, machine) = (cursor.position(), cursor.machine);
    let (mut data, mut number) = (None, None);
    loop {
        let value_in = |group: Group| group.value(cursor.peek_word(), machine.dialect);
        let earlier = match (value_in(Group::DataFormat), value_in(Group::NumberFormat)) {
            (Some(value), _) => data.replace(value),
            (_, Some(value)) => number.replace(value),
            _ => return Err(cursor.lacking()),
        };
        if earlier.is_some() {
            return Err(cursor.error("this part of the format is given twice"));
        }
        cursor.word();
        if !cursor.eat(b',') {
            break;
        }
    }
    let format = joined(data, number);
    if !machine.is_from(Generation::Gfx10) {
        return Ok(format);
    }
    let lacking = || cursor.error_since(start, format!("{} has no such format", machine.subtarget.gpu()));
    unified(format, machine).ok_or_else(lacking)
}

/// A unified format has the names of its two parts in its own.
fn unified(split: i64, machine: Machine) -> Option<i64> {
    let data = Group::DataFormat.name(split & DATA_MASK, machine.dialect)?.strip_prefix("BUF_DATA_FORMAT_")?;
    let number = Group::NumberFormat.name(split >> NUMBER_SHIFT, machine.dialect)?.strip_prefix("BUF_NUM_FORMAT_")?;
    if split == 0 { Some(0) } else { Group::UnifiedFormat.value(&format!("BUF_FMT_{data}_{number}"), machine.dialect) }
}

pub fn write(out: &mut String, format: i64, machine: Machine) {
    let name = |group: Group, value| group.name(value, machine.dialect);
    let names = if machine.is_from(Generation::Gfx10) {
        vec![name(Group::UnifiedFormat, format)]
    } else {
        let (data, number) = (format & DATA_MASK, format >> NUMBER_SHIFT);
        let data = (data != DEFAULT).then(|| name(Group::DataFormat, data));
        data.into_iter().chain((number != 0).then(|| name(Group::NumberFormat, number))).collect()
    };
    _ = match names.into_iter().collect::<Option<Vec<_>>>() {
        _ if format == DEFAULT => return,
        Some(names) => write!(out, " format:[{}]", names.join(",")),
        None => write!(out, " format:{format}"),
    };
}
