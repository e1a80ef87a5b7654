//! A function: its blocks, instructions and registers by their ids, and the walks through them.

use std::iter::successors;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::layout::Layout;
use super::{
    Assembly, Block, BlockId, BlockKey, Dialect, FrameIndex, Inst, InstId, Operand, Position, Properties, Text, VirtReg,
};
use crate::target::{PhysReg, RegClass};

#[derive(Clone, Debug, Default)]
pub struct VirtInfo {
    /// `%name`, which is printed in place of the number.
    pub name: Option<Text>,
    /// The number that the text has for it. llc numbers registers afresh as it reads.
    pub written: Option<u32>,
    pub class: Option<RegClass>,
    /// What stands after the colon when there is no `class`: a register bank, or a class that LLVM 22 lacks.
    pub bank: Option<Text>,
    /// The generic type, such as `s32`.
    pub ty: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct StackObject {
    pub index: FrameIndex,
    /// The name of its `alloca`.
    pub name: Option<Text>,
    /// Its other fields, such as `type` and `size`.
    pub properties: Properties,
}

/// Index it by [`InstId`], [`BlockId`] or [`VirtReg`]. Only readers change it directly; passes use an
/// [`Editor`](super::Editor).
///
/// Each pass's result is kept, so clones share their blocks, instructions, layout and registers. Indexing mutably
/// copies what is shared.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// The line of the input that names it.
    pub line: u32,
    /// Its place among the functions of a MIR file, which llc puts into its labels.
    pub number: u32,
    pub dialect: Dialect,
    pub assembly: Option<Assembly>,
    /// Whether some of its text was skipped or not understood. What is missing may need any of its waits.
    pub has_gap: bool,
    pub properties: Properties,
    /// The function's arguments: each register, and the virtual register that receives it.
    pub live_ins: Vec<(PhysReg, Option<VirtReg>)>,
    pub stack: Vec<StackObject>,
    virts: Arc<Vec<VirtInfo>>,
    blocks: Vec<Arc<Block>>,
    insts: Vec<Arc<Inst>>,
    pub(super) layout: Arc<Layout>,
}

impl Function {
    pub fn new(name: impl Into<String>, line: u32) -> Self {
        Self { name: name.into(), line, ..Self::default() }
    }

    pub fn is_entry_function(&self) -> bool {
        self.properties.is_true(Self::IS_ENTRY)
    }

    /// Whether all of its text was read, and each of its instructions is known.
    pub fn is_understood(&self) -> bool {
        !self.has_gap && !self.all_insts().any(|id| self[id].is_unknown())
    }

    pub fn has_virtual_registers(&self) -> bool {
        !self.virts.is_empty() && self.all_insts().any(|id| self[id].regs().any(|operand| operand.reg.virt().is_some()))
    }

    pub fn without_debug(&self) -> Self {
        let mut bare = self.clone();
        let mut editor = super::Editor::new(&mut bare, false);
        self.all_insts().filter(|&id| self[id].is_debug()).for_each(|id| editor.remove(id, || ()));
        bare
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(Arc::new(block));
        self.layout_mut().push_block()
    }

    /// Lays the blocks out in `order`, which lists each once, and updates every [`BlockId`] that the function holds.
    pub(super) fn reorder_blocks(&mut self, order: &[BlockId]) {
        let mut moved_to = vec![BlockId::ENTRY; order.len()];
        self.blocks().zip(order).for_each(|(new, old)| moved_to[old.index()] = new);
        self.blocks = order.iter().map(|old| Arc::clone(&self.blocks[old.index()])).collect();
        self.layout_mut().reorder_blocks(order, &moved_to);

        let has_moved = |block: BlockId| moved_to[block.index()] != block;
        for block in self.blocks() {
            if self.successors(block).any(has_moved) {
                self[block].successors.iter_mut().for_each(|edge| edge.block = moved_to[edge.block.index()]);
            }
        }
        for id in self.ids() {
            for at in 0..self[id].operands.len() {
                if let Some(target) = self[id].operands[at].block().filter(|&target| has_moved(target)) {
                    self[id].operands[at] = Operand::Block(moved_to[target.index()]);
                }
            }
        }
    }

    pub fn block_key(&self, block: BlockId) -> BlockKey {
        self.layout.blocks[block.index()].key
    }

    /// `None` for a block that a later pass adds.
    pub fn block_with_key(&self, key: BlockKey) -> Option<BlockId> {
        self.layout.places.get(key.0 as usize).copied()
    }

    /// What llc prints after `bb.`: a new block gets the next free number, wherever it stands.
    pub fn block_number(&self, block: BlockId) -> u32 {
        self.layout.blocks.get(block.index()).map_or(block.0, |node| node.number)
    }

    pub fn add_virt(&mut self, info: VirtInfo) -> VirtReg {
        self.virts_mut().push(info);
        VirtReg(self.virts.len() as u32 - 1)
    }

    /// By the index of each [`VirtReg`].
    pub fn virts(&self) -> &[VirtInfo] {
        &self.virts
    }

    pub fn virts_mut(&mut self) -> &mut Vec<VirtInfo> {
        Arc::make_mut(&mut self.virts)
    }

    pub(super) fn layout_mut(&mut self) -> &mut Layout {
        Arc::make_mut(&mut self.layout)
    }

    /// Makes room for this many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve_exact(insts);
        self.layout_mut().reserve(insts);
    }

    /// Makes room for this many more blocks.
    pub fn reserve_blocks(&mut self, blocks: usize) {
        self.blocks.reserve_exact(blocks);
        self.layout_mut().reserve_blocks(blocks);
    }

    pub fn add_inst(&mut self, at: Position, inst: impl Into<Arc<Inst>>) -> InstId {
        self.insts.push(inst.into());
        self.layout_mut().push_inst(at)
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// How many ids there are, those of removed instructions included: the size of a side table.
    pub fn id_count(&self) -> usize {
        self.insts.len()
    }

    /// Every id, in the order in which the instructions were added.
    pub fn ids(&self) -> impl Iterator<Item = InstId> + use<> {
        (0..self.insts.len() as u32).map(InstId)
    }

    /// Whether an instruction is the same here as in an earlier or later version of this function.
    pub fn has_same(&self, id: InstId, other: &Self) -> bool {
        // `Arc` compares what it holds only if the two are not one.
        self.insts[id.index()] == other.insts[id.index()]
    }

    /// Whether it still shares each instruction and block with `earlier`, of which it is a clone, in the same order.
    pub fn has_code_of(&self, earlier: &Self) -> bool {
        fn are_shared<T>(own: &[Arc<T>], other: &[Arc<T>]) -> bool {
            own.len() == other.len() && own.iter().zip(other).all(|(own, other)| Arc::ptr_eq(own, other))
        }
        are_shared(&self.insts, &earlier.insts)
            && are_shared(&self.blocks, &earlier.blocks)
            && self.layout == earlier.layout
    }

    /// Each instruction, for another function to share, in the order of the ids.
    pub fn shared_insts(&self) -> &[Arc<Inst>] {
        &self.insts
    }

    /// Frees each instruction and block that `other` has too, under the same id, and the layout if that is the same.
    pub fn share_with(&mut self, other: &Self) {
        fn share<T: Eq>((own, other): (&mut Arc<T>, &Arc<T>)) {
            if own == other {
                *own = Arc::clone(other);
            }
        }
        self.insts.iter_mut().zip(&other.insts).for_each(share);
        self.blocks.iter_mut().zip(&other.blocks).for_each(share);
        share((&mut self.layout, &other.layout));
    }

    /// The blocks in layout order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The block that follows in the layout.
    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        (block.index() + 1 < self.blocks.len()).then_some(BlockId(block.0 + 1))
    }

    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone {
        self[block].successors.iter().map(|successor| successor.block)
    }

    /// The block that holds an instruction; `None` once it is removed.
    pub fn block_of(&self, id: InstId) -> Option<BlockId> {
        (id.index() < self.id_count()).then(|| self.layout.links(id).block)?
    }

    pub fn first(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block.index()].first
    }

    pub fn last(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block.index()].last
    }

    /// The next instruction of the same block, stepping into bundles.
    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.layout.links(id).next
    }

    pub fn prev(&self, id: InstId) -> Option<InstId> {
        self.layout.links(id).prev
    }

    /// A block's instructions, those inside bundles included.
    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.first(block), |&id| self.next(id))
    }

    pub fn insts_rev(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.last(block), |&id| self.prev(id))
    }

    /// The instructions that follow `id` in its block, those inside bundles included.
    pub fn insts_after(&self, id: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.next(id), |&id| self.next(id))
    }

    /// The same for those that precede it, nearest first.
    pub fn insts_before(&self, id: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.prev(id), |&id| self.prev(id))
    }

    /// Every instruction, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// `head` and the instructions that are bundled after it.
    pub fn bundle(&self, head: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(Some(head), |&id| self.next(id).filter(|&next| self[next].in_bundle))
    }
}

/// Lets ids index the `Function` that is in scope. `through` leads to an item that is to be changed.
macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty $([through $unique:path])?),*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                $($unique)?(&mut self.$field[id.index()])
            }
        }
    )*};
}
pub(crate) use index_by;

index_by!(InstId => insts: Inst [through Arc::make_mut], BlockId => blocks: Block [through Arc::make_mut]);

impl Index<VirtReg> for Function {
    type Output = VirtInfo;

    fn index(&self, reg: VirtReg) -> &VirtInfo {
        &self.virts[reg.index()]
    }
}

impl IndexMut<VirtReg> for Function {
    fn index_mut(&mut self, reg: VirtReg) -> &mut VirtInfo {
        &mut self.virts_mut()[reg.index()]
    }
}
