//! What ten times the input costs, for each kind of work and each shape of code.

use std::path::Path;

use anyhow::Result;
use mirx_random::scale::{self, Code, Shape};

use super::measure::{Job, medians};
use super::work::Work;

/// In instructions.
const SIZES: [usize; 2] = [5_000, 50_000];
const RUNS: usize = 5;
const LLC_LIMIT_SECONDS: u32 = 15;

pub fn run(mirx: &Path, llc: &Path) -> Result<()> {
    let columns = ["Time, memory (llc's time)"].into_iter().chain(Shape::ALL.map(Shape::name));
    super::print_heading(&columns.collect::<Vec<_>>());
    for work in &Work::all(mirx)? {
        let cells = Shape::ALL.into_iter().map(|shape| cell(mirx, llc, work, shape)).collect::<Result<Vec<_>>>()?;
        println!("| {}, {} | {} |", work.name, format!("{:?}", work.code).to_lowercase(), cells.join(" | "));
    }
    Ok(())
}

fn cell(mirx: &Path, llc: &Path, work: &Work, shape: Shape) -> Result<String> {
    let ending = if work.code == Code::LlvmIr { "ll" } else { "mir" };
    let [small, large] =
        SIZES.map(|size| super::save(&format!("{size}.{ending}"), &scale::input(work.code, shape, size)));
    let (small, large) = (small?, large?);
    let jobs = [&small, &large].map(|file| Job::mirx(mirx, work, file));
    let [before, after] = medians(&jobs, RUNS)?;
    let ours = format!("{:.1}, {:.1}", after / before, jobs[1].megabytes()? / jobs[0].megabytes()?);
    if work.code == Code::Waits {
        return Ok(ours);
    }
    let time = |file| Job::llc(llc, work, file).seconds_within(LLC_LIMIT_SECONDS);
    let theirs = time(&small).and_then(|before| Some(format!("{:.0}", time(&large)? / before)));
    Ok(format!("{ours} ({})", theirs.as_deref().unwrap_or("–")))
}
