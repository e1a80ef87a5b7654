//! What a permalink holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Input, Settings};

/// All that is needed to reopen a view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Permalink {
    /// The text.
    pub input: Input,
    /// What is done with it.
    pub settings: Settings,
    /// The last step played. `None` is the end of the animation; line 0 with no pass, the default, is its start.
    pub step: Option<Place>,
    /// The selected row.
    pub selection: Option<Place>,
    /// The page's own state, such as the open panel or lesson. The engine only carries it.
    pub view: ViewState,
    /// The release of LLVM that the mirx which made the link followed, if that is not [`LLVM_VERSION`](super::LLVM_VERSION).
    pub other_llvm: Option<String>,
}

/// The page's own state, as links and drafts carry it: texts by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ViewState(BTreeMap<String, String>);

impl ViewState {
    /// The text under a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// `None` removes the key.
    pub fn set(&mut self, key: &str, value: Option<&str>) {
        match value {
            Some(value) => self.0.insert(key.to_owned(), value.to_owned()),
            None => self.0.remove(key),
        };
    }
}

/// Names a row or a step in terms of the input, so that the name outlives changes to mirx.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Place {
    /// The pass that made the step, or inserted the row. `None` for a row of the input.
    pub pass: Option<String>,
    /// The row's input line, or the one that an inserted row came from.
    pub line: u32,
    /// Tells apart those that share a pass and a line, counted from 0.
    pub nth: u32,
    /// If not 0, what is meant is a use that led to the row: 1 is the outermost.
    #[doc(hidden)]
    pub use_depth: u32,
}

/// Why a permalink does not open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LinkError {
    /// The fragment does not start with a version, so it may be an ordinary anchor.
    NotALink,
    /// A later mirx made it, in a format that this one lacks.
    NewerVersion,
    /// Its end is missing.
    CutOff,
    /// Its checksum or its content is wrong.
    Damaged,
    /// It inflates to more than [`MAX_INPUT_BYTES`](super::MAX_INPUT_BYTES).
    TooLarge,
}

impl std::fmt::Display for LinkError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NotALink => "This is not a mirx link.",
            Self::NewerVersion => "This link was made by a newer mirx. Open it in an up-to-date copy of the page.",
            Self::CutOff => "This link is cut off. Chat and mail programs shorten long links: ask for the whole of it.",
            Self::Damaged => "This link is damaged: some of its characters have changed. Ask for it again.",
            Self::TooLarge => "This link holds more than 64 MiB of text, which is the most that mirx reads.",
        })
    }
}

impl std::error::Error for LinkError {}
