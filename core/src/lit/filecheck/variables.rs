//! Variables: what the CHECK lines declare while they are read, and the values they take while they are matched.

use rustc_hash::FxHashMap;

use super::format::Format;
use super::{Mistake, Why};

/// Splits off a leading variable name.
pub fn split_name(text: &str) -> Option<(&str, &str)> {
    let bare = text.strip_prefix('$').unwrap_or(text);
    let rest = bare.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    bare.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then(|| text.split_at(text.len() - rest.len()))
}

pub fn check_name(name: &str) -> Result<(), Mistake> {
    match split_name(name) {
        Some((_, "")) => Ok(()),
        _ => Err(Mistake::VariableName(name.into())),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    /// With the line of its first definition, unless a use came first.
    Number(Format, Option<usize>),
}

/// A name stands for text or for a number in one format, throughout a file.
#[derive(Default)]
pub struct Declarations(FxHashMap<String, Kind>);

impl Declarations {
    fn first_kind(&mut self, name: &str, kind: Kind) -> Result<Kind, Mistake> {
        check_name(name)?;
        Ok(*self.0.entry(name.into()).or_insert(kind))
    }

    pub fn define_text(&mut self, name: &str) -> Result<(), Mistake> {
        match self.first_kind(name, Kind::Text)? {
            Kind::Text => Ok(()),
            Kind::Number(..) => Err(Mistake::VariableKind(name.into())),
        }
    }

    pub fn define_number(&mut self, name: &str, format: Format, line: Option<usize>) -> Result<(), Mistake> {
        match self.first_kind(name, Kind::Number(format, line))? {
            Kind::Number(first, _) if first == format => Ok(()),
            _ => Err(Mistake::VariableKind(name.into())),
        }
    }

    pub fn use_number(&mut self, name: &str, line: Option<usize>) -> Result<Format, Mistake> {
        match self.first_kind(name, Kind::Number(Format::default(), None))? {
            Kind::Number(_, defined) if defined.is_some() && defined == line => {
                Err(Mistake::Numeric("a number cannot be used on the line that defines it"))
            }
            Kind::Number(format, _) => Ok(format),
            Kind::Text => Ok(Format::default()),
        }
    }
}

pub enum Value {
    Text(String),
    Number(i128),
}

#[derive(Default)]
pub struct Values(FxHashMap<String, Value>);

impl Values {
    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), value);
    }

    pub fn text(&self, name: &str) -> Result<&str, Why> {
        match self.0.get(name) {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(Why::Undefined(name.into())),
        }
    }

    pub fn number(&self, name: &str) -> Result<i128, Why> {
        match self.0.get(name) {
            Some(Value::Number(number)) => Ok(*number),
            _ => Err(Why::Undefined(name.into())),
        }
    }

    /// Forgets all but the names that begin with `$`.
    pub fn leave_scope(&mut self) {
        self.0.retain(|name, _| name.starts_with('$'));
    }
}
