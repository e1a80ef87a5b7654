//! What the steps of repair share.

use super::Line;

/// How far down the numbering may start, below a page's heading.
pub(super) const TITLE_LINES: usize = 64;

/// How many lines decide whether a text has numbers or times down its side.
pub(super) const SAMPLE_LINES: usize = 1000;

pub(super) fn cut_end(line: &mut Line, suffix: &str) {
    line.text = line.text[..line.text.len() - suffix.len()].trim_ascii_end();
}

/// Cuts a mark, and one space after it, from the start of each line that has it. Readers ignore any margin that is left.
pub(super) fn cut_margin(lines: &mut [Line], mark: &str) {
    for line in lines {
        if let Some(rest) = line.code().strip_prefix(mark) {
            *line = line.skip(line.text.len() - rest.strip_prefix(' ').unwrap_or(rest).len());
        }
    }
}
