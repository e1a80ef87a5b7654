//! The whole public interface: text in, plain records out.
//!
//! | To | Use |
//! |---|---|
//! | print what llc prints, audit a whole file, or time its loops | [`LlcCommand`] |
//! | get the diff of one function, and the reason for each change | [`Explorer`] |
//! | run the RUN lines of an LLVM test | [`Test`] |
//! | make or open a link to the page | [`Permalink`] |

mod command;
mod explorer;
mod page;
mod permalink;

pub use command::{LlcCommand, Output, UsageError};
pub use explorer::Explorer;

pub use crate::lit::test::Test;
pub use crate::records::*;
#[doc(hidden)]
pub use crate::{
    lit::test::harness,
    progress::{Milestone, Milestones, Monitor, Nth, Task},
    repro::reduce::Reducer,
    views::{
        calculator::calculate_wait,
        grade::{check_lesson, grade},
        reading::{Pattern, short_tuples},
    },
    workspace::plan::{gpus, passes},
};
