//! Sorts the lines of one dump into labels, instructions and the rest.

use super::history::{Body, HEADER};
use crate::syntax::paste::{Line, is_elision, is_mir};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// Before the first block: the header, frame objects, the function's live-ins and the like.
    Preamble,
    Label,
    Successors,
    LiveIns,
    Instruction,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: LineKind,
    /// Without its slot index and indentation.
    pub line: Line<'a>,
    pub in_bundle: bool,
}

impl Body {
    /// The lines that say something. Blank lines, comments and lists of predecessors do not.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        let mut in_preamble = self.text.trim_start().starts_with(HEADER);
        let mut in_braces = false;
        self.raw_lines().filter_map(move |line| {
            let text = without_slot_index(line.code());
            // Up to LLVM 6, a star marks what is inside a bundle.
            let starred = text.strip_prefix("* ");
            let text = starred.unwrap_or(text);
            in_braces &= text != "}";
            let kind = if self.is_machine_code { machine_kind(text)? } else { ir_kind(text)? };
            in_preamble = in_preamble && kind != LineKind::Label && !is_surely_code(text);
            let is_code = self.is_machine_code && kind == LineKind::Instruction;
            let in_bundle = is_code && (in_braces || starred.is_some());
            in_braces = is_code && (in_braces || text.ends_with(" {"));
            let kind = if in_preamble { LineKind::Preamble } else { kind };
            Some(Statement { kind, line: line.skip(line.text.len() - text.len()), in_bundle })
        })
    }
}

fn machine_kind(text: &str) -> Option<LineKind> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    Some(match text {
        "" | "}" => return None,
        _ if is_elision(text) => return None,
        _ if starts(&[";", "Predecessors according to CFG:"]) => return None,
        _ if starts(&["#"]) => LineKind::Preamble,
        _ if starts(&["bb.", "%bb.", "BB#"]) => LineKind::Label,
        _ if starts(&["successors:", "Successors according to CFG:"]) => LineKind::Successors,
        _ if starts(&["liveins:", "Live Ins:"]) => LineKind::LiveIns,
        _ => LineKind::Instruction,
    })
}

/// An excerpt can go from the header straight to an instruction.
fn is_surely_code(text: &str) -> bool {
    let first_word = text.split(' ').next().unwrap_or(text);
    text.contains(" = ")
        || is_mir(text)
        || (first_word.starts_with(|c: char| c.is_ascii_uppercase()) && first_word.contains('_'))
}

fn ir_kind(text: &str) -> Option<LineKind> {
    let code = without_comment(text);
    let is_label = code.ends_with(':') || code.starts_with("define ");
    (!code.is_empty()).then_some(if is_label { LineKind::Label } else { LineKind::Instruction })
}

pub(super) fn without_slot_index(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match rest.strip_prefix('B') {
        Some(rest) if rest.len() + 1 < line.len() && rest.starts_with([' ', '\t']) => rest.trim_start(),
        _ => line,
    }
}

/// Up to the first `;` that is not in quotes.
pub fn without_comment(text: &str) -> &str {
    let mut in_quotes = false;
    let ends = |byte: u8| {
        in_quotes ^= byte == b'"';
        byte == b';' && !in_quotes
    };
    text[..text.bytes().position(ends).unwrap_or(text.len())].trim_end()
}
