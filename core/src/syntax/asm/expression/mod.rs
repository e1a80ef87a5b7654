//! The assembler's expressions, as in `v[vgprSum+2]`, `vmcnt(2*LOADS)` and `table@rel32@lo+4`.
//!
//! Values are 64 bits wide and wrap. What is known when an expression is read is folded at once, so most expressions are
//! an [`Expression::Constant`]. One that names a label or a symbol yet to be set stays a tree, which
//! [`Symbols::resolve`] may be able to finish later.

mod address;
mod literal;
mod parse;
mod symbols;
mod tree;

pub use address::{Address, WORD_BYTES};
pub use literal::{Literal, literal, signed_integer};
pub use parse::{parse, parse_primary};
pub use symbols::Symbols;
pub use tree::Expression;

use crate::syntax::MAX_NESTING;

/// Why some text is no expression, or has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// How many bytes of the text are left at the fault. This finds the place in any text that ends where that one does.
    pub remaining: usize,
    pub message: String,
    /// The symbol that would have to be defined, if that is the fault.
    pub undefined: Option<String>,
}

impl Error {
    pub fn new(rest: &str, message: impl Into<String>) -> Self {
        Self { remaining: rest.trim_ascii_start().len(), message: message.into(), undefined: None }
    }
}

/// The value of the expression that `text` starts with, and the rest. The value has to be known at this line.
pub fn absolute<'t>(text: &'t str, symbols: &Symbols) -> Result<(i64, &'t str), Error> {
    let (expression, rest) = parse(text, symbols)?;
    if let Some(value) = symbols.resolve(&expression) {
        return Ok((value, rest));
    }
    Err(match symbols.first_undefined(&expression) {
        Some(name) => Error { undefined: Some(name.clone()), ..Error::new(text, not_defined(&name)) },
        None => Error::new(text, "this expression has no value that is known here"),
    })
}

/// As [`absolute`], where nothing may follow.
pub fn whole_value(text: &str, symbols: &Symbols) -> Result<i64, Error> {
    let (value, rest) = absolute(text, symbols)?;
    expect_end(rest)?;
    Ok(value)
}

pub fn expect_end(rest: &str) -> Result<(), Error> {
    if rest.trim_ascii().is_empty() { Ok(()) } else { Err(Error::new(rest, "expected the end of the line")) }
}

pub fn not_defined(name: &str) -> String {
    format!("`{name}` is not defined; add `.set {name}, VALUE`, or give `--defsym {name}=VALUE`")
}

/// The value of `text`, if all of it is an expression that has one.
pub fn evaluate(text: &str, symbols: &Symbols) -> Option<i64> {
    let (expression, rest) = parse(text, symbols).ok()?;
    if rest.trim_ascii().is_empty() { symbols.resolve(&expression) } else { None }
}

/// An accent may be a character of its own, so all that is not ASCII counts.
pub fn is_name_char(c: char) -> bool {
    !c.is_ascii() || is_name_byte(c as u8)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || matches!(byte, b'_' | b'.' | b'$')
}

/// The name or number that `text` starts with, and the rest.
pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(text.len()))
}

/// How many brackets are open after `byte`, if `depth` were before it.
pub fn depth_after(depth: usize, byte: u8) -> usize {
    (depth + usize::from(matches!(byte, b'(' | b'['))).saturating_sub(matches!(byte, b')' | b']').into())
}

/// Where `text` opens a bracket past the limit on nesting.
pub fn too_deep_at(text: &str) -> Option<usize> {
    if text.len() <= MAX_NESTING {
        return None;
    }
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth = depth_after(depth, byte);
        depth > MAX_NESTING
    })
}
