//! The MMRA tags of a load that stands for two.

use crate::llvm_ir::{Function, Nodes, ValueId};

/// Each tag of a node, with its prefix. A node is one tag, or a tuple of them.
fn tags(nodes: &Nodes, node: u32) -> Vec<(u32, &str)> {
    let text = |node: u32| nodes.get(node).unwrap_or_default();
    let prefix = |node: u32| Some((node, text(node).split('"').nth(1)?));
    let elements = text(node).split(['!', ',', '}']).filter_map(|word| prefix(word.trim().parse().ok()?));
    prefix(node).map_or_else(|| elements.collect(), |tag| vec![tag])
}

/// A tag relaxes the memory model, so `kept` keeps only those whose prefix both loads have.
pub fn merge(function: &mut Function, nodes: &mut Nodes, kept: ValueId, removed: ValueId) {
    let lists = [removed, kept].map(|id| function[id].attached("mmra"));
    if lists == [None, None] {
        return;
    }
    let [a, b] = lists.map(|node| node.map(|node| tags(nodes, node)).unwrap_or_default());
    let is_shared = |tag: &&(u32, &str)| [&a, &b].iter().all(|tags| tags.iter().any(|other| other.1 == tag.1));
    let shared: Vec<_> = a.iter().chain(&b).filter(is_shared).map(|tag| format!("!{}", tag.0)).collect();
    let node = nodes.intern(&format!("!{{{}}}", shared.join(", ")));
    function[kept].metadata.retain(|(kind, _)| &**kind != "mmra");
    function[kept].metadata.push(("mmra".into(), node));
}
