//! The model of time and the advice, against the real clang and llvm-mca. Those that are missing are skipped.

mod advice;
mod mca;
mod resources;

use std::path::Path;

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::{FunctionLoops, Latencies, LlcCommand};

use crate::llvm::Tool;

pub fn trials() -> Vec<Trial> {
    let needing = |tool: Result<Tool, String>, trials: Vec<Trial>| {
        trials.into_iter().map(move |trial| trial.with_ignored_flag(tool.is_err()))
    };
    let compiled = advice::trials().chain(resources::trials()).collect();
    needing(Tool::clang(), compiled).chain(needing(Tool::mca(), mca::trials().collect())).collect()
}

/// The assembly of one of the HIP kernels in this folder, with debug information.
fn compile(file: &str, gpu: &str, flags: &[&str]) -> Result<String, Failed> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/loops").join(file);
    let (path, gpu) = (path.to_string_lossy(), format!("--offload-arch={gpu}"));
    let usual = ["-xhip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O3", "-g", "-S", "-o-", &gpu, &path];
    Ok(Tool::clang()?.run(&[&usual, flags].concat(), "")?)
}

fn timed(text: &str, gpu: &str, latencies: Latencies) -> Result<Vec<FunctionLoops>, Failed> {
    let file = LlcCommand::parse(&["-mcpu", gpu])?.loops(text, latencies);
    assert!(file.diagnostics.iter().all(|said| !said.is_error() && !said.is_gap), "{:?}", file.diagnostics);
    Ok(file.functions)
}
