//! `mirx run`: what llc prints.

use std::path::Path;

use mirx_core::explore::{Diagnostic, LlcCommand, Severity};

use crate::{Failure, Outcome, diagnostics, files};

pub fn run(words: &[String]) -> Outcome {
    let command = LlcCommand::parse(words)?;
    let input = files::read(command.input.as_deref())?;
    let includes = files::includes(&command, &input);
    let command = command.with_includes(&includes);
    let path = command.output.as_deref();
    let has_error = |found: &[Diagnostic]| found.iter().any(Diagnostic::is_error);
    let mut untouched = None;
    // A file that is there may be the only copy of something, even of the input, so only a whole result replaces it.
    let found = if path.is_some_and(|path| path != "-" && Path::new(path).is_file()) {
        let output = command.run(&input.text);
        if has_error(&output.diagnostics) {
            untouched = path;
        } else {
            files::write(path, |print| print(&output.text))?;
        }
        output.diagnostics
    } else {
        files::write(path, |print| command.stream(&input.text, print))?
    };
    diagnostics::report(&found, &[&input]);
    if let Some(path) = untouched {
        diagnostics::show(Severity::Note, &format!("{path} is left as it was"), None);
    }
    if has_error(&found) { Err(Failure::Reported) } else { Ok(()) }
}
