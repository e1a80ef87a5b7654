//! Modules, functions and instructions of the subset that mirx compiles.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::nodes::Nodes;
use super::{Op, Type, Value};
use crate::ir::{BlockId, InstFlags, Text, index_by};

/// An argument or an instruction. It keeps its id through every stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

impl ValueId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub operands: SmallVec<[Value; 3]>,
    /// Where a branch goes, or where each operand of a `phi` comes from.
    pub blocks: SmallVec<[BlockId; 2]>,
    /// Without the `%`. `None` is printed as a number.
    pub name: Option<Text>,
    pub flags: InstFlags,
    /// Each kind, without its `!`, and the number of its node in [`Module::nodes`].
    pub metadata: Vec<(Text, u32)>,
    /// The line of the input. An instruction that a stage made has the line of its origin.
    pub line: u32,
    /// The instruction on whose account a stage made this one.
    pub origin: Option<ValueId>,
}

impl Instruction {
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        Self {
            op,
            ty,
            operands: operands.into(),
            blocks: SmallVec::new(),
            name: None,
            flags: InstFlags::empty(),
            metadata: Vec::new(),
            line: 0,
            origin: None,
        }
    }

    pub fn with_blocks(self, blocks: &[BlockId]) -> Self {
        Self { blocks: blocks.into(), ..self }
    }

    pub fn phi(ty: Type, incoming: impl IntoIterator<Item = (Value, BlockId)>) -> Self {
        let mut phi = Self::new(Op::Phi, ty, &[]);
        phi.set_incoming(incoming);
        phi
    }

    pub fn incoming(&self) -> impl Iterator<Item = (Value, BlockId)> {
        self.operands.iter().copied().zip(self.blocks.iter().copied())
    }

    pub fn set_incoming(&mut self, incoming: impl IntoIterator<Item = (Value, BlockId)>) {
        (self.operands, self.blocks) = incoming.into_iter().unzip();
    }

    /// The block in which an operand is read, if the instruction is in `home`: a `phi` reads in a predecessor.
    pub fn place_of_use(&self, operand: usize, home: BlockId) -> BlockId {
        if self.op == Op::Phi { self.blocks[operand] } else { home }
    }

    pub fn attached(&self, kind: &str) -> Option<u32> {
        self.metadata.iter().find(|(name, _)| &**name == kind).map(|&(_, node)| node)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub name: Option<Text>,
    /// Any phis, then the rest, then one that ends the block.
    pub insts: Vec<ValueId>,
    pub line: u32,
}

/// Index it by [`ValueId`] or [`BlockId`].
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Without the `@`.
    pub name: Text,
    pub line: u32,
    /// From `define` to the result's type, and what follows the parameters, as written.
    pub prefix: Text,
    pub suffix: Text,
    pub result: Type,
    /// How a narrow result fills its register.
    pub extension: Option<super::Cast>,
    pub arguments: Vec<ValueId>,
    /// The blocks in the order of the text. Ids of removed blocks are not reused.
    pub layout: Vec<BlockId>,
    pub blocks: Vec<Block>,
    /// Shared with the function's other versions, until one is written to.
    pub values: Vec<Arc<Instruction>>,
    pub names: Names,
}

impl Function {
    pub fn add(&mut self, inst: Instruction) -> ValueId {
        self.values.push(Arc::new(inst));
        ValueId(self.values.len() as u32 - 1)
    }

    /// Adds a block that is not yet in the layout.
    pub fn add_block(&mut self, name: &str, line: u32) -> BlockId {
        self.blocks.push(Block { name: self.names.claim(name), insts: Vec::new(), line });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Adds a function attribute, after any word on the function's address.
    pub fn add_attribute(&mut self, attribute: &str) {
        let split = self.suffix.find("unnamed_addr").map_or(0, |start| start + "unnamed_addr".len());
        let (before, after) = self.suffix.split_at(split);
        self.suffix = format!("{before} {attribute} {}", after.trim()).trim().into();
    }

    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Of(id) => self[id].ty,
            Value::Const(ty, _) | Value::Undef(ty) | Value::Poison(ty) => ty,
        }
    }

    pub fn definition(&self, value: Value) -> Option<&Instruction> {
        value.id().map(|id| &self[id])
    }

    pub fn terminator(&self, block: BlockId) -> ValueId {
        *self[block].insts.last().expect("the reader refuses an empty block")
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self[self.terminator(block)].blocks
    }

    pub fn phis(&self, block: BlockId) -> Vec<ValueId> {
        self[block].insts.iter().copied().take_while(|&id| self[id].op == Op::Phi).collect()
    }

    /// Every instruction with its block, in layout order.
    pub fn insts(&self) -> impl Iterator<Item = (BlockId, ValueId)> {
        self.layout.iter().flat_map(|&block| self[block].insts.iter().map(move |&id| (block, id)))
    }

    /// The block of each value. Arguments are in the entry block.
    pub fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![BlockId::ENTRY; self.values.len()];
        self.insts().for_each(|(block, id)| homes[id.index()] = block);
        homes
    }

    /// The instructions that read each value, once for each operand.
    pub fn users(&self) -> Vec<SmallVec<[ValueId; 2]>> {
        let mut users = vec![SmallVec::new(); self.values.len()];
        for (_, id) in self.insts() {
            self[id].operands.iter().filter_map(|operand| operand.id()).for_each(|used| users[used.index()].push(id));
        }
        users
    }

    /// Makes the users of each key read its value instead. A value may be a key in turn.
    pub fn substitute(&mut self, replacements: &FxHashMap<ValueId, Value>) {
        (0..self.values.len() as u32).for_each(|id| self.substitute_in(ValueId(id), replacements));
    }

    pub fn substitute_in(&mut self, user: ValueId, replacements: &FxHashMap<ValueId, Value>) {
        for at in 0..self[user].operands.len() {
            while let Some(&next) = self[user].operands[at].id().and_then(|id| replacements.get(&id)) {
                self[user].operands[at] = next;
            }
        }
    }

    /// Tells the phis of `block` that the edge from `old` now comes from `new`.
    pub fn rename_predecessor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block) {
            self[phi].blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
        }
    }
}

index_by!(ValueId => values: Instruction [through Arc::make_mut], BlockId => blocks: Block);

/// The names of one function's values and blocks. As in LLVM, one counter gives the suffix of every repeated name.
#[derive(Clone, Debug, Default)]
pub struct Names {
    taken: FxHashSet<Text>,
    suffix: usize,
}

impl Names {
    /// `None` for an empty name.
    pub fn claim(&mut self, wanted: &str) -> Option<Text> {
        let mut name = Text::from(Some(wanted).filter(|name| !name.is_empty())?);
        while !self.taken.insert(name.clone()) {
            self.suffix += 1;
            name = format!("{wanted}{}", self.suffix).into();
        }
        Some(name)
    }

    pub fn skip_suffixes(&mut self, count: usize) {
        self.suffix += count;
    }
}

#[derive(Clone, Debug)]
pub enum Item {
    /// A declaration, a type, an attribute group or a module's header line, as written.
    Text(Text),
    /// `!name = !{...}`, as written.
    NamedMetadata(Text),
    /// By its place in [`Module::functions`], with the declaration that stands for it if it cannot be compiled.
    Function(usize, Text),
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub items: Vec<Item>,
    pub functions: Vec<Function>,
    pub nodes: Nodes,
}
