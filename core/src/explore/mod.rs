//! The whole public interface: text in, plain records out.
//!
//! An [`Explorer`] reads an [`Input`] once. Given [`Settings`], it runs the passes on one function and returns a
//! [`Report`]. The diff is then asked for piece by piece: a window of [`Rows`], a [`Step`], an [`Explanation`].

mod audit;
mod command;
mod diff;
mod explain;
mod explorer;
mod export;
mod grade;
mod listing;
mod lit;
mod locate;
mod machine;
mod permalink;
mod places;
mod plan;
mod records;
mod reduce;
mod rerun;
mod selection;
mod timeline;
mod view;
mod views;
mod wave;

pub use command::{LlcCommand, Output};
pub use explorer::Explorer;
pub use grade::grade;
pub use lit::Test;
#[doc(hidden)]
pub use lit::harness;
pub use plan::gpus;
pub use records::*;
pub use reduce::Reducer;
pub use views::calculate_wait;
