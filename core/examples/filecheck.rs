//! Measures how often our FileCheck gives the real one's verdict: `cargo xtask filecheck FOLDER...`.
//!
//! Each `.mir` test of which mirx can run a RUN line is run twice: with mirx for llc, and with the real llc, which can
//! run them all. Both FileChecks then judge each output, and copies of it with one line dropped or changed.

#[path = "../tests/llvm/mod.rs"]
#[expect(dead_code, reason = "the test harness uses the rest")]
mod llvm;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use mirx_core::explore::{Test, harness};

use llvm::{FileCheck, Llc, files_under};

/// Of each kind, for each output.
const DAMAGED_COPIES: usize = 4;

#[derive(Clone, Copy, Default)]
struct Tally {
    total: usize,
    agreed: usize,
    rejected: usize,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (llc, file_check) = (Llc::find(false)?, FileCheck::find()?);
    let mut tallies = [[Tally::default(); 3]; 2];
    let paths = env::args().skip(1).flat_map(|folder| files_under(Path::new(&folder)));
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "mir")) {
        let checks = fs::read_to_string(&path)?;
        let test = Test::new(&checks);
        let ours = harness::file_check_inputs(&test, None);
        if ours.is_empty() {
            continue;
        }
        let theirs = harness::file_check_inputs(&test, Some(&mut |flags, input| llc.run(flags, input)));
        for (tallies, outputs) in tallies.iter_mut().zip([ours, theirs]) {
            for (args, output) in outputs.iter().filter(|(_, output)| !output.is_empty()) {
                for (kind, line, input) in variants(output) {
                    let Ok(verdict) = file_check.run(&path, args, &input).inspect_err(|why| println!("{why}")) else {
                        break;
                    };
                    let passes = !verdict.failed;
                    let agrees = passes == harness::file_check(&checks, args, &input);
                    if !agrees {
                        println!("{} {args:?}, {} {line}: FileCheck passes: {passes}", path.display(), KINDS[kind]);
                    }
                    tallies[kind].total += 1;
                    tallies[kind].agreed += usize::from(agrees);
                    tallies[kind].rejected += usize::from(!passes);
                }
            }
        }
    }
    for (source, tallies) in ["mirx", "llc"].into_iter().zip(tallies) {
        for (kind, Tally { total, agreed, rejected }) in KINDS.into_iter().zip(tallies) {
            println!("{source}'s output, {kind}: {agreed} of {total} verdicts agree; FileCheck rejects {rejected}");
        }
    }
    let all = tallies.as_flattened();
    let agreed = all.iter().all(|tally| tally.agreed == tally.total) && all.iter().any(|tally| tally.total > 0);
    Ok(if agreed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

const KINDS: [&str; 3] = ["as it is", "a line dropped", "a line changed"];

/// The output and its damaged copies, each with its index in `KINDS` and the line that differs.
fn variants(output: &str) -> Vec<(usize, usize, String)> {
    let lines: Vec<&str> = output.split_inclusive('\n').collect();
    // Most of MIR is YAML that no test checks, so the damage goes to the instructions where there are any.
    let is_code =
        |line: &str| line.starts_with("    ") && line.contains(|c: char| c.is_ascii_uppercase()) && line.contains('_');
    let mut chosen: Vec<usize> = (0..lines.len()).filter(|&index| is_code(lines[index])).collect();
    if chosen.is_empty() {
        chosen.extend(0..lines.len());
    }
    let mut variants = vec![(0, 0, output.to_owned())];
    for copy in 0..2 * DAMAGED_COPIES {
        let index = chosen[(2 * copy + 1) * chosen.len() / (4 * DAMAGED_COPIES)];
        let new = if copy % 2 == 0 { String::new() } else { changed(lines[index], copy / 2) };
        variants.push((1 + copy % 2, index + 1, [&lines[..index], &[&new], &lines[index + 1..]].concat().concat()));
    }
    variants
}

/// Alters one of the line's digits or capitals: a register, an immediate or the opcode.
fn changed(line: &str, nth: usize) -> String {
    let places: Vec<_> = line.match_indices(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()).collect();
    let Some(&(at, old)) = places.get(nth * places.len() / DAMAGED_COPIES) else { return format!("x{line}") };
    [&line[..at], if old == "7" { "3" } else { "7" }, &line[at + 1..]].concat()
}
