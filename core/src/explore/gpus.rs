//! What an [`Explorer`] says of a second GPU.

use super::Explorer;
use crate::views::gpus;

impl Explorer {
    /// The GPU to compare the last run with, until the user picks one.
    #[doc(hidden)]
    pub fn other_gpu(&self) -> Option<String> {
        Some(gpus::suggested(self.0.machine()?, &self.0.texts.test.script).to_owned())
    }
}
