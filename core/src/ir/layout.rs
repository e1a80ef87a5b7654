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

#[derive(Clone, Copy, Debug)]
pub(super) struct Links {
    /// `None` while the instruction is in no block.
    pub block: Option<BlockId>,
    pub prev: Option<InstId>,
    pub next: Option<InstId>,
}

/// [`Links`] in half the room, since each pass that moves code makes a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PackedLinks {
    block: u32,
    prev: u32,
    next: u32,
}

const NONE: u32 = u32::MAX;

fn pack(id: Option<InstId>) -> u32 {
    id.map_or(NONE, |id| id.0)
}

#[inline]
fn unpack(number: u32) -> Option<u32> {
    (number != NONE).then_some(number)
}

const UNLINKED: PackedLinks = PackedLinks { block: NONE, prev: NONE, next: NONE };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct BlockNode {
    pub key: BlockKey,
    /// What llc prints after `bb.`.
    pub number: u32,
    pub first: Option<InstId>,
    pub last: Option<InstId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Layout {
    links: Vec<PackedLinks>,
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

    pub fn reserve(&mut self, insts: usize) {
        self.links.reserve_exact(insts);
    }

    pub fn reserve_blocks(&mut self, blocks: usize) {
        self.blocks.reserve_exact(blocks);
        self.places.reserve_exact(blocks);
    }

    /// Gives out the next id, and puts it in its place.
    pub fn push_inst(&mut self, at: Position) -> InstId {
        let id = InstId(self.links.len() as u32);
        self.links.push(UNLINKED);
        self.link(id, at);
        id
    }

    /// `order` has the old id of each block, and `moved_to` the new one of each old id.
    pub fn reorder_blocks(&mut self, order: &[BlockId], moved_to: &[BlockId]) {
        self.blocks = order.iter().map(|old| self.blocks[old.index()]).collect();
        self.places.iter_mut().for_each(|place| *place = moved_to[place.index()]);
        for links in self.links.iter_mut().filter(|links| links.block != NONE) {
            links.block = moved_to[links.block as usize].0;
        }
    }

    #[inline]
    pub fn links(&self, id: InstId) -> Links {
        let PackedLinks { block, prev, next } = self.links[id.index()];
        Links { block: unpack(block).map(BlockId), prev: unpack(prev).map(InstId), next: unpack(next).map(InstId) }
    }

    /// The block and the neighbours of a gap.
    pub fn around(&self, at: Position) -> Links {
        match at {
            Position::Before(id) => Links { next: Some(id), ..self.links(id) },
            Position::After(id) => Links { prev: Some(id), ..self.links(id) },
            Position::End(block) => Links { block: Some(block), prev: self.blocks[block.index()].last, next: None },
        }
    }

    pub fn link(&mut self, id: InstId, at: Position) {
        let links = self.around(at);
        debug_assert!(links.block.is_some(), "{at:?} is beside a removed instruction");
        let block = links.block.map_or(NONE, |block| block.0);
        self.links[id.index()] = PackedLinks { block, prev: pack(links.prev), next: pack(links.next) };
        self.join(links, Some(id), Some(id));
    }

    pub fn unlink(&mut self, id: InstId) {
        let links = self.links(id);
        self.links[id.index()] = UNLINKED;
        self.join(links, links.next, links.prev);
    }

    /// Makes `forward` what follows `gap.prev`, and `backward` what precedes `gap.next`.
    fn join(&mut self, gap: Links, forward: Option<InstId>, backward: Option<InstId>) {
        let Some(block) = gap.block else { return };
        match gap.prev {
            Some(prev) => self.links[prev.index()].next = pack(forward),
            None => self.blocks[block.index()].first = forward,
        }
        match gap.next {
            Some(next) => self.links[next.index()].prev = pack(backward),
            None => self.blocks[block.index()].last = backward,
        }
    }
}
