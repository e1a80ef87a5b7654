//! Tells the CHECK lines that are about what llc prints round the instructions, and mirx does not.

use crate::lit::filecheck::{Check, Verdict};

/// The comments that mirx prints too.
const PRINTED_COMMENTS: [&str; 3] = ["; %bb.", ";;#ASM", ";#ASM"];
/// Parts of directives and comments that tests quote without the `.` or `;` before them.
const WORDS: [&str; 10] = [
    "amdhsa_",
    "amdgpu_",
    "Folded ",
    "sched_barrier",
    "sched_group_barrier",
    "iglp_opt",
    "wave barrier",
    "divergent unreachable",
    "return to shader",
    ".Lfunc_end",
];

/// The line of a check that decides the result, though it cannot be judged by labels and instructions alone. `None` if
/// an instruction is wrong as well.
pub fn deciding_line<'a>(checks: impl Iterator<Item = &'a Check>, lines: &[&str]) -> Option<usize> {
    let mut first = None;
    for check in checks.filter(|check| matches!(check.verdict, Verdict::Failed(_) | Verdict::Absent)) {
        let pattern = check.line.and_then(|line| lines.get(line - 1)?.split_once(':'));
        if pattern.is_some_and(|(_, pattern)| is_unprinted(pattern)) {
            first = first.or(check.line);
        } else if check.failure().is_some() {
            return None;
        }
    }
    first
}

fn is_unprinted(pattern: &str) -> bool {
    let pattern = without_patterns(pattern);
    let pattern = pattern.trim();
    let rest = PRINTED_COMMENTS.iter().find_map(|comment| pattern.strip_prefix(comment)).unwrap_or(pattern);
    let is_directive = pattern.starts_with('.') && !pattern.starts_with(".LBB");
    // `NumVgprs: 4` or `kernel_code_entry_byte_offset = 256`. A modifier has no space: `offset:4`.
    let is_field = rest.contains(": ") || rest.contains(" = ");
    is_directive || is_field || rest.contains(';') || WORDS.iter().any(|word| rest.contains(word))
}

/// Without its regexes and variables. A field's value may be one, so they leave a mark where they are not first.
fn without_patterns(mut rest: &str) -> String {
    let mut out = String::new();
    while let Some(at) = ["{{", "[["].into_iter().filter_map(|open| rest.find(open)).min() {
        let close = if rest[at..].starts_with('{') { "}}" } else { "]]" };
        out += &rest[..at];
        out.extend((!out.trim().is_empty()).then_some('_'));
        rest = rest[at..].split_once(close).map_or("", |(_, after)| after);
    }
    out + rest
}
