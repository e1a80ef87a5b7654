//! The whole public interface: text in, plain records out.
//!
//! An `Explorer` reads an [`Input`] once. Given [`Settings`], it runs the passes on one function and returns a
//! [`Report`]. The diff is then asked for piece by piece: a window of [`Rows`], a [`Step`], an [`Explanation`].

mod command;
mod diff;
mod explain;
mod lit;
mod locate;
mod permalink;
mod records;

pub use command::{LlcCommand, Output};
pub use lit::Test;
#[doc(hidden)]
pub use lit::harness;
pub use records::*;
