//! What a pass did to blocks and edges, as changes to the rows that head each block.

use rustc_hash::FxHashMap;

use super::machine::{LIVE_INS, SUCCESSORS};
use crate::diff::Edits;
use crate::explain::{Doc, code, listed, text};
use crate::ir::{BlockId, BlockKey, Function, InstId};
use crate::records::{RowKey, Text};

fn successor_keys(function: &Function, block: BlockId) -> impl Iterator<Item = BlockKey> {
    function.successors(block).map(|successor| function.block_key(successor))
}

/// Adds the rewritten rows, and makes each new label an early step. Returns the `successors:` rows that changed, by the
/// instruction whose step theirs should follow.
pub fn add(edits: &mut Edits, before: &Function, after: &Function) -> FxHashMap<InstId, RowKey> {
    let mut edges = FxHashMap::default();
    for block in after.blocks() {
        let label = RowKey::from(after.block_key(block));
        let Some(old) = before.block_with_key(after.block_key(block)) else {
            edits.order.push(label);
            continue;
        };
        if before.block_number(old) != after.block_number(block) {
            edits.rewritten.push(label);
        }
        if !successor_keys(before, old).eq(successor_keys(after, block)) {
            let row = RowKey(label.0 + SUCCESSORS);
            edits.rewritten.push(row);
            edges.extend(after[block].edited_for.map(|cause| (cause, row)));
        }
    }
    edges
}

/// Says how a heading of `after`'s block changed, and for which instruction.
pub fn explain(doc: &mut Doc, before: &Function, after: &Function, block: BlockId, heading: u32) {
    let cause = after[block].edited_for;
    doc.headline(match (before.block_with_key(after.block_key(block)), heading) {
        (None, SUCCESSORS) => text!["Where the new block leads."],
        (None, LIVE_INS) => text!["The registers that the new block needs."],
        (None, _) => text![block, " is a new block, made for ", cause, "."],
        (Some(old), SUCCESSORS) => text![block, " ", edges(before, after, old, block), ", because of ", cause, "."],
        (Some(old), _) => {
            let name = code(format!("bb.{}", before.block_number(old)));
            text!["It was ", name, ": the pass numbers the blocks in layout order."]
        }
    });
}

fn edges(before: &Function, after: &Function, old: BlockId, new: BlockId) -> Text {
    let were: Vec<_> = successor_keys(before, old).filter_map(|key| after.block_with_key(key)).collect();
    let are: Vec<_> = after.successors(new).collect();
    let only = |verb, these: &[BlockId], those: &[BlockId]| {
        let blocks = listed(these.iter().copied().filter(|block| !those.contains(block)));
        (!blocks.is_empty()).then(|| text![verb, blocks])
    };
    match (only("now leads to ", &are, &were), only("no longer leads to ", &were, &are)) {
        (Some(gained), Some(lost)) => text![gained, ", but ", lost],
        (None, None) => text!["has other edges"],
        (gained, lost) => text![gained, lost],
    }
}
