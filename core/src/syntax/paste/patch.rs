//! Reads the new side of a patch: a unified diff, or lines with `+` and `-` marks as a review shows them.

use super::code::{is_code, skipped};
use super::{Line, Repaired};
use crate::ir::Diagnostic;

/// The lines of context that `diff` shows after a change, unless the file ends first.
const CONTEXT_LINES: usize = 3;

pub(super) fn new_side(text: &mut Repaired) -> bool {
    let lines = &text.lines;
    let may_be_marked = |line: &Line| line.code().starts_with(['+', '@']) || is_removed_code(line);
    if !lines.iter().any(may_be_marked) {
        return false;
    }
    if let Some(header) = lines.iter().find(|line| Hunk::of(line).is_some()) {
        let margin = header.indent();
        read_hunks(text, margin);
        return true;
    }
    let filled = || lines.iter().filter(|line| !line.text.is_empty());
    let margin = filled().map(Line::indent).min().unwrap_or(0);
    let marked = || filled().filter(|line| line.indent() == margin);
    let adds_code = marked().any(|line| line.code().strip_prefix('+').is_some_and(is_code));
    let all_have_marks = marked().all(|line| line.code().starts_with(['+', '-']));
    let changes = marked().any(|line| line.code().starts_with('+') || is_removed_code(line));
    // Both sides of what `-print-changed=diff` prints are dumps, which their reader takes apart.
    let is_log = filled().any(|line| line.code().starts_with("*** IR Dump "));
    let is_patch = (adds_code || all_have_marks && changes) && !is_log;
    if is_patch {
        text.lines = lines.iter().filter_map(|line| new_line(line, margin)).collect();
    }
    is_patch
}

/// A dash and one space make a bullet, or an item of YAML.
pub(super) fn is_removed_code(line: &Line) -> bool {
    let Some(rest) = line.code().strip_prefix('-') else { return false };
    let is_bullet = rest.strip_prefix(' ').is_some_and(|item| !item.starts_with([' ', '\t']));
    !is_bullet && is_code(rest)
}

/// The line without its mark; `None` if it is not on the new side. A line of context may have lost its space.
fn new_line<'a>(line: &Line<'a>, margin: usize) -> Option<Line<'a>> {
    let line = line.skip(margin.min(line.indent()));
    match line.text.bytes().next() {
        Some(b'-') if line.text == "---" || line.text.starts_with("--- |") => Some(line),
        Some(b'-') => None,
        Some(b'\\') if line.text.starts_with("\\ No newline") => None,
        Some(b'+' | b' ') => Some(line.skip(1)),
        _ => Some(line),
    }
}

/// `@@ -12,7 +12,8 @@`
struct Hunk {
    /// Where it is in the new file, from line 1.
    start: usize,
    length: usize,
}

impl Hunk {
    fn of(line: &Line) -> Option<Self> {
        let (ranges, _) = line.code().strip_prefix("@@ -")?.split_once(" @@")?;
        let (_, new) = ranges.split_once(" +")?;
        let (start, length) = new.split_once(',').unwrap_or((new, "1"));
        Some(Self { start: start.parse().ok()?, length: length.parse().ok()? })
    }
}

/// Whether the first of these lines is past the hunk above it: another hunk, another file, or a mail's signature.
fn ends_hunk(lines: &[Line]) -> bool {
    let code = lines[0].code();
    let names_files = code.starts_with("--- ") && lines.get(1).is_some_and(|next| next.code().starts_with("+++ "));
    Hunk::of(&lines[0]).is_some() || code.starts_with("diff -") || code == "--" || names_files
}

fn read_hunks(text: &mut Repaired, margin: usize) {
    const REMEDY: &str = "apply the patch and open the whole file";
    let all = std::mem::take(&mut text.lines);
    let mut rest = &all[..all.len() - usize::from(all.last().is_some_and(|line| line.text.is_empty()))];
    let mut next_in_file = 1;
    loop {
        let found = rest.iter().enumerate().find_map(|(at, line)| Some((at, Hunk::of(line)?)));
        let outside = &rest[..found.as_ref().map_or(rest.len(), |(at, _)| *at)];
        text.diagnostics.extend(skipped(outside, "outside the patch's hunks", REMEDY));
        let Some((at, hunk)) = found else { return };
        let (header, after) = (rest[at], &rest[at + 1..]);
        let body;
        (body, rest) = after.split_at((0..after.len()).find(|&at| ends_hunk(&after[at..])).unwrap_or(after.len()));

        if hunk.start > next_in_file {
            let message = format!("the patch leaves out lines {next_in_file} to {} of the file", hunk.start - 1);
            text.diagnostics.push(Diagnostic::gap(header.whole(), format!("{message}; {REMEDY}")));
        }
        let earlier = text.lines.len();
        text.lines.extend(body.iter().filter_map(|line| new_line(line, margin)));
        let is_last_of_file = rest.first().and_then(Hunk::of).is_none();
        let problem = if text.lines.len() - earlier < hunk.length {
            Some("this hunk is shorter than its header says, so it is cut off")
        } else {
            (is_last_of_file && may_go_on(body, margin)).then_some("the patch leaves out what follows this line")
        };
        let last = body.iter().rfind(|line| !line.text.is_empty()).unwrap_or(&header);
        text.diagnostics.extend(problem.map(|problem| Diagnostic::gap(last.whole(), format!("{problem}; {REMEDY}"))));
        next_in_file = if is_last_of_file { 1 } else { hunk.start.saturating_add(hunk.length) };
    }
}

/// Whether the file may have more lines after its last hunk.
fn may_go_on(hunk: &[Line], margin: usize) -> bool {
    let is_context = |line: &&Line| line.indent() != margin || !line.code().starts_with(['+', '-', '\\']);
    hunk.iter().rev().take_while(is_context).count() >= CONTEXT_LINES
}
