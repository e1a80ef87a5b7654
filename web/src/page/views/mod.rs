//! The views other than the diff. [`crate::registry`] lists them.

mod debug_check;
mod output;
mod wave;

pub use debug_check::DebugCheckView;
pub use output::{OutputView, copy_output};
pub use wave::{WaveView, replay};
