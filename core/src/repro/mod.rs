//! What is taken away for a bug report: a lit test, Markdown, one function by itself, or a reduction of it.

pub mod export;
pub mod reduce;
