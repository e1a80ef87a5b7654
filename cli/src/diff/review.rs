//! The verdict on a patch, as `mirx diff` prints it.

use std::io::{self, Write};

use mirx_core::explore::{Location, Review, ReviewedChange};

use crate::draw::{self, BOLD, DIM, GREEN, PLAIN, Painted, YELLOW};

pub fn print(out: &mut dyn Write, review: &Review) -> io::Result<()> {
    for change in &review.changes {
        writeln!(out, "{}  {}", Painted(BOLD, change.title()), Painted(DIM, place(change.location)))?;
        print_change(out, change)?;
        writeln!(out)?;
    }
    let lead = review.severity.map_or(Painted(GREEN.bold(), "ok"), draw::severity);
    writeln!(out, "{lead}: {}", Painted(BOLD, &review.summary))
}

fn place(location: Option<Location>) -> String {
    let words = |at: Location| format!("line {}{}", at.line, if at.in_other { " of the second text" } else { "" });
    location.map(words).unwrap_or_default()
}

fn print_change(out: &mut dyn Write, change: &ReviewedChange) -> io::Result<()> {
    for wait in &change.waits {
        let verdict = Painted(if wait.may_be_weaker() { YELLOW.bold() } else { BOLD }, wait.verdict());
        let next = wait.next.as_ref().map(|next| format!(", before {next}")).unwrap_or_default();
        let words = Painted(PLAIN, format!("{} → {}{next}", wait.before, wait.after));
        writeln!(out, "  {verdict}: {words}  {}", Painted(DIM, place(wait.location)))?;
    }
    let new = change.findings.iter().map(|finding| (draw::severity(finding.severity), finding));
    let old = change.old_errors.iter().map(|finding| (Painted(DIM, "old error"), finding));
    for (lead, finding) in new.chain(old).chain(change.mended.iter().map(|it| (Painted(GREEN.bold(), "mended"), it))) {
        writeln!(out, "  {lead}: {}  {}", Painted(PLAIN, &finding.message), Painted(DIM, place(finding.location)))?;
    }
    match &change.limit {
        Some(limit) => writeln!(out, "  {}: {}", Painted(YELLOW.bold(), "not judged"), Painted(PLAIN, limit)),
        None if change.severity().is_none() => writeln!(out, "  {}", Painted(DIM, "no new error")),
        None => Ok(()),
    }
}
