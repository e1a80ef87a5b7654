//! Making repros: exports, and smaller inputs.

mod export;
mod shrink;

pub use export::{ExportList, ExportView, is_exporting};
pub use shrink::{can_keep_function, can_reduce, keep_function, reduce, shrinking_banner};
