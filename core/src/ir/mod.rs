//! Machine code: one representation for MIR, dumps and assembly, and the log of what passes do to it.

mod block;
mod bundle;
mod diagnostic;
mod dialect;
mod editor;
mod function;
mod inst;
mod layout;
mod log;
mod memory;
mod operand;
mod order;
mod origin;
mod predicates;
mod properties;
mod registers;

pub use block::{Block, BlockId, LiveIn, Successor};
pub use diagnostic::{Diagnostic, Severity, Span};
pub use dialect::{Assembly, Dialect, Distances};
pub use editor::Editor;
pub(crate) use function::index_by;
pub use function::{Function, StackObject, VirtInfo};
pub use inst::{ForcedLiteral, Inst, InstFlags, LiteralWidth, Slot, Written};
pub use layout::{BlockKey, InstId, Position};
pub use log::{Action, Entry, Log};
pub use memory::{AddressSpace, MemFlags, MemOperand, MemSize, Ordering, Pointer};
pub use operand::{FrameIndex, Metadata, Operand, Reg, RegFlags, RegOperand, VirtReg};
pub use order::stays_in_place;
pub use origin::{Origin, Place, SourceLocation, Use, UseKind};
pub use properties::Properties;

/// Text kept from the input. Cloning it is cheap, and it is one pointer wide, which keeps each [`Operand`] small.
pub type Text = arcstr::ArcStr;
