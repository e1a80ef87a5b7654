//! What the user asks for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The most text that mirx reads, in bytes. It also bounds an inflated permalink.
pub const MAX_INPUT_BYTES: usize = crate::syntax::MAX_INPUT_BYTES;

/// The text to explore, in any form that mirx reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Input {
    /// As it was typed or pasted.
    pub text: String,
    /// A second text, such as the code after a patch. The diff then leads from `text` to it, and no pass runs.
    pub other: Option<String>,
    /// The files that assembly in either text may `.include`.
    pub includes: Vec<super::Include>,
}

impl Input {
    /// One text, with no other to compare it with.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// What to do with the input. The default suits any input; [`Report`](super::Report) says what it came to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// llc's flags, one word each. `None` takes them from the input's RUN line.
    pub flags: Option<Vec<String>>,
    /// Which RUN line presets the flags, counted from 0.
    pub run_line: u32,
    /// A GPU that overrides both the flags and the functions' attributes.
    pub gpu: Option<String>,
    /// The passes to run, by llc's names. `None` takes those that the flags name, or else those that suit the input.
    pub passes: Option<Vec<String>>,
    /// The function to show. `None`, or a name that the input lacks, shows the first that has code.
    pub function: Option<String>,
    /// The [`Pass::id`](super::Pass::id) whose edits alone are shown. `None` shows the whole pipeline.
    pub only: Option<String>,
    /// Run the wait pass on virtual registers too, each being its own.
    pub preview_virtual: bool,
    /// Use alias information for loads into LDS, as llc's whole pipeline does.
    pub alias_info: bool,
    /// Where no passes are named, also run those on lane masks, modes, clauses, branches, hazards and delays, if they
    /// suit the input. Without this, allocated MIR gets only the legalizer and the wait pass.
    pub late_passes: bool,
    /// Show allocated MIR as assembly, in rows and in explanations.
    pub assembly: bool,
    /// The passes that may run where `passes` names none. `None` is all that mirx has. A link or a draft keeps those
    /// of the mirx that made it, so that passes which come later do not change what it shows.
    #[doc(hidden)]
    pub known_passes: Option<Vec<String>>,
    /// Symbols for assembly, each with its value as `--defsym` takes it. They add to those of the flags or the RUN line,
    /// and override them. An empty value leaves the symbol undefined.
    pub symbols: BTreeMap<String, String>,
    /// What to call the two texts of a comparison. `None`, or an empty name, gives "Before" and "After".
    pub names: Option<[String; 2]>,
}

impl Settings {
    /// What the two texts of a comparison are called.
    #[doc(hidden)]
    pub fn side_names(&self) -> [&str; 2] {
        let given = |side: usize| self.names.as_ref().map(|names| names[side].trim()).filter(|name| !name.is_empty());
        [given(0).unwrap_or("Before"), given(1).unwrap_or("After")]
    }
}

/// One moment of the diff's animation, and how much of it is listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Frame {
    /// How many steps have been played: 0 is the input. `None` is all of them.
    pub step: Option<u32>,
    /// Fold the rows that are further than this from any change. `None` lists every row.
    pub context: Option<u32>,
    /// How the uses of macros, includes and repetitions are listed.
    #[doc(hidden)]
    pub uses: Uses,
}

/// How a frame lists the instructions that assembly expands to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Uses {
    /// Like any others.
    #[default]
    Unlisted,
    /// Under a row of the kind [`RowKind::Use`](super::RowKind::Use) for each use that led to them.
    Open,
    /// As `Open`, but a use is listed alone unless it has a change, a finding or the whole function.
    Folded,
}

impl Frame {
    /// See the fields of these names.
    pub fn new(step: Option<u32>, context: Option<u32>) -> Self {
        Self { step, context, uses: Uses::Unlisted }
    }

    /// The same frame, with the uses listed in this way.
    #[must_use]
    #[doc(hidden)]
    pub fn with_uses(self, uses: Uses) -> Self {
        Self { uses, ..self }
    }
}
