//! Making repros: RUN and CHECK lines, exports, smaller inputs, and the page inside another.

mod embed;
mod export;
mod run_lines;
mod shrink;

pub use embed::{EmbedBar, is_embedded};
pub use export::{ExportMenu, ExportView, is_exporting};
pub use run_lines::RunLines;
pub use shrink::{Shrinking, ShrinkingBanner, can_keep_function, can_reduce, keep_function, offer_to_shrink, reduce};
