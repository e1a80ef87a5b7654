//! Where a line of assembly comes from: the macro uses and includes that led to it, and its place in the source code.

use std::fmt;
use std::sync::Arc;

use super::Text;

/// A line of the input, or of a file that it includes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// As `.include` names it. `None` is the input.
    pub file: Option<Text>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UseKind {
    Macro(Text),
    Include,
    /// `.rept`, `.irp` or `.irpc`.
    Repeat(&'static str),
}

/// One use of a macro, an include or a repetition. All the lines that it gives share it.
#[derive(Debug, PartialEq, Eq)]
pub struct Use {
    pub kind: UseKind,
    pub place: Place,
    /// The use whose expansion holds this one.
    pub outer: Option<Arc<Use>>,
}

/// A line of an expansion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Where the line is written: in a macro's body, an included file or a repeated block.
    pub place: Place,
    pub within: Arc<Use>,
}

/// The place in the source code that an instruction was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLocation {
    pub file: Text,
    pub line: u32,
    /// 0 if it is not known.
    pub column: u32,
}

impl Origin {
    /// From the innermost use to the outermost, which is in the input itself.
    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        std::iter::successors(Some(&*self.within), |inner| inner.outer.as_deref())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.file {
            Some(file) => write!(out, "{file}:{}", self.line),
            None => write!(out, "line {}", self.line),
        }
    }
}

/// As in "at gemm.inc:12, in `FETCH` used at gemm.inc:40, included at line 3".
impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        /// Of a longer chain, these many are shown from the inside, and then the outermost.
        const SHOWN: usize = 4;
        write!(out, "at {}", self.place)?;
        for (index, Use { kind, place, outer }) in self.uses().enumerate() {
            match kind {
                _ if index == SHOWN && outer.is_some() => write!(out, ", …")?,
                _ if index > SHOWN && outer.is_some() => {}
                UseKind::Macro(name) => write!(out, ", in `{name}` used at {place}")?,
                UseKind::Include => write!(out, ", included at {place}")?,
                UseKind::Repeat(directive) => write!(out, ", in the `{directive}` at {place}")?,
            }
        }
        Ok(())
    }
}
