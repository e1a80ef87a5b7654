//! The page in Chromium against native llc. web/tests/bench.ts drives the browser.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use mirx_random::scale::{self, Shape};

use super::measure::{Job, medians};
use super::work::Work;
use crate::{setup, test};

const TYPED_INSTRUCTIONS: usize = 1000;

pub fn run(mirx: &Path, llc: &Path, waits: &Path) -> Result<()> {
    let (typing, pasting) = (Work::after_allocation(mirx)?, Work::waits());
    let save = |name, work: &Work, text: &str| {
        super::save(name, &format!("# RUN: llc {} %s\n{text}", work.arguments[1..].join(" ")))
    };
    let typed = save("typed.mir", &typing, &scale::input(typing.code, Shape::Chain, TYPED_INSTRUCTIONS))?;
    let pasted = save("pasted.mir", &pasting, &fs::read_to_string(waits)?)?;

    let mut browser = test::node("web/build/tests/bench.js", &setup::chromium()?)?;
    let output = browser.args([&typed, &pasted]).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the page could not be measured");
    let figures: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let figure = |name: &str| figures[name].as_f64().with_context(|| format!("no `{name}` in {figures}"));

    let [llc_typed, llc_pasted] = medians(&[Job::llc(llc, &typing, &typed), Job::llc(llc, &pasting, &pasted)], 9)?;
    super::print_heading(&["The page", "mirx", "One native llc run", "Share"]);
    for (what, ours, theirs) in [
        ("Keystroke to painted diff, 95th percentile", figure("keystroke_p95_ms")?, llc_typed * 1e3),
        ("Paste of the large wait input to painted diff", figure("paste_ms")?, llc_pasted * 1e3),
    ] {
        println!("| {what} | {ours:.0} ms | {theirs:.0} ms | {:.2} |", ours / theirs);
    }
    println!("| Then the longest task, scrolling and animating | {:.0} ms | | |", figure("longest_task_ms")?);
    println!("| All that a first visit downloads, gzipped | {:.0} KB | | |", figure("download_bytes")? / 1e3);
    Ok(())
}
