//! `mirx expand`: assembly with no macro, conditional or include left.

use mirx_core::explore::LlcCommand;

use crate::{Failure, Outcome, diagnostics, files};

pub fn run(words: &[String]) -> Outcome {
    let command = LlcCommand::parse(words)?;
    let input = files::read(command.input.as_deref())?;
    let command = files::prepare(command, &input);
    let path = command.output.as_deref();
    let output = command.expand(&input.text);
    let is_whole = !output.diagnostics.iter().any(|diagnostic| diagnostic.is_gap);
    // Only a whole result replaces a file.
    if is_whole || path.is_none_or(|path| path == "-") {
        files::write(path, |print| print(&output.text))?;
    }
    diagnostics::report(&output.diagnostics, &[input]);
    if is_whole { Ok(()) } else { Err(Failure::Reported) }
}
