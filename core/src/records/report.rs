//! What mirx made of the input, and of the function that is shown.

use serde::{Deserialize, Serialize};

use super::Change;

/// The release of LLVM whose answers the passes give.
pub const LLVM_VERSION: &str = "22.1";

/// Everything about a run but its rows, steps and explanations, which are asked for as they are shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// How the input was written.
    pub form: Form,
    /// Sentences on what was repaired in pasted text, and on what was assumed of it.
    pub notes: Vec<String>,
    /// Those of the whole input, and those of the passes on the shown function, in input order.
    pub diagnostics: Vec<Diagnostic>,
    /// Every function of the input, in its order.
    pub functions: Vec<FunctionInfo>,
    /// The shown function, as an index into `functions`. `None` if nothing could be read.
    pub function: Option<u32>,
    /// The GPU of the shown function. `None` if an error keeps it from being known.
    pub gpu: Option<GpuChoice>,
    /// Each pass that applies to this form of input, in order, whether it is on or off.
    pub passes: Vec<Pass>,
    /// Sentences on what llc runs between those of `passes` that are on, and mirx lacks.
    #[doc(hidden)]
    pub lacking: Vec<String>,
    /// Whether [`Settings::assembly`](super::Settings::assembly) changes how the function is shown.
    #[doc(hidden)]
    pub can_show_assembly: bool,
    /// The [`Pass::id`] whose edits alone are shown, or `None` for the whole pipeline.
    pub only: Option<String>,
    /// The net changes in the shown diff.
    pub counts: Counts,
    /// How many steps the shown diff has.
    pub steps: u32,
    /// The shell command that has llc confirm the result, given the input saved as `input.mir`.
    pub llc_command: Option<String>,
    /// The error that keeps the shown function, or the whole input, from having a diff.
    pub error: Option<Diagnostic>,
    /// Whether some of the shown function was skipped or not understood, so that the diff does not cover it.
    pub is_incomplete: bool,
    /// The files and symbols that assembly needs and was not given.
    pub missing: Vec<super::Missing>,
    /// The symbols that `--defsym` gives in the flags or the RUN line, with their values.
    #[doc(hidden)]
    pub preset_symbols: Vec<(String, i64)>,
    /// Whether the input is a patch, or two tests whose CHECK lines differ.
    #[doc(hidden)]
    pub has_review: bool,
}

/// The form in which the input was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Form {
    /// Machine IR, as in a `.mir` file.
    #[default]
    Mir,
    /// One `-print-before` or `-print-after` dump of each function.
    Dump,
    /// Several dumps of a function: the passes are LLVM's own, and cannot be toggled.
    Timeline,
    /// Assembly, or a disassembler's listing.
    Assembly,
    /// LLVM IR, which is compiled first.
    LlvmIr,
    /// Two texts: see [`Input::other`](super::Input::other).
    Comparison,
    /// A patch to CHECK lines, or two tests that differ only in those. It has no functions.
    Patch,
}

/// How much a diagnostic or a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something was assumed, or could be better.
    Note,
    /// The result may be wrong, or rests on a guess.
    Warning,
    /// Something is wrong.
    Error,
}

impl Severity {
    /// As compilers write it.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A message about the input or the settings.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// In lower case with no final stop, and with code in backquotes.
    pub message: String,
    /// `None` if it is about the settings, or about the input as a whole.
    pub location: Option<Location>,
    /// Whether it is about text that was skipped or not understood. Every error is.
    pub is_gap: bool,
    /// For a line that a macro or an include gave, the way from there to `location`. The message ends with it too.
    pub origin: Vec<super::OriginLine>,
}

impl Diagnostic {
    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// A stretch of the text as it was given, before any repair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// Whether it is in [`Input::other`](super::Input::other).
    pub in_other: bool,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// Offsets from the start of the text in UTF-8 bytes, as Rust counts.
    pub start_byte: u32,
    /// The byte just after it.
    pub end_byte: u32,
    /// Offsets from the start of the text in UTF-16 code units, as JavaScript counts.
    pub start_utf16: u32,
    /// The code unit just after it.
    pub end_utf16: u32,
}

/// A function that can be shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// Made unique, if the text gives it none or gives it twice.
    pub name: String,
    /// The input line where it starts.
    pub line: u32,
    /// Whether only [`Input::other`](super::Input::other) has it. `line` is then a line of that text.
    pub in_other: bool,
}

/// The GPU that a function is taken to be for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuChoice {
    /// Such as `gfx942`.
    pub name: String,
    /// 32 or 64.
    pub wave_size: u32,
    /// A phrase to follow the name, such as "from the function's target-cpu attribute".
    pub why: String,
    /// Nothing named a GPU, so the user should be asked to.
    pub is_default: bool,
}

/// A GPU that can be picked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct GpuInfo {
    pub name: String,
    /// The heading to list it under, such as "GFX9".
    pub generation: String,
}

/// A pass that mirx has, whatever the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct KnownPass {
    /// llc's name for it.
    pub name: &'static str,
    /// The file of LLVM's `lib/Target/AMDGPU` that it follows.
    pub llvm_file: &'static str,
    /// Whether llc runs it before register allocation.
    pub is_before_allocation: bool,
}

/// One stage of the pipeline, or of a timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pass {
    /// llc's name for it. A pass that a timeline has again is `name#2`, and so on.
    pub id: String,
    /// What it does, in a few words.
    pub title: String,
    /// Whether it ran.
    pub enabled: bool,
    /// Whether [`Settings::passes`](super::Settings::passes) decides `enabled`.
    pub can_toggle: bool,
    /// Whether it changed the shown function at all, if only in liveness flags.
    pub changed: bool,
    /// Whether explanations say why it made each change. In a timeline, they do where mirx has the pass and gets
    /// the same result.
    pub has_reasons: bool,
    /// For a pass of a timeline that changed something and has no reasons, why not. Code is in backquotes.
    #[doc(hidden)]
    pub why_no_reasons: Option<String>,
    /// `None` if it is off.
    pub counts: Option<Counts>,
    /// How this result goes beyond `llc -run-pass`, such as "preview on virtual registers".
    pub beyond_llc: Option<String>,
    /// Its measured agreement with llc, as a phrase.
    pub agreement: Option<String>,
}

/// How many instructions changed. A change of liveness flags alone is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counts {
    /// See [`Change::Inserted`].
    pub inserted: u32,
    /// See [`Change::Removed`].
    pub removed: u32,
    /// The fewest whose moving explains the new order.
    pub moved: u32,
    /// See [`Change::Rewritten`].
    pub rewritten: u32,
}

impl Counts {
    pub(crate) fn add(&mut self, change: Change) {
        match change {
            Change::Same => {}
            Change::Inserted => self.inserted += 1,
            Change::Removed => self.removed += 1,
            Change::Moved => self.moved += 1,
            Change::Rewritten => self.rewritten += 1,
        }
    }

    /// How many instructions changed in all.
    pub fn total(self) -> u32 {
        self.inserted + self.removed + self.moved + self.rewritten
    }
}

/// Prints as `+2 −3 ↕12 ~1`, leaving out the zeros.
impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all = [('+', self.inserted), ('−', self.removed), ('↕', self.moved), ('~', self.rewritten)];
        for (i, (sign, count)) in all.into_iter().filter(|&(_, count)| count > 0).enumerate() {
            write!(f, "{}{sign}{count}", if i > 0 { " " } else { "" })?;
        }
        Ok(())
    }
}
