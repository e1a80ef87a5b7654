//! The metadata nodes of a module.

use rustc_hash::FxHashMap;

use crate::ir::Text;

/// What stands after the `=` of each node, by its number.
#[derive(Clone, Debug, Default)]
pub struct Nodes {
    texts: FxHashMap<u32, Text>,
    /// The number that each text had first. LLVM makes equal nodes one.
    numbers: FxHashMap<Text, u32>,
    next: u32,
}

impl Nodes {
    pub fn get(&self, number: u32) -> Option<&str> {
        self.texts.get(&number).map(|text| &**text)
    }

    /// Returns the number of the first node with this text.
    pub fn insert(&mut self, number: u32, text: Text) -> u32 {
        self.texts.insert(number, text.clone());
        self.next = self.next.max(number.saturating_add(1));
        *self.numbers.entry(text).or_insert(number)
    }

    /// The number of the node with this text, which is added if there is none.
    pub fn intern(&mut self, text: &str) -> u32 {
        self.numbers.get(text).copied().unwrap_or_else(|| self.insert(self.next, text.into()))
    }
}
