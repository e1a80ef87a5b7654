//! Fuzzes the readers with cargo-fuzz.

use std::fs;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::setup;
use crate::shell::{Run, command, root};

#[derive(clap::Args)]
pub struct Options {
    /// Fuzz only this reader
    target: Option<Target>,
    /// For each reader
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..100_000))]
    minutes: u32,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Target {
    Mir,
    Dump,
    Asm,
    Macros,
    Ir,
    Check,
    Patch,
    Permalink,
}

/// The engine has no unsafe code, so it needs no sanitizer, and therefore no nightly compiler. The dictionary gives
/// the keywords that tracing comparisons would find, at less cost.
const BUILD: &str = "--sanitizer none --no-trace-compares --features libfuzzer --codegen-units 16";
/// The search runs in a child process, which is started again after a finding, so that one does not hide the others.
const SEARCH: &str = "-dict=fuzz/words.dict -max_len=4000 -timeout=10 -rss_limit_mb=1024 -entropic=0 \
    -fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1";

pub fn run(options: &Options) -> Result<()> {
    setup::cargo_fuzz()?;
    command("cargo run --package mirx-fuzz --example seed").run()?;
    let mut findings = Vec::new();
    for target in options.target.as_ref().map_or(Target::value_variants(), std::slice::from_ref) {
        let name = format!("{target:?}").to_lowercase();
        let folder = root().join("fuzz/artifacts").join(&name);
        fs::create_dir_all(&folder)?;
        let line = format!("cargo fuzz run {BUILD} {name} -- {SEARCH} -max_total_time={}", 60 * options.minutes);
        // Link-time optimisation would compile the engine again for each target.
        let outcome = command(&line).env("CARGO_PROFILE_RELEASE_LTO", "false").run();
        let found: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.path().display().to_string()).collect();
        if found.is_empty() {
            outcome?;
        }
        findings.extend(found);
    }
    ensure!(findings.is_empty(), "these inputs fail; docs/fuzzing.md says what to do:\n{}", findings.join("\n"));
    Ok(())
}
