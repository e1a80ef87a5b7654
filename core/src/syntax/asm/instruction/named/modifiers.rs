//! The modifiers that follow an instruction's operands: the keyword of each, and how its value is written.

use std::fmt::Write;

use super::super::cursor::Cursor;
use super::super::{Machine, ParseError, Result};
use super::{dpp, policy, swizzle, write_choice};
use crate::target::syntax::{Form, Named, Vocabulary};
use crate::target::{Feature, Generation, Prop};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// A bare word that selects the opcode.
    Word,
    /// A bare word for one bit. `no` before it leaves the bit clear.
    Flag,
    /// `keyword:N` with a number of that many bits, which is printed unless it is 0.
    Number(u32),
    /// The same, but always printed.
    Count(u32),
    /// `keyword:N` in hexadecimal, always printed, with four bits set by default.
    Mask,
    /// `keyword:NAME` or `keyword:N`. With a default it is always printed, and else unless it is the first.
    Choice(&'static [&'static str], Option<u8>),
    /// `keyword:[0,1,0]`.
    Bits,
    /// It has code of its own.
    Special,
}

const SELECTIONS: Style =
    Style::Choice(&["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"], Some(6));
const UNUSED: Style = Style::Choice(&["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"], Some(2));
const MATRIX_FORMATS: Style =
    Style::Choice(&["MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4"], None);
const SCALE_ROWS: Style = Style::Choice(&["MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"], None);
const SCALE_FORMATS: Style =
    Style::Choice(&["MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3"], None);

/// A modifier's first keyword is the one that is printed.
const MODIFIERS: &[(&str, Named, Style)] = &[
    ("offset", Named::Offset, Style::Special),
    ("inst_offset", Named::FlatOffset, Style::Special),
    ("offset0", Named::Offset0, Style::Number(8)),
    ("offset1", Named::Offset1, Style::Number(8)),
    ("gds", Named::Gds, Style::Flag),
    ("offen", Named::Offen, Style::Word),
    ("idxen", Named::Idxen, Style::Word),
    ("addr64", Named::Addr64, Style::Word),
    ("lds", Named::Lds, Style::Word),
    ("tfe", Named::Tfe, Style::Flag),
    ("dmask", Named::Dmask, Style::Special),
    ("dim", Named::Dim, Style::Special),
    ("unorm", Named::Unorm, Style::Flag),
    ("da", Named::Da, Style::Flag),
    ("r128", Named::R128, Style::Flag),
    ("a16", Named::A16, Style::Flag),
    ("lwe", Named::Lwe, Style::Flag),
    ("d16", Named::D16, Style::Flag),
    ("done", Named::Done, Style::Word),
    ("row_en", Named::RowEn, Style::Word),
    ("compr", Named::Compr, Style::Flag),
    ("vm", Named::Vm, Style::Flag),
    ("clamp", Named::Clamp, Style::Flag),
    ("mul", Named::Omod, Style::Special),
    ("div", Named::Omod, Style::Special),
    ("op_sel", Named::OpSel, Style::Bits),
    ("op_sel_hi", Named::OpSelHi, Style::Bits),
    ("neg_lo", Named::NegLo, Style::Bits),
    ("neg_hi", Named::NegHi, Style::Bits),
    ("byte_sel", Named::ByteSel, Style::Number(2)),
    ("scale_sel", Named::ScaleSel, Style::Number(4)),
    ("bitop3", Named::Bitop3, Style::Special),
    ("dpp8", Named::Dpp8, Style::Special),
    ("row_mask", Named::RowMask, Style::Mask),
    ("bank_mask", Named::BankMask, Style::Mask),
    ("bound_ctrl", Named::BoundCtrl, Style::Number(1)),
    ("fi", Named::Fi, Style::Special),
    ("dst_sel", Named::DstSel, SELECTIONS),
    ("dst_unused", Named::DstUnused, UNUSED),
    ("src0_sel", Named::Src0Sel, SELECTIONS),
    ("src1_sel", Named::Src1Sel, SELECTIONS),
    ("cbsz", Named::Cbsz, Style::Number(3)),
    ("abid", Named::Abid, Style::Number(4)),
    ("blgp", Named::Blgp, Style::Number(3)),
    ("neg", Named::Blgp, Style::Bits),
    ("index_key", Named::IndexKey8, Style::Number(2)),
    ("matrix_a_fmt", Named::MatrixAFmt, MATRIX_FORMATS),
    ("matrix_b_fmt", Named::MatrixBFmt, MATRIX_FORMATS),
    ("matrix_a_scale", Named::MatrixAScale, SCALE_ROWS),
    ("matrix_b_scale", Named::MatrixBScale, SCALE_ROWS),
    ("matrix_a_scale_fmt", Named::MatrixAScaleFmt, SCALE_FORMATS),
    ("matrix_b_scale_fmt", Named::MatrixBScaleFmt, SCALE_FORMATS),
    ("matrix_a_reuse", Named::MatrixAReuse, Style::Flag),
    ("matrix_b_reuse", Named::MatrixBReuse, Style::Flag),
    ("high", Named::High, Style::Flag),
    ("wait_exp", Named::WaitExp, Style::Count(3)),
    ("wait_vdst", Named::WaitVdst, Style::Count(4)),
    ("wait_va_vdst", Named::WaitVaVdst, Style::Count(4)),
    ("wait_vm_vsrc", Named::WaitVmVsrc, Style::Count(1)),
];

/// An image's shape, by its encoding.
pub struct Dimension {
    name: &'static str,
    pub coordinates: u32,
    /// Of each of the two gradients.
    pub gradients: u32,
    pub is_multisampled: bool,
}

const fn dimension(name: &'static str, coordinates: u32, gradients: u32, is_multisampled: bool) -> Dimension {
    Dimension { name, coordinates, gradients, is_multisampled }
}

pub const DIMENSIONS: [Dimension; 8] = [
    dimension("1D", 1, 1, false),
    dimension("2D", 2, 2, false),
    dimension("3D", 3, 3, false),
    dimension("CUBE", 3, 2, false),
    dimension("1D_ARRAY", 2, 1, false),
    dimension("2D_ARRAY", 3, 2, false),
    dimension("2D_MSAA", 3, 2, true),
    dimension("2D_MSAA_ARRAY", 4, 2, true),
];
const DIMENSION_PREFIX: &str = "SQ_RSRC_IMG_";

/// The output modifiers, by their encoding.
const OUTPUT_MODIFIERS: [(&str, i64); 4] = [("mul", 1), ("mul", 2), ("mul", 4), ("div", 2)];

fn row_of(name: Named) -> (&'static str, Style) {
    MODIFIERS.iter().find(|(_, own, _)| *own == name).map_or(("", Style::Special), |row| (row.0, row.2))
}

pub fn keyword(name: Named) -> &'static str {
    row_of(name).0
}

pub fn default_of(name: Named) -> i64 {
    if !(Named::RowMask..=Named::Src1Sel).contains(&name) {
        return 0;
    }
    match row_of(name).1 {
        Style::Mask => 0xf,
        Style::Choice(_, Some(default)) => default.into(),
        _ => 0,
    }
}

/// Reads the modifier that is next, if one is. Where the form `expects_operand`, a bare word is a symbol.
pub fn read_modifier(
    cursor: &mut Cursor,
    vocabulary: &Vocabulary,
    expects_operand: bool,
) -> Result<Option<(Named, i64)>> {
    let mut ahead = *cursor;
    let word = ahead.word();
    let has_value = !ahead.rest.starts_with("::") && ahead.eat(b':');
    if !word.starts_with(|c: char| c.is_ascii_lowercase()) || (!has_value && expects_operand) {
        return Ok(None);
    } else if vocabulary.has(Named::Policy)
        && let Some(bits) = policy::read(cursor, vocabulary)?
    {
        return Ok(Some((Named::Policy, bits)));
    } else if vocabulary.has(Named::DppCtrl)
        && let Some(control) = dpp::read_control(cursor)?
    {
        return Ok(Some((Named::DppCtrl, control)));
    }
    let find = |word| MODIFIERS.iter().find(|(keyword, ..)| *keyword == word);
    let negated = || find(word.strip_prefix("no")?).filter(|(.., style)| *style == Style::Flag);
    let is_own = |(_, name, style): &&(_, Named, Style)| {
        let is_known = vocabulary.has(*name) || (*name == Named::A16 && vocabulary.has(Named::R128));
        is_known && has_value != matches!(style, Style::Word | Style::Flag)
    };
    let Some(&(keyword, mut name, style)) = find(word).or_else(negated).filter(is_own) else {
        return if has_value {
            Err(cursor.error(format!("this instruction has no modifier `{word}`")))
        } else {
            Ok(None)
        };
    };
    let has = |feature| cursor.machine.subtarget.has(feature);
    match name {
        Named::R128 if !has(Feature::MimgR128) || has(Feature::R128A16) => return Err(cursor.lacking()),
        Named::A16 if !has(Feature::A16) => return Err(cursor.lacking()),
        Named::A16 if has(Feature::R128A16) => name = Named::R128,
        _ => {}
    }
    let start = std::mem::replace(cursor, ahead).position();
    let with_keyword = |error: ParseError| ParseError { bytes: start..error.bytes.end, ..error };
    let value = match style {
        Style::Word | Style::Flag => (word == keyword).into(),
        Style::Number(bits) | Style::Count(bits) => {
            cursor.integer_in(0..=(1 << bits) - 1, keyword).map_err(with_keyword)?
        }
        Style::Choice(names, _) if cursor.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            cursor.choice(names)?
        }
        Style::Choice(names, _) => cursor.integer_in(0..=names.len() as i64 - 1, keyword)?,
        Style::Mask => cursor.integer()?,
        Style::Bits => cursor.packed_list(1..=4, 1)?,
        Style::Special if name == Named::Offset && cursor.eat_with("swizzle", b'(') => {
            return Ok(Some((Named::Swizzle, swizzle::read(cursor)?)));
        }
        Style::Special => read_special(cursor, name, keyword)?,
    };
    // Before gfx11 the assembler sets this bit for `bound_ctrl:0` too, as AMD's own assembler did.
    let is_always_set = name == Named::BoundCtrl && !cursor.machine.is_from(Generation::Gfx11);
    Ok(Some((name, if is_always_set { 1 } else { value })))
}

fn read_special(cursor: &mut Cursor, name: Named, keyword: &str) -> Result<i64> {
    let start = cursor.position();
    match name {
        Named::Dpp8 => cursor.packed_list(8..=8, 3),
        Named::Dim => {
            let word = cursor.word();
            let short = word.strip_prefix(DIMENSION_PREFIX).unwrap_or(word);
            let found = DIMENSIONS.iter().position(|dimension| dimension.name == short);
            Ok(found.ok_or_else(|| cursor.error_since(start, "this must be a dimension, such as `SQ_RSRC_IMG_2D`"))?
                as i64)
        }
        Named::Omod => {
            let factor = cursor.integer()?;
            let found = OUTPUT_MODIFIERS.iter().position(|&own| own == (keyword, factor) || factor == 1);
            Ok(found.ok_or_else(|| cursor.error_since(start, "a result can have `mul:2`, `mul:4` or `div:2`"))? as i64)
        }
        Named::Bitop3 => cursor.integer().map(|table| table & 0xff),
        _ => cursor.integer(),
    }
}

/// Writes a space and the modifier, unless its value is not printed.
pub fn write_modifier(out: &mut String, name: Named, value: i64, form: &Form, machine: Machine) {
    let (keyword, style) = row_of(name.spelled_as());
    let has = |feature| machine.subtarget.has(feature);
    _ = match (name, style) {
        (Named::Policy | Named::ReturnPolicy | Named::NoReturnPolicy, _) => {
            return policy::write(out, value, form.opcode, machine);
        }
        (Named::DppCtrl, _) => return dpp::write_control(out, value, machine),
        (Named::Dpp8, _) => write!(out, " dpp8:{}", dpp::list(value, 8, 3)),
        (Named::Dim, _) => write!(out, " dim:{DIMENSION_PREFIX}{}", DIMENSIONS[value as usize % DIMENSIONS.len()].name),
        (Named::ScalarOffset, _) if value < 0 => write!(out, " offset:-{:#x}", value.unsigned_abs()),
        (Named::ScalarOffset, _) => write!(out, " offset:{value:#x}"),
        (_, Style::Count(_)) => write!(out, " {keyword}:{value}"),
        (_, Style::Mask) => write!(out, " {keyword}:{value:#x}"),
        (_, Style::Choice(names, default)) if default.is_some() || value != 0 => {
            out.extend([" ", keyword, ":"]);
            return write_choice(out, names, value);
        }
        _ if value == 0 => return,
        (Named::Fi, _) if value != 1 && value != dpp::DPP8_WITHOUT_FI + 1 => return,
        (Named::Fi | Named::BoundCtrl, _) => write!(out, " {keyword}:1"),
        (Named::Swizzle, _) => return swizzle::write(out, value, machine),
        (Named::R128, _) if has(Feature::R128A16) => write!(out, " a16"),
        (Named::Omod, _) => {
            let (keyword, factor) = OUTPUT_MODIFIERS[value as usize % OUTPUT_MODIFIERS.len()];
            write!(out, " {keyword}:{factor}")
        }
        (Named::Blgp, _) if negates_by_blgp(form, machine) => write!(out, " neg:{}", dpp::list(value, 3, 1)),
        // MIR may have the 16 bits of an LDS offset as a negative number.
        (Named::Offset, _) if form.opcode.has(Prop::DS) => write!(out, " offset:{}", value as u16),
        (Named::Dmask, _) => write!(out, " dmask:{value:#x}"),
        (Named::Bitop3, _) if value > 10 => write!(out, " bitop3:{value:#x}"),
        (_, Style::Word | Style::Flag) => write!(out, " {keyword}"),
        _ => write!(out, " {keyword}:{value}"),
    };
}

/// From gfx942 on, the matrix instructions of doubles use the bits of `blgp` to negate their sources.
pub fn negates_by_blgp(form: &Form, machine: Machine) -> bool {
    form.opcode.has(Prop::DGEMM) && machine.subtarget.has(Feature::Gfx940Insts)
}
