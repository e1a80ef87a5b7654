//! The whole public interface: text in, plain records out.
//!
//! An `Explorer` reads an [`Input`] once. Given [`Settings`], it runs the passes on one function and returns a
//! [`Report`]. The diff is then asked for piece by piece: a window of [`Rows`], a [`Step`], an [`Explanation`].

mod diff;
mod permalink;
mod records;

pub use records::*;
