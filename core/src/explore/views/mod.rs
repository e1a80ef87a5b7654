//! Views beside the diff: two GPUs side by side, the control-flow graph, the wait calculator, an instruction's facts.

mod calculator;
mod facts;
mod gpus;
mod graph;

pub use calculator::calculate_wait;
