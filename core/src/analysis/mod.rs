//! Facts about a function that several passes need. Each analysis owns its side tables.

pub mod alias;
mod budget;
mod cfg;
mod dominators;
mod interner;
pub mod liveness;
mod loops;
pub mod overlap;
mod packed;
pub mod pointers;
mod post_dominators;
mod sweeps;
pub mod timing;
mod trails;
pub mod values;

pub use budget::{Budget, LARGEST_GROUP, Limit, Usage};
pub use cfg::Cfg;
pub use dominators::Dominators;
pub use interner::Interner;
pub use loops::{LoopId, Loops};
pub use packed::Packed;
pub use post_dominators::PostDominators;
pub use sweeps::Sweeps;
pub use trails::{Trail, Trails};
