//! Messages on standard error, each with the line that it is about.

use std::io::Write as _;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use mirx_core::explore::{Diagnostic, Location, RunLine, Severity, Test};

use crate::files::Text;
use crate::{Failure, Outcome, status};

/// More of one severity than this would bury the first.
pub const MAX_SHOWN: usize = 20;

/// Drawing a line takes time and memory for each of its characters, though a terminal shows few of them.
const MAX_COLUMNS: usize = 2000;

/// `texts` are the input and, where two are compared, the other.
pub fn report(diagnostics: &[Diagnostic], texts: &[Text]) {
    let mut seen = [0; 3];
    for diagnostic in diagnostics {
        seen[diagnostic.severity as usize] += 1;
        if seen[diagnostic.severity as usize] <= MAX_SHOWN {
            let place = diagnostic.location.and_then(|at| Some((texts.get(usize::from(at.in_other))?, at)));
            show(diagnostic.severity, &diagnostic.message, place);
        }
    }
    for (count, kind) in seen.into_iter().zip(["notes", "warnings", "errors"]).filter(|&(count, _)| count > MAX_SHOWN) {
        show(Severity::Note, &format!("{} more {kind} are not shown", count - MAX_SHOWN), None);
    }
}

pub fn show(severity: Severity, message: &str, place: Option<(&Text, Location)>) {
    print_line(&render(severity, message, place, &[]));
}

/// All that goes to standard error goes through here.
pub fn print_line(line: &str) {
    // There is nowhere left to say that standard error is closed.
    let _ = status::without(|| writeln!(anstream::stderr(), "{line}"));
}

/// Says so if an LLVM test was given with no flags, by someone who may expect its RUN line to supply them.
pub fn note_unused_run_line(input: &Text, flags: &[String]) {
    let names_gpu = |run: &RunLine| run.command.contains("llc") && run.command.contains("-mcpu");
    // A patch is judged by its own RUN lines.
    let is_patch = || input.text.lines().any(|line| line.starts_with("@@ "));
    if flags.is_empty()
        && let Some(run) = Test::new(&input.text).run_lines().into_iter().find(names_gpu)
        && !is_patch()
    {
        let message = format!("the RUN line at line {} is not used; give its -mcpu and -run-pass as flags", run.line);
        show(Severity::Note, &message, None);
    }
}

/// Fails if any of them is an error.
pub fn outcome(diagnostics: &[Diagnostic]) -> Outcome {
    if diagnostics.iter().any(Diagnostic::is_error) { Err(Failure::Reported) } else { Ok(()) }
}

/// With colour, which the stream takes out again unless it is a terminal.
pub fn render(severity: Severity, message: &str, place: Option<(&Text, Location)>, footers: &[String]) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let snippet = place.map(|(text, at)| excerpt(text, at));
    let footers = footers.iter().map(|footer| Level::NOTE.no_name().message(footer));
    Renderer::styled().render(&[Group::with_title(level.primary_title(message)).elements(snippet).elements(footers)])
}

/// The line with a mark under the place, or only the place if it is too far along the line to be shown.
fn excerpt(Text { name, text }: &Text, at: Location) -> Element<'_> {
    let (line_number, start) = (at.line as usize, at.start_byte as usize);
    if at.column as usize > MAX_COLUMNS {
        return Origin::path(name).line(line_number).char_column(at.column as usize).into();
    }
    let from = text[..start].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
    let rest = clipped(&text[start..]).split(['\n', '\r']).next().unwrap_or_default();
    let to = start + rest.len();
    let mark = AnnotationKind::Primary.span(start - from..to.min(at.end_byte as usize) - from);
    Snippet::source(&text[from..to]).path(name).line_start(line_number).annotation(mark).into()
}

/// As much of a line as is worth drawing.
pub fn clipped(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_COLUMNS)]
}
