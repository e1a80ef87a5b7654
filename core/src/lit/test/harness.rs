//! For mirx's own test harness and chores, which put the real llc in its place. Not part of the supported interface.

use super::Test;
use crate::lit::filecheck::{self, Options};
use crate::lit::generate::{self, Output, Style, Unfit};
use crate::lit::{Llc, Outcome};
use crate::records::RunResult;

pub use crate::lit::LlcOutput;

/// Runs a test whose CHECK lines came from [`regenerate`]: each must match a whole line.
pub fn run_exactly(test: &Test) -> Vec<RunResult> {
    test.results(test.interpret(&mut test.own_llc(), &["--match-full-lines".into()]))
}

/// What each FileCheck of the test is given, with `llc` for llc or else mirx: its options, and the text to check.
pub fn file_check_inputs(test: &Test, llc: Option<Llc<'_>>) -> Vec<(Vec<String>, String)> {
    let ran = match llc {
        Some(llc) => test.interpret(llc, &[]),
        None => test.interpret(&mut test.own_llc(), &[]),
    };
    ran.into_iter().flat_map(|ran| ran.checked).map(|checked| (checked.args, checked.input)).collect()
}

/// Whether our FileCheck passes `input`.
pub fn file_check(checks: &str, args: &[String], input: &str) -> bool {
    let passes = |options| filecheck::check(checks, input, &options).iter().all(|check| check.failure().is_none());
    Options::parse(args).is_ok_and(passes)
}

/// Rewrites the CHECK lines of each RUN line that checks only llc's output.
pub fn regenerate(text: &str, llc: Llc<'_>, capture_registers: bool) -> Result<String, String> {
    let test = Test::of_clean(text.into());
    let ran = test.interpret(llc, &[]);
    let mut checked = Vec::new();
    for (run, ran) in test.script.runs.iter().zip(&ran).filter(|(run, _)| run.checks_output()) {
        match &ran.outcome {
            Outcome::Skipped(skip) => return Err(format!("line {}: {}", run.line, super::wording::skip(skip))),
            Outcome::Failed { tool, .. } if tool != "FileCheck" => {
                return Err(format!("line {}: {tool} failed:\n{}", run.line, ran.stderr));
            }
            _ => checked.extend(run.file_checks().zip(&ran.checked)),
        }
    }
    let outputs: Vec<_> = checked
        .iter()
        .map(|(options, checked)| Output { prefixes: options.prefixes(), text: &checked.input })
        .collect();
    generate::rewrite(text, &outputs, Style { capture_registers, any_metadata: false, check_end: true }).map_err(
        |unfit| match unfit {
            Unfit::Conflict(function) => format!("the RUN lines differ on {function}: give each a prefix of its own"),
            Unfit::NoFunction => "no RUN line pipes a function of llc's MIR to FileCheck".into(),
        },
    )
}
