//! `mirx test`: runs the RUN lines of LLVM tests.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::AnsiColor;
use mirx_core::explore::{CheckLine, CheckResult, RunResult, Severity, Test, Verdict};

use crate::draw::{PLAIN, Painted};
use crate::files::{self, Text};
use crate::{Failure, Outcome, diagnostics, status};

#[derive(clap::Args)]
pub struct Args {
    /// Tests with RUN and CHECK lines, clean or pasted. `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// List every CHECK line, with its wait decoded and where it matched
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

pub fn run(args: &Args) -> Outcome {
    let mut tally = Tally::default();
    for path in &args.files {
        match run_file(path, args.verbose, &mut tally) {
            Err(Failure::Input(message)) => {
                diagnostics::show(Severity::Error, &message, None);
                tally.failed += 1;
            }
            other => other?,
        }
    }
    let Tally { passed, failed, skipped } = tally;
    files::print(|out| writeln!(out, "{passed} passed, {failed} failed, {skipped} skipped"))?;
    if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}

fn run_file(path: &str, verbose: bool, tally: &mut Tally) -> Outcome {
    let file = files::read(Some(path))?;
    let test = Test::new(&file.text).with_monitor(status::monitor());
    let results = test.run_all();
    if results.is_empty() {
        let example = "# RUN: llc -mcpu=gfx942 -run-pass=si-insert-waitcnts %s -o - | FileCheck %s";
        return Err(Failure::Input(format!("{} has no RUN line; add one such as `{example}`", file.name)));
    }
    if test.expects_failure() && results.iter().all(|result| result.verdict == Verdict::Passed) {
        return Err(Failure::Input(format!("{} says `XFAIL: *`, but passes", file.name)));
    }
    for (index, result) in results.iter().enumerate() {
        let is_expected = result.verdict == Verdict::Failed && test.expects_failure();
        let (word, color, count) = match result.verdict {
            Verdict::Passed => ("PASS", AnsiColor::Green, &mut tally.passed),
            Verdict::Failed if is_expected => ("XFAIL", AnsiColor::Green, &mut tally.passed),
            Verdict::Failed => ("FAIL", AnsiColor::Red, &mut tally.failed),
            Verdict::Skipped => ("SKIP", AnsiColor::Yellow, &mut tally.skipped),
        };
        *count += 1;
        let style = color.on_default().bold();
        files::print(|out| {
            let words = format!("{}:{} {}: {}", file.name, result.run.line, result.run.label, result.summary());
            writeln!(out, "{} {}", Painted(style, word), Painted(PLAIN, words))?;
            if verbose { list_checks(out, result, &test.check_lines(Some(index))) } else { Ok(()) }
        })?;
        if result.verdict != Verdict::Skipped && !is_expected {
            explain(&file, result);
        }
    }
    Ok(())
}

fn list_checks(out: &mut dyn Write, result: &RunResult, lines: &[CheckLine]) -> io::Result<()> {
    result.checks.iter().try_for_each(|check| {
        let mark = match check.verdict {
            Verdict::Passed => "ok",
            Verdict::Failed => "FAIL",
            Verdict::Skipped => "-",
        };
        let line = lines.binary_search_by_key(&check.line, |line| line.line).ok().map(|at| &lines[at]);
        let wait = line.and_then(|line| Some(format!(" ({})", line.wait.as_ref()?))).unwrap_or_default();
        writeln!(out, "{mark:>6} {:>5} {}{wait}: {}", check.line, check.directive, Painted(PLAIN, &check.message))
    })
}

/// Shows llc's warnings and errors, and each failed check beside the output that it met.
fn explain(file: &Text, result: &RunResult) {
    for line in result.log.lines() {
        diagnostics::print_line(&format!("{}: {}", file.name, Painted(PLAIN, line)));
    }
    let mut failed = result.checks.iter().filter(|check| check.verdict == Verdict::Failed);
    for check in failed.by_ref().take(diagnostics::MAX_SHOWN) {
        diagnostics::print_line(&failed_check(file, check));
    }
    if let more @ 1.. = failed.count() {
        diagnostics::show(Severity::Note, &format!("{more} more failed checks are not shown; -v lists them"), None);
    }
}

fn failed_check(file: &Text, check: &CheckResult) -> String {
    fn marked<'a>(
        path: &'a str,
        line: u32,
        text: &'a str,
        kind: AnnotationKind,
    ) -> impl Into<annotate_snippets::Element<'a>> {
        let text = diagnostics::clipped(text);
        let span = text.len() - text.trim_start().len()..text.len();
        Snippet::source(text).path(path).line_start(line as usize).annotation(kind.span(span))
    }
    let source = file.text.lines().nth(check.line as usize - 1).unwrap_or_default();
    let title = Level::ERROR.primary_title(format!("{}: {}", check.directive, check.message));
    let output =
        check.output.iter().map(|output| marked("<output>", output.line, &output.text, AnnotationKind::Context));
    let group = Group::with_title(title).element(marked(&file.name, check.line, source, AnnotationKind::Primary));
    Renderer::styled().render(&[group.elements(output)])
}
