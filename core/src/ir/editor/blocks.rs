//! Edits of blocks and edges. Each is made on account of an instruction, whose reason explains it.

use super::Editor;
use crate::ir::{Block, BlockId, InstId, LiveIn, Position, Successor};

impl<R> Editor<'_, R> {
    /// Adds an empty block after the last.
    pub fn append_block(&mut self, cause: InstId) -> BlockId {
        self.function.add_block(Block { line: self[cause].line, edited_for: Some(cause), ..Block::default() })
    }

    /// Moves what follows `last`, and the edges out of its block, to a new block that becomes the only successor.
    /// The new block is appended: [`Self::reorder_blocks`] must put it in its place.
    pub fn split_block(&mut self, block: BlockId, last: InstId, live_ins: Vec<LiveIn>) -> BlockId {
        let tail = self.append_block(last);
        while let Some(id) = self.next(last) {
            self.function.layout_mut().unlink(id);
            self.function.layout_mut().link(id, Position::End(tail));
        }
        let head = &mut self.function[block];
        let (name, successors) = (head.name.clone(), std::mem::take(&mut head.successors));
        let attributes = head.attributes.iter().filter(|text| text.starts_with("%ir-block.")).cloned().collect();
        let new = &mut self.function[tail];
        *new = Block { name, attributes, successors, live_ins, ..*new };
        new.normalize_probabilities();
        self.add_successor(block, tail, last);
        tail
    }

    /// The edge has what probability the others leave.
    pub fn add_successor(&mut self, block: BlockId, successor: BlockId, cause: InstId) {
        let block = &mut self.function[block];
        block.successors.push(Successor { block: successor, probability: None });
        block.edited_for = Some(cause);
    }

    /// Removes the first edge to `successor`, if there is one. The others keep their probabilities.
    pub fn remove_successor(&mut self, block: BlockId, successor: BlockId, cause: InstId) {
        let block = &mut self.function[block];
        if let Some(at) = block.successors.iter().position(|edge| edge.block == successor) {
            block.successors.remove(at);
            block.edited_for = Some(cause);
        }
    }

    /// Lays the blocks out in `order`, which lists each once. They keep their keys and numbers, but not their ids.
    pub fn reorder_blocks(&mut self, order: &[BlockId]) {
        debug_assert_eq!(order.len(), self.block_count());
        if !order.is_sorted() {
            self.function.reorder_blocks(order);
        }
    }

    /// Numbers the blocks in layout order.
    pub fn renumber_blocks(&mut self) {
        self.function.layout_mut().blocks.iter_mut().zip(0..).for_each(|(block, number)| block.number = number);
    }
}
