//! The plain records that cross the facade. Those that are hidden serve mirx's own page and terminal.
//!
//! They reach the page in a format that does not describe itself, so they cannot use serde's `untagged`, `tag`,
//! `flatten` or `skip_serializing_if`.

mod assembly;
mod audit;
#[doc(hidden)]
mod comparison;
mod explanation;
mod keys;
#[doc(hidden)]
mod lesson;
mod link;
mod loops;
#[doc(hidden)]
mod navigation;
mod report;
mod repro;
mod request;
mod review;
mod rows;
#[doc(hidden)]
mod scene;
mod source_line;
#[doc(hidden)]
mod variables;
#[doc(hidden)]
mod verdict;
#[doc(hidden)]
mod views;
#[doc(hidden)]
mod wave;

pub use assembly::*;
pub use audit::*;
#[doc(hidden)]
pub use comparison::*;
pub use explanation::*;
#[doc(hidden)]
pub use lesson::*;
pub use link::*;
pub use loops::*;
#[doc(hidden)]
pub use navigation::*;
pub use report::*;
pub use repro::*;
pub use request::*;
pub use review::*;
pub use rows::*;
#[doc(hidden)]
pub use scene::*;
pub use source_line::*;
#[doc(hidden)]
pub use variables::*;
#[doc(hidden)]
pub use verdict::*;
#[doc(hidden)]
pub use views::*;
#[doc(hidden)]
pub use wave::*;
