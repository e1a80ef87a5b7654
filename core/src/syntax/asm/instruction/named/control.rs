//! The operands that control the wave: `hwreg(...)`, `sendmsg(...)` and `gpr_idx(...)`. Each may be a number instead.

use std::fmt::Write;

use super::super::cursor::Cursor;
use super::super::{Machine, Result};
use crate::target::Generation;
use crate::target::syntax::Group;

/// A part of `hwreg`'s immediate, under its name in `{id: 1, offset: 0, size: 32}`.
struct HwregField {
    name: &'static str,
    least: i64,
    most: i64,
    shift: u32,
    default: i64,
}

const HWREG_FIELDS: [HwregField; 3] = [
    HwregField { name: "id", least: 0, most: 63, shift: 0, default: 0 },
    HwregField { name: "offset", least: 0, most: 31, shift: 6, default: 0 },
    HwregField { name: "size", least: 1, most: 32, shift: 11, default: 32 },
];

impl HwregField {
    fn read(&self, cursor: &mut Cursor) -> Result<i64> {
        cursor.integer_in(self.least..=self.most, &format!("the {}", self.name))
    }
}

/// The value of the name of `group` that is next, if one is.
fn read_name(cursor: &mut Cursor, group: Group) -> Result<Option<i64>> {
    match group.value(cursor.peek_word(), cursor.machine.dialect) {
        None if group.knows(cursor.peek_word()) => Err(cursor.lacking()),
        value => Ok(value.inspect(|_| _ = cursor.word())),
    }
}

pub fn read_hwreg(cursor: &mut Cursor) -> Result<i64> {
    let mut values = [None; HWREG_FIELDS.len()];
    if cursor.eat_with("hwreg", b'(') {
        let named = read_name(cursor, Group::HardwareRegister)?;
        values[0] = Some(named.map_or_else(|| HWREG_FIELDS[0].read(cursor), Ok)?);
        if !cursor.sees(b')') {
            for (value, field) in values.iter_mut().zip(&HWREG_FIELDS).skip(1) {
                cursor.expect(b',')?;
                *value = Some(field.read(cursor)?);
            }
        }
        cursor.expect(b')')?;
    } else if cursor.eat(b'{') {
        while !cursor.eat(b'}') {
            if values.iter().any(Option::is_some) {
                cursor.expect(b',')?;
            }
            let before = *cursor;
            let index = cursor.choice(&HWREG_FIELDS.map(|field| field.name))? as usize;
            cursor.expect(b':')?;
            if values[index].replace(HWREG_FIELDS[index].read(cursor)?).is_some() {
                return Err(before.error("this field is given twice"));
            }
        }
    } else {
        return cursor.integer_in(0..=0xffff, "the immediate");
    }
    let encode =
        |(value, field): (Option<i64>, HwregField)| (value.unwrap_or(field.default) - field.least) << field.shift;
    Ok(values.into_iter().zip(HWREG_FIELDS).map(encode).sum())
}

pub fn write_hwreg(out: &mut String, immediate: i64, machine: Machine) {
    let [id, offset, size] = HWREG_FIELDS.map(|it| (immediate >> it.shift & (it.most - it.least)) + it.least);
    _ = match Group::HardwareRegister.name(id, machine.dialect) {
        Some(name) => write!(out, "hwreg({name}"),
        None => write!(out, "hwreg({id}"),
    };
    if [offset, size] != [HWREG_FIELDS[1].default, HWREG_FIELDS[2].default] {
        _ = write!(out, ", {offset}, {size}");
    }
    out.push(')');
}

const GEOMETRY: i64 = 2;
const GEOMETRY_DONE: i64 = 3;
const SYSTEM: i64 = 15;
const OPERATION_SHIFT: u32 = 4;
const LAST_OPERATION: i64 = 7;
const STREAM_SHIFT: u32 = 8;
const LAST_STREAM: i64 = 3;

/// From gfx11 on the message takes the bits of the operation too.
fn last_message(machine: Machine) -> i64 {
    if machine.is_from(Generation::Gfx11) { 0xff } else { 0xf }
}

/// The operations of a message that needs one.
fn operations_of(message: i64, machine: Machine) -> Option<Group> {
    match message {
        SYSTEM => Some(Group::SystemOperation),
        GEOMETRY | GEOMETRY_DONE if !machine.is_from(Generation::Gfx11) => Some(Group::GeometryOperation),
        _ => None,
    }
}

fn operation_name(message: i64, operation: i64, machine: Machine) -> Option<&'static str> {
    let is_idle_geometry = message == GEOMETRY && operation == 0;
    if is_idle_geometry { None } else { operations_of(message, machine)?.name(operation, machine.dialect) }
}

fn has_stream(message: i64, operation: i64, machine: Machine) -> bool {
    operations_of(message, machine) == Some(Group::GeometryOperation) && operation != 0
}

pub fn read_message(cursor: &mut Cursor) -> Result<i64> {
    let (start, machine) = (cursor.position(), cursor.machine);
    if !cursor.eat_with("sendmsg", b'(') {
        return cursor.integer_in(0..=0xffff, "the immediate");
    }
    let named = read_name(cursor, Group::Message)?;
    let message = named.map_or_else(|| cursor.integer_in(0..=last_message(machine), "a message"), Ok)?;
    let (mut operation, mut stream) = (None, None);
    if cursor.eat(b',') {
        let named =
            read_name(cursor, if message == SYSTEM { Group::SystemOperation } else { Group::GeometryOperation })?;
        operation = Some(named.map_or_else(|| cursor.integer_in(0..=LAST_OPERATION, "an operation"), Ok)?);
        stream = cursor.eat(b',').then(|| cursor.integer_in(0..=LAST_STREAM, "a stream")).transpose()?;
    }
    cursor.expect(b')')?;
    // A message that is given by its number may have any operation and stream.
    let fault = match operation {
        _ if named.is_none() => None,
        None => operations_of(message, machine).map(|_| "this message needs an operation"),
        Some(operation) if operation_name(message, operation, machine).is_none() => {
            Some("this message has no such operation")
        }
        Some(operation) if stream.is_some() && !has_stream(message, operation, machine) => {
            Some("this operation has no stream")
        }
        Some(_) => None,
    };
    let immediate = message | operation.unwrap_or(0) << OPERATION_SHIFT | stream.unwrap_or(0) << STREAM_SHIFT;
    fault.map_or(Ok(immediate), |fault| Err(cursor.error_since(start, fault)))
}

pub fn write_message(out: &mut String, immediate: i64, machine: Machine) {
    let message = immediate & last_message(machine);
    let rest = if machine.is_from(Generation::Gfx11) { 0 } else { immediate };
    let (operation, stream) = (rest >> OPERATION_SHIFT & LAST_OPERATION, rest >> STREAM_SHIFT & LAST_STREAM);
    let is_plain = operations_of(message, machine).is_none() && operation == 0 && stream == 0;
    let is_whole = immediate == message | operation << OPERATION_SHIFT | stream << STREAM_SHIFT;
    _ = match (Group::Message.name(message, machine.dialect), operation_name(message, operation, machine)) {
        (Some(name), _) if is_plain => write!(out, "sendmsg({name})"),
        (Some(name), Some(own)) if has_stream(message, operation, machine) => {
            write!(out, "sendmsg({name}, {own}, {stream})")
        }
        (Some(name), Some(own)) if stream == 0 => write!(out, "sendmsg({name}, {own})"),
        _ if is_whole => write!(out, "sendmsg({message}, {operation}, {stream})"),
        _ => write!(out, "{immediate}"),
    };
}

/// The operands that M0 shifts, by their bits.
const INDEXED: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

pub fn read_index_mode(cursor: &mut Cursor) -> Result<i64> {
    if !cursor.eat_with("gpr_idx", b'(') {
        return cursor.integer_in(0..=(1 << INDEXED.len()) - 1, "the mode");
    }
    let mut mode = 0;
    while !cursor.eat(b')') {
        if mode != 0 {
            cursor.expect(b',')?;
        }
        let before = *cursor;
        let bit = 1 << cursor.choice(&INDEXED)?;
        if mode & bit != 0 {
            return Err(before.error("this operand is given twice"));
        }
        mode |= bit;
    }
    Ok(mode)
}

pub fn write_index_mode(out: &mut String, mode: i64) {
    let names: Vec<_> = (0..).zip(INDEXED).filter(|(bit, _)| mode >> bit & 1 != 0).map(|(_, name)| name).collect();
    _ = if mode >> INDEXED.len() == 0 { write!(out, "gpr_idx({})", names.join(",")) } else { write!(out, "{mode:#x}") };
}
