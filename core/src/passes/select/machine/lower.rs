//! `SelectionDAGBuilder`: builds a block's DAG from its IR instructions.

use rustc_hash::FxHashMap;

use super::FunctionInfo;
use super::dag::{Dag, Id, Op, Width};
use crate::ir::{AddressSpace, BlockId, Diagnostic, InstFlags, Operand, VirtReg};
use crate::llvm_ir::{
    self, Binary, Cast, Function, Indexing, Instruction, Intrinsic, Predicate, Type, Value, ValueId, ones, signed,
};
use crate::syntax::llvm_ir::Printer;
use crate::target::op;

/// The null pointer of LDS and scratch memory, where 0 is an address.
const SEGMENT_NULL: u64 = u32::MAX as u64;

pub struct Lowering<'l, 'a> {
    pub dag: Dag<'a>,
    pub code: &'l mut FunctionInfo,
    pub function: &'l Function,
    pub printer: &'l Printer<'l>,
    /// The registers of what every callee is handed.
    pub context: &'l [VirtReg],
    /// The node of each field of each value that the block has computed.
    pub values: FxHashMap<ValueId, Vec<Id>>,
}

impl Lowering<'_, '_> {
    pub fn arguments(&mut self, registers: &[VirtReg]) {
        let mut registers = registers.iter().copied();
        for &id in &self.function.arguments {
            self.dag.origin = Some(id);
            let value = self.unpack(self.function[id].ty, &mut registers);
            match self.dag[value].op {
                // A register that holds just the argument serves the other blocks too.
                Op::CopyFromReg(register) if self.function[id].ty.bits() == self.dag[value].width.bits() => {
                    self.code.shared[id.index()].fill(register);
                    self.values.insert(id, vec![value]);
                }
                _ => self.define(id, vec![value]),
            }
        }
    }

    /// Returns the node that needs all the others.
    pub fn block(&mut self, block: BlockId) -> Result<Id, Diagnostic> {
        let insts = &self.function[block].insts;
        for (index, &id) in insts.iter().enumerate() {
            let inst = &self.function[id];
            if inst.op.ends_block() {
                self.feed_phis(block);
            }
            (self.dag.order, self.dag.origin) = (self.dag.order + 1, Some(id));
            if let llvm_ir::Op::Call(call) = &inst.op {
                let returns_it = |next: &Instruction| {
                    let is_same = next.operands.first().is_none_or(|&value| value == Value::Of(id));
                    next.op == llvm_ir::Op::Return && is_same && self.function.extension.is_none()
                };
                let is_last = call.is_tail && returns_it(&self.function[insts[index + 1]]);
                let result = self.call(inst, call, is_last)?;
                if is_last {
                    break;
                }
                self.define(id, result.into_iter().collect());
            } else if inst.op.ends_block() {
                self.terminator(block, inst);
            } else {
                let parts = self.instruction(inst)?;
                self.define(id, parts);
            }
        }
        Ok(self.dag.finish(Op::End, &[]))
    }

    fn define(&mut self, id: ValueId, parts: Vec<Id>) {
        if !parts.is_empty() {
            for (register, mut part) in self.code.shared[id.index()].clone().into_iter().zip(parts.iter().copied()) {
                if self.code.is_sign_extended[id.index()] {
                    part = self.dag.extend(part, self.function[id].ty.bits(), true, self.dag[part].width);
                }
                let zeros = if self.dag[part].is_ordinary_load() { 0 } else { self.dag[part].zeros };
                self.code.zeros.insert(register, zeros);
                self.dag.export(register, part);
            }
            self.values.insert(id, parts);
        }
    }

    fn part(&mut self, value: Value, index: usize) -> Id {
        let ty = self.function.type_of(value).parts().nth(index).unwrap_or_default();
        let width = self.dag.machine.width(ty);
        match value {
            Value::Of(id) => match self.values.get(&id) {
                Some(parts) => parts[index],
                None => {
                    let register = self.code.shared[id.index()][index];
                    let read = self.dag.node(Op::CopyFromReg(register), width, &[]);
                    // Of what is known of a value, only its leading zeros cross blocks.
                    let unknown = !self.code.zeros.get(&register).unwrap_or(&0) & width.ones();
                    self.dag[read].zeros = width.ones() & !ones(64 - unknown.leading_zeros());
                    read
                }
            },
            Value::Const(_, bits) => self.dag.constant(width, signed(bits, ty.bits()).cast_unsigned()),
            Value::Undef(_) | Value::Poison(_) => self.dag.node(Op::Undef, width, &[]),
        }
    }

    pub fn get(&mut self, value: Value) -> Id {
        self.part(value, 0)
    }

    /// A value extended with zeros or its sign, in `width` or the one that it has if that is larger.
    fn extended(&mut self, value: Value, is_signed: bool, width: Width) -> Id {
        let (id, bits) = (self.get(value), self.function.type_of(value).bits());
        let (own, now) = (self.dag[id].width, self.dag.order);
        let came_extended =
            value.id().is_some_and(|it| self.code.is_sign_extended[it.index()] && !self.values.contains_key(&it));
        // llc 20 extends a narrow value as soon as it has it.
        self.dag.order = if bits < own.bits() { self.dag[id].order } else { now };
        let extended =
            self.dag.extend(id, if is_signed && came_extended { own.bits() } else { bits }, is_signed, own.max(width));
        self.dag.order = now;
        extended
    }

    /// Puts the constants that the successors' phis take from this block in registers.
    fn feed_phis(&mut self, block: BlockId) {
        for phi in self.function.successors(block).iter().flat_map(|&next| self.function.phis(next)) {
            let constant = self.function[phi].incoming().find(|&(value, from)| from == block && value.id().is_none());
            let Some((value, _)) = constant else { continue };
            if self.code.shared[phi.index()].is_empty() || self.code.constants.contains_key(&(block, value)) {
                continue;
            }
            self.dag.origin = Some(phi);
            let registers = self.function[phi].ty.parts().enumerate().map(|(index, ty)| {
                let part = self.part(value, index);
                let register = self.code.register(self.dag.machine.scalar(self.dag[part].width));
                if ty == Type::BOOL {
                    self.code.booleans.insert(register, false);
                }
                self.dag.export(register, part);
                register
            });
            let registers = registers.collect();
            self.code.constants.insert((block, value), registers);
        }
    }

    /// The nodes of its result's fields. None for what is computed elsewhere.
    fn instruction(&mut self, inst: &Instruction) -> Result<Vec<Id>, Diagnostic> {
        use llvm_ir::Op as Ir;
        let (operands, fields) = (&inst.operands, 0..inst.ty.parts().count());
        Ok(match &inst.op {
            &Ir::Binary(op) => vec![self.binary(inst, op)],
            &Ir::Compare(predicate) => {
                let [a, b] =
                    [0, 1].map(|index| self.extended(operands[index], predicate.is_signed(), self.narrowest()));
                vec![self.dag.compare(predicate, a, b)]
            }
            &Ir::Cast(cast) => vec![self.cast(inst, cast)?],
            Ir::Freeze => vec![self.get(operands[0])],
            Ir::Select => self.min_max(inst).map(|limit| vec![limit]).unwrap_or_else(|| {
                let choose = |index| {
                    let (condition, a, b) =
                        (self.get(operands[0]), self.part(operands[1], index), self.part(operands[2], index));
                    self.dag.select(condition, a, b)
                };
                fields.map(choose).collect()
            }),
            Ir::Gep(indexing) => vec![self.address(inst, indexing)],
            Ir::Extract(_) if matches!(self.function.type_of(operands[0]), Type::MaskPair(_)) => Vec::new(),
            &Ir::Extract(index) => vec![self.part(operands[0], index)],
            &Ir::Insert(index) => {
                fields.map(|it| if it == index { self.get(operands[1]) } else { self.part(operands[0], it) }).collect()
            }
            Ir::Load(access) => vec![self.load(inst, access)?],
            Ir::Store(access) => self.store(inst, access).map(|()| Vec::new())?,
            Ir::Rmw(update, access) => self.atomic(inst, Some(*update), access)?,
            Ir::CmpXchg(access) => self.atomic(inst, None, access)?,
            Ir::Fence(access) => {
                let scope = self.printer.numbering.scope(access.scope.as_deref());
                let args = [access.ordering.map_or(0, |it| it as i64), scope].map(|it| self.dag.imm(it));
                let fence = self.dag.effect(op::ATOMIC_FENCE, &args);
                self.dag[fence].detail_mut().mmra = self.metadata(inst, "mmra");
                Vec::new()
            }
            &Ir::Intrinsic(intrinsic) => self.intrinsic(inst, intrinsic)?.into_iter().collect(),
            _ => Vec::new(),
        })
    }

    /// The smallest width that has arithmetic.
    fn narrowest(&self) -> Width {
        self.dag.machine.width(Type::Int(8))
    }

    fn binary(&mut self, inst: &Instruction, op: Binary) -> Id {
        use Binary::*;
        let (left, right, width) = (inst.operands[0], inst.operands[1], self.dag.machine.width(inst.ty));
        let first_new = self.dag.nodes.len();
        let result = match op {
            UDiv | SDiv | URem | SRem => {
                let [a, b] = [left, right].map(|it| self.extended(it, matches!(op, SDiv | SRem), Width::Word));
                let result = self.dag.divide(op, a, b);
                return self.dag.resize(result, width);
            }
            // The only shift of one bit that is defined is by 0.
            Shl | LShr | AShr if width == Width::Lanes => return self.get(left),
            Shl | LShr | AShr => {
                let value = if op == Shl { self.get(left) } else { self.extended(left, op == AShr, width) };
                let amount = if width == Width::Double { self.get(right) } else { self.extended(right, false, width) };
                let amount = self.dag.resize(amount, width.min(Width::Word));
                self.dag.binary(op, value, amount)
            }
            _ => {
                let (a, b) = (self.get(left), self.get(right));
                let bitwise = if op == Mul { And } else { Xor };
                self.dag.binary(if width == Width::Lanes && matches!(op, Add | Sub | Mul) { bitwise } else { op }, a, b)
            }
        };
        // Promises about overflow hold only where the register is as wide as the type.
        if result.0 >= first_new && self.dag[result].op == Op::Binary(op) && inst.ty.bits() == width.bits() {
            self.dag[result].flags = inst.flags;
        } else {
            self.dag[result].flags = InstFlags::empty();
        }
        result
    }

    /// A `select` between the two operands of its own comparison.
    fn min_max(&mut self, inst: &Instruction) -> Option<Id> {
        let (test, width) = (self.function.definition(inst.operands[0])?, self.dag.machine.width(inst.ty));
        let predicate = match test.op {
            llvm_ir::Op::Compare(Predicate::Eq | Predicate::Ne) => return None,
            llvm_ir::Op::Compare(predicate) if test.operands[..] == inst.operands[1..] => predicate,
            llvm_ir::Op::Compare(predicate) if test.operands.iter().eq(inst.operands[1..].iter().rev()) => {
                predicate.swapped()
            }
            _ => return None,
        };
        if !matches!(width, Width::Half | Width::Word) {
            return None;
        }
        let [a, b] = [1, 2].map(|index| self.extended(inst.operands[index], predicate.is_signed(), width));
        let args = if self.dag.value(a).is_some() { [b, a] } else { [a, b] };
        Some(self.dag.node(Op::MinMax(predicate), width, &args))
    }

    fn cast(&mut self, inst: &Instruction, cast: Cast) -> Result<Id, Diagnostic> {
        let (value, from) = (self.get(inst.operands[0]), self.function.type_of(inst.operands[0]));
        let width = self.dag.machine.width(inst.ty);
        if cast != Cast::AddressSpace {
            return Ok(if from.bits() < inst.ty.bits() {
                self.dag.extend(value, from.bits(), cast == Cast::SExt, width)
            } else {
                self.dag.resize(value, width)
            });
        } else if from.bits() == inst.ty.bits() {
            return Ok(value);
        } else if ![from, inst.ty].contains(&Type::Ptr(AddressSpace::FLAT)) {
            // Global memory and LDS share no address.
            return Ok(self.dag.node(Op::Undef, width, &[]));
        }
        self.require_flat(inst)?;
        let (flat_null, segment_null) = (self.dag.constant(Width::Double, 0), self.dag.word(SEGMENT_NULL));
        let (null, new_null, converted) = if width == Width::Word {
            (flat_null, segment_null, self.dag.part(value, 0))
        } else {
            let aperture = self.aperture(AddressSpace::LOCAL);
            (segment_null, flat_null, self.dag.join(value, aperture))
        };
        let is_address = self.dag.compare(Predicate::Ne, value, null);
        Ok(self.dag.select(is_address, converted, new_null))
    }

    /// Adds the constant part last, where a load or store can take it as its offset.
    fn address(&mut self, inst: &Instruction, indexing: &Indexing) -> Id {
        let (mut address, mut offset) = (self.get(inst.operands[0]), indexing.offset);
        let width = self.dag[address].width;
        for (&index, &scale) in inst.operands[1..].iter().zip(&indexing.scales) {
            let index = self.extended(index, true, width);
            let index = self.dag.resize(index, width);
            let step = self.dag.binary_with(Binary::Mul, index, scale);
            match self.dag.value(step) {
                Some(step) => offset = offset.wrapping_add(step),
                None => address = self.dag.binary(Binary::Add, address, step),
            }
        }
        self.dag.binary_with(Binary::Add, address, offset)
    }

    /// Those that decide a branch are lowered with it.
    fn intrinsic(&mut self, inst: &Instruction, intrinsic: Intrinsic) -> Result<Option<Id>, Diagnostic> {
        let args: Vec<_> = inst.operands.iter().map(|&operand| self.get(operand)).collect();
        Ok(match intrinsic {
            Intrinsic::PtrMask => Some(self.dag.binary(Binary::And, args[0], args[1])),
            Intrinsic::IsPrivate => {
                self.require_flat(inst)?;
                let (high, aperture) =
                    (self.dag.node(Op::ExtractSubreg(1), Width::Word, &args), self.aperture(AddressSpace::PRIVATE));
                Some(self.dag.compare(Predicate::Eq, high, aperture))
            }
            Intrinsic::IfBreak => Some(self.dag.valu(op::SI_IF_BREAK, Width::Lanes, &args)),
            Intrinsic::EndCf => {
                self.dag.effect(op::SI_END_CF, &args);
                None
            }
            Intrinsic::If | Intrinsic::Else | Intrinsic::Loop => None,
        })
    }

    fn terminator(&mut self, block: BlockId, inst: &Instruction) {
        if inst.op == llvm_ir::Op::Return {
            return self.leave(inst.operands.first().copied());
        }
        let (machine, Some(&first)) = (self.dag.machine, inst.blocks.first()) else { return };
        let targets: Vec<_> =
            inst.blocks.iter().map(|it| self.dag.fixed(Operand::Block(self.code.numbers[it.index()]))).collect();
        let mut target = targets[0];
        match (super::control(self.function, block), inst.operands.first()) {
            (_, None) if self.code.numbers[first.index()].0 == self.code.numbers[block.index()].0 + 1 => return,
            (_, None) => {}
            (Some((call, intrinsic)), _) => {
                let lanes = self.get(self.function[call].operands[0]);
                let (opcode, class) = match intrinsic {
                    Intrinsic::If => (op::SI_IF, Some(machine.class(Width::Lanes))),
                    Intrinsic::Else => (op::SI_ELSE, Some(machine.class(Width::Lanes))),
                    _ => (op::SI_LOOP, None),
                };
                let origin = self.dag.origin.replace(call);
                let node = self.dag.finish(Op::Machine(opcode, class), &[lanes, targets[1]]);
                // The lanes that wait are extracted just before the branch.
                if let [.., waiting, _] = self.function[block].insts[..]
                    && class.is_some()
                {
                    self.define(waiting, vec![node]);
                }
                self.dag.origin = origin;
            }
            (None, Some(&condition)) => {
                // The bits of inactive lanes are garbage.
                let args = [self.dag.fixed(Operand::read(machine.subtarget.exec())), self.get(condition)];
                let taken = self.dag.valu(machine.lane_opcode("AND"), Width::Lanes, &args);
                let branch = self.dag.finish(Op::Machine(op::S_CBRANCH_VCCNZ, None), &[targets[0], taken]);
                self.dag[branch].detail_mut().inputs.push(machine.subtarget.vcc());
                target = targets[1];
            }
        }
        self.dag.finish(Op::Machine(op::S_BRANCH, None), &[target]);
    }
}
