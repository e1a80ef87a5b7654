//! The part of LLVM IR that the passes read or transform.

pub mod facts;

pub use facts::Facts;
