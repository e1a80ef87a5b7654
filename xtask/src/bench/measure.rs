//! The time and memory of one command.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::work::Work;

pub struct Job<'a> {
    program: &'a Path,
    arguments: Vec<String>,
    file: &'a Path,
}

impl<'a> Job<'a> {
    pub fn new(program: &'a Path, arguments: &[impl ToString], file: &'a Path) -> Self {
        Self { program, arguments: arguments.iter().map(ToString::to_string).collect(), file }
    }

    pub fn mirx(program: &'a Path, work: &Work, file: &'a Path) -> Self {
        Self::new(program, &work.arguments, file)
    }

    /// llc takes the arguments that follow `mirx run`.
    pub fn llc(program: &'a Path, work: &Work, file: &'a Path) -> Self {
        Self::new(program, &work.arguments[1..], file)
    }

    /// From start to exit.
    pub fn seconds(&self) -> Result<f64> {
        self.time(&mut Command::new(self.program))
    }

    /// `None` if it fails, or is stopped at the limit.
    pub fn seconds_within(&self, limit: u32) -> Option<f64> {
        self.time(Command::new("timeout").arg(limit.to_string()).arg(self.program)).ok()
    }

    /// The peak of its resident set.
    pub fn megabytes(&self) -> Result<f64> {
        let report = super::folder().join("memory");
        self.time(Command::new("time").args(["-f", "%M", "-o"]).arg(&report).arg(self.program))?;
        Ok(fs::read_to_string(report)?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    fn time(&self, command: &mut Command) -> Result<f64> {
        command.args(&self.arguments).arg(self.file);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
        ensure!(status.success(), "{command:?} failed");
        Ok(start.elapsed().as_secs_f64())
    }
}

/// The median time of each job. They take turns, so that a busy moment slows them alike.
pub fn medians<const JOBS: usize>(jobs: &[Job; JOBS], runs: usize) -> Result<[f64; JOBS]> {
    let mut times = jobs.each_ref().map(|_| Vec::new());
    for _ in 0..runs {
        for (job, times) in jobs.iter().zip(&mut times) {
            times.push(job.seconds()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[runs / 2]
    }))
}
