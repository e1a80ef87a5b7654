//! `mirx run` against llc, and the reading of assembly against llvm-mc, on large files.

use std::path::Path;

use anyhow::Result;

use super::measure::{Job, medians};
use super::work::Work;

/// Many, since the time that the kernel takes to hand out memory can double a short run.
const RUNS: usize = 25;

pub fn run(mirx: &Path, llc: &Path, cases: &[(&Work, &Path)]) -> Result<()> {
    super::print_heading(&["`mirx run`", "Time: mirx, llc", "Times as fast", "Memory: mirx, llc", "Share"]);
    for &(work, file) in cases {
        print_row(&work.name, [Job::mirx(mirx, work, file), Job::llc(llc, work, file)])?;
    }
    Ok(())
}

pub fn assembly(mirx: &Path, llvm_mc: &Path, kernel: &Path) -> Result<()> {
    super::print_heading(&["A 3 MB kernel", "Time: mirx, llvm-mc", "Times as fast", "Memory: mirx, llvm-mc", "Share"]);
    let theirs = || Job::new(llvm_mc, &["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942"], kernel);
    print_row("expanded and printed", [Job::new(mirx, &["expand"], kernel), theirs()])?;
    print_row("expanded and read into blocks", [Job::new(mirx, &["run", "-run-pass=none"], kernel), theirs()])
}

fn print_row(name: &str, jobs: [Job; 2]) -> Result<()> {
    let [ours, theirs] = medians(&jobs, RUNS)?.map(|seconds| seconds * 1e3);
    let (our_peak, their_peak) = (jobs[0].megabytes()?, jobs[1].megabytes()?);
    println!(
        "| {name} | {ours:.0}, {theirs:.0} ms | {:.1} | {our_peak:.0}, {their_peak:.0} MB | {:.2} |",
        theirs / ours,
        our_peak / their_peak,
    );
    Ok(())
}
