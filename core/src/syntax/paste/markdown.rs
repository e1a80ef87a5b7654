//! Markdown's block quotes and fences. Code that is outside them is reported, since it is not read.

use std::ops::Range;

use super::code::{is_code, skipped};
use super::cutting::{TITLE_LINES, cut_end, cut_margin};
use super::{Line, Repaired};
use crate::ir::Diagnostic;

/// Most lines start with `>`. A mail program may have wrapped some, so only whole paragraphs round them are dropped.
pub(super) fn block_quote(Repaired { lines, diagnostics, .. }: &mut Repaired) -> bool {
    let is_quoted = |line: &Line| line.code().starts_with('>');
    let is_blank = |line: &Line| line.text.is_empty();
    let Some(first) = lines.iter().take(TITLE_LINES).position(is_quoted) else { return false };
    let quoted = lines.iter().filter(|line| is_quoted(line)).count();
    if 2 * quoted <= lines.iter().filter(|line| !is_blank(line)).count() {
        return false;
    }
    let last = lines.iter().rposition(is_quoted).unwrap_or(first);
    let start = lines[..first].iter().rposition(is_blank).unwrap_or(0);
    let end = lines[last..].iter().position(is_blank).map_or(lines.len(), |length| last + length);
    for outside in [&lines[..start], &lines[end..]] {
        diagnostics.extend(skipped(outside, "outside the block quote", "quote all of the code, or none"));
    }
    lines.truncate(end);
    lines.drain(..start);
    cut_margin(lines, ">");
    true
}

pub(super) fn is_fence(line: &Line) -> bool {
    let code = line.code();
    code.starts_with("```") || code.strip_prefix("~~~").is_some_and(|rest| !rest.contains(['~', '^']))
}

/// The languages of fences that show a command or a kernel's source, and not machine code.
const OTHER_LANGUAGES: [&str; 14] =
    ["sh", "bash", "shell", "console", "cmake", "c", "cpp", "c++", "hip", "cuda", "opencl", "python", "py", "json"];

/// A run of lines between two fences, or outside any.
struct Run<'a> {
    language: &'a str,
    lines: Range<usize>,
}

/// Whether a `/* */` comment is open after this line. The `/*` of a path such as `src/*.s` opens none.
fn ends_in_comment(line: &Line, was_in_comment: bool) -> bool {
    let (text, is_open) = line.text.rsplit_once("*/").map_or((line.text, was_in_comment), |(_, rest)| (rest, false));
    let opens = text.split_once("/*").is_some_and(|(before, _)| {
        (before.is_empty() || before.ends_with([' ', '\t'])) && !before.contains([';', '#']) && !before.contains("//")
    });
    is_open || opens
}

/// The runs that the fences divide the text into, which it cuts off the lines. A fence in a comment is part of the comment.
fn runs<'a>(lines: &mut [Line<'a>]) -> Vec<Run<'a>> {
    let last_comment_end = lines.iter().rposition(|line| line.text.contains("*/")).unwrap_or(0);
    let starting_at = |at: usize| Run { language: "", lines: at..at };
    let (mut runs, mut run, mut in_comment) = (Vec::new(), starting_at(0), false);
    for (at, line) in lines.iter_mut().enumerate() {
        if is_fence(line) && !in_comment {
            *line = line.skip(line.text.len() - line.code().trim_start_matches(['`', '~']).len());
            runs.push(std::mem::replace(&mut run, starting_at(at)));
            // Chat programs let the code start on the fence's line, where Markdown names the language.
            let word = line.code().split(' ').next().unwrap_or_default();
            if !is_code(line.text) && !word.starts_with(['-', '.', '#', ';']) && !word.ends_with([':', '`']) {
                run = Run { language: word, ..starting_at(at + 1) };
                continue;
            }
        }
        in_comment = at < last_comment_end && ends_in_comment(line, in_comment);
        run.lines.end = at + 1;
        if runs.len() % 2 == 1 && !in_comment && line.text.ends_with("```") {
            cut_end(line, "```");
            runs.push(std::mem::replace(&mut run, starting_at(at + 1)));
        }
    }
    runs.push(run);
    runs
}

/// Keeps what is between fences. With an odd number of them, inside cannot be told from outside: all text is kept.
pub(super) fn fences(Repaired { lines, diagnostics, .. }: &mut Repaired) -> bool {
    let mut runs = runs(lines);
    let fence_count = runs.len() - 1;
    if fence_count == 0 {
        return false;
    }
    if fence_count.is_multiple_of(2) {
        for outside in runs.iter().step_by(2).map(|run| &lines[run.lines.clone()]) {
            diagnostics.extend(skipped(outside, "outside the Markdown fence", "move it inside, or remove the fence"));
        }
        runs = runs.into_iter().skip(1).step_by(2).filter(|run| !run.lines.is_empty()).collect();
        let has_code = |run: &Run| lines[run.lines.clone()].iter().any(|line| is_code(line.text));
        if runs.iter().any(has_code) {
            runs.retain(|run| !OTHER_LANGUAGES.contains(&run.language) || has_code(run));
        }
        let message = "this fence is read as going on from the one before it";
        diagnostics.extend(runs.iter().skip(1).map(|run| Diagnostic::note(lines[run.lines.start].whole(), message)));
    }
    let mut kept = 0;
    for run in runs {
        lines.copy_within(run.lines.clone(), kept);
        kept += run.lines.len();
    }
    lines.truncate(kept);
    true
}
