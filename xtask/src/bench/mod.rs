//! Measures mirx beside llc, in one run, and prints the tables of docs/performance.md.

mod growth;
mod measure;
mod page;
mod race;
mod work;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use mirx_random::scale::{self, Code, Shape};

use self::work::Work;
use crate::build::{self, Profile};
use crate::setup;
use crate::shell::root;

#[derive(clap::Args)]
pub struct Options {
    /// Measure only this part
    part: Option<Part>,
    /// MIR for gfx900 as it reaches the wait pass, in place of generated code
    #[arg(long, value_name = "FILE")]
    waits: Option<PathBuf>,
    /// MIR for gfx900 as it reaches the scheduler, in place of generated code
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,
    #[arg(long, default_value = "llvm-mc-22")]
    llvm_mc: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Speed and memory of `mirx run`
    Race,
    /// Delays and download of the page
    Page,
    /// Cost of ten times the input
    Growth,
}

/// The instructions in a large input that is generated.
const LARGE: usize = 100_000;

const KERNEL_BYTES: usize = 3_000_000;

pub fn run(options: &Options) -> Result<()> {
    let wanted = |part| options.part.is_none_or(|only| only == part);
    setup::gnu_time()?;
    fs::create_dir_all(folder())?;
    if wanted(Part::Race) || wanted(Part::Growth) {
        build::cli()?;
    }
    if wanted(Part::Page) {
        build::page(Profile::default())?;
    }
    let mirx = root().join("target/release/mirx");
    let large = |given: &Option<PathBuf>, work: &Work| match given {
        Some(file) => Ok(file.canonicalize()?),
        None => save(&format!("{}.mir", work.name), &scale::input(work.code, Shape::Functions, LARGE)),
    };
    let waits = || large(&options.waits, &Work::waits());
    if wanted(Part::Race) {
        let scheduler = Work::pass("machine-scheduler", Code::Arithmetic);
        let schedule = large(&options.schedule, &scheduler)?;
        race::run(&mirx, &options.llc, &[(&Work::waits(), &waits()?), (&scheduler, &schedule)])?;
        race::assembly(&mirx, &options.llvm_mc, &save("kernel.s", &mirx_random::macros::kernel(KERNEL_BYTES))?)?;
    }
    if wanted(Part::Page) {
        page::run(&options.llc, &waits()?)?;
    }
    if wanted(Part::Growth) {
        growth::run(&mirx, &options.llc)?;
    }
    Ok(())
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
