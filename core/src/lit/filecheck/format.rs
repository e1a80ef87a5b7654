//! The formats of numeric variables, such as `%#.8x`.

use super::Why;
use super::regex::{Class, Regex};

const MAX_WIDTH: u32 = 255;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

/// How a number is written in the checked text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    notation: Notation,
    min_digits: u32,
    has_0x: bool,
}

impl Format {
    pub fn unsigned(min_digits: u32) -> Self {
        Self { min_digits, ..Self::default() }
    }

    fn is_hex(self) -> bool {
        matches!(self.notation, Notation::LowerHex | Notation::UpperHex)
    }

    /// Matches any number in this format.
    pub fn regex(self, fold_case: bool) -> Regex {
        let is_digit = |byte: u8| match self.notation {
            Notation::UpperHex if !fold_case => matches!(byte, b'0'..=b'9' | b'A'..=b'F'),
            Notation::LowerHex | Notation::UpperHex => matches!(byte, b'0'..=b'9' | b'a'..=b'f'),
            Notation::Unsigned | Notation::Signed => byte.is_ascii_digit(),
        };
        let digit = || Regex::Class(Class::of(is_digit));
        let mut parts = Vec::new();
        if self.notation == Notation::Signed {
            parts.push(Regex::Byte(b'-').repeat(0, Some(1)));
        }
        if self.has_0x {
            parts.extend([Regex::Byte(b'0'), Regex::Byte(b'x')]);
        }
        if self.min_digits == 0 {
            parts.push(digit().repeat(1, None));
        } else {
            let not_zero = Regex::Class(Class::of(|byte| byte != b'0' && is_digit(byte)));
            parts.push(Regex::Sequence(vec![not_zero, digit().repeat(0, None)]).repeat(0, Some(1)));
            parts.push(digit().repeat(self.min_digits, Some(self.min_digits)));
        }
        Regex::Sequence(parts)
    }

    pub fn write(self, value: i128) -> Result<String, Why> {
        if value < 0 && self.notation != Notation::Signed {
            return Err(Why::OutOfRange);
        }
        let (size, width) = (value.unsigned_abs(), self.min_digits as usize);
        let digits = match self.notation {
            Notation::Unsigned | Notation::Signed => format!("{size:0width$}"),
            Notation::LowerHex => format!("{size:0width$x}"),
            Notation::UpperHex => format!("{size:0width$X}"),
        };
        Ok([if value < 0 { "-" } else { "" }, if self.has_0x { "0x" } else { "" }, &digits].concat())
    }

    pub fn read(self, text: &str) -> Result<i128, Why> {
        let digits = text.strip_prefix("0x").unwrap_or(text);
        i128::from_str_radix(digits, if self.is_hex() { 16 } else { 10 }).map_err(|_| Why::OutOfRange)
    }

    /// Reads what follows `%`. A width alone, as in `%.2`, leaves the notation open.
    pub fn parse(spec: &str) -> Option<(Option<Self>, u32)> {
        let (has_0x, spec) = spec.strip_prefix('#').map_or((false, spec), |rest| (true, rest));
        let letter = spec.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
        let min_digits = match &spec[..spec.len() - letter.len()] {
            "" => 0,
            width => width.strip_prefix('.')?.parse().ok().filter(|&width| width <= MAX_WIDTH)?,
        };
        let notation = match letter {
            "" if !has_0x => return Some((None, min_digits)),
            "u" if !has_0x => Notation::Unsigned,
            "d" if !has_0x => Notation::Signed,
            "x" => Notation::LowerHex,
            "X" => Notation::UpperHex,
            _ => return None,
        };
        Some((Some(Self { notation, min_digits, has_0x }), min_digits))
    }
}
