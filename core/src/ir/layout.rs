//! The order of instructions, kept apart from their identity: one doubly linked list for each block.

use super::BlockId;

/// An instruction's identity within its function. It survives every edit, removal included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(pub u32);

impl InstId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A block's identity within its function. Unlike its [`BlockId`], it survives the insertion of blocks before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockKey(pub u32);

/// A gap between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(InstId),
    After(InstId),
    End(BlockId),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Links {
    /// `None` while the instruction is in no block.
    pub block: Option<BlockId>,
    pub prev: Option<InstId>,
    pub next: Option<InstId>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BlockNode {
    pub key: BlockKey,
    /// What llc prints after `bb.`.
    pub number: u32,
    pub first: Option<InstId>,
    pub last: Option<InstId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub links: Vec<Links>,
    pub blocks: Vec<BlockNode>,
    /// By key, where each block is.
    pub places: Vec<BlockId>,
}

impl Layout {
    /// Adds an empty block after the last.
    pub fn push_block(&mut self) -> BlockId {
        let number = self.blocks.len() as u32;
        self.blocks.push(BlockNode { key: BlockKey(number), number, first: None, last: None });
        self.places.push(BlockId(number));
        BlockId(number)
    }

    /// The block and the neighbours of a gap.
    pub fn around(&self, at: Position) -> Links {
        match at {
            Position::Before(id) => Links { next: Some(id), ..self.links[id.index()] },
            Position::After(id) => Links { prev: Some(id), ..self.links[id.index()] },
            Position::End(block) => Links { block: Some(block), prev: self.blocks[block.index()].last, next: None },
        }
    }

    pub fn link(&mut self, id: InstId, at: Position) {
        let links = self.around(at);
        debug_assert!(links.block.is_some(), "{at:?} is beside a removed instruction");
        self.links[id.index()] = links;
        self.join(links, Some(id), Some(id));
    }

    pub fn unlink(&mut self, id: InstId) {
        let links = std::mem::take(&mut self.links[id.index()]);
        self.join(links, links.next, links.prev);
    }

    /// Makes `forward` what follows `gap.prev`, and `backward` what precedes `gap.next`.
    fn join(&mut self, gap: Links, forward: Option<InstId>, backward: Option<InstId>) {
        let Some(block) = gap.block else { return };
        match gap.prev {
            Some(prev) => self.links[prev.index()].next = forward,
            None => self.blocks[block.index()].first = forward,
        }
        match gap.next {
            Some(next) => self.links[next.index()].prev = backward,
            None => self.blocks[block.index()].last = backward,
        }
    }
}
