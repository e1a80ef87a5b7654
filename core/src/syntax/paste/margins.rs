//! The things that get wrapped round pasted code. Each step returns whether it found its kind.

use super::cutting::{SAMPLE_LINES, TITLE_LINES, cut_end, cut_margin};
use super::markdown::{block_quote, fences, is_fence};
use super::{Line, Repair, Repaired, logs, patch};
use crate::ir::Diagnostic;

type Step = fn(&mut Repaired) -> bool;

const DIGITS: &str = "0123456789";
const ANY: &str = "";

/// Each step, after the characters of which one must start some line for it to apply. That spares a large text most
/// trips through its lines.
pub(super) const STEPS: [(Repair, &str, Step); 10] = [
    (Repair::Timestamps, ANY, logs::timestamps),
    (Repair::Quotation, "\"'“‘„«`", quotation_marks),
    (Repair::Quotation, ">", block_quote),
    (Repair::Fence, "`~", fences),
    (Repair::LitOutput, "#", logs::lit_output),
    (Repair::NumberColumn, DIGITS, number_column),
    (Repair::LineNumbers, DIGITS, line_numbers),
    (Repair::Separators, "|", table_borders),
    (Repair::Separators, "|", separator_lines),
    (Repair::Patch, "+-@", patch::new_side),
];

/// The bytes that some line's code starts with, as bits.
#[derive(Default)]
pub(super) struct Starts([u64; 4]);

impl Starts {
    #[inline]
    pub fn add(&mut self, line: &Line) {
        // The dashes of YAML's lists and documents call for no step, nor do the globals of LLVM IR.
        let is_mark = |&byte: &u8| match byte {
            b'-' => patch::is_removed_code(line),
            b'@' => line.code().starts_with("@@"),
            _ => true,
        };
        if let Some(byte) = line.code().bytes().next().filter(is_mark) {
            self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        }
    }

    pub fn include_any(&self, marks: &str) -> bool {
        marks == ANY || marks.bytes().any(|byte| self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0)
    }
}

fn filled<'s, 'a>(lines: &'s mut [Line<'a>]) -> impl Iterator<Item = &'s mut Line<'a>> {
    lines.iter_mut().filter(|line| !line.text.is_empty())
}

fn quotation_marks(Repaired { lines, .. }: &mut Repaired) -> bool {
    const PAIRS: [(&str, &str); 9] = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("\"", "\""),
        ("'", "'"),
        ("“", "”"),
        ("‘", "’"),
        ("„", "“"),
        ("«", "»"),
        ("`", "`"),
    ];
    let is_filled = |line: &Line| !line.text.is_empty();
    let Some((first, last)) = lines.iter().position(is_filled).zip(lines.iter().rposition(is_filled)) else {
        return false;
    };
    let opening = lines[first];
    let Some((open, close)) = PAIRS.into_iter().find(|(open, _)| opening.code().starts_with(open)) else {
        return false;
    };
    let inside = opening.skip(opening.indent() + open.len());
    let encloses = !is_fence(&opening) && if first == last { inside } else { lines[last] }.text.ends_with(close);
    if encloses {
        lines[first] = inside;
        cut_end(&mut lines[last], close);
    }
    encloses
}

/// A page that puts its line numbers in one table cell gives them all first, one to a line.
fn number_column(Repaired { lines, .. }: &mut Repaired) -> bool {
    let number = |line: &Line| line.code().parse::<usize>().ok();
    let Some(start) = lines.iter().take(TITLE_LINES).position(|line| number(line).is_some()) else { return false };
    let mut expected = number(&lines[start]);
    let mut count = 0;
    let length = lines[start..].iter().take_while(|line| {
        let counts = !line.text.is_empty() && number(line) == expected;
        if counts {
            expected = expected.and_then(|number| number.checked_add(1));
            count += 1;
        }
        counts || line.text.is_empty()
    });
    let end = start + length.count();
    // Numbers down the side of a text that starts with blank lines look the same at first.
    let goes_on = lines.get(end).and_then(numbered).is_some_and(|(number, _)| Some(number) == expected);
    if count < 2 || goes_on {
        return false;
    }
    lines.drain(start..end);
    true
}

/// The number that starts a line, and the bytes that it takes up with its separator: `12`, `12:`, `12 |`, `12.`.
fn numbered(line: &Line) -> Option<(usize, usize)> {
    let code = line.code();
    let (digits, rest) = code.split_at(code.bytes().take_while(u8::is_ascii_digit).count());
    let number = digits.parse().ok()?;
    let after_bar = rest.trim_ascii_start().strip_prefix(['|', '│']);
    let after_mark = after_bar.or_else(|| rest.strip_prefix([':', ')', '→'])).or_else(|| rest.strip_prefix(". "));
    let rest = match after_mark {
        Some(rest) => rest,
        None if rest.is_empty() || rest == "." => "",
        None => rest.strip_prefix([' ', '\t'])?,
    };
    Some((number, line.text.len() - rest.len()))
}

/// `12:` with nothing but a comment after it, as LLVM IR and assembly label a block.
fn is_label(line: &Line) -> bool {
    let after = line.code().trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(':');
    after.is_some_and(|after| after.is_empty() || after.trim_ascii_start().starts_with(';'))
}

/// Numbers that go up by one down the side of the text. Addresses in a listing go up by four or more.
fn line_numbers(Repaired { lines, diagnostics, .. }: &mut Repaired) -> bool {
    let Some(start) = lines.iter().take(TITLE_LINES).position(|line| numbered(line).is_some()) else { return false };
    let rest = || lines[start..].iter().take(SAMPLE_LINES).filter(|line| !line.text.is_empty());
    let numbers: Vec<usize> = rest().filter_map(numbered).map(|(number, _)| number).collect();
    let steps = numbers.windows(2).filter(|pair| pair[0].checked_add(1) == Some(pair[1])).count();
    if steps == 0
        || rest().filter(|line| numbered(line).is_some()).all(is_label)
        || 2 * steps < numbers.len()
        || 5 * numbers.len() < 2 * rest().count()
    {
        return false;
    }
    // The number in the margin and the number in the user's text, of the last line that had both.
    let mut previous: Option<(usize, u32)> = None;
    for line in &mut lines[start..] {
        let Some((number, length)) = numbered(line) else { continue };
        if let Some((earlier, place)) = previous.replace((number, line.number))
            && number.saturating_sub(earlier) > (line.number - place) as usize
        {
            let message = format!("the line numbers jump from {earlier} to {number}, so code may be left out here");
            diagnostics.push(Diagnostic::gap(line.whole(), message));
        }
        *line = line.skip(length);
    }
    true
}

/// `| code |` on every line.
fn table_borders(Repaired { lines, .. }: &mut Repaired) -> bool {
    if filled(lines).next().is_none() || !filled(lines).all(|line| line.code().starts_with('|')) {
        return false;
    }
    cut_margin(lines, "|");
    if filled(lines).all(|line| line.text.ends_with('|')) {
        filled(lines).for_each(|line| cut_end(line, "|"));
    }
    true
}

fn separator_lines(Repaired { lines, .. }: &mut Repaired) -> bool {
    let count = lines.len();
    lines.retain(|line| line.code() != "|");
    lines.len() < count
}
