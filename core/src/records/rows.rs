//! The diff: its rows, and the steps that lead from the input to the result.

use serde::{Deserialize, Serialize};

use super::{Place, Renumbered, Severity, SourceLine};

/// Identifies a row in every frame, and across toggles of the passes for rows that are in the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowKey(pub u32);

/// A window onto the rows of one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rows {
    /// The index of the first of `rows`.
    pub start: u32,
    /// How many rows the whole frame has.
    pub total: u32,
    /// The rows that were asked for.
    pub rows: Vec<Row>,
}

/// One line of the diff. A removed row stays listed, and a moved row is listed once, where it now is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// Its identity.
    pub key: RowKey,
    /// What kind of line it is.
    pub kind: RowKind,
    /// What has happened to it by this frame.
    pub change: Change,
    /// Only liveness flags differ from `was`. `change` does not count that.
    pub flags_changed: bool,
    /// In a comparison: its registers have other names, but hold the same values. `change` does not count that.
    pub is_renamed: bool,
    /// Its input line, or the one that an inserted row came from.
    pub line: Option<u32>,
    /// Whether the input has the row, so that `line` is its own.
    pub is_input: bool,
    /// Its line in [`Input::other`](super::Input::other).
    pub other_line: Option<u32>,
    /// The line of source code that it was compiled from.
    pub source: Option<SourceLine>,
    /// Levels of indentation: 0 for a label, 1 for an instruction, 2 inside a bundle, 4 below LLVM IR.
    pub indent: u8,
    /// Its text.
    pub tokens: Vec<Token>,
    /// The earlier text, where it differs. Otherwise empty.
    pub was: Vec<Token>,
    /// A wait's immediate, decoded: `vmcnt(1) lgkmcnt(0)`.
    pub wait: Option<String>,
    /// The instruction that a debug instruction travels with.
    pub anchor: Option<RowKey>,
    /// A few words to set beside it, such as a debug value's variable.
    pub remark: Option<String>,
    /// How many instructions it has passed. Up is negative.
    pub moved_by: i32,
    /// The [`Pass::id`](super::Pass::id) of the last pass to have changed it.
    pub pass: Option<String>,
    /// A pass decided something about it without changing it, such as to keep it. A scheduler's pick does not count.
    pub noted: bool,
    /// The worst diagnostic at its line.
    pub severity: Option<Severity>,
    /// How many rows of the kind [`RowKind::Use`] it is listed under.
    #[doc(hidden)]
    pub depth: u32,
    /// Set for a row of the kind [`RowKind::Use`].
    #[doc(hidden)]
    pub expansion: Option<Expansion>,
    /// Its virtual registers that the text numbers otherwise.
    #[doc(hidden)]
    pub renumbered: Vec<Renumbered>,
}

/// What one use of a macro, an include or a repetition gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Expansion {
    /// Whether its rows follow.
    pub is_open: bool,
    /// How many instructions, with those of the uses within it.
    pub instructions: u32,
    /// Whether any of its rows changes.
    pub has_change: bool,
    /// Whether any of its rows has a finding, an error or a warning.
    pub has_finding: bool,
}

/// Prints as `12 instructions`.
impl std::fmt::Display for Expansion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} instruction{}", self.instructions, if self.instructions == 1 { "" } else { "s" })
    }
}

/// What a [`Row`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RowKind {
    /// An instruction, of machine code or of LLVM IR.
    #[default]
    Instruction,
    /// `DBG_VALUE` and its kin.
    Debug,
    /// The start of a block.
    Label,
    /// A line that is not code, such as a block's successors or live-ins.
    Detail,
    /// Stands for rows that [`Frame::context`](super::Frame::context) hides. Its text says how many.
    Fold,
    /// The use of a macro, an include or a repetition, as it is written. See [`Frame::uses`](super::Frame::uses).
    #[doc(hidden)]
    Use,
}

/// What has happened to a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// Nothing, but perhaps to its liveness flags.
    #[default]
    Same,
    /// A pass added it, or only the later text has it.
    Inserted,
    /// A pass took it out, or only the earlier text has it.
    Removed,
    /// Outranks `Rewritten`.
    Moved,
    /// Its opcode or its operands changed.
    Rewritten,
}

impl Change {
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Inserted => "inserted",
            Self::Removed => "removed",
            Self::Moved => "moved",
            Self::Rewritten => "rewritten",
        }
    }
}

/// A piece of a row. Joined with nothing between them, the tokens are the row's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// As it is printed.
    pub text: String,
    /// How to colour it.
    pub kind: TokenKind,
    /// Set for what may be dimmed or hidden, the comma before it included.
    pub aside: Option<Aside>,
    /// It is in only one of `tokens` and `was`.
    pub changed: bool,
}

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TokenKind {
    /// Spaces, punctuation and other words.
    Plain,
    /// An opcode or a mnemonic.
    Opcode,
    /// Also a value of LLVM IR.
    Register,
    /// An immediate.
    Number,
    /// `killed`, `implicit`, `nsw` and the like.
    Keyword,
    /// The name of a block.
    Block,
    /// A global, a string or metadata.
    Symbol,
    /// A comment, or the text of a fold.
    Comment,
}

/// A part of an instruction that is seldom of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Aside {
    /// An implicit operand.
    Implicit,
    /// A memory operand.
    Memory,
    /// A `debug-location`.
    DebugLocation,
}

/// A row that a step or an explanation points at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowRef {
    /// The row that is meant.
    pub key: RowKey,
    /// Its opcode, or a block's name.
    pub label: String,
    /// Its input line. `None` for an inserted row.
    pub line: Option<u32>,
    /// Where it is in the frame that was asked about. `None` if it is not listed there.
    pub index: Option<u32>,
    /// The line of source code that it was compiled from.
    pub source: Option<SourceLine>,
}

/// One edit, or one of the scheduler's picks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Step {
    /// Counted from 1: it is the last step played in the frame whose `step` is this.
    pub number: u32,
    /// The [`Pass::id`](super::Pass::id) that made it.
    pub pass: String,
    /// `Same` for a pick that leaves its instruction where it is.
    pub change: Change,
    /// With its index just after this step. Debug instructions anchored to it move in the same step.
    pub row: RowRef,
    /// One line on what happened.
    pub caption: String,
    pub place: Place,
}

/// Prints as `DS_READ_B32 (line 8)`, or `DS_READ_B32 (line 8, gemm.hip:64)`.
impl std::fmt::Display for RowRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.label)?;
        match (self.line, &self.source) {
            (Some(line), Some(source)) => write!(f, " (line {line}, {source})"),
            (Some(line), None) => write!(f, " (line {line})"),
            (None, Some(source)) => write!(f, " ({source})"),
            (None, None) => Ok(()),
        }
    }
}
