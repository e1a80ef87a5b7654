//! Metadata nodes: tuples, such as alias scopes and MMRA tags, and debug information.

use super::Facts;
use super::scan::{list_items, parenthesized};
use crate::ir::Metadata;

impl Facts {
    /// Adds a node that is defined outside the IR, in a function's `machineMetadataNodes`.
    pub fn define_node(&mut self, number: u32, node: &str) {
        let start = self.text.len();
        self.text.push_str(node);
        self.nodes.entry(number).or_insert(start..self.text.len());
        self.text.push('\n');
    }

    /// A node as written, without `distinct`: `!{!1, !2}` or `!DILocation(line: 3)`.
    pub fn node<'a>(&'a self, node: &'a Metadata) -> Option<&'a str> {
        let text = match node {
            Metadata::Numbered(number) => self.text[self.nodes.get(number)?.clone()].trim(),
            Metadata::Inline(text) => text,
        };
        Some(text.strip_prefix("distinct").unwrap_or(text).trim_start())
    }

    fn items<'a>(&'a self, node: &'a Metadata) -> impl Iterator<Item = &'a str> {
        let inside = self.node(node).and_then(|text| parenthesized(&text[text.find(['{', '('])?..]));
        list_items(inside.unwrap_or(""))
    }

    /// The elements of a tuple. Strings and constants are [`Metadata::Inline`]: `!"local"`, `i32 0`.
    pub fn elements(&self, tuple: &Metadata) -> Vec<Metadata> {
        self.items(tuple).map(reference).collect()
    }

    /// A field of a debug node, without any quotes: the `name` or `line` of a `!DILocalVariable`.
    pub fn field<'a>(&'a self, node: &'a Metadata, key: &str) -> Option<&'a str> {
        let value = self.items(node).find_map(|item| item.strip_prefix(key)?.strip_prefix(':'))?;
        Some(value.trim().trim_matches('"'))
    }

    /// A field that names another node, such as `scope` or `file`.
    pub fn field_node(&self, node: &Metadata, key: &str) -> Option<Metadata> {
        self.field(node, key).map(reference)
    }
}

fn reference(text: &str) -> Metadata {
    let number = text.strip_prefix('!').and_then(|digits| digits.parse().ok());
    number.map_or_else(|| Metadata::Inline(text.into()), Metadata::Numbered)
}
