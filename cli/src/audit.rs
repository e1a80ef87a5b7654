//! `mirx audit`: whether the waits that are there are enough.

use mirx_core::explore::{Diagnostic, FileAudit, Finding, LlcCommand, Part, RowRef, Severity};
use serde_json::{Value, json};

use crate::draw::{PLAIN, Painted};
use crate::files::{self, Text};
use crate::flags::Flags;
use crate::{Failure, Outcome, diagnostics};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Assembly, a disassembly, MIR or a dump. No file, or `-`, is standard input
    file: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: &Args) -> Outcome {
    let flags = args.flags.settings()?.flags.unwrap_or_default();
    let input = files::read(args.file.as_deref())?;
    let audit = LlcCommand::parse(&flags)?.audit(&input.text);
    diagnostics::report(&audit.diagnostics, &[&input]);
    match args.format {
        Format::Text => files::print(|out| out.write_all(as_text(&audit, &input).as_bytes()))?,
        Format::Json => files::write(None, |print| print(&format!("{:#}\n", as_json(&audit))))?,
    }
    if let Some(question) = &audit.question {
        return Err(Failure::Usage(format!("{question} Name it with -mcpu.")));
    }
    let has_race = audit.findings.iter().any(|finding| finding.severity == Severity::Error);
    if has_race || audit.diagnostics.iter().any(Diagnostic::is_error) { Err(Failure::Reported) } else { Ok(()) }
}

fn path(finding: &Finding) -> &[RowRef] {
    let blocks = finding.section.parts.iter().find_map(|part| match part {
        Part::Path { blocks, .. } => Some(blocks.as_slice()),
        _ => None,
    });
    blocks.unwrap_or_default()
}

fn as_json(audit: &FileAudit) -> Value {
    let place = |row: &RowRef| json!({ "name": row.label, "line": row.line });
    let finding = |finding: &Finding| {
        let fix = finding.fix.as_ref().map(|fix| {
            let at = fix.location;
            json!({ "title": fix.title, "start": at.start_byte, "end": at.end_byte, "replacement": fix.replacement })
        });
        json!({
            "severity": finding.severity,
            "line": finding.line,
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
    json!({ "findings": findings, "not_checked": audit.not_checked, "question": audit.question })
}

fn as_text(audit: &FileAudit, input: &Text) -> String {
    let mut out = String::new();
    for finding in &audit.findings {
        let route = path(finding).iter().map(|block| block.label.as_str()).collect::<Vec<_>>().join(" -> ");
        let route = (!route.is_empty()).then(|| format!("path: {route}"));
        let fix = finding.fix.as_ref().map(|fix| format!("fix: {}", fix.title.to_lowercase()));
        let footers: Vec<_> =
            route.into_iter().chain(fix).chain([format!("rule: docs/hardware.md#{}", finding.rule)]).collect();
        let place = finding.location.map(|at| (input, at));
        out += &diagnostics::render(finding.severity, &finding.message, place, &footers);
        out += "\n\n";
    }
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "note")].map(
        |(severity, noun)| {
            let count = audit.findings.iter().filter(|finding| finding.severity == severity).count();
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        },
    );
    let caveats: String = audit.not_checked.iter().map(|caveat| format!("{}\n", Painted(PLAIN, caveat))).collect();
    out + &counts.join(", ") + ".\n" + &caveats
}
