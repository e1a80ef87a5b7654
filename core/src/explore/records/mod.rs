//! The plain records that cross the facade. Using them links none of the engine.

mod audit;
mod explanation;
mod link;
mod report;
mod repro;
mod request;
mod rows;
mod views;
mod wave;

pub use audit::*;
pub use explanation::*;
pub use link::*;
pub use report::*;
pub use repro::*;
pub use request::*;
pub use rows::*;
pub use views::*;
pub use wave::*;

/// Keeps a field out of a permalink when it says nothing.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
