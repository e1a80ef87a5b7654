//! Has llc 20's machine verifier judge what mirx makes of random LLVM IR.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::oracle::{self, Tested};
use crate::shell::root;

const FUNCTIONS_PER_RUN: usize = 25;

#[derive(clap::Args)]
pub struct Options {
    /// llc 20; conda-forge has it as llvm-tools=20.1.8
    #[arg(long, default_value = "llc-20")]
    llc: PathBuf,
    #[arg(long, default_value_t = 4000)]
    functions: usize,
    /// The seed of the first module; later ones count up from it, and go through the GPUs in turn
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    tested: Tested,
}

pub fn run(options: &Options) -> Result<()> {
    let mirx = options.tested.program()?;
    let folder = root().join("target/verify");
    fs::create_dir_all(&folder)?;
    let (input, output) = (folder.join("input.ll"), folder.join("output.mir"));
    let modules = options.functions.div_ceil(FUNCTIONS_PER_RUN);
    for seed in (options.seed..).take(modules) {
        let (text, flags) = mirx_random::llvm_ir::module(seed, FUNCTIONS_PER_RUN);
        fs::write(&input, text)?;
        let run = |program: &PathBuf, words: &[&str], file: &PathBuf| {
            let mut command = std::process::Command::new(program);
            let done = command.args(words).args(&flags).arg(file).args(["-o", "-"]).output();
            let done = done.with_context(|| format!("cannot start {}", program.display()))?;
            let errors = String::from_utf8_lossy(&done.stderr);
            ensure!(done.status.success(), "{errors}\nseed {seed}: {command:?} failed");
            Ok(String::from_utf8(done.stdout)?)
        };
        let mir = run(&mirx, &["run", "-stop-after=finalize-isel"], &input)?;
        fs::write(&output, oracle::readable_by_llc(&mir))?;
        run(&options.llc, &["-run-pass=none", "-verify-machineinstrs"], &output)?;
    }
    println!("llc's verifier accepts all {} functions", modules * FUNCTIONS_PER_RUN);
    Ok(())
}
