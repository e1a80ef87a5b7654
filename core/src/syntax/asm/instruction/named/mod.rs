//! The operands and modifiers that have a syntax of their own. Each is read to the immediate that MIR has for it, and is
//! printed from that immediate.

mod control;
mod counters;
pub mod dpp;
pub mod format;
mod modifiers;
pub mod policy;
mod swizzle;

use std::fmt::Write;

pub use modifiers::{DIMENSIONS, keyword, negates_by_blgp, read_modifier, write_modifier};

use super::cursor::Cursor;
use super::{Machine, Result};
use crate::target::syntax::{Group, Named};

/// The parameters of an interpolation.
const PARAMETERS: [&str; 3] = ["p10", "p20", "p0"];
const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
const LAST_ATTRIBUTE: i64 = 32;

/// Whether a slot for `name` takes what was read as `written`.
pub fn fits(name: Named, written: Named, value: i64) -> bool {
    match (name, written) {
        (Named::FlatOffset | Named::ScalarOffset | Named::Swizzle, Named::Offset) => true,
        (Named::ReturnPolicy, Named::Policy) => value & policy::RETURNS != 0,
        (Named::NoReturnPolicy, Named::Policy) => value & policy::RETURNS == 0,
        (Named::IndexKey16 | Named::IndexKey32, Named::IndexKey8) => value <= 1,
        _ => name == written,
    }
}

/// The operand that MIR has for a modifier, which may have been left out.
pub fn immediate(name: Named, written: Option<i64>, is_dpp8: impl Fn() -> bool) -> i64 {
    match (name, written) {
        (Named::Fi, _) if is_dpp8() => dpp::DPP8_WITHOUT_FI + i64::from(written.unwrap_or(0) != 0),
        (Named::Policy | Named::ReturnPolicy | Named::NoReturnPolicy, Some(bits)) => bits & policy::ENCODED,
        (_, Some(value)) => value,
        (_, None) => modifiers::default_of(name),
    }
}

/// An operand that is known by its position.
pub fn read_operand(cursor: &mut Cursor, name: Named) -> Result<i64> {
    match name {
        Named::Counters => counters::read_counts(cursor),
        Named::Dependencies => counters::read_dependencies(cursor),
        Named::Delay => counters::read_delay(cursor),
        Named::Hwreg => control::read_hwreg(cursor),
        Named::Message => control::read_message(cursor),
        Named::IndexMode => control::read_index_mode(cursor),
        Named::Parameter => cursor.choice(&PARAMETERS),
        Named::Target => {
            // llc writes the number of a target that the GPU lacks, though llvm-mc refuses that.
            let word = cursor.peek_word();
            let number =
                || word.strip_prefix("invalid_target_")?.parse().ok().filter(|number| (0..64).contains(number));
            let target = Group::ExportTarget.value(word, cursor.machine.dialect).or_else(number);
            let unknown = || cursor.error(format!("{} has no such export target", cursor.machine.subtarget.gpu()));
            target.ok_or_else(unknown).inspect(|_| _ = cursor.word())
        }
        _ => cursor.integer_in(0..=0xffff, "this operand"),
    }
}

/// `attr3.x` is an attribute and its channel.
pub fn read_attribute(cursor: &mut Cursor) -> Result<(i64, i64)> {
    let read = |word: &str| {
        let (number, channel) = word.strip_prefix("attr")?.split_once('.')?;
        let number = number.parse().ok().filter(|&number| number <= LAST_ATTRIBUTE)?;
        Some((number, CHANNELS.iter().position(|name| *name == channel)? as i64))
    };
    let invalid = || cursor.error(format!("this must be an attribute, from `attr0.x` to `attr{LAST_ATTRIBUTE}.w`"));
    read(cursor.peek_word()).ok_or_else(invalid).inspect(|_| _ = cursor.word())
}

pub fn write_operand(out: &mut String, name: Named, value: i64, machine: Machine) {
    match name {
        Named::Counters => counters::write_counts(out, value, machine),
        Named::Dependencies => counters::write_dependencies(out, value, machine),
        Named::Delay => counters::write_delay(out, value),
        Named::Hwreg => control::write_hwreg(out, value, machine),
        Named::Message => control::write_message(out, value, machine),
        Named::IndexMode => control::write_index_mode(out, value),
        Named::Off => out.push_str("off"),
        Named::Parameter => write_choice(out, &PARAMETERS, value),
        Named::Attribute => _ = write!(out, "attr{value}"),
        Named::Channel => out.extend([".", CHANNELS[value as usize % CHANNELS.len()]]),
        Named::Target => match Group::ExportTarget.name(value, machine.dialect) {
            Some(target) => out.push_str(target),
            None => _ = write!(out, "invalid_target_{value}"),
        },
        _ if value != 0 => _ = write!(out, "{value}"),
        _ => {}
    }
}

/// The name at a position, or else the number.
fn write_choice(out: &mut String, names: &[&str], value: i64) {
    match usize::try_from(value).ok().and_then(|index| names.get(index)) {
        Some(name) => out.push_str(name),
        None => _ = write!(out, "{value}"),
    }
}

/// What a message calls a slot that has to be filled.
pub fn describe(name: Named) -> String {
    match name {
        Named::Off => "`off`".to_owned(),
        Named::ReturnPolicy => "a cache policy that returns the old value".to_owned(),
        Named::DppCtrl => "a DPP control such as `row_shr:1`".to_owned(),
        Named::Counters => "counts such as `vmcnt(1) lgkmcnt(0)`".to_owned(),
        Named::Format => "the scalar offset".to_owned(),
        _ if name.is_modifier() => format!("`{}`", keyword(name.spelled_as())),
        _ => "an operand".to_owned(),
    }
}
