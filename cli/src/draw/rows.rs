//! The rows of the diff, with their line numbers and signs.

use std::fmt::Write as _;
use std::io;

use anstyle::Style;
use mirx_core::explore::{Change, Row, Token, TokenKind};

use super::{BLUE, BOLD, CYAN, DIM, GREEN, Gutter, MAGENTA, PLAIN, Painted, RED, YELLOW};

/// Lines that are gathered before they are written, since the arrows beside them depend on all of them.
pub struct Listing {
    /// What stands left of the arrows, and right of them.
    lines: Vec<(String, String)>,
    /// The width of the numbers of the input's lines, and of the other text's.
    widths: [usize; 2],
}

impl Listing {
    pub fn new(rows: &[Row]) -> Self {
        let width =
            |line: fn(&Row) -> Option<u32>| rows.iter().filter_map(line).max().map_or(0, |n| n.to_string().len() + 1);
        Self { lines: Vec::new(), widths: [width(|row| row.line), width(|row| row.other_line)] }
    }

    /// Returns the index of the row's line.
    pub fn row(&mut self, row: &Row, hide_asides: bool) -> usize {
        let first = self.lines.len();
        let numbers = [row.line.filter(|_| row.is_input), row.other_line].into_iter().zip(self.widths);
        let numbers: String =
            numbers.map(|(n, width)| format!("{:>width$}", n.map(|n| n.to_string()).unwrap_or_default())).collect();
        self.lines.push((format!("{} {}", Painted(DIM, numbers), sign(row)), code(row, hide_asides)));
        if !row.was.is_empty() && row.change == Change::Rewritten {
            let margin = format!("{:>width$}", "was", width = self.widths.iter().sum::<usize>() + 2);
            let was = "  ".repeat(row.indent.into()) + &tokens(&row.was, Some(DIM), hide_asides);
            self.lines.push((Painted(DIM, margin).to_string(), was));
        }
        first
    }

    pub fn fold(&mut self, count: usize) {
        self.push(Painted(DIM, format!("  ⋮ {count} more line{}", if count == 1 { "" } else { "s" })).to_string());
    }

    /// Sets lines of explanation under the last row.
    pub fn aside(&mut self, lines: Vec<String>) {
        lines.into_iter().for_each(|line| self.push(format!("    {} {line}", Painted(DIM, "┃"))));
    }

    fn push(&mut self, line: String) {
        self.lines.push((" ".repeat(self.widths.iter().sum::<usize>() + 2), line));
    }

    pub fn write(&self, out: &mut dyn io::Write, gutter: &Gutter) -> io::Result<()> {
        for (at, (left, right)) in self.lines.iter().enumerate() {
            writeln!(out, "{left} {}{}", Painted(MAGENTA, gutter.at(at)), right.trim_end())?;
        }
        Ok(())
    }
}

fn sign(row: &Row) -> Painted<&'static str> {
    match row.change {
        Change::Inserted => Painted(GREEN.bold(), "+"),
        Change::Removed => Painted(RED.bold(), "−"),
        Change::Moved => Painted(BLUE.bold(), "↕"),
        Change::Rewritten => Painted(YELLOW.bold(), "~"),
        Change::Same if row.flags_changed => Painted(DIM, "·"),
        Change::Same => Painted(PLAIN, " "),
    }
}

/// The row's text with what is said beside it.
fn code(row: &Row, hide_asides: bool) -> String {
    let tint = match row.change {
        Change::Inserted => Some(GREEN),
        Change::Removed => Some(RED),
        _ => None,
    };
    let mut line = "  ".repeat(row.indent.into()) + &tokens(&row.tokens, tint, hide_asides);
    let distance = match row.moved_by {
        0 => None,
        up @ ..0 => Some(format!("up {}", -up)),
        down => Some(format!("down {down}")),
    };
    for (style, remark) in [(MAGENTA.bold(), &row.wait), (BLUE, &distance), (DIM, &row.remark)] {
        if let Some(remark) = remark {
            let _ = write!(line, "   {}", Painted(style, remark));
        }
    }
    line
}

fn tokens(tokens: &[Token], tint: Option<Style>, hide_asides: bool) -> String {
    let style = |token: &Token| match token.kind {
        _ if token.changed => YELLOW.underline(),
        _ if token.aside.is_some() => DIM,
        TokenKind::Opcode | TokenKind::Block => tint.map_or(BOLD, Style::bold),
        TokenKind::Keyword | TokenKind::Comment => DIM,
        TokenKind::Register => tint.unwrap_or(CYAN),
        _ => tint.unwrap_or(PLAIN),
    };
    let shown = tokens.iter().filter(|token| !hide_asides || token.aside.is_none());
    shown.map(|token| Painted(style(token), &token.text).to_string()).collect()
}
