//! What ten times the input costs, for each kind of work and each shape of code.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mirx_random::scale::{self, Code, Shape, Text};

use super::measure::{Job, medians};
use super::work::Work;

/// In instructions.
const SIZES: [usize; 2] = [5_000, 50_000];
const RUNS: usize = 5;
const LLC_LIMIT_SECONDS: u32 = 15;

/// Each with the command that it is given to.
const TEXTS: [(Text, &[&str], &str); 6] = [
    (Text::LongLine, &["audit", "-mcpu=gfx900"], "one long line"),
    (Text::LongLine, &["diff", "-mcpu=gfx900"], "one long line"),
    (Text::Checks, &["test"], "CHECK-DAG lines"),
    (Text::Log, &["diff", "-mcpu=gfx900"], "a log of many passes"),
    (Text::BlankLines, &["audit", "-mcpu=gfx900"], "blank lines"),
    (Text::Nops, &["audit", "-mcpu=gfx900"], "the shortest instructions"),
];

/// From the smaller input to the larger.
struct Growth {
    time: f64,
    memory: f64,
    added_megabytes: f64,
}

impl Growth {
    fn of(jobs: [Job; 2]) -> Result<Self> {
        let [before, after] = medians(&jobs, RUNS)?;
        let (small, large) = (jobs[0].megabytes()?, jobs[1].megabytes()?);
        Ok(Self { time: after / before, memory: large / small, added_megabytes: large - small })
    }
}

pub fn run(mirx: &Path, llc: &Path) -> Result<()> {
    let columns = ["Time, memory (llc's time)"].into_iter().chain(Shape::ALL.map(Shape::name));
    super::print_heading(&columns.collect::<Vec<_>>());
    for work in &Work::all(mirx)? {
        let cells = Shape::ALL.into_iter().map(|shape| cell(mirx, llc, work, shape)).collect::<Result<Vec<_>>>()?;
        println!("| {}, {} | {} |", work.name, format!("{:?}", work.code).to_lowercase(), cells.join(" | "));
    }
    super::print_heading(&["Other shapes", "Time", "Memory", "Bytes of memory for each further byte"]);
    for (text, arguments, name) in TEXTS {
        // Blank lines are so short that it takes more of them to show above the start-up.
        let inputs = SIZES.map(|size| text.input(if text == Text::BlankLines { 100 * size } else { size }));
        let files = save_both(&inputs, "mir")?;
        let Growth { time, memory, added_megabytes } =
            Growth::of(files.each_ref().map(|file| Job::new(mirx, arguments, file)))?;
        let bytes = added_megabytes * 1e6 / (inputs[1].len() - inputs[0].len()) as f64;
        println!("| {}, {name} | {time:.1} | {memory:.1} | {bytes:.0} |", arguments[0]);
    }
    Ok(())
}

fn save_both([small, large]: &[String; 2], ending: &str) -> Result<[PathBuf; 2]> {
    Ok([super::save(&format!("small.{ending}"), small)?, super::save(&format!("large.{ending}"), large)?])
}

fn cell(mirx: &Path, llc: &Path, work: &Work, shape: Shape) -> Result<String> {
    let ending = if work.code == Code::LlvmIr { "ll" } else { "mir" };
    let [small, large] = save_both(&SIZES.map(|size| scale::input(work.code, shape, size)), ending)?;
    let Growth { time, memory, .. } = Growth::of([&small, &large].map(|file| Job::mirx(mirx, work, file)))?;
    let ours = format!("{time:.1}, {memory:.1}");
    if !work.suits_llc() {
        return Ok(ours);
    }
    let time = |file| Job::llc(llc, work, file).seconds_within(LLC_LIMIT_SECONDS);
    let theirs = time(&small).and_then(|before| Some(format!("{:.0}", time(&large)? / before)));
    Ok(format!("{ours} ({})", theirs.as_deref().unwrap_or("–")))
}
