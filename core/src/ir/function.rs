//! Functions and their blocks.

use std::iter::successors;
use std::ops::{Index, IndexMut};

use super::layout::{Layout, Links};
use super::{BlockKey, FrameIndex, Inst, InstId, Operand, Position, Text, VirtReg};
use crate::target::{Families, Gpu, LaneMask, PhysReg, RegClass};

/// A block's place in its function. Unless a pass has inserted blocks, it is also the number that llc prints for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: BlockId,
    /// A share of [`Successor::CERTAIN`]. `None` shares what the others leave.
    pub probability: Option<u32>,
}

impl Successor {
    pub const CERTAIN: u32 = 1 << 31;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveIn {
    pub reg: PhysReg,
    /// `LaneMask::MAX` is the whole register.
    pub lanes: LaneMask,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The IR block's name in `bb.1.name`, or the label in assembly.
    pub name: Option<Text>,
    /// What is in parentheses after the label, such as `align 4`.
    pub attributes: Vec<Text>,
    pub successors: Vec<Successor>,
    pub live_ins: Vec<LiveIn>,
    /// The line of the label in the input.
    pub line: u32,
    /// The instruction on whose account a pass added this block, or last changed its edges.
    pub edited_for: Option<InstId>,
}

impl Block {
    /// Each successor's probability; those without one share what the others leave.
    pub fn probabilities(&self) -> impl Iterator<Item = u32> {
        let known = self.successors.iter().filter_map(|successor| successor.probability);
        let unknown = (self.successors.len() - known.clone().count()).max(1) as u32;
        let share = known.fold(Successor::CERTAIN, u32::saturating_sub) / unknown;
        self.successors.iter().map(move |successor| successor.probability.unwrap_or(share))
    }

    /// Scales the successors' weights so that they add up to [`Successor::CERTAIN`].
    pub fn normalize_probabilities(&mut self) {
        let weights: Vec<u64> = self.probabilities().map(u64::from).collect();
        let sum: u64 = weights.iter().sum();
        let fills_gaps = self.successors.iter().any(|successor| successor.probability.is_none());
        let certain = u64::from(Successor::CERTAIN);
        for (successor, &weight) in self.successors.iter_mut().zip(&weights) {
            let (part, whole) = if sum == 0 { (1, weights.len() as u64) } else { (weight, sum) };
            let scaled = if fills_gaps && sum <= certain { weight } else { (part * certain + whole / 2) / whole };
            successor.probability = Some(scaled as u32);
        }
    }
}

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

/// Scalar fields of MIR's YAML. Nested keys are joined by dots: `machineFunctionInfo.mode.ieee`.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// Each key and then its value, with nothing between. A function has about a hundred.
    text: String,
    /// Where each key starts, where its value starts, and where that ends.
    bounds: Vec<[usize; 3]>,
}

impl Properties {
    pub fn get(&self, key: &str) -> Option<&str> {
        let found =
            self.bounds.iter().rfind(|&&[start, value, _]| self.text.as_bytes()[start..value] == *key.as_bytes());
        found.map(|&[_, value, end]| &self.text[value..end])
    }

    /// Whether any key starts with `prefix`.
    pub fn has_under(&self, prefix: &str) -> bool {
        self.bounds.iter().any(|&[start, value, _]| self.text[start..value].starts_with(prefix))
    }

    pub fn is_true(&self, key: &str) -> bool {
        matches!(self.get(key), Some("true" | "True" | "TRUE"))
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.get(key)?.parse().ok()
    }

    pub fn set(&mut self, key: &str, value: &str) {
        let start = self.text.len();
        self.text.extend([key, value]);
        self.bounds.push([start, start + key.len(), self.text.len()]);
    }
}

/// The spellings that changed between LLVM releases. The default is LLVM 22's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `%vcc` for `$vcc`, as up to LLVM 6.
    pub percent_registers: bool,
    /// `_` for `%noreg`.
    pub underscore: bool,
    /// `S_WAITCNT .Lgkmcnt_0` for `S_WAITCNT 49279`, as after LLVM 22.
    pub named_waits: bool,
    /// `INLINEASM &"", sideeffect attdialect, regdef:VGPR_32`, as after LLVM 22.
    pub named_asm_flags: bool,
}

/// What the text says of the GPU, for a function that was read from assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assembly {
    /// By a directive.
    pub declared: Option<Gpu>,
    /// By a comment, or by the prose round the code.
    pub mentioned: Option<Gpu>,
    /// Those that have its mnemonics.
    pub families: Families,
    pub is_wave64: bool,
    /// Whether XNACK is on, if the target directive says.
    pub xnack: Option<bool>,
    pub distances: Distances,
    /// Unless its descriptor switches `MEM_ORDERED` off. llc never does, so MIR has no field for it.
    pub is_memory_ordered: bool,
    /// It is called, but neither waits on entry nor returns as LLVM's calling convention has it.
    pub has_other_convention: bool,
}

/// How the jumps of assembly say where they lead. An inserted line makes a number wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distances {
    /// By labels, or by a listing's addresses.
    Named,
    /// Some by a number, each of which has been followed to its target.
    Counted,
    /// Some by a number that has not.
    Unknown,
}

/// Index it by [`InstId`], [`BlockId`] or [`VirtReg`]. Only readers change it directly; passes use an
/// [`Editor`](super::Editor).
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
    pub virts: Vec<VirtInfo>,
    blocks: Vec<Block>,
    insts: Vec<Inst>,
    pub(super) layout: Layout,
}

impl Function {
    /// The property that makes a function a kernel or a shader, which nothing calls.
    pub const IS_ENTRY: &str = "machineFunctionInfo.isEntryFunction";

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
        self.blocks.push(block);
        self.layout.push_block()
    }

    /// Lays the blocks out in `order`, which lists each once, and updates every [`BlockId`] that the function holds.
    pub(super) fn reorder_blocks(&mut self, order: &[BlockId]) {
        let mut moved_to = vec![BlockId::ENTRY; order.len()];
        self.blocks().zip(order).for_each(|(new, old)| moved_to[old.index()] = new);
        self.blocks = order.iter().map(|old| std::mem::take(&mut self.blocks[old.index()])).collect();
        self.layout.blocks = order.iter().map(|old| self.layout.blocks[old.index()]).collect();

        let edges = self.blocks.iter_mut().flat_map(|block| &mut block.successors).map(|edge| &mut edge.block);
        let owners = self.layout.links.iter_mut().filter_map(|links| links.block.as_mut());
        let operands = self.insts.iter_mut().flat_map(|inst| &mut inst.operands);
        let targets = operands.filter_map(|operand| if let Operand::Block(to) = operand { Some(to) } else { None });
        for block in edges.chain(owners).chain(targets).chain(&mut self.layout.places) {
            *block = moved_to[block.index()];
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
        self.virts.push(info);
        VirtReg(self.virts.len() as u32 - 1)
    }

    /// Makes room for this many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve_exact(insts);
        self.layout.links.reserve_exact(insts);
    }

    /// Makes room for this many more blocks.
    pub fn reserve_blocks(&mut self, blocks: usize) {
        self.blocks.reserve_exact(blocks);
        self.layout.blocks.reserve_exact(blocks);
    }

    pub fn add_inst(&mut self, at: Position, inst: Inst) -> InstId {
        let id = InstId(self.insts.len() as u32);
        self.insts.push(inst);
        self.layout.links.push(Links::default());
        self.layout.link(id, at);
        id
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// How many ids there are, those of removed instructions included: the size of a side table.
    pub fn id_count(&self) -> usize {
        self.insts.len()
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
        self.layout.links.get(id.index())?.block
    }

    pub fn first(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block.index()].first
    }

    pub fn last(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block.index()].last
    }

    /// The next instruction of the same block, stepping into bundles.
    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.layout.links[id.index()].next
    }

    pub fn prev(&self, id: InstId) -> Option<InstId> {
        self.layout.links[id.index()].prev
    }

    /// A block's instructions, those inside bundles included.
    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.first(block), |&id| self.next(id))
    }

    pub fn insts_rev(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.last(block), |&id| self.prev(id))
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

/// Lets ids index the `Function` that is in scope.
macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}
pub(crate) use index_by;

index_by!(InstId => insts: Inst, BlockId => blocks: Block, VirtReg => virts: VirtInfo);
