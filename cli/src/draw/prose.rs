//! The running text of an explanation, wrapped.

use std::fmt::Write;

use anstyle::Style;
use mirx_core::explore::{Inline, Part, Section};

use super::{BOLD, CYAN, DIM, PLAIN, Painted, figures, severity};

const WIDTH: usize = 92;

/// A section as lines. `lead` is set before its headline.
pub fn section(section: &Section, lead: Option<Painted<&str>>) -> Vec<String> {
    let lead = lead.map(|Painted(style, words)| Painted(style, format!("{words}: ")));
    let mut lines = wrap(lead.into_iter().chain(spans(&section.headline, BOLD)), "", "");
    for part in &section.parts {
        match part {
            Part::Paragraph(text) => lines.extend(wrap(spans(text, PLAIN), "", "")),
            Part::Callout(level, text) => lines.extend(paragraph(Some(severity(*level)), text)),
            Part::List { title, items } => {
                lines.extend(heading(title));
                lines.extend(items.iter().flat_map(|item| wrap(spans(item, PLAIN), "• ", "  ")));
            }
            Part::Story { title, events } => {
                lines.extend(heading(title));
                lines.extend(
                    (1..).zip(events).flat_map(|(n, event)| wrap(spans(event, PLAIN), &format!("{n}. "), "   ")),
                );
            }
            Part::Path { title, blocks } => {
                let names: Vec<_> = blocks.iter().map(|block| block.label.as_str()).collect();
                lines.extend(wrap([Painted(DIM, format!("{title}: ")), Painted(PLAIN, names.join(" → "))], "", "  "));
            }
            Part::Queue(queue) => lines.extend(wrap(figures::queue(queue), "", "  ")),
            Part::Bits(bits) => lines.extend(figures::bits(bits)),
            Part::Plot(plot) => lines.extend(figures::plot(plot)),
            _ => {}
        }
    }
    lines
}

/// Running text as lines, with a word set before it.
pub fn paragraph(lead: Option<Painted<&str>>, text: &[Inline]) -> Vec<String> {
    let rest = if lead.is_some() { "  " } else { "" };
    let lead = lead.map(|Painted(style, word)| Painted(style, format!("{word}: ")));
    wrap(lead.into_iter().chain(spans(text, PLAIN)), "", rest)
}

pub fn wrapped(style: Style, words: &str) -> String {
    wrap([Painted(style, words.to_owned())], "", "  ").join("\n")
}

fn heading(title: &str) -> Option<String> {
    (!title.is_empty()).then(|| Painted(DIM, format!("{title}:")).to_string())
}

fn spans(text: &[Inline], style: Style) -> impl Iterator<Item = Painted<String>> {
    text.iter().filter_map(move |inline| match inline {
        Inline::Words(words) => Some(Painted(style, words.clone())),
        Inline::Code(code) => Some(Painted(CYAN, code.clone())),
        Inline::Row(row) => Some(Painted(CYAN, row.to_string())),
        Inline::Manual { words, page } => Some(Painted(style, format!("{words} (docs/{page})"))),
        _ => None,
    })
}

/// Breaks at spaces. `first` starts the first line, and `rest` the others.
fn wrap(spans: impl IntoIterator<Item = Painted<String>>, first: &str, rest: &str) -> Vec<String> {
    // A word can change style in the middle, as where a comma follows a register.
    let mut words: Vec<(usize, String)> = vec![Default::default()];
    for Painted(style, text) in spans {
        for (nth, piece) in text.split(' ').enumerate() {
            if nth > 0 {
                words.push(Default::default());
            }
            if !piece.is_empty()
                && let Some((width, word)) = words.last_mut()
            {
                *width += piece.chars().count();
                _ = write!(word, "{}", Painted(style, piece));
            }
        }
    }
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0;
    for (width, word) in words.into_iter().filter(|(width, _)| *width > 0) {
        match lines.last_mut() {
            Some(line) if used + 1 + width <= WIDTH => {
                line.extend([" ", &word]);
                used += 1 + width;
            }
            _ => {
                let start = if lines.is_empty() { first } else { rest };
                used = start.chars().count() + width;
                lines.push(format!("{start}{word}"));
            }
        }
    }
    lines
}
