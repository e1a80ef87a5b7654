//! The engine of mirx: it reads LLVM's AMDGPU Machine IR, runs passes as `llc` does, and says why.
//!
//! There is no IO, clock or browser here. [`explore`] is the whole public interface.

// Each module uses only those above it.
mod sort;

mod target;

mod ir;

mod llvm_ir;

mod syntax;

mod analysis;

mod passes;

mod pipeline;

mod audit;

mod lit;

pub mod explore;
