//! Writes a dump as a document of MIR, each line of which keeps the place of the line that it came from.

use super::history::{Body, HEADER};
use super::line::{LineKind, Statement, without_comment};
use super::respell::respell;
use crate::syntax::paste::Line;
use crate::syntax::{Source, mir};

/// The MIR reader needs no indentation but that of the fields.
#[derive(Default)]
pub struct Document {
    text: String,
    /// Each has its place, and as yet no text.
    lines: Vec<Line<'static>>,
}

impl Document {
    pub fn read(self) -> Source {
        let mut lines: Vec<Line> = self.lines;
        lines.iter_mut().zip(self.text.split('\n')).for_each(|(line, text)| line.text = text);
        mir::read(&lines, mir::Numbering::AsWritten)
    }

    fn push_shifted(&mut self, text: &str, number: u32, shift: u32) {
        self.text.extend([text, "\n"]);
        self.lines.push(Line { text: "", number, shift });
    }

    fn push(&mut self, text: &str, number: u32) {
        self.push_shifted(text, number, 0);
    }

    pub fn add_module(&mut self, lines: &[String]) {
        self.push("--- |", 0);
        lines.iter().for_each(|line| self.push(line, 0));
        self.push("...", 0);
    }

    pub fn add_function(&mut self, name: &str, is_entry: bool, body: &Body) {
        let is_preamble = |statement: &Statement| statement.kind == LineKind::Preamble;
        let preamble: Vec<_> = body.statements().filter(is_preamble).map(|statement| statement.line.text).collect();
        self.push("---", body.line());
        fields(name, is_entry, &preamble).iter().for_each(|field| self.push(field, body.line()));
        self.push("body: |", body.line());
        self.lines.reserve(body.line_count() + 1);
        let (mut code, mut last) = (body.statements().filter(|it| !is_preamble(it)).peekable(), body.line());
        while let Some(Statement { kind, line, in_bundle }) = code.next() {
            let continues = code.peek().is_some_and(|next| next.in_bundle);
            let brace = if continues && !in_bundle { " {" } else { "" };
            self.push_shifted(&(respell(kind, line.text) + brace), line.number, line.shift);
            if in_bundle && !continues {
                self.push("}", line.number);
            }
            last = line.number;
        }
        self.push("...", last);
    }
}

fn fields(name: &str, is_entry: bool, preamble: &[&str]) -> Vec<String> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    let name = if is_plain { name.to_owned() } else { format!("'{}'", name.replace('\'', "''")) };
    let mut fields = vec![format!("name:            {name}")];
    let after = |prefix: &str| preamble.iter().find_map(|line| line.strip_prefix(prefix));
    if after(HEADER).is_none_or(|header| header.contains("TracksLiveness")) {
        fields.push("tracksRegLiveness: true".to_owned());
    }
    let mut list = |key: &str, items: Vec<String>| {
        fields.extend((!items.is_empty()).then(|| format!("{key}:")));
        fields.extend(items.iter().map(|item| format!("  - {{ {item} }}")));
    };
    list("liveins", after("Function Live Ins: ").map(live_ins).unwrap_or_default());
    let objects = preamble.iter().filter_map(|line| line.strip_prefix("fi#")?.split_once(':'));
    let (fixed, others): (Vec<_>, Vec<_>) = objects.partition(|(index, _)| index.starts_with('-'));
    for (key, objects) in [("fixedStack", fixed), ("stack", others)] {
        list(key, objects.iter().enumerate().map(|(id, (_, facts))| frame_object(id, facts)).collect());
    }
    fields.extend(["machineFunctionInfo:".to_owned(), format!("  isEntryFunction: {is_entry}")]);
    fields
}

/// `$vgpr0 in %2, $sgpr4`
fn live_ins(list: &str) -> Vec<String> {
    let live_in = |item: &str| match item.split_once(" in ") {
        Some((reg, virt)) => format!("reg: '{reg}', virtual-reg: '{virt}'"),
        None => format!("reg: '{item}'"),
    };
    without_comment(list).replace('\'', "").split(", ").map(live_in).collect()
}

/// ` size=4, align=4, at location [SP+32]`
fn frame_object(id: usize, facts: &str) -> String {
    let number = |key: &str| {
        let rest = facts.split_once(key)?.1;
        rest[..rest.find([',', ']']).unwrap_or(rest.len())].parse::<i64>().ok()
    };
    let (size, alignment) = (number("size=").unwrap_or(0), number("align=").unwrap_or(1));
    format!("id: {id}, offset: {}, size: {size}, alignment: {alignment}", number("[SP").unwrap_or(0))
}
