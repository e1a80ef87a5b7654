//! `InstrEmitter`: writes a block's nodes as instructions, with the copies that `SIFixSGPRCopies` would leave.

use super::dag::{Dag, Detail, Id, Op, Width};
use super::{Emitted, FunctionInfo, Purpose, llc20};
use crate::ir::{Inst, Operand, RegFlags, RegOperand, VirtReg};
use crate::llvm_ir::signed;
use crate::target::{Opcode, OperandInfo, OperandType, PhysReg, Prop, RegClass, Role, SubReg, cpol, op};

/// The register bank for a constant: that of the first of its users that needs a particular one.
#[derive(Clone, Copy, PartialEq)]
enum Bank {
    Either,
    Vector,
    Scalar,
}

struct Emitter<'e, 'a> {
    dag: &'e Dag<'a>,
    code: &'e mut FunctionInfo,
    out: Vec<Emitted>,
    uses: Vec<u32>,
    banks: Vec<Bank>,
    /// The register that another block reads each node from.
    destinations: Vec<Option<VirtReg>>,
    /// Each node's first and second result.
    results: Vec<[Option<VirtReg>; 2]>,
    /// The node being written.
    current: Id,
}

/// An opcode's operands after its results, each with the index of the node's operand that fills it.
fn slots(opcode: Opcode) -> impl Iterator<Item = (&'static OperandInfo, Option<usize>)> {
    const OWN: [Role; 7] = [Role::Offset, Role::Cpol, Role::Gds, Role::Swz, Role::Clamp, Role::Omod, Role::OpSel];
    let mut args = 0..;
    opcode.operands().iter().skip(opcode.num_defs()).map(move |info| {
        let is_own = info.kind == OperandType::Modifiers || info.role.is_some_and(|role| OWN.contains(&role));
        (info, if is_own { None } else { args.next() })
    })
}

pub fn implicit(register: PhysReg, flags: RegFlags) -> Operand {
    Operand::Reg(RegOperand::new(register, flags | RegFlags::IMPLICIT))
}

/// `order` ends with the node that needs all the others.
pub fn emit(dag: &Dag, order: &[Id], code: &mut FunctionInfo) -> Vec<Emitted> {
    let Some(&current) = order.last() else { return Vec::new() };
    let (count, uses) = (dag.nodes.len(), dag.live(current).1);
    let (banks, destinations, results) = (vec![Bank::Either; count], vec![None; count], vec![[None; 2]; count]);
    let mut emitter = Emitter { dag, code, out: Vec::new(), uses, banks, destinations, results, current };
    // llc 20 first visits each `REG_SEQUENCE` whose operands are all registers or constants.
    let is_given = |arg: &Id| matches!(dag[*arg].op, Op::CopyFromReg(_) | Op::Const(_));
    let early = order.iter().filter(|&&id| dag[id].op == Op::Join && dag[id].args.iter().all(is_given));
    early.chain(order).for_each(|&id| emitter.note_uses(id));
    order.iter().for_each(|&id| emitter.node(id));
    emitter.out
}

impl Emitter<'_, '_> {
    /// Notes the banks and the registers that a node needs its operands in.
    fn note_uses(&mut self, id: Id) {
        let node = &self.dag[id];
        let mut prefer = |arg: &Id, bank: Bank| {
            if self.banks[arg.0] == Bank::Either {
                self.banks[arg.0] = bank;
            }
        };
        match node.op {
            Op::CopyToReg(register) => {
                let is_scalar = self.code.is_scalar(register);
                prefer(&node.args[0], if is_scalar { Bank::Scalar } else { Bank::Vector });
                if !self.code.booleans.contains_key(&register) {
                    self.destinations[node.args[0].0].get_or_insert(register);
                }
            }
            Op::Join => node.args.iter().for_each(|arg| prefer(arg, Bank::Scalar)),
            Op::Machine(opcode, _) => {
                let placed = node.detail.as_ref().map_or(0, |detail| detail.inputs.len());
                let (own, placed) = node.args.split_at(node.args.len() - placed);
                placed.iter().for_each(|arg| prefer(arg, Bank::Vector));
                for (info, arg) in slots(opcode).filter_map(|(info, index)| Some((info, own.get(index?)?))) {
                    match info.class(self.dag.machine.subtarget) {
                        Some(class) if class.is_sgpr() => prefer(arg, Bank::Scalar),
                        Some(_) if info.kind == OperandType::Register => prefer(arg, Bank::Vector),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn push(&mut self, mut inst: Inst, purpose: Purpose) {
        let node = &self.dag[self.current];
        if let Some(mmra) = node.detail.as_ref().and_then(|detail| detail.mmra.clone()) {
            inst.rare_mut().mmra = Some(mmra);
        }
        let inst_defs = inst.opcode.implicit_defs();
        let is_side_effect =
            |it: &&mut RegOperand| it.is_def() && it.reg.phys().is_some_and(|it| inst_defs.contains(&it));
        inst.regs_mut().filter(is_side_effect).for_each(|it| it.flags |= RegFlags::DEAD);
        self.out.push(Emitted { inst, origin: node.origin, purpose });
    }

    /// A new register, defined by `opcode` from one operand or none.
    fn define(&mut self, class: RegClass, opcode: Opcode, source: Option<Operand>, purpose: Purpose) -> VirtReg {
        let register = self.code.register(class);
        self.push(Inst::new(opcode, [Operand::def(register)].into_iter().chain(source)), purpose);
        register
    }

    /// The register for the current node's result: the one that other blocks read, if its class is the same.
    fn result(&mut self, class: RegClass) -> Operand {
        let shared = self.destinations[self.current.0].filter(|&it| self.code.function[it].class == Some(class));
        let register = shared.unwrap_or_else(|| self.code.register(class));
        self.results[self.current.0][0] = Some(register);
        Operand::def(register)
    }

    fn register(&self, id: Id) -> VirtReg {
        self.results[id.0][0].expect("operands are written before their users")
    }

    fn read(&self, id: Id, register: VirtReg) -> Operand {
        let dies = self.uses[id.0] == 1 && !matches!(self.dag[id].op, Op::CopyFromReg(_));
        Operand::Reg(RegOperand::new(register, if dies { RegFlags::KILLED } else { RegFlags::empty() }))
    }

    fn node(&mut self, id: Id) {
        self.current = id;
        let (node, machine) = (&self.dag[id], self.dag.machine);
        match node.op {
            Op::CopyFromReg(register) => self.results[id.0][0] = Some(register),
            Op::Carry => self.results[id.0][0] = self.results[node.args[0].0][1],
            Op::CopyToReg(register) => {
                let source = self.register(node.args[0]);
                if self.code.booleans.get(&register) == Some(&false) {
                    self.code.aliases.insert(register, source);
                } else if let Some(value) = self.dag.value(node.args[0])
                    && !self.code.is_scalar(source)
                    && self.code.is_scalar(register)
                {
                    let value = signed(value, node.width.bits());
                    let opcode = machine.move_constant(node.width, false, value);
                    self.push(Inst::new(opcode, [Operand::def(register), Operand::Imm(value)]), Purpose::Constant);
                } else if source != register {
                    self.push(Inst::new(op::COPY, [Operand::def(register), Operand::read(source)]), Purpose::Export);
                }
            }
            Op::Const(_) | Op::Undef => {
                let is_vector = self.banks[id.0] == Bank::Vector && node.width != Width::Lanes;
                let result =
                    self.result(if is_vector { machine.class(node.width) } else { machine.scalar(node.width) });
                let value = self.dag.value(id).map(|value| signed(value, node.width.bits()));
                let opcode =
                    value.map_or(op::IMPLICIT_DEF, |value| machine.move_constant(node.width, is_vector, value));
                self.push(Inst::new(opcode, [result].into_iter().chain(value.map(Operand::Imm))), Purpose::Constant);
            }
            Op::ExtractSubreg(word) => {
                let mut whole = RegOperand::new(self.register(node.args[0]), RegFlags::empty());
                whole.sub = SubReg::at(32 * word, node.width.bits());
                let is_scalar = self.code.is_scalar(self.register(node.args[0]));
                let result =
                    self.result(if is_scalar { machine.scalar(node.width) } else { machine.class(node.width) });
                self.push(Inst::new(op::COPY, [result, Operand::Reg(whole)]), Purpose::Split);
            }
            Op::Join => self.join(),
            Op::Machine(opcode, class) => self.machine(opcode, class),
            _ => {}
        }
    }

    fn join(&mut self) {
        let (node, machine) = (&self.dag[self.current], self.dag.machine);
        let mut operands = Vec::new();
        let scalars: Vec<Id> = node.args.iter().copied().filter(|&it| self.code.is_scalar(self.register(it))).collect();
        for &arg in node.args.iter().filter(|arg| !scalars.contains(arg)) {
            let value = self.dag.value(arg).map(|value| Operand::Imm(signed(value, 32)));
            let opcode = if value.is_some() { op::S_MOV_B32 } else { op::IMPLICIT_DEF };
            self.define(super::class_named(llc20::SEQUENCE_LEFTOVER), opcode, value, Purpose::Leftover);
        }
        for (&arg, word) in node.args.iter().zip(0..) {
            let (register, class) = (self.register(arg), machine.class(Width::Word));
            let is_scalar = scalars.contains(&arg);
            let moved = match self.dag.value(arg).map(|value| Operand::Imm(signed(value, 32))) {
                Some(value) if self.uses[arg.0] == 1 || !is_scalar => {
                    Some(self.define(class, op::V_MOV_B32_e32, Some(value), Purpose::Constant))
                }
                _ if !is_scalar => None,
                _ => {
                    let copy = self.code.register(class);
                    let operands =
                        [Operand::def(copy), Operand::read(register), implicit(PhysReg::EXEC, RegFlags::empty())];
                    self.push(Inst::new(op::COPY, operands), Purpose::ToVector);
                    Some(copy)
                }
            };
            let sub = SubReg::at(32 * word, 32).map_or(0, |sub| sub.id().into());
            let killed = |moved| Operand::Reg(RegOperand::new(moved, RegFlags::KILLED));
            operands.extend([moved.map_or(Operand::read(register), killed), Operand::Imm(sub)]);
        }
        let result = self.code.register(machine.class(node.width));
        self.results[self.current.0][0] = Some(result);
        self.push(Inst::new(op::REG_SEQUENCE, [Operand::def(result)].into_iter().chain(operands)), Purpose::Join);
    }

    /// An operand that fits its slot. `bus` is how many more scalar sources the instruction may have.
    fn operand(&mut self, arg: Id, info: Option<&OperandInfo>, bus: &mut usize) -> Operand {
        let (node, machine) = (&self.dag[arg], self.dag.machine);
        if let Op::Fixed(operand) = &node.op {
            return operand.clone();
        }
        let mut register = self.register(arg);
        let (is_scalar, source) = (self.code.is_scalar(register), Some(Operand::read(register)));
        match info.and_then(|info| Some((info.kind, info.class(machine.subtarget)?))) {
            wanted if node.width == Width::Lanes => {
                if self.code.booleans.contains_key(&register) {
                    register = self.define(machine.class(Width::Lanes), op::COPY, source, Purpose::LaneMask);
                }
                if let Some((_, class)) = wanted.filter(|(_, class)| !class.contains(machine.subtarget.exec())) {
                    self.code.function[register].class = Some(class);
                }
            }
            Some((_, class)) if class.is_sgpr() => {}
            Some((OperandType::Register, _)) if is_scalar || node.op == Op::Join => {
                let purpose = if is_scalar { Purpose::ToVector } else { Purpose::Leftover };
                register = self.define(machine.class(node.width), op::COPY, source, purpose);
            }
            Some(_) if is_scalar && *bus == 0 => {
                let source = Some(self.read(arg, register));
                return Operand::read(self.define(machine.class(node.width), op::COPY, source, Purpose::ToVector));
            }
            Some(_) if is_scalar => *bus -= 1,
            _ => {}
        }
        self.read(arg, register)
    }

    fn machine(&mut self, opcode: Opcode, class: Option<RegClass>) {
        let (node, machine, plain) = (&self.dag[self.current], self.dag.machine, Detail::default());
        let detail = node.detail.as_deref().unwrap_or(&plain);
        let (args, placed) = node.args.split_at(node.args.len() - detail.inputs.len());
        for (&arg, &register) in placed.iter().zip(&detail.inputs) {
            self.push(Inst::new(op::COPY, [Operand::def(register), Operand::read(self.register(arg))]), Purpose::Pass);
        }
        let mut operands: Vec<_> = class.map(|class| self.result(class)).into_iter().collect();
        if opcode == op::SI_CALL {
            operands.extend(PhysReg::named("sgpr30_sgpr31").map(Operand::def));
        } else if opcode.num_defs() == 2
            && let Some(carry) = opcode.operands().get(1)
        {
            let carry = self.code.register(carry.class(machine.subtarget).unwrap_or(machine.class(Width::Lanes)));
            self.results[self.current.0][1] = Some(carry);
            operands.push(Operand::def(carry));
        }
        let masks = args.iter().filter(|&&arg| self.dag[arg].width == Width::Lanes).count();
        let (mut bus, mut rest) = (machine.constant_bus(opcode).saturating_sub(masks), args);
        for (info, index) in slots(opcode) {
            let returns = class.is_some() && opcode.has(Prop::MAY_STORE);
            operands.push(match (index, info.role) {
                (Some(index), _) => {
                    rest = &args[index + 1..];
                    self.operand(args[index], Some(info), &mut bus)
                }
                (_, Some(Role::Offset)) => Operand::Imm(detail.offset),
                // On an atomic, this bit asks for the old value.
                (_, Some(Role::Cpol)) if returns => Operand::Imm(cpol::GLC),
                _ => Operand::Imm(0),
            });
        }
        operands.extend(rest.iter().map(|&arg| self.operand(arg, None, &mut bus)).collect::<Vec<_>>());
        let mut inst = Inst::new(opcode, operands);
        let inputs = detail.inputs.iter().filter(|&&register| !inst.uses_phys(register));
        let inputs: Vec<_> = inputs.map(|&register| implicit(register, RegFlags::empty())).collect();
        inst.operands.extend(inputs);
        inst.operands.extend(detail.outputs.iter().map(|&(register, _)| implicit(register, RegFlags::DEF)));
        (inst.flags, inst.memory) = (node.flags, detail.memory.as_slice().into());
        if inst.uses_phys(PhysReg::M0) {
            self.code.reads_m0 = true;
            if self.code.has_calls {
                self.push(super::whole_lds(), Purpose::LdsLimit);
            }
        }
        self.push(super::calls::with_stack_pointer(inst), Purpose::Operation);
        if opcode == op::SI_CALL {
            let end = Inst::new(op::ADJCALLSTACKDOWN, [Operand::Imm(0), Operand::Imm(0)]);
            self.push(super::calls::with_stack_pointer(end), Purpose::Pass);
        }
        for &(register, result) in &detail.outputs {
            self.push(Inst::new(op::COPY, [Operand::def(result), Operand::read(register)]), Purpose::Receive);
        }
    }
}
