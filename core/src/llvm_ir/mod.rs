//! llvm_ir
