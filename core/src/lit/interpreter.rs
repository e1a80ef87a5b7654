//! Runs RUN lines. The programs are `llc`, `FileCheck`, `not`, `cat` and `count`; as in lit, a pipeline fails if any
//! of its commands does.

use rustc_hash::FxHashMap;

use super::command::{Command, Pipeline, Sink};
use super::filecheck::{self, Check, Mistake, Options, RegexError, Why};
use super::script::LlcCall;
use super::{Run, Skip};

/// What all of a test's commands may read and write: this many bytes, and so many times the test's own length.
/// A few RUN lines can double a file until memory is full.
const TRAFFIC_BYTES: usize = 16 << 20;
const TRAFFIC_COPIES: usize = 1024;

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct LlcOutput {
    pub text: String,
    pub diagnostics: String,
    pub failed: bool,
}

/// Takes the flags and the input. An `Err` is a sentence on what it cannot do.
pub type Llc<'a> = &'a mut dyn FnMut(&[String], &str) -> Result<LlcOutput, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// The first command that failed or, after `not`, did not.
    Failed {
        tool: String,
        negated: bool,
    },
    Skipped(Skip),
}

/// One use of FileCheck.
#[derive(Clone, Debug)]
pub struct Checked {
    /// Without the files.
    pub args: Vec<String>,
    pub input: String,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug)]
pub struct Ran {
    pub outcome: Outcome,
    pub checked: Vec<Checked>,
    /// What reached the terminal on standard error.
    pub stderr: String,
}

pub struct Interpreter<'a> {
    test: &'a str,
    llc: Llc<'a>,
    /// Given to each FileCheck that reads nothing but llc's output.
    pub extra_check_args: &'a [String],
    files: FxHashMap<String, String>,
    traffic_left: usize,
    checked: Vec<Checked>,
    stderr: String,
}

impl<'a> Interpreter<'a> {
    pub fn new(test: &'a str, llc: Llc<'a>) -> Self {
        let (files, checked, stderr) = Default::default();
        let traffic_left = test.len().saturating_mul(TRAFFIC_COPIES).saturating_add(TRAFFIC_BYTES);
        Self { test, llc, extra_check_args: &[], files, traffic_left, checked, stderr }
    }

    /// Files that it writes stay for the next.
    pub fn run(&mut self, run: &Run) -> Ran {
        let outcome = self.pipelines(run).unwrap_or_else(Outcome::Skipped);
        let mut checked = std::mem::take(&mut self.checked);
        if matches!(outcome, Outcome::Skipped(_)) {
            checked.clear();
        }
        Ran { outcome, checked, stderr: std::mem::take(&mut self.stderr) }
    }

    fn pipelines(&mut self, run: &Run) -> Result<Outcome, Skip> {
        let mut outcome = Outcome::Passed;
        for pipeline in run.pipelines.as_ref().map_err(Skip::clone)? {
            if outcome == Outcome::Passed || pipeline.unconditional {
                outcome = self.pipeline(pipeline, if run.checks_output() { self.extra_check_args } else { &[] })?;
            }
        }
        Ok(outcome)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, extra_check_args: &[String]) -> Result<Outcome, Skip> {
        let mut outcome = Outcome::Passed;
        let mut pipe = String::new();
        for command in &pipeline.commands {
            let stdin = match &command.stdin {
                Some(path) => self.read(path)?,
                None => pipe,
            };
            let output = match command.tool() {
                "llc" => self.llc(command, stdin)?,
                "FileCheck" => self.file_check(&command.args, extra_check_args, stdin)?,
                "cat" => self.cat(&command.args, stdin)?,
                "count" => {
                    let lines = stdin.matches('\n').count();
                    LlcOutput { failed: command.args != [lines.to_string()], ..LlcOutput::default() }
                }
                "--crash" => return Err(Skip::Verifier),
                _ => return Err(Skip::Program(command.program.clone())),
            };
            let negated = command.negations % 2 == 1;
            if output.failed != negated && outcome == Outcome::Passed {
                outcome = Outcome::Failed { tool: command.tool().into(), negated };
            }
            pipe = match &command.stderr {
                Some(sink) if *sink == command.stdout => self.write(sink, output.diagnostics + &output.text)?,
                Some(sink) => self.write(sink, output.diagnostics)? + &self.write(&command.stdout, output.text)?,
                None => {
                    self.stderr += &output.diagnostics;
                    self.write(&command.stdout, output.text)?
                }
            };
        }
        Ok(outcome)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Skip> {
        let left = self.traffic_left.checked_sub(bytes);
        self.traffic_left = left.unwrap_or(0);
        left.map(drop).ok_or(Skip::Syntax("too much text in the test's files and pipes"))
    }

    fn file(&self, path: &str) -> Result<&str, Skip> {
        match path {
            "%s" => Ok(self.test),
            "/dev/null" => Ok(""),
            _ => self.files.get(path).map(String::as_str).ok_or_else(|| Skip::File(path.into())),
        }
    }

    fn read(&mut self, path: &str) -> Result<String, Skip> {
        self.spend(self.file(path)?.len())?;
        self.file(path).map(String::from)
    }

    /// Returns what goes down the pipe.
    fn write(&mut self, sink: &Sink, text: String) -> Result<String, Skip> {
        self.spend(text.len())?;
        match sink {
            Sink::Pipe => return Ok(text),
            Sink::File(path) => _ = self.files.insert(path.clone(), text),
            Sink::Append(path) => self.files.entry(path.clone()).or_default().push_str(&text),
        }
        Ok(String::new())
    }

    fn cat(&mut self, paths: &[String], stdin: String) -> Result<LlcOutput, Skip> {
        let mut text = if paths.is_empty() { stdin } else { String::new() };
        for path in paths {
            text += &self.read(path)?;
        }
        Ok(LlcOutput { text, ..LlcOutput::default() })
    }

    fn llc(&mut self, command: &Command, stdin: String) -> Result<LlcOutput, Skip> {
        let call = LlcCall::of(command);
        let input = call.input.as_ref().map_or(Ok(stdin), |path| self.read(path))?;
        let mut output = (self.llc)(&call.flags, &input).map_err(Skip::Llc)?;
        // Reading MIR runs the verifier too, so no flag need ask for it.
        if command.negations % 2 == 1 && !output.failed {
            return Err(Skip::Verifier);
        }
        if let Some(path) = call.output {
            output.text = self.write(&Sink::File(path), output.text)?;
        }
        Ok(output)
    }

    fn file_check(&mut self, args: &[String], extra_args: &[String], stdin: String) -> Result<LlcOutput, Skip> {
        let (input, checks) = match Options::parse(&[args, extra_args].concat()) {
            Err(mistake) => (stdin, vec![Check::of_command(mistake)]),
            Ok(options) => {
                let input = options.input_file.as_ref().map_or(Ok(stdin), |path| self.read(path))?;
                let checks = match options.check_file.as_deref() {
                    Some("%s") => filecheck::check(&self.read("%s")?, &input, &options),
                    Some(other) => return Err(Skip::File(other.into())),
                    None => vec![Check::of_command(Mistake::NoCheckFile)],
                };
                (input, checks)
            }
        };
        let mut failures = checks.iter().filter_map(Check::failure).map(|failure| &failure.why);
        let failed = failures.clone().next().is_some();
        if failures.any(|why| matches!(why, Why::TooCostly | Why::Mistake(Mistake::Regex(RegexError::NumberedGroup)))) {
            return Err(Skip::Pattern);
        }
        let names_file = |arg: &&String| arg.starts_with('%') || arg.trim_start_matches('-').starts_with("input-file");
        self.checked.push(Checked {
            args: args.iter().filter(|arg| !names_file(arg)).cloned().collect(),
            input,
            checks,
        });
        Ok(LlcOutput { failed, ..LlcOutput::default() })
    }
}
