//! Where registers hold a value that will be read, as LLVM's `LiveIntervals` has it.
//!
//! A register's operands are summed up as accesses (`operands`). Liveness spreads backwards from the reads, and is cut
//! back to where a definition can arrive (`calc`). That is done for one register on demand (`range`), or for many at
//! once (`table`). There are two views of a virtual register:
//!
//! - By lane, as in subranges. Writing a sub-register leaves the other lanes alone, or with `undef` ends them. This is
//!   for register pressure.
//! - As a whole, as in the main range. Writing a sub-register reads the register, unless it is `undef`. This decides
//!   the `dead` and `undef` flags (`flags`), and which definitions belong together (`split`).

mod calc;
mod flags;
mod operands;
mod range;
mod split;
mod table;

pub use calc::LiveRangeCalc;
pub use flags::{drop_kills, mark_definitions, refresh_flags};
pub use operands::{RegOperands, RegUnit, SlotIndex, View, lanes_of};
pub use range::LiveRange;
pub use split::Renamed;
pub use table::Liveness;
