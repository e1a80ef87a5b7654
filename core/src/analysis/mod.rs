//! Facts about a function that several passes need. Each analysis owns its side tables.

mod cfg;
mod dominators;
mod loops;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{LoopId, Loops};
