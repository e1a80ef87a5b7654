//! What the page and its worker share.

mod source;

pub use source::{Source, Text};
