//! Compares the parser and the printer of instructions with llvm-mc. The comparison is a test of the engine, since it
//! needs the engine's tables to draw statements from.

use anyhow::Result;

use crate::shell::{self, Run};

#[derive(clap::Args)]
pub struct Options {
    /// How many statements to draw, over all GPUs
    #[arg(long, default_value_t = 20_000)]
    statements: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(options: &Options) -> Result<()> {
    shell::command("cargo test --package mirx-core --lib instruction::tests::differential -- --ignored --nocapture")
        .env("MIRX_STATEMENTS", options.statements.to_string())
        .env("MIRX_SEED", options.seed.to_string())
        .run()
}
