//! Writes the scores of the conformance suites into the manual and into the engine, which shows them with each pass.
//!
//! The table in docs/fidelity.md says which suites there are, and which pass each is about. Only its last column is
//! written here.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::shell::root;

const MANUAL: &str = "docs/fidelity.md";
const HEADING: &str = "| Suite | Pass | Cases | Agree |";
const PHRASES: &str = "core/src/pipeline/agreement.tsv";

#[derive(clap::Args)]
pub struct Options {
    /// What the suites' runner printed: a line `SUITE RIGHT / TOTAL ...` for each
    scores: PathBuf,
    /// Change nothing, and fail if a figure is stale
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let scores = fs::read_to_string(&options.scores)?;
    let (manual, phrases) = rewrite(&fs::read_to_string(root().join(MANUAL))?, &scores)?;
    for (file, text) in [(MANUAL, manual), (PHRASES, phrases)] {
        let path = root().join(file);
        if fs::read_to_string(&path)? != text {
            ensure!(!options.check, "{file} is stale; run `cargo xtask agreement {}`", options.scores.display());
            fs::write(path, text)?;
        }
    }
    Ok(())
}

/// The manual's page with these scores, and the engine's file of phrases.
fn rewrite(manual: &str, scores: &str) -> Result<(String, String)> {
    let mut scores: BTreeMap<_, _> = scores.lines().filter_map(score).collect();
    let mut lines: Vec<String> = manual.lines().map(str::to_owned).collect();
    let heading = lines.iter().position(|line| line == HEADING).context("the table of suites is missing")?;
    let mut figures: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for row in lines[heading..].iter_mut().skip(2).take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let [_, suite, pass, cases, _, _] = cells[..] else { anyhow::bail!("this row needs four cells: {row}") };
        let score = scores.remove(suite.trim_matches('`')).with_context(|| format!("{suite} has no score"))?;
        if !pass.is_empty() {
            figures.entry(pass.trim_matches('`').to_owned()).or_default().push(format!("{score} {cases}"));
        }
        *row = format!("| {suite} | {pass} | {cases} | {score} |").replace("|  |", "| |");
    }
    ensure!(scores.is_empty(), "{MANUAL} has no row for {:?}", scores.keys());

    let mut phrases =
        format!("# Each pass, and its agreement with llc. `cargo xtask agreement` writes this from {MANUAL}.\n");
    phrases
        .extend(figures.iter().map(|(pass, figures)| format!("{pass}\tthe same as llc in {}\n", figures.join("; "))));
    Ok((lines.join("\n") + "\n", phrases))
}

/// The suite that a line is about, and its score as "2,703 of 2,703".
fn score(line: &str) -> Option<(&str, String)> {
    let [suite, right, "/", total, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    Some((suite, format!("{} of {}", grouped(right.parse().ok()?), grouped(total.parse().ok()?))))
}

fn grouped(count: u32) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = "\n|---|---|---|---|\n| `a` | `pass` | kernels | ? |\n| `b` | `pass` | tests | ? |\n";

    #[test]
    fn every_suite_of_a_pass_is_in_its_phrase() {
        let (manual, phrases) = rewrite(&[HEADING, TABLE].concat(), "a  2003 / 2003 100%\nb 19 / 20 95%").unwrap();
        assert!(manual.ends_with("| kernels | 2,003 of 2,003 |\n| `b` | `pass` | tests | 19 of 20 |\n"), "{manual}");
        assert!(phrases.ends_with("pass\tthe same as llc in 2,003 of 2,003 kernels; 19 of 20 tests\n"), "{phrases}");
    }

    #[test]
    fn the_table_and_the_scores_must_have_the_same_suites() {
        for scores in ["a 1 / 1", "a 1 / 1\nb 1 / 1\nc 1 / 1"] {
            assert!(rewrite(&[HEADING, TABLE].concat(), scores).is_err());
        }
    }
}
