//! Constants: their kinds, their bits in an operand of each format, and how those bits are printed.
//!
//! The encodings have room for the integers from -16 to 64 and for a few reals. These are *inline*. Any other constant
//! is a *literal*, which follows the instruction.

use std::fmt::Write;

use super::Machine;
use crate::ir::LiteralWidth;
use crate::target::inline::{Float, INLINE_INTEGERS, INLINE_REALS, INV_2PI};
use crate::target::syntax::{Format, Kind};
use crate::target::{Feature, Generation};

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    Integer(i64),
    Real(f64),
}

impl Float {
    /// The type in which a real is stored in an operand. A 16-bit integer operand has the 32-bit inline constants.
    fn of(format: Format) -> Self {
        match format {
            Format::F16 | Format::PackedF16 | Format::SplatF16 | Format::NoInlineF16 | Format::Literal16 => Self::F16,
            Format::Bf16 | Format::PackedBf16 => Self::Bf16,
            Format::B32 | Format::F32 | Format::I16 | Format::PackedI16 | Format::Literal32 => Self::F32,
            _ => Self::F64,
        }
    }

    /// The bits of the nearest value, and whether it was reached without overflow or underflow.
    fn round(self, value: f64) -> (u64, bool) {
        let (exponent_bits, mantissa_bits) = match self {
            Self::F16 => (5, 10),
            Self::Bf16 => (8, 7),
            Self::F32 => (8, 23),
            Self::F64 => return (value.to_bits(), true),
        };
        let sign = u64::from(value.is_sign_negative()) << (exponent_bits + mantissa_bits);
        let least_exponent = 2 - (1 << (exponent_bits - 1));
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(least_exponent);
        let mantissa = value.abs() / 2f64.powi(exponent - mantissa_bits);
        // A carry out of the mantissa, and its leading 1, add to the exponent.
        let bits = (((exponent - least_exponent) as u64) << mantissa_bits) + mantissa.round_ties_even() as u64;
        let infinity = ((1 << exponent_bits) - 1) << mantissa_bits;
        let underflows = bits < 1 << mantissa_bits && mantissa.fract() != 0.0;
        (sign | bits.min(infinity), bits < infinity && !underflows)
    }

    fn inline_text(self, bits: u64, machine: Machine) -> Option<&'static str> {
        match INLINE_REALS.iter().find(|(_, own)| own[self as usize] == bits)?.0 {
            INV_2PI if !machine.subtarget.has(Feature::Inv2piInlineImm) => None,
            INV_2PI if self == Self::F64 => Some("0.15915494309189532"),
            text => Some(text),
        }
    }
}

fn fits_32_bits(value: i64) -> bool {
    (i32::MIN.into()..=u32::MAX.into()).contains(&value)
}

fn has_wide_literals(machine: Machine) -> bool {
    machine.subtarget.has(Feature::BitLiterals64)
}

impl Constant {
    /// One that is `forced` to be a literal counts as one of the same range that is not inline.
    pub fn kind(self, is_forced: bool, machine: Machine) -> Kind {
        let is_inline = |float: Float, bits| !is_forced && float.inline_text(bits, machine).is_some();
        match self {
            Self::Integer(value) => match value {
                0..=64 if !is_forced => Kind::Small,
                -16..0 if !is_forced => Kind::SmallNegative,
                0xfff0..=0xffff if !is_forced => Kind::SmallNegative16,
                0xffff_fff0..=0xffff_ffff if !is_forced => Kind::SmallNegative32,
                0..=0xff => Kind::Byte,
                _ if is_inline(Float::F16, value as u64) => Kind::InlineF16Bits,
                _ if is_inline(Float::Bf16, value as u64) => Kind::InlineBf16Bits,
                _ if is_inline(Float::F32, value as u64) => Kind::InlineF32Bits,
                _ if is_inline(Float::F64, value as u64) => Kind::InlineF64Bits,
                0x100..=0xffff => Kind::Unsigned16,
                0x1_0000..=0xffff_ffff => Kind::Unsigned32,
                -0x8000..0 => Kind::Negative16,
                -0x8000_0000..-0x8000 => Kind::Negative32,
                _ => Kind::Wide,
            },
            Self::Real(value) => {
                let rounds_to_inline = |float: Float| is_inline(float, float.round(value).0);
                if value.to_bits() == 0 && !is_forced {
                    Kind::Small
                } else if rounds_to_inline(Float::F64) {
                    Kind::InlineReal
                } else if rounds_to_inline(Float::F32) && value.abs() < 0.25 {
                    Kind::Inv2Pi
                } else if rounds_to_inline(Float::F32) {
                    Kind::InlineAsF32
                } else if rounds_to_inline(Float::F16) {
                    Kind::InlineAsF16
                } else if Float::F16.round(value).1 {
                    Kind::RealF16
                } else if Float::F32.round(value).1 {
                    Kind::RealF32
                } else {
                    Kind::RealF64
                }
            }
        }
    }

    /// With `abs` and `neg` applied, for an encoding that has no bits for them.
    pub fn folded(self, format: Format, abs: bool, neg: bool) -> Self {
        let apply = |bits: u64, sign: u64| (if abs { bits & !sign } else { bits }) ^ if neg { sign } else { 0 };
        match self {
            Self::Real(value) => Self::Real(f64::from_bits(apply(value.to_bits(), 1 << 63))),
            Self::Integer(value) => {
                let sign = match Float::of(format) {
                    Float::F16 | Float::Bf16 => 1 << 15,
                    Float::F32 => 1 << 31,
                    Float::F64 => 1 << 63,
                };
                Self::Integer(apply(value as u64, sign) as i64)
            }
        }
    }

    /// The immediate that MIR has. `holds_64_bits` says that the instruction may have a 64-bit literal.
    pub fn immediate(self, format: Format, forced: Option<LiteralWidth>, holds_64_bits: bool, machine: Machine) -> i64 {
        let bits = match self {
            Self::Integer(value) => value,
            // The hardware's bf16 for 1/(2 pi) is cut off, not rounded.
            Self::Real(0.159_154_94) if Float::of(format) == Float::Bf16 => INLINE_REALS[8].1[1] as i64,
            Self::Real(0.0) if format == Format::Label => 0,
            Self::Real(value) => Float::of(format).round(value).0 as i64,
        };
        let is_whole = has_wide_literals(machine) && forced != Some(LiteralWidth::Bits32);
        match (format, self) {
            _ if forced.is_none() && format.is_64_bit() && is_inline(bits, format, machine) => bits,
            (Format::I64, _) if is_whole => bits,
            (Format::I64, _) => bits & 0xffff_ffff,
            // A 32-bit literal is the high half of a double.
            (Format::F64 | Format::Literal64, Self::Real(_)) if is_whole && holds_64_bits => bits,
            (Format::F64 | Format::Literal64, Self::Real(_)) => bits & !0xffff_ffff,
            (Format::F64 | Format::Literal64, _) if is_whole && (forced.is_some() || !fits_32_bits(bits)) => bits,
            (Format::F64 | Format::Literal64, _) => bits << 32,
            (Format::B32 | Format::F32 | Format::Literal32, _) if forced.is_none() => (bits as i32).into(),
            _ => bits,
        }
    }
}

enum Inline {
    Integer(i64),
    /// As it is printed.
    Real(&'static str),
}

fn inline(immediate: i64, format: Format, machine: Machine) -> Option<Inline> {
    if !format.is_source() {
        return None;
    }
    let float = Float::of(format);
    let (integer, bits) = match format {
        Format::I64 | Format::F64 => (immediate, immediate as u64),
        Format::F16 | Format::Bf16 => ((immediate as i16).into(), (immediate as u16).into()),
        _ => ((immediate as i32).into(), (immediate as u32).into()),
    };
    match format {
        _ if INLINE_INTEGERS.contains(&integer) => Some(Inline::Integer(integer)),
        Format::NoInlineF16 => None,
        Format::SplatF16 if machine.is_from(Generation::Gfx11) => {
            let (low, high) = (bits & 0xffff, bits >> 16);
            if low == high { float.inline_text(low, machine).map(Inline::Real) } else { None }
        }
        _ => float.inline_text(bits, machine).map(Inline::Real),
    }
}

pub fn is_inline(immediate: i64, format: Format, machine: Machine) -> bool {
    format != Format::NoInlineF16 && inline(immediate, format, machine).is_some()
}

/// Whether a literal needs all of 64 bits.
pub fn is_wide(immediate: i64, format: Format) -> bool {
    match format {
        Format::I64 => !(0..=i32::MAX.into()).contains(&immediate),
        Format::F64 | Format::Literal64 => immediate as u32 != 0,
        _ => false,
    }
}

pub fn write(out: &mut String, immediate: i64, format: Format, forced: Option<LiteralWidth>, machine: Machine) {
    let is_double = matches!(format, Format::F64 | Format::Literal64);
    let as_number = if format == Format::Number { Format::B32 } else { format };
    _ = match (forced, format) {
        (Some(LiteralWidth::Bits32), _) if is_double => write!(out, "lit({:#x})", immediate as u64 >> 32),
        (Some(LiteralWidth::Bits32), _) => write!(out, "lit({immediate:#x})"),
        (Some(LiteralWidth::Bits64), _) => write!(out, "lit64({immediate:#x})"),
        _ if let Some(inline) = inline(immediate, as_number, machine) => match inline {
            Inline::Integer(integer) => write!(out, "{integer}"),
            Inline::Real(real) => out.write_str(real),
        },
        (_, Format::Label) => write!(out, "{immediate}"),
        (_, Format::SignedHex) if immediate < 0 => write!(out, "-{:#x}", immediate.unsigned_abs()),
        (_, Format::SignedHex | Format::I64) => write!(out, "{immediate:#x}"),
        _ if is_double && is_wide(immediate, format) && has_wide_literals(machine) => write!(out, "{immediate:#x}"),
        _ if is_double => write!(out, "{:#x}", immediate as u64 >> 32),
        (_, Format::I16 | Format::F16) => write!(out, "{:#x}", immediate as u16),
        (_, Format::Hex16 | Format::Literal16) if (-0x8000..=0xffff).contains(&immediate) => {
            write!(out, "{:#x}", immediate as u16)
        }
        _ => write!(out, "{:#x}", immediate as u32),
    };
}
