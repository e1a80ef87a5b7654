//! Natural loops (`LoopInfo`): a header, and the blocks that reach a back edge to it. An irreducible cycle is no loop.

use super::{Cfg, Dominators};
use crate::ir::BlockId;

/// Loops are numbered from the inside out: a loop's id is below its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub u32);

struct Loop {
    header: BlockId,
    parent: Option<LoopId>,
    /// Where its blocks, those of inner loops included, are in `Loops::nested`.
    span: std::ops::Range<usize>,
}

pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    /// The blocks of all loops, arranged so that each loop is one run.
    nested: Vec<BlockId>,
    places: Vec<usize>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let dominators = Dominators::new(cfg);
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost: Vec<Option<LoopId>> = vec![None; cfg.block_count()];
        // A union-find forest that leads from each loop to the outermost one found so far.
        let mut outer: Vec<usize> = Vec::new();
        for &header in cfg.reverse_post_order().iter().rev() {
            let latches = cfg.predecessors(header).iter().filter(|&&latch| dominators.dominates(header, latch));
            let mut work: Vec<BlockId> = latches.copied().collect();
            if work.is_empty() {
                continue;
            }
            let this = loops.len();
            let id = Some(LoopId(this as u32));
            loops.push(Loop { header, parent: None, span: 0..0 });
            outer.push(this);
            innermost[header.index()] = id;
            while let Some(mut block) = work.pop() {
                if let Some(LoopId(inner)) = innermost[block.index()] {
                    let mut inner = inner as usize;
                    while outer[inner] != inner {
                        outer[inner] = outer[outer[inner]];
                        inner = outer[inner];
                    }
                    if inner == this {
                        continue;
                    }
                    outer[inner] = this;
                    loops[inner].parent = id;
                    block = loops[inner].header;
                } else {
                    innermost[block.index()] = id;
                }
                work.extend(cfg.predecessors(block).iter().filter(|&&block| cfg.rank(block).is_some()));
            }
        }
        let mut found = Self { loops, innermost, nested: Vec::new(), places: Vec::new() };
        found.arrange(cfg);
        found
    }

    fn arrange(&mut self, cfg: &Cfg) {
        let mut sizes = vec![0; self.loops.len()];
        for id in self.innermost.iter().flatten() {
            sizes[id.0 as usize] += 1;
        }
        let own = sizes.clone();
        for (index, each) in self.loops.iter().enumerate() {
            if let Some(parent) = each.parent {
                sizes[parent.0 as usize] += sizes[index];
            }
        }
        // Each loop's run starts with its own blocks; `free` is where its next inner loop goes.
        let mut free = vec![0; self.loops.len()];
        let mut total = 0;
        for (index, each) in self.loops.iter_mut().enumerate().rev() {
            let next = each.parent.map_or(&mut total, |parent| &mut free[parent.0 as usize]);
            each.span = *next..*next + sizes[index];
            *next = each.span.end;
            free[index] = each.span.start + own[index];
        }
        self.nested = vec![BlockId::ENTRY; total];
        self.places = vec![usize::MAX; self.innermost.len()];
        let mut next: Vec<usize> = self.loops.iter().map(|each| each.span.start).collect();
        for &block in cfg.reverse_post_order() {
            if let Some(id) = self.innermost[block.index()] {
                let place = &mut next[id.0 as usize];
                self.nested[*place] = block;
                self.places[block.index()] = *place;
                *place += 1;
            }
        }
    }

    /// The innermost loop that holds a block.
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id.0 as usize].header
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id.0 as usize].parent
    }

    /// The header, the loop's other blocks in reverse post-order, then those of its inner loops.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        &self.nested[self.loops[id.0 as usize].span.clone()]
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loops[id.0 as usize].span.contains(&self.places[block.index()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loops_of(edges: &[&[u32]]) -> Loops {
        Loops::new(&Cfg::from_successors(edges.len(), |block| edges[block.index()].iter().copied().map(BlockId)))
    }

    #[test]
    fn nested_loops() {
        let loops = loops_of(&[&[1], &[2], &[2, 3], &[1, 4], &[]]);
        let (outer, inner) = (loops.innermost(BlockId(3)).unwrap(), loops.innermost(BlockId(2)).unwrap());
        assert_eq!(loops.header(outer), BlockId(1));
        assert_eq!(loops.parent(inner), Some(outer));
        assert_eq!(loops.blocks(outer), [1, 3, 2].map(BlockId));
        assert!(loops.contains(outer, BlockId(2)) && !loops.contains(outer, BlockId(4)));
    }

    #[test]
    fn a_cycle_with_two_entries_is_no_loop() {
        let loops = loops_of(&[&[1, 2], &[2], &[1]]);
        assert_eq!([1, 2].map(|block| loops.innermost(BlockId(block))), [None, None]);
    }
}
