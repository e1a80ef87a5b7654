//! A bug report: what the passes do, why, what the audit finds, and how to see it again.

use std::fmt::Write;

use super::file_name;
use crate::explain::counted;
use crate::findings::gaps;
use crate::records::{
    Change, Coverage, Export, FileVerdict, Form, Frame, FunctionVerdict, Inline, LLVM_VERSION, Part, Report, Row,
    RowKey, RowKind, Section, Severity, Token,
};
use crate::workspace::{Audited, Workspace};

const CONTEXT_ROWS: u32 = 3;
const MAX_ROWS: u32 = 400;
const MAX_FINDINGS: usize = 10;
const MAX_FUNCTIONS: usize = 20;
/// GitHub's limit for an issue, in characters.
const MAX_ISSUE: usize = 65_536;

/// The last run as GitHub's Markdown. `report` is what that run returned, and `link` a permalink to it.
pub fn markdown(workspace: &mut Workspace, report: &Report, selection: Option<RowKey>, link: Option<&str>) -> Export {
    let mut text = heading(report);
    let frame = Frame::new(None, Some(CONTEXT_ROWS));
    if report.counts.total() > 0 {
        let rows = workspace.rows(frame, 0, MAX_ROWS);
        let mut diff: String = rows.rows.iter().map(diff_lines).collect();
        if rows.total > MAX_ROWS {
            _ = writeln!(diff, "@@ {} more rows @@", rows.total - MAX_ROWS);
        }
        text += &fenced("diff", &diff);
    }
    if let Some(explanation) = selection.and_then(|key| workspace.view()?.explanation(frame, key, false)) {
        let reasons = explanation.sections.iter().filter(|section| section.pass.is_some());
        text.extend(reasons.map(|section| paragraphs(&Inline::Row(explanation.row.clone()), section)));
    }

    text += &whole_input(workspace, report);

    if let Some(command) = &report.llc_command {
        let file = if report.form == Form::LlvmIr { "input.ll" } else { "input.mir" };
        _ = write!(text, "To reproduce, save the input as `{file}`:\n\n{}", fenced("sh", command));
    }
    for (title, input) in [("Input", Some(&workspace.texts.input)), ("Second input", workspace.texts.other.as_ref())] {
        let Some(input) = input else { continue };
        _ = write!(text, "<details><summary>{title}</summary>\n\n{}</details>\n\n", fenced("text", input.text()));
    }
    for include in &workspace.texts.includes {
        let file = format!("{}:\n\n{}", code(&include.name), fenced("text", &include.text));
        _ = write!(text, "<details><summary>Included file</summary>\n\n{file}</details>\n\n");
    }
    if let Some(link) = link {
        _ = write!(text, "[Open it in mirx](<{}>). ", link.replace('<', "%3C").replace('>', "%3E"));
    }
    _ = writeln!(text, "Written by mirx, which follows LLVM {LLVM_VERSION}.");
    let too_long = text.chars().count() > MAX_ISSUE;
    let caveats = Vec::from_iter(too_long.then(|| "It is too long for a GitHub issue: reduce the input first.".into()));
    Export { file_name: file_name(workspace, "md"), text, caveats }
}

/// What changes in the other functions, and what the audit finds in all of them.
fn whole_input(workspace: &mut Workspace, report: &Report) -> String {
    let mut text = String::new();
    let Ok(verdict) = workspace.verdict(false, &|| false) else { return text };
    let runs_passes = report.passes.iter().any(|pass| pass.enabled) || !verdict.changes.functions.is_empty();
    if (verdict.functions.len() > 1 && runs_passes) || report.form == Form::Comparison {
        _ = write!(text, "**The whole input:** {}.\n\n", escape(&verdict.changes.phrase));
        let of_note = &verdict.changes.functions;
        for function in of_note.iter().take(MAX_FUNCTIONS).map(|&at| &verdict.functions[at as usize]) {
            _ = writeln!(text, "- {}: {}", code(&function.name), escape(&function.mark()));
        }
        if of_note.len() > MAX_FUNCTIONS {
            _ = writeln!(text, "- and {} more", of_note.len() - MAX_FUNCTIONS);
        }
        text.extend((!of_note.is_empty()).then_some('\n'));
    }
    if !verdict.functions.is_empty() && report.form != Form::Comparison {
        _ = write!(text, "**Audit:** {}.\n\n{}", escape(&verdict.audit.phrase), findings(workspace, &verdict));
    }
    text
}

/// The first errors and warnings of all functions, errors first, and how many more there are.
fn findings(workspace: &Workspace, verdict: &FileVerdict) -> String {
    let (mut total, mut errors, mut warnings) = (0, Vec::new(), Vec::new());
    let has_findings = |function: &FunctionVerdict| {
        function.errors + function.warnings > 0 || matches!(function.coverage, Coverage::Partial | Coverage::Unread)
    };
    for (at, function) in verdict.functions.iter().enumerate().filter(|(_, function)| has_findings(function)) {
        let Some(session) = workspace.run_aside(at) else { continue };
        let audit = workspace.audit(Some(&session), Frame::default(), Audited::Last);
        let findings = audit.result.or(audit.input).unwrap_or_default();
        total += (findings.errors + findings.warnings) as usize;
        for finding in findings.listed {
            match finding.severity {
                Severity::Error => errors.push(finding),
                Severity::Warning => warnings.push(finding),
                Severity::Note => {}
            }
        }
        if let Some(error) = &session.report.error {
            total += 1;
            errors.push(gaps::finding(error, gaps::RULE, &function.name));
        }
        errors.truncate(MAX_FINDINGS);
        warnings.truncate(MAX_FINDINGS - errors.len());
    }
    let serious = [errors, warnings].concat();
    let mut text = String::new();
    for finding in &serious {
        let kind = finding.severity.name();
        let function =
            if verdict.functions.len() > 1 { format!(" in {}", code(&finding.function)) } else { String::new() };
        let headline = inlines(&finding.section.headline);
        _ = write!(text, "**Audit {kind}{function}, line {}:** {headline}\n\n", finding.line);
    }
    if total > serious.len() {
        _ = write!(text, "This leaves out {}.\n\n", counted(total - serious.len(), "more finding"));
    }
    text
}

fn heading(report: &Report) -> String {
    let function = report.function.and_then(|index| report.functions.get(index as usize));
    let mut text = format!("### {}", function.map_or("No function".into(), |function| code(&function.name)));
    text.extend(report.gpu.iter().filter(|gpu| !gpu.is_default).map(|gpu| format!(" on {}", escape(&gpu.name))));
    text += "\n\n";
    let is_shown = |id: &String| report.only.as_ref().is_none_or(|only| only == id);
    let passes =
        report.passes.iter().filter(|pass| pass.enabled && is_shown(&pass.id) && (pass.changed || pass.can_toggle));
    let mut list = String::new();
    for pass in passes {
        let counts = match pass.counts {
            None => ": not run".to_owned(),
            Some(counts) if counts.total() > 0 => format!(": {counts}"),
            Some(_) if report.is_incomplete => ": incomplete".to_owned(),
            Some(_) => ": no change".to_owned(),
        };
        let beyond = pass.beyond_llc.as_ref().map(|how| format!(" ({how})"));
        _ = writeln!(list, "- {}{counts}{}", code(&pass.id), beyond.unwrap_or_default());
    }
    if list.is_empty() { text } else { text + &list + "\n" }
}

fn diff_lines(row: &Row) -> String {
    let line = |sign: char, tokens: &[Token], remark: &str| {
        let code: String = tokens.iter().map(|token| token.text.as_str()).collect();
        format!("{sign} {}{code}{remark}\n", "  ".repeat(row.indent.into()))
    };
    let wait = row.wait.as_ref().map(|wait| format!("  ; {wait}")).unwrap_or_default();
    match row.change {
        _ if row.kind == RowKind::Fold => format!("@@ {} @@\n", line(' ', &row.tokens, "").trim()),
        Change::Same => line(' ', &row.tokens, &wait),
        Change::Inserted => line('+', &row.tokens, &wait),
        Change::Removed => line('-', &row.tokens, &wait),
        Change::Rewritten => line('-', &row.was, "") + &line('+', &row.tokens, &wait),
        Change::Moved => {
            let way = if row.moved_by < 0 { "up" } else { "down" };
            line('!', &row.tokens, &format!("{wait}  ; moved {way} by {}", row.moved_by.abs()))
        }
    }
}

/// The words of an explanation, without its figures.
fn paragraphs(row: &Inline, section: &Section) -> String {
    let mut text = format!("**Why** {}: {}\n\n", inlines(std::slice::from_ref(row)), inlines(&section.headline));
    for part in &section.parts {
        match part {
            Part::Paragraph(words) | Part::Callout(_, words) => _ = write!(text, "{}\n\n", inlines(words)),
            Part::List { title, items } | Part::Story { title, events: items } => {
                let items: String = items.iter().map(|item| format!("- {}\n", inlines(item))).collect();
                _ = write!(text, "{}:\n\n{items}\n", escape(title));
            }
            _ => {}
        }
    }
    text
}

fn inlines(text: &[Inline]) -> String {
    let piece = |inline: &Inline| match inline {
        Inline::Words(words) | Inline::Manual { words, .. } => escape(words),
        Inline::Code(text) => code(text),
        Inline::Row(row) => code(&row.label) + &row.line.map(|line| format!(" (line {line})")).unwrap_or_default(),
    };
    text.iter().map(piece).collect()
}

fn escape(words: &str) -> String {
    let mut escaped = String::new();
    for c in words.chars() {
        if r"\`*_[]<>#@|~&$!".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

/// More backticks in a row than `text` has.
fn fence_for(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

fn code(text: &str) -> String {
    let (fence, pad) = (fence_for(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", text.replace(char::is_control, " "))
}

fn fenced(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n\n", text.trim_end_matches('\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_own_fence() {
        assert_eq!(fenced("text", "```\n</details>\n"), "````text\n```\n</details>\n````\n\n");
        assert_eq!(code("a`<b>\n"), "`` a`<b>  ``");
        assert_eq!(escape("<b>[x](y) @z"), r"\<b\>\[x\](y) \@z");
    }
}
