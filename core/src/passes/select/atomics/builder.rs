//! Writes the instructions and blocks that replace one atomic.

use crate::ir::{BlockId, Text};
use crate::llvm_ir::{Access, Binary, Cast, Function, Instruction, Op, Predicate, Type, Value, ValueId};
use crate::passes::select::simplify::simplify;

pub struct Builder<'a> {
    pub function: &'a mut Function,
    /// The atomic, which is in no block any more.
    pub source: ValueId,
    /// The block to whose end instructions go.
    pub block: BlockId,
    /// What followed the atomic in its block, last first.
    pub rest: &'a mut Vec<ValueId>,
    /// The new blocks, in layout order.
    pub added: Vec<BlockId>,
}

impl Builder<'_> {
    /// Adds an instruction, unless it equals a value that exists. What touches memory inherits the atomic's MMRA tags.
    pub fn push(&mut self, mut inst: Instruction, name: &str) -> Value {
        if let Some(value) = simplify(self.function, &inst) {
            return value;
        }
        let source = &self.function[self.source];
        let is_inherited = |kind: &Text| match &inst.op {
            _ if &**kind == "dbg" => true,
            Op::Rmw(..) | Op::CmpXchg(_) => true,
            Op::Load(_) => &**kind == "mmra",
            _ => false,
        };
        inst.metadata.splice(0..0, source.metadata.iter().filter(|(kind, _)| is_inherited(kind)).cloned());
        (inst.line, inst.origin) = (source.line, Some(self.source));
        inst.name = self.function.names.claim(name);
        let id = self.function.add(inst);
        self.function[self.block].insts.push(id);
        Value::Of(id)
    }

    pub fn add(&mut self, op: Op, ty: Type, operands: &[Value], name: &str) -> Value {
        self.push(Instruction::new(op, ty, operands), name)
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value, name: &str) -> Value {
        self.add(Op::Binary(op), self.function.type_of(a), &[a, b], name)
    }

    pub fn with_constant(&mut self, op: Binary, a: Value, constant: i64, name: &str) -> Value {
        self.binary(op, a, Value::int(self.function.type_of(a), constant.cast_unsigned()), name)
    }

    pub fn compare(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        self.add(Op::Compare(predicate), Type::BOOL, &[a, b], "")
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value, name: &str) -> Value {
        self.add(Op::Select, self.function.type_of(a), &[condition, a, b], name)
    }

    pub fn cast(&mut self, cast: Cast, value: Value, to: Type, name: &str) -> Value {
        if self.function.type_of(value) == to { value } else { self.add(Op::Cast(cast), to, &[value], name) }
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access, name: &str) -> Value {
        self.add(Op::Load(access), ty, &[address], name)
    }

    pub fn pair(&mut self, old: Value, success: Value) -> Value {
        let ty = self.function.type_of(old).paired();
        let half = self.add(Op::Insert(0), ty, &[Value::Poison(ty), old], "");
        self.add(Op::Insert(1), ty, &[half, success], "")
    }

    pub fn branch(&mut self, condition: Option<Value>, targets: &[BlockId]) {
        self.push(Instruction::new(Op::Branch, Type::Void, condition.as_slice()).with_blocks(targets), "");
    }

    /// Starts a loop's block with a phi that has `first` from the current block.
    pub fn enter_loop(&mut self, header: BlockId, first: Value, name: &str) -> Value {
        self.branch(None, &[header]);
        let before = std::mem::replace(&mut self.block, header);
        self.push(Instruction::phi(self.function.type_of(first), [(first, before)]), name)
    }

    /// Gives such a phi its value for the next round, which starts from the current block.
    pub fn close_loop(&mut self, phi: Value, next: Value) {
        if let Some(id) = phi.id() {
            self.function[id].operands.push(next);
            self.function[id].blocks.push(self.block);
        }
    }

    pub fn add_block(&mut self, name: &str) -> BlockId {
        self.function.add_block(name, self.function[self.source].line)
    }

    /// Lays out `blocks` after the current one. What followed the atomic belongs to the last of them.
    pub fn split(&mut self, blocks: &[BlockId]) {
        self.added = blocks.to_vec();
        let (Some(&end), Some(&terminator)) = (blocks.last(), self.rest.first()) else { return };
        for next in self.function[terminator].blocks.clone() {
            self.function.rename_predecessor(next, self.block, end);
        }
    }
}
