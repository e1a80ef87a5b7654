//! One function in all its versions: those that our passes make, or those that a log or a second text gives.

pub mod assembly;
mod block_edits;
pub mod comparison;
pub mod debug_check;
mod flagged;
pub mod listing;
mod log_values;
pub mod machine;
pub mod pass_log;
mod rerun;
pub mod selection;
pub mod texts;
pub mod window;
pub mod written;
