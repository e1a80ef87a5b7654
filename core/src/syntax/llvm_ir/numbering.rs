//! The numbers that printing gives to what has no name: values, blocks and metadata nodes.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::tokens::split;
use crate::ir::{BlockId, Text};
use crate::llvm_ir::{Function, Item, Module, Op, Type, ValueId};

/// The number in `!12`. The bound leaves room for the nodes that are added later.
pub fn node_number(token: &str) -> Option<u32> {
    token.strip_prefix('!')?.parse().ok().filter(|&number| number < 1 << 31)
}

fn nodes_in(text: &str) -> impl Iterator<Item = u32> {
    split(text).filter_map(|range| node_number(&text[range]))
}

/// A name as it is written after its sigil.
pub fn quoted(name: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '$' | '.' | '_');
    let needs_quotes = name.starts_with(|c: char| c.is_ascii_digit()) || !name.chars().all(is_plain);
    if needs_quotes { format!("\"{name}\"").into() } else { name.into() }
}

/// The numbers of one function's unnamed values and blocks.
#[derive(Clone, Default)]
pub struct Slots {
    values: FxHashMap<ValueId, usize>,
    blocks: FxHashMap<BlockId, usize>,
}

impl Slots {
    pub fn of(function: &Function) -> Self {
        let mut slots = Self::default();
        slots.extend(function);
        slots
    }

    /// Numbers what is new in a later stage of the same function, and leaves the other numbers as they are.
    pub fn extend(&mut self, function: &Function) {
        function.arguments.iter().for_each(|&id| self.add(function, id));
        for &block in &function.layout {
            if function[block].name.is_none() {
                let next = self.values.len() + self.blocks.len();
                self.blocks.entry(block).or_insert(next);
            }
            function[block].insts.iter().for_each(|&id| self.add(function, id));
        }
    }

    fn add(&mut self, function: &Function, id: ValueId) {
        let inst = &function[id];
        if inst.name.is_none() && (inst.ty != Type::Void || matches!(&inst.op, Op::Call(it) if it.vector.is_some())) {
            let next = self.values.len() + self.blocks.len();
            self.values.entry(id).or_insert(next);
        }
    }

    /// What stands after the `%`. `None` if it has no result.
    pub fn value(&self, function: &Function, id: ValueId) -> Option<String> {
        spell(&function[id].name, self.values.get(&id))
    }

    pub fn block(&self, function: &Function, block: BlockId) -> String {
        spell(&function[block].name, self.blocks.get(&block)).unwrap_or_default()
    }
}

fn spell(name: &Option<Text>, slot: Option<&usize>) -> Option<String> {
    name.as_deref().map(|name| quoted(name).into_owned()).or(slot.map(usize::to_string))
}

/// The numbers that a module's metadata nodes and synchronisation scopes have once it is printed and read again.
#[derive(Clone, Default)]
pub struct Numbering {
    /// Nodes by their numbers in the input, in the order of their new ones.
    pub(super) order: Vec<u32>,
    nodes: FxHashMap<u32, u32>,
    scopes: FxHashMap<Text, i64>,
}

impl Numbering {
    /// Nodes are numbered by first use, each before those that it names. Unused ones are dropped.
    pub fn of(module: &Module) -> Self {
        let mut numbering = Self::default();
        numbering.scopes.extend([("singlethread".into(), 0), ("".into(), 1)]);
        let named =
            module.items.iter().filter_map(|it| if let Item::NamedMetadata(text) = it { Some(text) } else { None });
        let mut used: Vec<u32> = named.flat_map(|text| nodes_in(text)).collect();
        for item in &module.items {
            match item {
                Item::Text(text) => used.extend(nodes_in(text)),
                Item::NamedMetadata(_) => {}
                Item::Function(index, _) => {
                    let function = &module.functions[*index];
                    used.extend(nodes_in(&function.suffix));
                    for (_, id) in function.insts() {
                        used.extend(function[id].metadata.iter().map(|&(_, node)| node));
                        if let Some(scope) = function[id].op.access().and_then(|access| access.scope.clone()) {
                            let next = numbering.scopes.len() as i64;
                            numbering.scopes.entry(scope).or_insert(next);
                        }
                    }
                }
            }
        }
        used.reverse();
        while let Some(node) = used.pop() {
            if !numbering.nodes.contains_key(&node)
                && let Some(text) = module.nodes.get(node)
            {
                numbering.nodes.insert(node, numbering.order.len() as u32);
                numbering.order.push(node);
                let first = used.len();
                used.extend(nodes_in(text));
                used[first..].reverse();
            }
        }
        numbering
    }

    /// Leaves a node that it does not know as it is, so the default changes nothing.
    pub fn node(&self, node: u32) -> u32 {
        self.nodes.get(&node).copied().unwrap_or(node)
    }

    /// The second operand of `ATOMIC_FENCE`.
    pub fn scope(&self, name: Option<&str>) -> i64 {
        self.scopes.get(name.unwrap_or("")).copied().unwrap_or(1)
    }

    pub(super) fn renumber(&self, text: &str) -> String {
        let (mut out, mut copied) = (String::new(), 0);
        for range in split(text) {
            if let Some(node) = node_number(&text[range.clone()]) {
                out.extend([&text[copied..=range.start], &self.node(node).to_string()]);
                copied = range.end;
            }
        }
        out + &text[copied..]
    }
}
