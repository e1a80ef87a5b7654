//! What CI systems and lit put before each line of a program's output.

use super::code::is_code;
use super::cutting::{SAMPLE_LINES, cut_margin};
use super::{Line, Repaired};
use crate::ir::Diagnostic;

/// `9` stands for a run of digits, `A` for a run of letters, and a space for a run of spaces. Longest first.
const TIMES: [&str; 7] = [
    // GitHub Actions, GitLab, Azure Pipelines, Docker and Kubernetes.
    "9-9-9T9:9:9",
    "9-9-9 9:9:9",
    "9/9/9 9:9:9",
    // The page of a GitHub job.
    "A, 9 A 9 9:9:9 A",
    // `ts` and syslog.
    "A 9 9:9:9",
    // Jenkins and TeamCity.
    "9:9:9",
    // `dmesg`, only in brackets.
    " 9.9",
];
const FRACTIONS: [&str; 2] = [".9", ",9"];
const ZONES: [&str; 6] = ["Z", "+9:9", "-9:9", "+9", "-9", " UTC"];

/// What follows the start of `text`, if that has this shape.
fn after<'t>(shape: &str, text: &'t str) -> Option<&'t str> {
    shape.chars().try_fold(text, |text, part| {
        let rest = match part {
            '9' => text.trim_start_matches(|c: char| c.is_ascii_digit()),
            'A' => text.trim_start_matches(|c: char| c.is_ascii_alphabetic()),
            ' ' => return Some(text.trim_start_matches(' ')),
            _ => text.strip_prefix(part)?,
        };
        (rest.len() < text.len()).then_some(rest)
    })
}

fn after_any<'t>(shapes: &[&str], text: &'t str) -> Option<&'t str> {
    shapes.iter().find_map(|shape| after(shape, text))
}

/// What follows a time, which may be in brackets, and the space after it.
fn after_time(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[');
    let times = if inside.is_some() { &TIMES[..] } else { &TIMES[..TIMES.len() - 1] };
    let mut rest = after_any(times, inside.unwrap_or(text))?;
    for optional in [&FRACTIONS[..], &ZONES] {
        rest = after_any(optional, rest).unwrap_or(rest);
    }
    if inside.is_some() {
        rest = rest.strip_prefix(']')?;
    }
    // GitLab adds the stream: `01O` or `01E`.
    let stream = after_any(&[" 9O", " 9E"], rest).filter(|more| more.is_empty() || more.starts_with([' ', '\t']));
    rest = stream.unwrap_or(rest.strip_prefix(':').unwrap_or(rest));
    rest.strip_prefix([' ', '\t']).or(rest.is_empty().then_some(rest))
}

fn without_timestamp<'a>(line: &Line<'a>) -> Option<Line<'a>> {
    // `gh run view --log` puts the job and the step first, each with a tab.
    let after_step = || after_time(line.code().splitn(3, '\t').nth(2)?.trim_ascii_start());
    let rest = after_time(line.code()).or_else(after_step)?;
    Some(line.skip(line.text.len() - rest.len()))
}

pub(super) fn timestamps(text: &mut Repaired) -> bool {
    let sample = || text.lines.iter().take(SAMPLE_LINES).filter(|line| !line.text.is_empty());
    if 2 * sample().filter_map(without_timestamp).count() <= sample().count() {
        return false;
    }
    for line in &mut text.lines {
        *line = without_timestamp(line).unwrap_or(*line);
    }
    true
}

/// lit shows what a command printed behind `# | `. Beside any code that is not so marked, such lines are comments.
pub(super) fn lit_output(text: &mut Repaired) -> bool {
    const MARK: &str = "# |";
    let mut shows_code = false;
    for line in &text.lines {
        match line.code().strip_prefix(MARK) {
            Some(shown) => shows_code = shows_code || is_code(shown),
            None if is_code(line.text) => return false,
            None => {}
        }
    }
    if shows_code {
        let cuts = text.lines.iter().filter(|line| line.code().starts_with("# `---data was truncated"));
        let message = "lit cut the output off here; run the command itself to get all of it";
        text.diagnostics.extend(cuts.map(|line| Diagnostic::gap(line.whole(), message)));
        text.lines.retain(|line| line.code().starts_with(MARK));
        cut_margin(&mut text.lines, MARK);
    }
    shows_code
}
