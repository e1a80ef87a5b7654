//! Runs each file under `tests/files/` as an LLVM test, with our own lit and FileCheck.
//!
//! A file is of one of two kinds, and says which in a comment:
//! - Generated. `MIRX_UPDATE=1` writes its CHECK lines from the real llc's output, never from ours, and adds the
//!   mark. They must match whole lines. RUN lines with `not` or `2>&1` are about our own messages, and keep theirs.
//! - `NO-UPDATE: why`, for expectations from the ISA, or a dialect that llc cannot read.

mod exports;
mod lanes;
mod llvm;
mod loops;

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use mirx_core::explore::{RunResult, Test, Verdict, harness};

use llvm::{Llc, files_under};

const GENERATED: &str = "NOTE: MIRX_UPDATE=1 wrote the checks from the output of";
const NO_UPDATE: &str = "NO-UPDATE:";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        Trial::test(name, move || run(&path))
    };
    let trials = files_under(&root).into_iter().map(trial).chain(exports::trials()).chain(loops::trials());
    let trials = trials.chain(lanes::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn run(path: &Path) -> Result<(), Failed> {
    let mut text = fs::read_to_string(path)?;
    let results = if text.contains(NO_UPDATE) {
        Test::new(&text).run_all()
    } else {
        if env::var_os("MIRX_UPDATE").is_some_and(|value| value == "1") {
            text = updated(&text, path.extension().is_some_and(|extension| extension == "ll"))?;
            fs::write(path, &text)?;
        }
        if !text.contains(GENERATED) {
            return Err(format!("run with MIRX_UPDATE=1, or add a comment `{NO_UPDATE} why`").into());
        }
        harness::run_exactly(&Test::new(&text))
    };
    if results.iter().all(|result| result.checks.is_empty() && result.verdict == Verdict::Passed) {
        return Err("the test checks nothing: it needs a RUN line that ends in `| FileCheck %s`".into());
    }
    let faults: String = results.iter().map(|result| describe_faults(path, &text, result)).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

fn describe_faults(path: &Path, text: &str, result: &RunResult) -> String {
    let Some(reason) = &result.reason else { return String::new() };
    let (path, run) = (path.display(), &result.run);
    let mut out =
        format!("{path}:{}: {:?}: {reason}\n  RUN: {}\n{}", run.line, result.verdict, run.command, result.log);
    for check in result.checks.iter().filter(|check| check.verdict == Verdict::Failed) {
        let source = text.lines().nth(check.line as usize - 1).unwrap_or_default();
        _ = writeln!(out, "{path}:{}: {}\n  want: {}", check.line, check.message, source.trim());
        if let Some(output) = &check.output {
            _ = writeln!(out, "  got:  {}", output.text.trim());
        }
    }
    out
}

fn updated(text: &str, is_ir: bool) -> Result<String, String> {
    let llc = Llc::find(is_ir)?;
    let text = harness::regenerate(text, &mut |flags, input| llc.run(flags, input), is_ir)?;
    let comment = if is_ir { ';' } else { '#' };
    Ok(if text.contains(GENERATED) { text } else { format!("{comment} {GENERATED} llc {}.\n{text}", llc.release) })
}
