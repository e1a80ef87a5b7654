//! Machine code: one representation for MIR, dumps and assembly, and the log of what passes do to it.

mod bundle;
mod diagnostic;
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
mod registers;
mod resources;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use editor::Editor;
pub(crate) use function::index_by;
pub use function::{
    Assembly, Block, BlockId, Dialect, Distances, Function, LiveIn, Properties, StackObject, Successor, VirtInfo,
};
pub use inst::{ForcedLiteral, Inst, InstFlags, LiteralWidth, Slot};
pub use layout::{BlockKey, InstId, Position};
pub use log::{Action, Entry, Log};
pub use memory::{AddressSpace, MemFlags, MemOperand, MemSize, Ordering, Pointer};
pub use operand::{FrameIndex, Metadata, Operand, Reg, RegFlags, RegOperand, VirtReg};
pub use order::stays_in_place;
pub use origin::{Origin, Place, SourceLocation, Use, UseKind};

/// Text kept from the input. Cloning it is cheap.
pub type Text = std::sync::Arc<str>;
