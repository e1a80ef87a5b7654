//! The plain records that cross the facade. Using them links none of the engine.

mod explanation;
mod link;
mod report;
mod request;
mod rows;

pub use explanation::*;
pub use link::*;
pub use report::*;
pub use request::*;
pub use rows::*;
