//! `mirx run`: what llc prints.

use mirx_core::explore::{Diagnostic, LlcCommand};

use crate::{Failure, Outcome, diagnostics, files};

pub fn run(words: &[String]) -> Outcome {
    let command = LlcCommand::parse(words)?;
    let input = files::read(command.input.as_deref())?;
    let found = files::write(command.output.as_deref(), |print| command.stream(&input.text, print))?;
    diagnostics::report(&found, &[&input]);
    if found.iter().any(Diagnostic::is_error) { Err(Failure::Reported) } else { Ok(()) }
}
