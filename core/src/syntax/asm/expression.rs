//! The assembler's integer expressions, as in `v[vgprSum+2]` and `vmcnt(2*LOADS)`.

use rustc_hash::FxHashMap;

use crate::syntax::MAX_NESTING;

/// The values of `.set` and `=`, as they stand at one line.
pub type Symbols = FxHashMap<String, i64>;

type Operator = (&'static str, u8, fn(i64, i64) -> Option<i64>);

/// With GNU's precedence, in which the bitwise operators bind more tightly than `+`.
const OPERATORS: [Operator; 10] = [
    ("+", 1, |a, b| Some(a.wrapping_add(b))),
    ("-", 1, |a, b| Some(a.wrapping_sub(b))),
    ("|", 2, |a, b| Some(a | b)),
    ("&", 2, |a, b| Some(a & b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("*", 3, |a, b| Some(a.wrapping_mul(b))),
    ("/", 3, i64::checked_div),
    ("%", 3, i64::checked_rem),
    ("<<", 3, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 3, |a, b| a.checked_shr(b.try_into().ok()?)),
];

/// An accent may be a character of its own, so all that is not ASCII counts.
pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() || matches!(c, '_' | '.' | '$')
}

/// The name or number that `text` starts with, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()))
}

/// How many brackets are open after `byte`, if `depth` were before it.
pub fn depth_after(depth: usize, byte: u8) -> usize {
    (depth + usize::from(matches!(byte, b'(' | b'['))).saturating_sub(matches!(byte, b')' | b']').into())
}

/// Where `text` opens a bracket past the limit on nesting.
pub fn too_deep_at(text: &str) -> Option<usize> {
    let mut depth = 0;
    (text.len() > MAX_NESTING).then_some(text)?.bytes().position(|byte| {
        depth = depth_after(depth, byte);
        depth > MAX_NESTING
    })
}

pub fn evaluate(text: &str, symbols: &Symbols) -> Option<i64> {
    let mut parser = Parser { rest: text, symbols };
    parser.binary(0, 0).filter(|_| parser.rest.trim_ascii().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    symbols: &'a Symbols,
}

impl Parser<'_> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest.trim_ascii_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// Takes in the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8, depth: usize) -> Option<i64> {
        let mut value = self.unary(depth)?;
        while let Some((_, level, apply)) = OPERATORS.iter().find(|(mark, level, _)| *level > floor && self.eat(mark)) {
            value = apply(value, self.binary(*level, depth)?)?;
        }
        Some(value)
    }

    fn unary(&mut self, depth: usize) -> Option<i64> {
        if depth > MAX_NESTING {
            return None;
        } else if self.eat("-") {
            return self.unary(depth + 1).map(i64::wrapping_neg);
        } else if self.eat("~") {
            return self.unary(depth + 1).map(|value| !value);
        } else if self.eat("(") || self.eat("lit(") || self.eat("lit64(") {
            return self.binary(0, depth + 1).filter(|_| self.eat(")"));
        }
        let (word, rest) = split_name(self.rest.trim_ascii_start());
        self.rest = rest;
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            [b'1'..=b'9', ..] => (word, 10),
            _ => return self.symbols.get(word).copied(),
        };
        u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
    }
}
