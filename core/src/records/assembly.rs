//! What assembly needs besides its text, and where its lines come from.

use serde::{Deserialize, Serialize};

use crate::ir::{self, UseKind};
use crate::syntax::asm;

/// A file that assembly may `.include`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Include {
    /// As `.include` writes it, or without its folders.
    pub name: String,
    /// All that the file holds.
    pub text: String,
}

impl Include {
    /// See the fields of these names.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Which of the files with these names an `.include` of `written` reads.
    #[doc(hidden)]
    pub fn position<'a>(mut names: impl Iterator<Item = &'a str> + Clone, written: &str) -> Option<usize> {
        let last_part = written.rsplit(['/', '\\']).next();
        names.clone().position(|name| name == written).or_else(|| names.position(|name| Some(name) == last_part))
    }

    pub(crate) fn shared(&self) -> asm::Include {
        asm::Include { name: self.name.as_str().into(), text: self.text.as_str().into() }
    }
}

/// What assembly names and was not given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Missing {
    /// It belongs in [`Input::includes`](super::Input::includes).
    File(String),
    /// The flag `--defsym=NAME=VALUE` gives it.
    Symbol(String),
}

impl Missing {
    pub(crate) fn new(missing: &asm::Missing) -> Self {
        match missing {
            asm::Missing::File(name) => Self::File(name.clone()),
            asm::Missing::Symbol(name) => Self::Symbol(name.clone()),
        }
    }
}

/// One link of the chain that leads from a line of a macro or an included file out to the input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OriginLine {
    /// An included file's name. `None` is the input.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: u32,
    /// The macro in whose body the line is, or the directive that repeats it.
    pub within: Option<String>,
}

impl OriginLine {
    /// The line itself, and then each use that led to it.
    pub(crate) fn chain(origin: Option<&ir::Origin>) -> Vec<Self> {
        let Some(origin) = origin else { return Vec::new() };
        let places = [&origin.place].into_iter().chain(origin.uses().map(|each| &each.place));
        let names = origin.uses().map(|each| match &each.kind {
            UseKind::Macro(name) => Some(name.to_string()),
            UseKind::Repeat(directive) => Some((*directive).to_owned()),
            UseKind::Include => None,
        });
        let link = |(place, within): (&ir::Place, _)| Self {
            file: place.file.as_deref().map(str::to_owned),
            line: place.line,
            within,
        };
        places.zip(names.chain([None])).map(link).collect()
    }
}

/// As in "gemm.inc:12 in `FETCH`".
impl std::fmt::Display for OriginLine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.file {
            Some(file) => write!(out, "{file}:{}", self.line)?,
            None => write!(out, "line {}", self.line)?,
        }
        self.within.as_ref().map_or(Ok(()), |name| write!(out, " in `{name}`"))
    }
}
