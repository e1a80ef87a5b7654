//! The whole public interface: text in, plain records out.
//!
//! | To | Use |
//! |---|---|
//! | print what llc prints, or audit a whole file | [`LlcCommand`] |
//! | get the diff of one function, and the reason for each change | [`Explorer`] |
//! | run the RUN lines of an LLVM test | [`Test`] |
//! | make or open a link to the page | [`Permalink`] |

mod audit;
mod command;
mod debug_values;
mod explorer;
mod export;
mod grade;
mod inspect;
mod listing;
mod lit;
mod locate;
mod machine;
mod permalink;
mod places;
mod plan;
mod reduce;
mod rerun;
mod selection;
mod timeline;
mod view;
mod views;
mod wave;

pub use command::{LlcCommand, Output, UsageError};
pub use explorer::Explorer;
pub use lit::Test;
pub use plan::passes;

pub use crate::records::*;
#[doc(hidden)]
pub use {grade::grade, lit::harness, plan::gpus, reduce::Reducer, views::calculate_wait};
