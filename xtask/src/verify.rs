//! Has llc 20's machine verifier judge what mirx makes of random LLVM IR.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, command, root};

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
    /// The mirx to test, in place of a fresh build
    #[arg(long)]
    mirx: Option<PathBuf>,
}

/// llc cannot read the tags that it prints on machine instructions.
fn without_tags(mir: &str) -> String {
    let mut pieces = mir.split(", mmra !");
    let first = pieces.next().unwrap_or_default();
    [first].into_iter().chain(pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()))).collect()
}

pub fn run(options: &Options) -> Result<()> {
    if options.mirx.is_none() {
        command("cargo build --profile quick -p mirx").run()?;
    }
    let mirx = options.mirx.clone().unwrap_or_else(|| root().join("target/quick/mirx"));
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
        // In wave32 code llc prints an implicit `$vcc_lo`, but reads only `$vcc`.
        let mir = without_tags(&run(&mirx, &["run", "-stop-after=finalize-isel"], &input)?);
        fs::write(&output, mir.replace("implicit $vcc_lo", "implicit $vcc"))?;
        run(&options.llc, &["-run-pass=none", "-verify-machineinstrs"], &output)?;
    }
    println!("llc's verifier accepts all {} functions", modules * FUNCTIONS_PER_RUN);
    Ok(())
}
