//! The rows of the diff, with their line numbers and signs.

use std::fmt::Write as _;
use std::io;
use std::ops::Range;

use anstyle::Style;
use mirx_core::explore::{Change, Row, Token, TokenKind};

use super::arrows::Gutter;
use super::{BLUE, BOLD, CYAN, DIM, GREEN, MAGENTA, PLAIN, Painted, RED, YELLOW};

/// The width of the numbers of the input's lines, and of the other text's.
#[derive(Default)]
pub struct Margin([usize; 2]);

impl Margin {
    pub fn fit(&mut self, row: &Row) {
        for (width, line) in self.0.iter_mut().zip([row.line, row.other_line]) {
            *width = line.map_or(0, |line| line.checked_ilog10().unwrap_or(0) as usize + 2).max(*width);
        }
    }

    /// With the sign.
    fn width(&self) -> usize {
        self.0[0] + self.0[1] + 2
    }
}

/// Writes rows in order. In its gutter, row `n` is at `2n`, and the lines before the next row are at `2n + 1`.
pub struct Listing<'a> {
    out: &'a mut dyn io::Write,
    margin: Margin,
    gutter: Gutter,
    hide_asides: bool,
    /// The source line of the row above, which is not repeated.
    source: Option<String>,
}

impl<'a> Listing<'a> {
    /// Takes each arrow as the indices of its two rows, from and to.
    pub fn new(out: &'a mut dyn io::Write, margin: Margin, arrows: Vec<(usize, usize)>, hide_asides: bool) -> Self {
        let gutter = Gutter::new(arrows.into_iter().map(|(from, to)| (2 * from, 2 * to)).collect());
        Self { out, margin, gutter, hide_asides, source: None }
    }

    /// The row with this index, and the lines of `reasons` under it.
    pub fn row(&mut self, index: usize, row: &Row, reasons: &str) -> io::Result<()> {
        let numbers = [if row.is_input { row.line } else { None }, row.other_line].into_iter().zip(self.margin.0);
        let numbers: String =
            numbers.map(|(n, width)| format!("{:>width$}", n.map(|n| n.to_string()).unwrap_or_default())).collect();
        let arrows = Painted(MAGENTA, self.gutter.at(2 * index));
        write!(self.out, "{} {} {arrows}{}", Painted(DIM, numbers), sign(row), code(row, self.hide_asides))?;
        let above = std::mem::replace(&mut self.source, row.source.as_ref().map(ToString::to_string));
        match &self.source {
            Some(source) if self.source != above => writeln!(self.out, "   {}", Painted(DIM, source))?,
            _ => writeln!(self.out)?,
        }
        if !row.was.is_empty() && row.change == Change::Rewritten {
            let was = indentation(row) + &tokens(&row.was, Some(DIM), self.hide_asides);
            self.below(index, "was", &was)?;
        }
        reasons.lines().try_for_each(|line| self.below(index, "", &format!("    {} {line}", Painted(DIM, "┃"))))
    }

    /// One line in the place of these rows.
    pub fn fold(&mut self, rows: Range<usize>) -> io::Result<()> {
        self.source = None;
        let words = format!("  ⋮ {} more line{}", rows.len(), if rows.len() == 1 { "" } else { "s" });
        self.below(rows.start, "", &Painted(DIM, words).to_string())
    }

    fn below(&mut self, index: usize, note: &str, line: &str) -> io::Result<()> {
        let margin = Painted(DIM, format!("{note:>0$}", self.margin.width()));
        writeln!(self.out, "{margin} {}{}", Painted(MAGENTA, self.gutter.at(2 * index + 1)), line.trim_end())
    }
}

fn sign(row: &Row) -> Painted<&'static str> {
    if let Some(expansion) = row.expansion {
        return Painted(DIM, if expansion.is_open { "▾" } else { "▸" });
    }
    match row.change {
        Change::Inserted => Painted(GREEN.bold(), "+"),
        Change::Removed => Painted(RED.bold(), "−"),
        Change::Moved => Painted(BLUE.bold(), "↕"),
        Change::Rewritten => Painted(YELLOW.bold(), "~"),
        Change::Same if row.is_renamed => Painted(DIM, "≈"),
        Change::Same if row.flags_changed => Painted(DIM, "·"),
        Change::Same => Painted(PLAIN, " "),
    }
}

fn indentation(row: &Row) -> String {
    "  ".repeat(usize::from(row.indent) + row.depth as usize)
}

/// The row's text with what is said beside it.
fn code(row: &Row, hide_asides: bool) -> String {
    let tint = match row.change {
        Change::Inserted => Some(GREEN),
        Change::Removed => Some(RED),
        _ => None,
    };
    let mut line = indentation(row) + &tokens(&row.tokens, tint, hide_asides);
    let distance = match row.moved_by {
        0 => None,
        up @ ..0 => Some(format!("up {}", -up)),
        down => Some(format!("down {down}")),
    };
    let size = row.expansion.map(|expansion| expansion.to_string());
    for (style, remark) in [(MAGENTA.bold(), &row.wait), (BLUE, &distance), (DIM, &row.remark), (DIM, &size)] {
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
    let mut line = String::new();
    shown.for_each(|token| _ = write!(line, "{}", Painted(style(token), &token.text)));
    line
}
