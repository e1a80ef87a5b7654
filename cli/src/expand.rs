//! `mirx expand`: assembly with no macro, conditional or include left.

use mirx_core::explore::LlcCommand;

use crate::{Failure, Outcome, diagnostics, files};

pub fn run(words: &[String]) -> Outcome {
    let command = LlcCommand::parse(words)?;
    let input = files::read(command.input.as_deref())?;
    let includes = files::includes(&command, &input);
    let path = command.output.clone();
    let output = command.with_includes(&includes).expand(&input.text);
    let is_whole = !output.diagnostics.iter().any(|diagnostic| diagnostic.is_gap);
    // Only a whole result replaces a file.
    if is_whole || path.as_deref().is_none_or(|path| path == "-") {
        files::write(path.as_deref(), |print| print(&output.text))?;
    }
    diagnostics::report(&output.diagnostics, &[&input]);
    if is_whole { Ok(()) } else { Err(Failure::Reported) }
}
