//! Numbers as the assembler writes them: `10`, `0x1fULL`, `0b101`, `017`, `'a'`, `1.5e3`, `.5` and `0x1.8p1`.

use super::{Error, is_name_byte};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(i64),
    Real(f64),
}

/// The literal at the very start of `text`, and the rest. `None` if something else starts there.
pub fn literal(text: &str) -> Result<Option<(Literal, &str)>, Error> {
    let found = match text.as_bytes() {
        [b'\'', ..] => character(text),
        [b'0', b'x' | b'X', ..] => hexadecimal(&text[2..]),
        [b'0', b'b' | b'B', b'0'..=b'9', ..] => {
            let (digits, rest) = split_digits(&text[2..], 2);
            integer(digits, 2, rest)
        }
        [b'0', b'.', ..] => real(text),
        [b'0', ..] => {
            let (digits, rest) = split_digits(text, 10);
            integer(digits, 8, rest)
        }
        [b'1'..=b'9', ..] => match split_digits(text, 10) {
            (_, rest) if rest.starts_with(['.', 'e', 'E']) => real(text),
            (digits, rest) => integer(digits, 10, rest),
        },
        [b'.', b'0'..=b'9', ..] => match split_digits(&text[1..], 10).1.bytes().next() {
            // A name may start like a number, as `.4byte` does.
            Some(next) if is_name_byte(next) && !matches!(next, b'e' | b'E') => return Ok(None),
            _ => real(text),
        },
        _ => return Ok(None),
    };
    found.map(Some).ok_or_else(|| Error::new(text, "this is no valid number of at most 64 bits"))
}

/// The value of `text`, if all of it is a whole number.
pub fn signed_integer(text: &str) -> Option<i64> {
    let magnitude = text.strip_prefix('-');
    match literal(magnitude.unwrap_or(text)) {
        Ok(Some((Literal::Integer(value), ""))) => Some(if magnitude.is_some() { value.wrapping_neg() } else { value }),
        _ => None,
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count())
}

/// C's suffixes are allowed, and mean nothing.
fn integer<'t>(digits: &str, radix: u32, mut rest: &'t str) -> Option<(Literal, &'t str)> {
    for suffix in [['u', 'U'], ['l', 'L'], ['l', 'L']] {
        rest = rest.strip_prefix(suffix).unwrap_or(rest);
    }
    Some((Literal::Integer(u64::from_str_radix(digits, radix).ok()?.cast_signed()), rest))
}

fn split_fraction(text: &str, radix: u32) -> (&str, &str) {
    text.strip_prefix('.').map_or(("", text), |fraction| split_digits(fraction, radix))
}

/// The signed decimal number that follows an `e` or a `p`.
fn split_exponent(text: &str) -> (&str, &str) {
    let sign = usize::from(text.starts_with(['+', '-']));
    text.split_at(sign + split_digits(&text[sign..], 10).0.len())
}

fn real(text: &str) -> Option<(Literal, &str)> {
    let (_, rest) = split_fraction(split_digits(text, 10).1, 10);
    let rest = match rest.strip_prefix(['e', 'E']) {
        Some(exponent) => split_exponent(exponent).1,
        // The assembler refuses `1.5-2`, which looks like an exponent that lacks its `e`.
        None if rest.starts_with(['+', '-']) => return None,
        None => rest,
    };
    let number = text[..text.len() - rest.len()].trim_end_matches(['e', 'E', '+', '-']);
    Some((Literal::Real(number.parse().ok()?), rest))
}

fn hexadecimal(text: &str) -> Option<(Literal, &str)> {
    let (whole, rest) = split_digits(text, 16);
    if !rest.starts_with(['.', 'p', 'P']) {
        return integer(whole, 16, rest);
    }
    let (fraction, rest) = split_fraction(rest, 16);
    let (exponent, rest) = split_exponent(rest.strip_prefix(['p', 'P'])?);
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(i32::try_from(fraction.len()).ok()?.checked_mul(4)?)?;
    // In two steps, since the power alone may be out of range where the product is not.
    let value = significand as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    Some((Literal::Real(value), rest))
}

fn character(text: &str) -> Option<(Literal, &str)> {
    const BACKSPACE: u8 = 8;
    const FORM_FEED: u8 = 12;
    let (value, length) = match *text.as_bytes() {
        [_, b'\\', escaped, b'\'', ..] => {
            let value = match escaped {
                b't' => b'\t',
                b'n' => b'\n',
                b'r' => b'\r',
                b'b' => BACKSPACE,
                b'f' => FORM_FEED,
                other => other,
            };
            (value, 4)
        }
        [_, plain, b'\'', ..] if plain != b'\\' => (plain, 3),
        _ => return None,
    };
    Some((Literal::Integer(value.into()), &text[length..]))
}
