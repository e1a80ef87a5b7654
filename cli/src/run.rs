//! `mirx run`: what llc prints.

use mirx_core::explore::{Diagnostic, LlcCommand, Severity};

use crate::{Outcome, diagnostics, files};

pub fn run(words: &[String]) -> Outcome {
    let command = LlcCommand::parse(words)?;
    let input = files::read(command.input.as_deref())?;
    let command = files::prepare(command, &input);
    let path = command.output.as_deref();
    let mut untouched = None;
    // A file that is there may be the only copy of something, even of the input, so only a whole result replaces it.
    let found = if path.is_some_and(files::is_file) {
        let output = command.run(&input.text);
        if output.diagnostics.iter().any(Diagnostic::is_error) {
            untouched = path;
        } else {
            files::write(path, |print| print(&output.text))?;
        }
        output.diagnostics
    } else {
        files::write(path, |print| command.stream(&input.text, print))?
    };
    diagnostics::report(&found, &[input]);
    if let Some(path) = untouched {
        diagnostics::show(Severity::Note, &format!("{path} is left as it was"), None);
    }
    diagnostics::outcome(&found)
}
