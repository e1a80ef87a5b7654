//! What llc's driver does: reads its flags, chooses each function's GPU, and runs the passes in turn.

mod assembly;
mod descriptor;
mod file;
mod flags;
mod gpu;
mod hazard_setting;
#[cfg(test)]
mod hazard_tests;
mod passes;
mod runner;
mod select;
mod triple;
mod wait_caveats;
#[cfg(test)]
mod waitcnt_tests;

pub use assembly::{expand, find_includes};
pub use descriptor::{Surroundings, Trait};
pub use file::{run_passes, run_text, stream_text};
pub use flags::{FlagError, Options};
pub use gpu::{Basis, Target, gpu_named, known_gpus};
pub use passes::{Pass, agreement, numbered, unnumbered};
pub use runner::{Run, Stage, run_function};
pub use select::{Trace, Tracer, machine_code, traced_machine_code};
pub use triple::Triple;
