//! Measures mirx beside llc, in one run, and prints the tables of docs/performance.md.

mod growth;
mod measure;
mod memory;
mod page;
mod race;
mod work;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use mirx_random::scale::{self, Shape};

use self::work::Work;
use crate::build::{self, Profile};
use crate::setup;
use crate::shell::root;

#[derive(clap::Args)]
pub struct Options {
    /// Measure only this part
    part: Option<Part>,
    /// Measure only this row of the race
    #[arg(long)]
    row: Option<race::Row>,
    /// How often each program runs in the race; many, since the kernel's handing out of memory can double a short run
    #[arg(long, default_value = "25")]
    runs: NonZeroUsize,
    /// MIR for gfx900 as it reaches the wait pass, in place of generated code
    #[arg(long, value_name = "FILE")]
    waits: Option<PathBuf>,
    /// MIR for gfx900 as it reaches the scheduler, in place of generated code
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    /// MIR as it reaches the memory legalizer, in place of generated code
    #[arg(long, value_name = "FILE")]
    last_stages: Option<PathBuf>,
    /// Assembly, in place of a generated kernel
    #[arg(long, value_name = "FILE")]
    kernel: Option<PathBuf>,
    /// The GPU of --last-stages and of --kernel
    #[arg(long, default_value = race::GPU)]
    gpu: String,
    /// The mirx to measure, in place of a fresh build
    #[arg(long)]
    mirx: Option<PathBuf>,
    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,
    #[arg(long, default_value = "llvm-mc-22")]
    llvm_mc: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Speed and memory in a terminal
    Race,
    /// Delays and download of the page
    Page,
    /// Cost of ten times the input
    Growth,
    /// Memory for each byte of a large input
    Memory,
}

/// The instructions in a large input that is generated.
const LARGE: usize = 100_000;

pub fn run(options: &Options) -> Result<()> {
    let only = if options.row.is_some() { Some(Part::Race) } else { options.part };
    let wanted = |part| only.is_none_or(|only| only == part);
    setup::gnu_time()?;
    fs::create_dir_all(folder())?;
    if options.mirx.is_none() {
        build::cli()?;
    }
    if wanted(Part::Page) {
        build::page(Profile::Web)?;
    }
    let mirx = given_or(&options.mirx, || Ok(root().join("target/release/mirx")))?;
    if wanted(Part::Race) {
        race::run(&mirx, options)?;
    }
    if wanted(Part::Page) {
        page::run(&mirx, &options.llc, &given_or(&options.waits, || large(&Work::waits()))?)?;
    }
    if wanted(Part::Growth) {
        growth::run(&mirx, &options.llc)?;
    }
    if wanted(Part::Memory) {
        memory::run(&mirx)?;
    }
    Ok(())
}

fn given_or(given: &Option<PathBuf>, make: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
    match given {
        Some(file) => file.canonicalize().with_context(|| format!("cannot find {}", file.display())),
        None => make(),
    }
}

fn large(work: &Work) -> Result<PathBuf> {
    save(&format!("{}.mir", work.name), &scale::input(work.code, Shape::Functions, LARGE))
}

fn folder() -> PathBuf {
    root().join("target/bench")
}

fn save(name: &str, text: &str) -> Result<PathBuf> {
    let file = folder().join(name);
    fs::write(&file, text)?;
    Ok(file)
}

fn print_heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
