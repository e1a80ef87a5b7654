//! LLVM IR: the facts that passes read off any module, and the subset that mirx compiles.

mod code;
pub mod facts;
mod nodes;
mod operation;

pub use code::{Block, Function, Instruction, Item, Module, ValueId};
pub use facts::Facts;
pub use nodes::Nodes;
pub use operation::{
    Access, Attributes, Binary, Call, Cast, Indexing, Intrinsic, Op, Predicate, Type, Update, Value, ones, signed,
};

/// The error for a construct that mirx does not compile.
pub fn outside_subset(construct: &str) -> String {
    format!(
        "{construct} is outside the LLVM IR that mirx compiles; paste the output of `llc \
         -stop-before=si-insert-waitcnts FILE.ll -o -` instead, adding `-mtriple=amdgcn-amd-amdhsa -mcpu=GPU` only if \
         the file names no target"
    )
}
