//! Reads a patch: a unified diff, or lines with `+` and `-` marks as a review shows them. The text becomes its new side.

use super::code::{checks_code, is_code, skipped};
use super::{Line, Repaired};
use crate::ir::Diagnostic;

/// The lines of context that `diff` shows after a change, unless the file ends first.
const CONTEXT_LINES: usize = 3;

/// What a patch shows of one file.
pub struct PatchedFile<'a> {
    pub name: Option<&'a str>,
    pub hunks: Vec<Hunk<'a>>,
}

pub struct Hunk<'a> {
    /// Without their marks.
    pub lines: Vec<(Mark, Line<'a>)>,
    /// What follows the second `@@`: the last line above the hunk that starts a function.
    pub heading: &'a str,
    pub starts_file: bool,
    pub ends_file: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Context,
    Added,
    Removed,
}

impl<'a> PatchedFile<'a> {
    pub fn lines(&self) -> impl Iterator<Item = (Mark, Line<'a>)> {
        self.hunks.iter().flat_map(|hunk| hunk.lines.iter().copied())
    }

    pub fn first_change(&self) -> Option<Line<'a>> {
        self.lines().find(|(mark, _)| *mark != Mark::Context).map(|(_, line)| line)
    }
}

impl<'a> Hunk<'a> {
    fn new(lines: &[Line<'a>], margin: usize) -> Self {
        let lines = lines.iter().filter_map(|line| marked_line(line, margin)).collect();
        Self { lines, heading: "", starts_file: false, ends_file: false }
    }

    fn new_side(&self) -> impl Iterator<Item = Line<'a>> {
        self.lines.iter().filter(|(mark, _)| *mark != Mark::Removed).map(|&(_, line)| line)
    }
}

pub(super) fn new_side(text: &mut Repaired) -> bool {
    let lines = &text.lines;
    let may_be_marked = |line: &Line| line.code().starts_with(['+', '@']) || is_removed_code(line);
    if !lines.iter().any(may_be_marked) {
        return false;
    }
    if let Some(header) = lines.iter().find(|line| Header::of(line).is_some()) {
        let margin = header.indent();
        read_hunks(text, margin);
        return true;
    }
    let filled = || lines.iter().filter(|line| !line.text.is_empty());
    let margin = filled().map(Line::indent).min().unwrap_or(0);
    let marked = || filled().filter(|line| line.indent() == margin);
    let adds_code = marked().any(|line| line.code().strip_prefix('+').is_some_and(is_code_or_check));
    let all_have_marks = marked().all(|line| line.code().starts_with(['+', '-']));
    let changes = marked().any(|line| line.code().starts_with('+') || is_removed_code(line));
    // Both sides of what `-print-changed=diff` prints are dumps, which their reader takes apart.
    let is_log = filled().any(|line| line.code().starts_with("*** IR Dump "));
    let is_patch = (adds_code || all_have_marks && changes) && !is_log;
    if is_patch {
        // Nothing says where the lines are from, but a file of code has its target or its module at the top.
        let mut hunk = Hunk::new(lines, margin);
        let opens = |line: Line| ["--- |", ".amdgcn_target"].iter().any(|start| line.code().starts_with(start));
        let starts_file = hunk.new_side().any(|line| opens(line) || line.text.contains("RUN:"));
        hunk.starts_file = starts_file;
        text.lines = hunk.new_side().collect();
        text.patch = vec![PatchedFile { name: None, hunks: vec![hunk] }];
    }
    is_patch
}

/// A dash and one space make a bullet, or an item of YAML.
pub(super) fn is_removed_code(line: &Line) -> bool {
    let Some(rest) = line.code().strip_prefix('-') else { return false };
    let is_bullet = rest.strip_prefix(' ').is_some_and(|item| !item.starts_with([' ', '\t']));
    !is_bullet && is_code_or_check(rest)
}

fn is_code_or_check(line: &str) -> bool {
    is_code(line) || checks_code(line)
}

/// The line without its mark; `None` if it is on neither side. A line of context may have lost its space.
fn marked_line<'a>(line: &Line<'a>, margin: usize) -> Option<(Mark, Line<'a>)> {
    let line = line.skip(margin.min(line.indent()));
    Some(match line.text.bytes().next() {
        Some(b'-') if line.text == "---" || line.text.starts_with("--- |") => (Mark::Context, line),
        Some(b'-') => (Mark::Removed, line.skip(1)),
        Some(b'\\') if line.text.starts_with("\\ No newline") => return None,
        Some(b'+') => (Mark::Added, line.skip(1)),
        Some(b' ') => (Mark::Context, line.skip(1)),
        _ => (Mark::Context, line),
    })
}

/// The last file that the lines above a hunk name. A file that is deleted has only its old name.
fn file_name<'a>(above: &[Line<'a>]) -> Option<&'a str> {
    let named =
        |line: &Line<'a>| line.code().strip_prefix("+++ ").or(line.code().strip_prefix("--- "))?.split('\t').next();
    let path = above.iter().rev().take(2).filter_map(named).find(|&path| path != "/dev/null")?;
    path.rsplit('/').next()
}

/// `@@ -12,7 +12,8 @@`
struct Header {
    /// Where it is in the new file, from line 1.
    start: usize,
    length: usize,
}

impl Header {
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
    Header::of(&lines[0]).is_some() || code.starts_with("diff -") || code == "--" || names_files
}

fn read_hunks(text: &mut Repaired, margin: usize) {
    const REMEDY: &str = "apply the patch and open the whole file";
    let all = std::mem::take(&mut text.lines);
    let mut rest = &all[..all.len() - usize::from(all.last().is_some_and(|line| line.text.is_empty()))];
    let mut next_in_file = 1;
    loop {
        let found = rest.iter().enumerate().find_map(|(at, line)| Some((at, Header::of(line)?)));
        let outside = &rest[..found.as_ref().map_or(rest.len(), |(at, _)| *at)];
        text.diagnostics.extend(skipped(outside, "outside the patch's hunks", REMEDY));
        let Some((at, range)) = found else { return };
        let (header, after) = (rest[at], &rest[at + 1..]);
        let body;
        (body, rest) = after.split_at((0..after.len()).find(|&at| ends_hunk(&after[at..])).unwrap_or(after.len()));

        if range.start > next_in_file {
            let message = format!("the patch leaves out lines {next_in_file} to {} of the file", range.start - 1);
            text.diagnostics.push(Diagnostic::gap(header.whole(), format!("{message}; {REMEDY}")));
        }
        let earlier = text.lines.len();
        let hunk = Hunk::new(body, margin);
        text.lines.extend(hunk.new_side());
        let is_last_of_file = rest.first().and_then(Header::of).is_none();
        let problem = if text.lines.len() - earlier < range.length {
            Some("this hunk is shorter than its header says, so it is cut off")
        } else {
            (is_last_of_file && may_go_on(body, margin)).then_some("the patch leaves out what follows this line")
        };
        let last = body.iter().rfind(|line| !line.text.is_empty()).unwrap_or(&header);
        text.diagnostics.extend(problem.map(|problem| Diagnostic::gap(last.whole(), format!("{problem}; {REMEDY}"))));
        if next_in_file == 1 || !outside.is_empty() {
            text.patch.push(PatchedFile { name: file_name(outside), hunks: Vec::new() });
        }
        let heading = header.code().splitn(3, "@@").nth(2).unwrap_or_default();
        let hunk =
            Hunk { heading, starts_file: range.start <= 1, ends_file: is_last_of_file && problem.is_none(), ..hunk };
        if let Some(file) = text.patch.last_mut() {
            file.hunks.push(hunk);
        }
        next_in_file = if is_last_of_file { 1 } else { range.start.saturating_add(range.length) };
    }
}

/// Whether the file may have more lines after its last hunk.
fn may_go_on(hunk: &[Line], margin: usize) -> bool {
    let is_context = |line: &&Line| line.indent() != margin || !line.code().starts_with(['+', '-', '\\']);
    hunk.iter().rev().take_while(is_context).count() >= CONTEXT_LINES
}
