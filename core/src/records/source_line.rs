//! The way back from machine code to the source code that it was compiled from.

use serde::{Deserialize, Serialize};

use crate::ir::SourceLocation;

/// What `.loc` or a `debug-location` says of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// As the compiler was given it, perhaps with folders.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
}

impl SourceLine {
    pub(crate) fn new(SourceLocation { file, line, column }: SourceLocation) -> Self {
        Self { file: file.to_string(), line, column }
    }

    /// With its folders and its column, as editors take it: `src/gemm.hip:64:17`.
    pub fn in_full(&self) -> String {
        let Self { file, line, column } = self;
        if *column == 0 { format!("{file}:{line}") } else { format!("{file}:{line}:{column}") }
    }
}

/// Prints as `gemm.hip:64`.
impl std::fmt::Display for SourceLine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file.rsplit(['/', '\\']).next().unwrap_or_default(), self.line)
    }
}
