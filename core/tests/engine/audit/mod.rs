//! The audit, and the reading of assembly.

mod bounds;
mod cases;
mod coverage;
mod exhaustive;
mod exhaustive_values;
mod exhaustive_waves;
mod forms;
mod hazard_paths;
mod hazards;
mod oracle;
mod passes;
mod recompute;
mod words;

use mirx_core::explore::{FileAudit, Finding, LlcCommand, Severity};

fn command(flags: &str) -> LlcCommand {
    LlcCommand::parse(&flags.split_whitespace().collect::<Vec<_>>()).unwrap()
}

fn audit(flags: &str, text: &str) -> FileAudit {
    command(flags).audit(text)
}

fn errors(audit: &FileAudit) -> impl Iterator<Item = &Finding> {
    audit.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

/// The line of each error, with the wait that it asks for.
fn races(flags: &str, text: &str) -> Vec<(u32, String)> {
    errors(&audit(flags, text)).map(|error| (error.line, error.wait.clone().unwrap())).collect()
}
