//! `mirx audit`: whether the waits that are there are enough.

use std::slice;

use mirx_core::explore::{Diagnostic, FileAudit, Finding, LlcCommand, Part, RowRef, Severity};
use serde_json::{Value, json};

use crate::draw::{PLAIN, Painted};
use crate::files::{self, Text};
use crate::flags::Flags;
use crate::llc::Compilers;
use crate::{Failure, Outcome, diagnostics};

/// The rule of findings about text that was not read.
const SKIPPED_TEXT: &str = "skipped-text";

#[derive(clap::Args)]
pub struct Args {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 on a warning too, and so on any code that was not checked
    #[arg(long)]
    strict: bool,
    /// Assembly, a disassembly, MIR or a dump. No file, or `-`, is standard input
    file: Option<String>,
    #[command(flatten)]
    compilers: Compilers,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn run(args: &Args) -> Outcome {
    let (input, flags) = args.compilers.final_code(args.file.as_deref(), &args.flags)?;
    diagnostics::note_unused_run_line(&input, &flags);
    let audit = files::prepare(LlcCommand::parse(&flags)?, &input).audit(&input.text);
    // The text has the warnings about gaps among its findings.
    let is_apart = |said: &&Diagnostic| args.format == Format::Json || said.is_error() || !said.is_gap;
    diagnostics::report(
        &audit.diagnostics.iter().filter(is_apart).cloned().collect::<Vec<_>>(),
        slice::from_ref(&input),
    );
    match args.format {
        Format::Text => files::print(|out| out.write_all(as_text(&audit, &input).as_bytes()))?,
        Format::Json => files::write(None, |print| print(&format!("{:#}\n", as_json(&audit))))?,
    }
    if let Some(question) = &audit.question {
        return Err(Failure::Usage(format!("{question} Name it with -mcpu.")));
    }
    let failing = if args.strict { Severity::Warning } else { Severity::Error };
    let severities = audit.findings.iter().map(|finding| finding.severity);
    let worst = severities.chain(audit.diagnostics.iter().map(|diagnostic| diagnostic.severity)).max();
    if worst >= Some(failing) { Err(Failure::Reported) } else { Ok(()) }
}

fn path(finding: &Finding) -> &[RowRef] {
    let blocks = finding.section.parts.iter().find_map(|part| match part {
        Part::Path { blocks, .. } => Some(blocks.as_slice()),
        _ => None,
    });
    blocks.unwrap_or_default()
}

/// The source lines of the instruction at risk and of the operation in flight.
fn source(finding: &Finding) -> Option<String> {
    let rows = [&finding.row].into_iter().chain(&finding.producer);
    let places = rows.filter_map(|row| Some(format!("{} at {}", row.label, row.source.as_ref()?.in_full())));
    let places = places.collect::<Vec<_>>().join(", ");
    (!places.is_empty()).then(|| format!("source: {places}"))
}

fn as_json(audit: &FileAudit) -> Value {
    let place = |row: &RowRef| json!({ "name": row.label, "line": row.line, "source": row.source });
    let finding = |finding: &Finding| {
        let fix = finding.fix.as_ref().map(|fix| {
            let at = fix.location;
            json!({ "title": fix.title, "start": at.start_byte, "end": at.end_byte, "replacement": fix.replacement })
        });
        json!({
            "severity": finding.severity,
            "line": finding.line,
            "source": finding.row.source,
            "origin": finding.origin,
            "function": finding.function,
            "rule": finding.rule,
            "message": finding.message,
            "producer": finding.producer.as_ref().map(place),
            "path": path(finding).iter().map(place).collect::<Value>(),
            "wait": finding.wait,
            "fix": fix,
        })
    };
    let findings: Value = audit.findings.iter().map(finding).collect();
    json!({
        "findings": findings,
        "complete": audit.complete,
        "not_checked": audit.not_checked,
        "question": audit.question,
    })
}

fn as_text(audit: &FileAudit, input: &Text) -> String {
    let mut out = String::new();
    // An error of reading is on standard error already.
    let is_said = |finding: &Finding| finding.severity == Severity::Error && finding.rule == SKIPPED_TEXT;
    for finding in audit.findings.iter().filter(|finding| !is_said(finding)) {
        let route = path(finding).iter().map(|block| block.label.as_str()).collect::<Vec<_>>().join(" -> ");
        let route = (!route.is_empty()).then(|| format!("path: {route}"));
        // A message of the reader names its origin itself.
        let origin = finding.origin.iter().map(ToString::to_string).collect::<Vec<_>>().join(" <- ");
        let origin = (!origin.is_empty() && finding.rule != SKIPPED_TEXT).then(|| format!("written at: {origin}"));
        let fix = finding.fix.as_ref().and_then(|fix| fix.title.split_once(' '));
        let fix = fix.map(|(verb, rest)| format!("fix: {} {rest}", verb.to_lowercase()));
        let footers: Vec<_> = origin
            .into_iter()
            .chain(source(finding))
            .chain(route)
            .chain(fix)
            .chain([format!("rule: docs/hardware.md#{}", finding.rule)])
            .collect();
        let place = finding.location.map(|at| (input, at));
        out += &diagnostics::render(finding.severity, &finding.message, place, &footers);
        out += "\n\n";
    }
    let caveats: String = audit.not_checked.iter().map(|caveat| format!("{}\n", Painted(PLAIN, caveat))).collect();
    out + &summary(audit) + &caveats
}

fn summary(audit: &FileAudit) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let count = |severity| audit.findings.iter().filter(|finding| finding.severity == severity).count();
    let severities = [Severity::Error, Severity::Warning, Severity::Note];
    let counts = severities.map(|severity| counted(count(severity), severity.name())).join(", ");
    let functions = counted(audit.functions as usize, "function");
    let verdict = match (audit.complete, count(Severity::Error)) {
        (false, _) => "The audit is incomplete: some code was skipped or not understood.".to_owned(),
        (true, 0) => format!("There is no error in {functions}."),
        (true, _) => format!("The audit covers {functions}."),
    };
    format!("{counts}.\n{verdict}\n")
}
