//! Messages on standard error, each with the line that it is about.

use std::io::Write as _;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use mirx_core::explore::{Diagnostic, Location, Severity};

use crate::files::Text;

/// More of one severity than this would bury the first.
pub const MAX_SHOWN: usize = 20;

/// `texts` are the input and, where two are compared, the other.
pub fn report(diagnostics: &[Diagnostic], texts: &[&Text]) {
    let mut seen = [0; 3];
    for diagnostic in diagnostics {
        seen[diagnostic.severity as usize] += 1;
        if seen[diagnostic.severity as usize] <= MAX_SHOWN {
            let place = diagnostic.location.and_then(|at| Some((*texts.get(usize::from(at.in_other))?, at)));
            show(diagnostic.severity, &diagnostic.message, place);
        }
    }
    for (count, kind) in seen.into_iter().zip(["notes", "warnings", "errors"]).filter(|&(count, _)| count > MAX_SHOWN) {
        show(Severity::Note, &format!("{} more {kind} are not shown", count - MAX_SHOWN), None);
    }
}

pub fn show(severity: Severity, message: &str, place: Option<(&Text, Location)>) {
    // There is nowhere left to say that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{}", render(severity, message, place, &[]));
}

/// With colour, which the stream takes out again unless it is a terminal.
pub fn render(severity: Severity, message: &str, place: Option<(&Text, Location)>, footers: &[String]) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let snippet = place.map(|(Text { name, text }, at)| {
        let (start, end) = (at.start_byte as usize, at.end_byte as usize);
        let from = text[..start].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
        let to = text[end..].find(['\n', '\r']).map_or(text.len(), |newline| end + newline);
        let mark = AnnotationKind::Primary.span(start - from..end - from);
        Snippet::source(&text[from..to]).path(name).line_start(at.line as usize).annotation(mark)
    });
    let footers = footers.iter().map(|footer| Level::NOTE.no_name().message(footer));
    Renderer::styled().render(&[Group::with_title(level.primary_title(message)).elements(snippet).elements(footers)])
}
