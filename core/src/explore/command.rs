//! mirx in llc's place: a whole file in, a whole file out, and no reasons kept.

use super::locate::Locator;
use super::{Diagnostic, Severity};
use crate::pipeline::{self, Options};

/// One of llc's command lines.
#[derive(Clone, Debug)]
pub struct LlcCommand {
    /// The files that it names, as written.
    pub input: Option<String>,
    pub output: Option<String>,
    options: Options,
}

/// What llc would print.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// Each function that has no error.
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl LlcCommand {
    /// Reads the words after the program's name. The error says which is wrong, and what would be right.
    pub fn parse(words: &[impl AsRef<str>]) -> Result<Self, String> {
        let (options, files) = Options::parse(words).map_err(|error| error.to_string())?;
        Ok(Self { input: files.input, output: files.output, options })
    }

    /// Whether the next word is the value of this flag.
    pub fn takes_value(flag: &str) -> bool {
        Options::takes_value(flag)
    }

    pub fn run(&self, text: &str) -> Output {
        let output = pipeline::run_text(text, &self.options);
        Output { text: output.text, diagnostics: Locator::new(text, false).diagnostics(&output.diagnostics) }
    }

    /// Audits each function as the passes leave it.
    pub fn audit(&self, text: &str) -> super::FileAudit {
        super::audit::of_file(text, &self.options)
    }
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
