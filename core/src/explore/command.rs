//! mirx in llc's place: a whole file in, a whole file out, and no reasons kept.

use super::{Diagnostic, Include, Monitor};
use crate::findings::offsets::Locator;
use crate::pipeline::{self, FlagError, Options};

/// One of llc's command lines.
#[derive(Clone, Debug)]
pub struct LlcCommand {
    /// The input file that it names, as written. It is for the caller to read.
    pub input: Option<String>,
    /// The value of `-o`.
    pub output: Option<String>,
    options: Options,
}

/// What llc would print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// Each function that has no error.
    pub text: String,
    /// Those of reading and of the passes, in input order.
    pub diagnostics: Vec<Diagnostic>,
}

/// A command line that is refused. It prints which word is wrong, and what would be right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsageError(FlagError);

impl std::fmt::Display for UsageError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for UsageError {}

impl LlcCommand {
    /// Reads the words after the program's name.
    pub fn parse(words: &[impl AsRef<str>]) -> Result<Self, UsageError> {
        let (options, files) = Options::parse(words).map_err(UsageError)?;
        Ok(Self { input: files.input, output: files.output, options })
    }

    /// Whether the next word is the value of this flag.
    pub fn takes_value(flag: &str) -> bool {
        Options::takes_value(flag)
    }

    /// The files that the assembly in `text` includes. `read` is asked for each path that the flags make of a name.
    pub fn find_includes(&self, text: &str, read: impl Fn(&str) -> Option<String>) -> Vec<Include> {
        let found = pipeline::find_includes(text, &self.options, &read);
        found.iter().map(|include| Include::new(&*include.name, &*include.text)).collect()
    }

    /// The same command, with the files that assembly may include. The engine itself reads none.
    #[must_use]
    pub fn with_includes(mut self, includes: &[Include]) -> Self {
        self.options.includes = includes.iter().map(Include::shared).collect();
        self
    }

    /// The same command, which says how far its work has come.
    #[doc(hidden)]
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.options.monitor = monitor;
        self
    }

    /// Assembly with no macro, conditional or include left, and each instruction as llvm-mc prints it.
    pub fn expand(&self, text: &str) -> Output {
        let (expanded, diagnostics) = pipeline::expand(text, &self.options);
        Output { text: expanded, diagnostics: Locator::new(text, false).diagnostics(&diagnostics) }
    }

    /// Runs the passes on each function of `text`.
    pub fn run(&self, text: &str) -> Output {
        let mut printed = String::new();
        let diagnostics = self.stream(text, |part| printed.push_str(part));
        Output { text: printed, diagnostics }
    }

    /// As [`run`](Self::run), but hands the text to `print` part by part, which spares a large file's time and memory.
    pub fn stream(&self, text: &str, mut print: impl FnMut(&str)) -> Vec<Diagnostic> {
        Locator::new(text, false).diagnostics(&pipeline::stream_text(text, &self.options, &mut print))
    }

    /// Audits each function as the passes leave it.
    pub fn audit(&self, text: &str) -> super::FileAudit {
        crate::workspace::patch::audit(text, &self.options)
    }

    /// Times the loops of each function as the passes leave it. If none are named, MIR that lacks its waits gets them.
    pub fn loops(&self, text: &str, latencies: super::Latencies) -> super::FileLoops {
        crate::views::loops::of_file(text, &self.options, latencies)
    }
}
