//! `SelectionDAG`: one block's computation as a graph. Equal computations are one node.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Machine;
use crate::ir::{InstFlags, MemOperand, Metadata, Operand, VirtReg};
use crate::llvm_ir::{Binary, Predicate, ValueId, ones};
use crate::target::{Opcode, PhysReg, RegClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(pub usize);

/// The size of a value in registers. A narrower integer lives in the next size up, and its upper bits are garbage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    /// One bit for each lane, in scalar registers.
    Lanes = 1,
    Half = 16,
    Word = 32,
    Double = 64,
    Quad = 128,
}

impl Width {
    pub fn bits(self) -> u32 {
        (self as u32).min(64)
    }

    pub fn ones(self) -> u64 {
        ones(self.bits())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u64),
    Undef,
    Binary(Binary),
    Compare(Predicate),
    Select,
    /// The first operand if it compares so with the second, or else the second: a minimum or a maximum.
    MinMax(Predicate),
    /// Between [`Width::Half`] and [`Width::Word`], with garbage for the new bits.
    Resize,
    ZeroExtend,
    /// An atomic, with the opcode to use if its result is needed and the one to use if not.
    Atomic(Opcode, Opcode),

    // The rest need no selection.
    /// Stands for its operand.
    Same,
    /// An operand that is written in the instruction itself.
    Fixed(Operand),
    /// A register that another block defines, or the caller.
    CopyFromReg(VirtReg),
    CopyToReg(VirtReg),
    /// The operand's words from this one on.
    ExtractSubreg(u32),
    /// Words, lowest first.
    Join,
    /// The second result of its operand.
    Carry,
    /// With the class of its result. The operands fill the opcode's, apart from modifiers and offsets.
    Machine(Opcode, Option<RegClass>),
    /// What the block must have done by its end.
    End,
}

/// The fields that only memory nodes, calls and a few others have.
#[derive(Clone, Default)]
pub struct Detail {
    pub memory: Option<MemOperand>,
    pub mmra: Option<Metadata>,
    pub offset: i64,
    /// The last operands are passed in these registers.
    pub inputs: Vec<PhysReg>,
    pub outputs: Vec<(PhysReg, VirtReg)>,
    /// A [`Op::Join`] that folding does not look into.
    pub is_opaque: bool,
    /// The order that it takes if it has one use.
    pub order_of_user: Option<u32>,
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub width: Width,
    pub args: SmallVec<[Id; 3]>,
    /// Its chain operands: what must happen first, although it gives this node no value.
    pub chain: Vec<Id>,
    /// `IROrder`, which rises through the block. Constants have 0, and stay next to their first use.
    pub order: u32,
    pub origin: Option<ValueId>,
    pub flags: InstFlags,
    /// The bits that are known to be clear.
    pub zeros: u64,
    pub detail: Option<Box<Detail>>,
}

impl Node {
    /// Whether it is a load that is not atomic, which llc 20 widens to whatever its user wants.
    pub fn is_ordinary_load(&self) -> bool {
        self.detail.as_ref().and_then(|detail| detail.memory.as_ref()).is_some_and(|load| load.ordering.is_none())
    }

    pub fn detail_mut(&mut self) -> &mut Detail {
        self.detail.get_or_insert_default()
    }
}

pub struct Dag<'a> {
    pub machine: &'a Machine<'a>,
    pub nodes: Vec<Node>,
    known: FxHashMap<(Op, Width, SmallVec<[Id; 3]>), Id>,
    /// What new nodes get.
    pub order: u32,
    pub origin: Option<ValueId>,
    /// The last node whose effect has a place in program order, and the plain loads since.
    last_effect: Option<Id>,
    loads: Vec<Id>,
    /// The nodes that hand values to other blocks.
    exports: Vec<Id>,
}

impl<'a> Dag<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        let (nodes, known, loads, exports) = Default::default();
        Self { machine, nodes, known, order: 1, origin: None, last_effect: None, loads, exports }
    }

    /// A node that is never shared.
    pub fn unique_node(&mut self, op: Op, width: Width, args: &[Id]) -> Id {
        let order = if matches!(op, Op::Const(_) | Op::Undef) { 0 } else { self.order };
        let (zeros, flags) = (self.known_zeros(&op, width, args) & width.ones(), InstFlags::empty());
        let (args, chain, origin) = (args.into(), Vec::new(), self.origin);
        self.nodes.push(Node { op, width, args, chain, order, origin, flags, zeros, detail: None });
        Id(self.nodes.len() - 1)
    }

    pub fn node(&mut self, op: Op, width: Width, args: &[Id]) -> Id {
        let key = (op, width, args.into());
        if let Some(&id) = self.known.get(&key) {
            self[id].order = self[id].order.min(self.order);
            return id;
        }
        let id = self.unique_node(key.0.clone(), width, args);
        self.known.insert(key, id);
        id
    }

    fn known_zeros(&self, op: &Op, width: Width, args: &[Id]) -> u64 {
        let zeros = |index: usize| self[args[index]].zeros;
        let amount = || self.value(args[1]).filter(|&amount| amount < 64).map(|amount| amount as u32);
        match op {
            Op::Const(value) => !value,
            Op::Binary(Binary::And) => zeros(0) | zeros(1),
            Op::Binary(Binary::Or | Binary::Xor) | Op::MinMax(_) => zeros(0) & zeros(1),
            Op::Binary(Binary::Shl) => amount().map_or(0, |amount| zeros(0) << amount | ones(amount)),
            Op::Binary(Binary::LShr) => amount().map_or(0, |amount| !((!zeros(0) & width.ones()) >> amount)),
            Op::Select => zeros(1) & zeros(2),
            Op::Resize => zeros(0),
            Op::ZeroExtend => zeros(0) | !Width::Half.ones(),
            Op::Join => zeros(0) | zeros(1) << 32,
            Op::ExtractSubreg(word @ ..2) => zeros(0) >> (32 * word),
            _ => 0,
        }
    }

    pub fn constant(&mut self, width: Width, value: u64) -> Id {
        self.node(Op::Const(value & width.ones()), width, &[])
    }

    pub fn word(&mut self, value: u64) -> Id {
        self.constant(Width::Word, value)
    }

    pub fn fixed(&mut self, operand: Operand) -> Id {
        self.node(Op::Fixed(operand), Width::Word, &[])
    }

    pub fn imm(&mut self, value: i64) -> Id {
        self.fixed(Operand::Imm(value))
    }

    /// A vector instruction that only computes.
    pub fn valu(&mut self, opcode: Opcode, width: Width, args: &[Id]) -> Id {
        self.node(Op::Machine(opcode, Some(self.machine.class(width))), width, args)
    }

    pub fn value(&self, id: Id) -> Option<u64> {
        if let Op::Const(value) = self[id].op { Some(value) } else { None }
    }

    /// The operands of a node, if it is this operation.
    pub fn operands(&self, id: Id, op: Binary) -> Option<(Id, Id)> {
        (self[id].op == Op::Binary(op)).then(|| (self[id].args[0], self[id].args[1]))
    }

    /// The same, where the right operand is a constant.
    pub fn with_constant(&self, id: Id, op: Binary) -> Option<(Id, u64)> {
        self.operands(id, op).and_then(|(left, right)| Some((left, self.value(right)?)))
    }

    /// Puts a node after every effect and load so far.
    pub fn append_to_chain(&mut self, id: Id) -> Id {
        self[id].chain = self.loads.drain(..).chain(self.last_effect.replace(id)).collect();
        id
    }

    /// An instruction with an effect and no result.
    pub fn effect(&mut self, opcode: Opcode, args: &[Id]) -> Id {
        let id = self.unique_node(Op::Machine(opcode, None), Width::Word, args);
        self.append_to_chain(id)
    }

    /// Puts a plain load after every effect so far.
    pub fn chain_load(&mut self, id: Id) {
        self[id].chain = self.last_effect.into_iter().collect();
        self.loads.push(id);
    }

    pub fn export(&mut self, register: VirtReg, value: Id) {
        let write = self.unique_node(Op::CopyToReg(register), self[value].width, &[value]);
        self.exports.push(write);
    }

    /// Puts a node that ends the block after every effect and export so far.
    pub fn finish(&mut self, op: Op, args: &[Id]) -> Id {
        let id = self.unique_node(op, Width::Lanes, args);
        self[id].chain = self.exports.drain(..).chain(self.last_effect.replace(id)).collect();
        id
    }

    /// What `end` needs, each node after its operands, and how many operands read each node.
    pub fn live(&self, end: Id) -> (Vec<Id>, Vec<u32>) {
        let (mut order, mut uses) = (Vec::new(), vec![0; self.nodes.len()]);
        let mut seen = vec![false; self.nodes.len()];
        let mut stack = vec![(end, false)];
        while let Some((id, is_done)) = stack.pop() {
            if is_done {
                order.push(id);
            } else if !std::mem::replace(&mut seen[id.0], true) {
                stack.push((id, true));
                self[id].args.iter().for_each(|arg| uses[arg.0] += 1);
                stack.extend(self[id].args.iter().chain(&self[id].chain).map(|&before| (before, false)));
            }
        }
        (order, uses)
    }
}

impl Index<Id> for Dag<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl IndexMut<Id> for Dag<'_> {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.0]
    }
}
