//! What llc's driver does: reads its flags, chooses each function's GPU, and runs the passes in turn.

mod file;
mod flags;
mod gpu;
mod pass;
mod runner;
mod select;
mod triple;

pub use file::{run_text, stream_text};
pub use flags::{FlagError, Options};
pub use gpu::{Basis, Target, gpu_named, known_gpus};
pub use pass::{Pass, PassLog};
pub use runner::{Run, Stage, run_function};
pub use select::{Trace, compile, machine_code};
pub use triple::Triple;
