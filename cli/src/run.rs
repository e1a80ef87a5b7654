//! `mirx run`: what llc prints.

use mirx_core::explore::{Diagnostic, LlcCommand};

use crate::{Failure, Outcome, diagnostics, files};

pub fn run(words: &[String]) -> Outcome {
    let command = LlcCommand::parse(words)?;
    let input = files::read(command.input.as_deref())?;
    let output = command.run(&input.text);
    diagnostics::report(&output.diagnostics, &[&input]);
    files::write(command.output.as_deref(), &output.text)?;
    if output.diagnostics.iter().any(Diagnostic::is_error) { Err(Failure::Reported) } else { Ok(()) }
}
