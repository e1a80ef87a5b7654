//! The views other than the diff. [`crate::registry`] lists them.

mod output;

pub use output::{OutputView, copy_output};
