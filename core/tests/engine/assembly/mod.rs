//! The reading of assembly: its macro language, its origins, and the account of what was not read.

mod expansion;
mod flow;
mod folding;
mod origins;
mod reported;
mod rewriting;

use mirx_core::explore::{FileAudit, Include, LlcCommand, Severity};

fn command(flags: &str) -> LlcCommand {
    let words: Vec<_> = ["-mcpu=gfx942"].into_iter().chain(flags.split_whitespace()).collect();
    LlcCommand::parse(&words).unwrap()
}

fn including(files: &[(&str, &str)], flags: &str) -> LlcCommand {
    command(flags).with_includes(&files.iter().map(|(name, text)| Include::new(*name, *text)).collect::<Vec<_>>())
}

/// The lines of the races.
fn races(audit: &FileAudit) -> Vec<u32> {
    let errors = audit.findings.iter().filter(|finding| finding.severity == Severity::Error && finding.wait.is_some());
    errors.map(|error| error.line).collect()
}

/// The line and the message of each gap.
fn gaps(audit: &FileAudit) -> Vec<(u32, &str)> {
    let gaps = audit.diagnostics.iter().filter(|diagnostic| diagnostic.is_gap);
    gaps.map(|gap| (gap.location.map_or(0, |at| at.line), gap.message.as_str())).collect()
}

/// Asserts that all of `text` is understood, and that its races are on the lines that end with `race`.
fn check_races(flags: &str, text: &str) {
    let found = command(flags).audit(text);
    let marked: Vec<u32> = text.lines().zip(1..).filter(|(line, _)| line.ends_with("race")).map(|(_, at)| at).collect();
    assert_eq!((races(&found), gaps(&found)), (marked, Vec::new()), "{text}");
}
