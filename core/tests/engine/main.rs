//! Tests of the engine through its public interface. They share one binary, which is linked once.

mod assembly;
mod audit;
mod bad_input;
mod calculator;
mod comparisons;
mod dumps;
mod explorer;
mod fields;
mod final_assembly;
mod immediates;
mod late_passes;
mod layers;
mod llvm_ir;
mod loops;
mod pasted;
mod patches;
mod reasons;
mod repros;
mod schedule_reasons;
mod skipped;
mod source_lines;
mod spacing;
mod variables;
mod verdict;
mod wave;
mod written;
