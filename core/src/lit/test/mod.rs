//! Runs an LLVM test: its RUN lines, with a verdict at each CHECK line.

pub mod harness;
pub mod live;
mod unprinted;
mod wording;

use rustc_hash::FxHashMap;

use super::filecheck::{self, Check};
use super::{Interpreter, Llc, LlcOutput, Outcome, Ran, Run, Script, Skip};
use crate::pipeline::{self, FlagError, Options};
use crate::progress::{Milestone, Monitor, Nth};
use crate::records::{CheckResult, MAX_INPUT_BYTES, OutputLine, RunLine, RunResult, Severity, Verdict};
use crate::syntax::paste::Plain;

/// A text with RUN and CHECK lines, clean or pasted.
pub struct Test {
    /// After repair. The lines that repair dropped are left empty, so that the others keep their numbers.
    pub(crate) text: String,
    pub(crate) script: Script,
    monitor: Monitor,
}

impl Test {
    /// Reads its RUN lines. A text that has none is a test that runs nothing.
    pub fn new(input: &str) -> Self {
        if input.len() > MAX_INPUT_BYTES || memchr::memmem::find(input.as_bytes(), b"RUN:").is_none() {
            return Self::of_clean(String::new());
        }
        let plain = Plain::new(input);
        let lines = plain.repair().lines;
        let mut numbered = vec![""; lines.iter().map(|line| line.number as usize).max().unwrap_or(0)];
        lines.iter().for_each(|line| numbered[line.number as usize - 1] = line.text);
        Self::of_clean(numbered.join("\n"))
    }

    fn of_clean(text: String) -> Self {
        Self { script: Script::parse(&text), text, monitor: Monitor::default() }
    }

    /// The same test, which says how far its RUN lines have come.
    #[doc(hidden)]
    #[must_use]
    pub fn with_monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// The RUN lines, in the order that [`Settings::run_line`](crate::records::Settings::run_line) counts.
    #[doc(hidden)]
    pub fn run_lines(&self) -> Vec<RunLine> {
        let flags: Vec<_> = self.script.runs.iter().map(|run| joined(run.llc_flags().unwrap_or_default())).collect();
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        flags.iter().flatten().for_each(|flag| *uses.entry(flag).or_default() += 1);
        let describe = |(run, own): (&Run, &Vec<String>)| {
            let telling = |flag: &&str| uses[flag] < flags.len() || flag.contains("mcpu");
            let mut words: Vec<&str> = own.iter().map(String::as_str).filter(telling).collect();
            let prefixes: Vec<_> = run.file_checks().map(|options| options.prefixes().join(", ")).collect();
            let prefixes = (!prefixes.is_empty()).then(|| format!("({})", prefixes.join(", ")));
            let has_checks = run.text.contains("FileCheck");
            if words.is_empty() {
                words.extend(run.text.split_whitespace().next());
            }
            words.extend(prefixes.as_deref());
            RunLine { line: run.line as u32, command: run.text.clone(), label: words.join(" "), has_checks }
        };
        self.script.runs.iter().zip(&flags).map(describe).collect()
    }

    /// Runs one RUN line, after those whose temporary files it may read.
    #[doc(hidden)]
    pub fn run(&self, index: usize) -> Option<RunResult> {
        let ran = self.interpret_one(index)?;
        Some(self.result(self.run_lines().swap_remove(index), ran))
    }

    fn interpret_one(&self, index: usize) -> Option<Ran> {
        let run = self.script.runs.get(index)?;
        let mut llc = self.own_llc();
        let mut interpreter = Interpreter::new(&self.text, &mut llc);
        for earlier in &self.script.runs[..index] {
            if run.touches_temporaries() && earlier.touches_temporaries() {
                interpreter.run(earlier);
            }
        }
        Some(self.unless_unprinted(run, interpreter.run(run)))
    }

    /// Runs every RUN line, in order.
    pub fn run_all(&self) -> Vec<RunResult> {
        let ran = self.script.runs.iter().zip(self.interpret(&mut self.own_llc(), &[]));
        self.results(ran.map(|(run, ran)| self.unless_unprinted(run, ran)).collect())
    }

    /// Skips a RUN line whose result rests on a part of llc's assembly that mirx does not print.
    fn unless_unprinted(&self, run: &Run, ran: Ran) -> Ran {
        let emits_assembly = run.llc_flags().is_some_and(|flags| Options::parse_leniently(&flags).0.emits_assembly);
        if !emits_assembly || matches!(&ran.outcome, Outcome::Failed { tool, .. } if tool != "FileCheck") {
            return ran;
        }
        let checks = ran.checked.iter().flat_map(|checked| &checked.checks);
        match unprinted::deciding_line(checks, &self.text.lines().collect::<Vec<_>>()) {
            Some(line) => Ran { outcome: Outcome::Skipped(Skip::Unprinted(line)), checked: Vec::new(), ..ran },
            None => ran,
        }
    }

    /// Whether the test says `XFAIL: *`, and so is right to fail.
    pub fn expects_failure(&self) -> bool {
        self.script.expects_failure
    }

    fn interpret(&self, llc: Llc<'_>, extra_check_args: &[String]) -> Vec<Ran> {
        let mut interpreter = Interpreter::new(&self.text, llc);
        interpreter.extra_check_args = extra_check_args;
        let run = |(index, run)| {
            self.monitor.reach(Milestone::RunLine(Nth::new(index, self.script.runs.len())));
            interpreter.run(run)
        };
        self.script.runs.iter().enumerate().map(run).collect()
    }

    fn own_llc(&self) -> impl Fn(&[String], &str) -> Result<LlcOutput, String> {
        |flags, input| run_as_llc(flags, input, &self.monitor)
    }

    fn results(&self, ran: Vec<Ran>) -> Vec<RunResult> {
        self.run_lines().into_iter().zip(ran).map(|(run, ran)| self.result(run, ran)).collect()
    }

    fn result(&self, run: RunLine, ran: Ran) -> RunResult {
        let mut checks = Vec::new();
        let has_failed = ran.checked.iter().flat_map(|checked| &checked.checks).any(|check| check.failure().is_some());
        let lines: Vec<&str> = if has_failed { self.text.lines().collect() } else { Vec::new() };
        for checked in &ran.checked {
            let output: Vec<&str> = checked.input.lines().collect();
            checks.extend(checked.checks.iter().map(|check| check_result(check, run.line, &lines, &output)));
        }
        checks.sort_by_key(|check| check.line);
        let (verdict, reason) = match &ran.outcome {
            Outcome::Passed => (Verdict::Passed, None),
            Outcome::Failed { tool, negated } => {
                (Verdict::Failed, Some(wording::failed_command(tool, *negated, &checks)))
            }
            Outcome::Skipped(skip) => (Verdict::Skipped, Some(wording::skip(skip))),
        };
        RunResult { run, verdict, reason, log: ran.stderr, checks }
    }
}

/// `lines` are those of the test.
fn check_result(check: &Check, run_line: u32, lines: &[&str], output: &[&str]) -> CheckResult {
    let (verdict, message, shown) = match &check.verdict {
        filecheck::Verdict::Found(line) => (Verdict::Passed, format!("found at line {line} of the output"), None),
        filecheck::Verdict::Absent => (Verdict::Passed, "not in the output here, as it should be".into(), None),
        filecheck::Verdict::NotReached => (Verdict::Skipped, "not tried, because another check failed".into(), None),
        filecheck::Verdict::Failed(failure) => {
            let source = check.line.and_then(|line| lines.get(line - 1).copied()).unwrap_or_default();
            let (message, shown) = wording::failure(failure, source, output);
            (Verdict::Failed, message, shown)
        }
    };
    let output =
        shown.and_then(|line| Some(OutputLine { line: line as u32, text: (*output.get(line - 1)?).to_owned() }));
    let line = check.line.map_or(run_line, |line| line as u32);
    CheckResult { line, directive: check.name.clone(), verdict, message, output }
}

/// Makes `-run-pass none` one word.
fn joined(flags: Vec<String>) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for flag in flags {
        match words.last_mut() {
            Some(last) if !flag.starts_with('-') => *last = format!("{last}={flag}"),
            _ => words.push(flag),
        }
    }
    words
}

/// mirx, in the part of llc.
fn run_as_llc(flags: &[String], input: &str, monitor: &Monitor) -> Result<LlcOutput, String> {
    let options = match Options::parse(flags) {
        Ok((options, _)) => Options { monitor: monitor.clone(), ..options },
        Err(FlagError::Unsupported(sentence)) => return Err(sentence),
        Err(error) => {
            return Ok(LlcOutput { text: String::new(), diagnostics: format!("error: {error}\n"), failed: true });
        }
    };
    if options.passes.is_none() && !options.select {
        return Err("it runs all of llc, to assembly; mirx runs only the passes that -run-pass names".into());
    }
    let output = pipeline::run_text(input, &options);
    let mut diagnostics = String::new();
    for diagnostic in &output.diagnostics {
        let severity = Severity::from(diagnostic.severity).name();
        let place = if diagnostic.span.line == 0 { String::new() } else { format!("line {}: ", diagnostic.span.line) };
        diagnostics += &format!("{place}{severity}: {}\n", diagnostic.message);
    }
    Ok(LlcOutput { failed: output.failed(), text: output.text, diagnostics })
}
