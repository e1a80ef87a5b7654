//! `mirx run` against llc, and the reading and auditing of assembly against llvm-mc, on large files.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use mirx_random::kernels;
use mirx_random::scale::Code;

use super::measure::{Job, medians};
use super::work::Work;
use super::{Options, folder, given_or, large, save};
use crate::shell::Run;

/// The GPU of [`kernels`].
pub const GPU: &str = "gfx942";
/// They come to about 100,000 instructions.
const KERNELS: usize = 130;
const KERNEL_BYTES: usize = 3_000_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Row {
    Waits,
    Schedule,
    /// From the legalizer to assembly
    LastStages,
    /// The scheduler on a GEMM with group barriers
    GroupBarriers,
    /// The scheduler on a GEMM with masked barriers
    MaskedBarriers,
    Expand,
    Read,
    Audit,
}

pub fn run(mirx: &Path, options: &Options) -> Result<()> {
    let wanted = |row: &Row| options.row.is_none_or(|only| only == *row);
    let rows = [Row::Waits, Row::Schedule, Row::LastStages, Row::GroupBarriers, Row::MaskedBarriers];
    let cases = rows.into_iter().filter(wanted).map(|row| mir_case(row, options)).collect::<Result<Vec<_>>>()?;
    if !cases.is_empty() {
        super::print_heading(&["`mirx run`", "Time: mirx, llc", "Times as fast", "Memory: mirx, llc", "Share"]);
    }
    for (work, file) in &cases {
        print_row(&work.name, [Job::mirx(mirx, work, file), Job::llc(&options.llc, work, file)], options.runs.get())?;
    }

    let mut rows = vec![
        (Row::Expand, "expanded and printed", &["expand"][..]),
        (Row::Read, "expanded and read into blocks", &["run", "-run-pass=none"]),
        (Row::Audit, "audited", &["audit"]),
    ];
    rows.retain(|(row, ..)| wanted(row));
    if rows.is_empty() {
        return Ok(());
    }
    let kernel = given_or(&options.kernel, || save("kernel.s", &kernels::assembly(KERNEL_BYTES)))?;
    let title = format!("A {:.0} MB kernel", kernel.metadata()?.len() as f64 / 1e6);
    super::print_heading(&[&title, "Time: mirx, llvm-mc", "Times as fast", "Memory: mirx, llvm-mc", "Share"]);
    let (gpu, includes) = (format!("-mcpu={}", options.gpu), kernel.with_file_name("").display().to_string());
    let job = |program, arguments: &[&str]| Job::new(program, &[arguments, &[&gpu, "-I", &includes]].concat(), &kernel);
    for (row, name, arguments) in rows {
        let kind = if row == Row::Audit { "-filetype=obj" } else { "-filetype=asm" };
        let theirs = job(&options.llvm_mc, &["-triple=amdgcn-amd-amdhsa", kind, "-o", "-"]);
        print_row(name, [job(mirx, arguments), theirs], options.runs.get())?;
    }
    Ok(())
}

fn mir_case(row: Row, options: &Options) -> Result<(Work, PathBuf)> {
    let (work, given) = match row {
        Row::Waits => (Work::waits(), &options.waits),
        Row::Schedule => (Work::pass("machine-scheduler", Code::Arithmetic), &options.schedule),
        Row::GroupBarriers => return steered("group barriers", 1_000, kernels::GROUP_BARRIERS),
        Row::MaskedBarriers => return steered("masked barriers", 5_000, kernels::MASKED_BARRIER),
        _ => (Work::last_stages(&options.gpu), &options.last_stages),
    };
    let file = given_or(given, || if row == Row::LastStages { compiled_kernels(&options.llc) } else { large(&work) })?;
    Ok((work, file))
}

fn steered(kind: &str, instructions: usize, directives: &[&str]) -> Result<(Work, PathBuf)> {
    let name = format!("machine-scheduler, {instructions} instructions with {kind}");
    let file = save(&format!("{kind}.mir").replace(' ', "-"), &kernels::steered(instructions, directives))?;
    Ok((Work::run(&name, GPU, "-run-pass=machine-scheduler", Code::Arithmetic), file))
}

/// What llc makes of generated LLVM IR, up to the legalizer.
fn compiled_kernels(llc: &Path) -> Result<PathBuf> {
    let (source, file) = (save("kernels.ll", &kernels::llvm_ir(KERNELS))?, folder().join("kernels.mir"));
    let mut compile = Command::new(llc);
    compile.args(["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={GPU}"), "-stop-before=si-memory-legalizer"]);
    compile.arg(source).arg("-o").arg(&file).run()?;
    Ok(file)
}

fn print_row(name: &str, jobs: [Job; 2], runs: usize) -> Result<()> {
    let [ours, theirs] = medians(&jobs, runs)?.map(|seconds| seconds * 1e3);
    let (our_peak, their_peak) = (jobs[0].megabytes()?, jobs[1].megabytes()?);
    println!(
        "| {name} | {ours:.0}, {theirs:.0} ms | {:.1} | {our_peak:.0}, {their_peak:.0} MB | {:.2} |",
        theirs / ours,
        our_peak / their_peak,
    );
    Ok(())
}
