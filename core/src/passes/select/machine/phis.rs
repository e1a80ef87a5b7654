//! Writes the `PHI`s, once every block's registers are known. For booleans this is `SILowerI1Copies`.
//!
//! A VGPR keeps the values of inactive lanes by itself. A boolean does not: it is one bit of a scalar register, which
//! every instruction writes whole. So where lanes come to a boolean's phi at different times, each group's bits are
//! merged into those of the groups before it, under `$exec`.

use super::dag::Width;
use super::{Emitted, FunctionInfo, Machine, Purpose, control};
use crate::analysis::Cfg;
use crate::ir::{BlockId, Inst, Operand, VirtReg};
use crate::llvm_ir::{Function, Intrinsic, Type, Value, ValueId, signed};
use crate::target::{Opcode, Prop, op};

/// What a phi takes from one predecessor.
#[derive(Clone, Copy)]
struct Input {
    from: BlockId,
    register: VirtReg,
    /// `None` if it is computed.
    constant: Option<Value>,
}

pub struct Phis<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine<'a>,
    pub cfg: &'a Cfg,
    pub code: &'a mut FunctionInfo,
    /// The instructions of each block.
    pub blocks: &'a mut [Vec<Emitted>],
}

impl Phis<'_> {
    /// llc 20 writes those of booleans last, each at the top of its block.
    pub fn write(&mut self) {
        for is_boolean in [false, true] {
            for &block in &self.function.layout {
                let mut written = 0;
                for phi in self.function.phis(block) {
                    let fields =
                        self.function[phi].ty.parts().enumerate().filter(|it| (it.1 == Type::BOOL) == is_boolean);
                    for (field, _) in fields {
                        let Some(result) = self.code.shared[phi.index()].get(field).copied() else { continue };
                        let mut inputs = self.inputs(phi, field);
                        if is_boolean {
                            self.merge_lanes(phi, block, result, &mut inputs);
                        } else if !self.code.is_scalar(result) {
                            inputs.iter_mut().for_each(|input| self.move_to_vector(phi, field, input));
                        }
                        self.phi(phi, block, if is_boolean { 0 } else { written }, result, &inputs);
                        written += 1;
                    }
                }
            }
        }
    }

    fn inputs(&self, phi: ValueId, field: usize) -> Vec<Input> {
        let input = |(value, from): (Value, BlockId)| {
            let registers =
                value.id().map_or_else(|| &self.code.constants[&(from, value)], |id| &self.code.shared[id.index()]);
            let register = self.code.aliases.get(&registers[field]).copied().unwrap_or(registers[field]);
            Input { from, register, constant: value.id().is_none().then_some(value) }
        };
        let mut inputs: Vec<_> = self.function[phi].incoming().map(input).collect();
        inputs.sort_by_key(|input| self.cfg.rank(input.from));
        inputs
    }

    fn phi(&mut self, origin: ValueId, block: BlockId, place: usize, result: VirtReg, inputs: &[Input]) {
        let inputs = inputs
            .iter()
            .flat_map(|it| [Operand::read(it.register), Operand::Block(self.code.numbers[it.from.index()])]);
        let inst = Inst::new(op::PHI, [Operand::def(result)].into_iter().chain(inputs));
        self.blocks[block.index()].insert(place, Emitted { inst, origin: Some(origin), purpose: Purpose::Operation });
    }

    /// Computes something just before the branches that end a block.
    fn append(&mut self, phi: ValueId, block: BlockId, width: Width, opcode: Opcode, args: &[Operand]) -> VirtReg {
        let result = self.code.register(self.machine.class(width));
        let inst = Inst::new(opcode, [Operand::def(result)].into_iter().chain(args.iter().cloned()));
        let purpose = if width == Width::Lanes { Purpose::LaneMask } else { Purpose::ToVector };
        let insts = &mut self.blocks[block.index()];
        let branches = insts.iter().rev().take_while(|it| it.inst.has(Prop::TERMINATOR)).count();
        insts.insert(insts.len() - branches, Emitted { inst, origin: Some(phi), purpose });
        result
    }

    fn move_to_vector(&mut self, phi: ValueId, field: usize, input: &mut Input) {
        let ty = self.function[phi].ty.parts().nth(field).unwrap_or_default();
        let width = self.machine.width(ty);
        let (opcode, source) = match input.constant.map(Value::constant) {
            None => return,
            Some(Some(bits)) => (self.machine.move_constant(width, true, 0), Operand::Imm(signed(bits, ty.bits()))),
            Some(None) => (op::COPY, Operand::read(input.register)),
        };
        input.register = self.append(phi, input.from, width, opcode, &[source]);
    }

    fn merge_lanes(&mut self, phi: ValueId, block: BlockId, result: VirtReg, inputs: &mut [Input]) {
        let first = inputs[0];
        let other_target = self.function.successors(first.from).get(1).copied();
        match (control(self.function, first.from).map(|it| it.1), inputs) {
            // Lanes leave a loop in different rounds.
            (Some(Intrinsic::Loop), [last]) if other_target != Some(block) => {
                let (header, so_far) =
                    (other_target.unwrap_or(block), self.code.register(self.machine.class(Width::Lanes)));
                *last = self.merge(phi, Input { register: so_far, constant: None, ..first }, first);
                self.carry_round(phi, header, so_far, *last);
            }
            // Some lanes went round a region, and the others through it.
            (Some(Intrinsic::If | Intrinsic::Else), [round, through]) if other_target == Some(block) => {
                if self.function.successors(block).contains(&first.from) {
                    let so_far = self.code.register(self.machine.class(Width::Lanes));
                    self.carry_round(phi, first.from, so_far, Input { from: block, register: result, constant: None });
                    *round = self.merge(phi, Input { register: so_far, constant: None, ..first }, first);
                }
                *through = self.merge(phi, *round, *through);
            }
            _ => {}
        }
    }

    /// Makes `result` hold, at the top of a loop, what `last` was in the round before.
    fn carry_round(&mut self, phi: ValueId, header: BlockId, result: VirtReg, last: Input) {
        let from = self.cfg.predecessors(header).iter().copied().find(|&it| it != last.from).unwrap_or(header);
        let register = self.append(phi, from, Width::Lanes, op::IMPLICIT_DEF, &[]);
        self.phi(phi, header, 0, result, &[Input { from, register, constant: None }, last]);
    }

    /// At the end of its block: the bits of `new` for the active lanes, and those of `old` for the others.
    fn merge(&mut self, phi: ValueId, old: Input, new: Input) -> Input {
        let exec = Operand::read(self.machine.subtarget.exec());
        let mut under_exec = |name: &str, register: VirtReg| {
            let operands = [Operand::read(register), exec.clone()];
            self.append(phi, new.from, Width::Lanes, self.machine.lane_opcode(name), &operands)
        };
        let [old_bit, new_bit] = [old, new].map(|input| input.constant.map(|value| value == Value::TRUE));
        let register = match (old_bit, new_bit) {
            (_, Some(true)) => under_exec("OR", old.register),
            (_, Some(false)) => under_exec("ANDN2", old.register),
            (Some(true), None) => under_exec("ORN2", new.register),
            (Some(false), None) => under_exec("AND", new.register),
            (None, None) => {
                let both = [under_exec("ANDN2", old.register), under_exec("AND", new.register)].map(Operand::read);
                self.append(phi, new.from, Width::Lanes, self.machine.lane_opcode("OR"), &both)
            }
        };
        Input { from: new.from, register, constant: None }
    }
}
