//! What is wrong with a lesson itself.

use serde::{Deserialize, Serialize};

/// The content of a fence in a lesson's file.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LessonPart {
    /// The line of the file that opens the fence.
    pub line: u32,
    pub text: String,
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LessonFault {
    /// In the lesson's file.
    pub line: u32,
    /// In lower case with no final stop, and with code in backquotes.
    pub message: String,
    /// Whether no answer could be graded.
    pub is_fatal: bool,
}
