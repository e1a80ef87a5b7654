//! What an [`Explorer`] says of CHECK lines, and of patches.

use super::Explorer;
use crate::records::{CheckLine, Review};

impl Explorer {
    /// The verdict of the last run on a patch, or on the CHECK lines of two versions of a test.
    #[doc(hidden)]
    pub fn review(&self) -> Option<&Review> {
        Some(&self.0.reviewed()?.review)
    }

    /// The CHECK lines of the first text and of the second.
    #[doc(hidden)]
    pub fn check_lines(&self) -> [Vec<CheckLine>; 2] {
        self.0.check_lines()
    }

    /// The function whose output the CHECK line at this line matched, or failed at.
    #[doc(hidden)]
    pub fn function_checked_at(&self, line: u32) -> Option<String> {
        Some(self.0.output_row(line)?.function)
    }
}
