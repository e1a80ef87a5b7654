//! `mirx run` against llc, on large files.

use std::path::Path;

use anyhow::Result;
use mirx_random::scale::Work;

use super::measure::{Job, medians};

/// Many, since the time that the kernel takes to hand out memory can double a short run.
const RUNS: usize = 25;

pub fn run(mirx: &Path, llc: &Path, cases: &[(Work, &Path)]) -> Result<()> {
    super::print_heading(&["`mirx run`", "Time: mirx, llc", "Times as fast", "Memory: mirx, llc", "Share"]);
    for &(work, file) in cases {
        let jobs = [Job::mirx(mirx, work, file), Job::llc(llc, work, file)];
        let [ours, theirs] = medians(jobs, RUNS)?.map(|seconds| seconds * 1e3);
        let (our_peak, their_peak) = (jobs[0].megabytes()?, jobs[1].megabytes()?);
        println!(
            "| {} | {ours:.0}, {theirs:.0} ms | {:.1} | {our_peak:.0}, {their_peak:.0} MB | {:.2} |",
            work.name(),
            theirs / ours,
            our_peak / their_peak,
        );
    }
    Ok(())
}
