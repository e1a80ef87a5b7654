//! The views other than the diff.

mod calculator;
mod debug_check;
mod gpus;
mod graph;
mod latencies;
mod loops;
mod output;
mod patch;
mod wave;

pub use calculator::CalculatorView;
pub use debug_check::DebugCheckView;
pub use gpus::GpusView;
pub use graph::GraphView;
pub use loops::{CostliestLoop, LoopsView};
pub use output::{OutputView, copy_output};
pub use patch::PatchView;
pub use wave::{WaveView, replay, wave_key};
