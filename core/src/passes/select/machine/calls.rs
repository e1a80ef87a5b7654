//! The calling convention: arguments and results in VGPRs from `$vgpr0` on, beside what every callee is handed.

use super::dag::{Id, Op, Width};
use super::emit::implicit;
use super::lower::Lowering;
use super::{FunctionInfo, Machine, class_named, has_flat_scratch, register_named};
use crate::ir::{AddressSpace, Diagnostic, Inst, MemFlags, MemOperand, MemSize, Operand, Pointer, RegFlags, VirtReg};
use crate::llvm_ir::{self, Call, Cast, Function, Instruction, Value, outside_subset};
use crate::passes::select::error;
use crate::syntax::llvm_ir::Printer;
use crate::target::{Feature, Generation, PhysReg, RegClass, op};

/// What a function hands on to its callees: the dispatch, the queue, the kernel's hidden arguments, the dispatch's
/// number, the workgroup's three numbers, the kernel's number, and the work-item's numbers.
const CONTEXT: [&str; 9] =
    ["sgpr4_sgpr5", "sgpr6_sgpr7", "sgpr8_sgpr9", "sgpr10_sgpr11", "sgpr12", "sgpr13", "sgpr14", "sgpr15", "vgpr31"];
const HIDDEN_ARGUMENTS: usize = 2;

/// Further arguments go on the stack.
const ARGUMENT_REGISTERS: usize = 31;

pub fn scratch_descriptor() -> PhysReg {
    register_named("sgpr0_sgpr1_sgpr2_sgpr3")
}

fn vgprs() -> impl Iterator<Item = PhysReg> {
    (0..).map_while(PhysReg::vgpr)
}

fn check_count(registers: usize, line: u32) -> Result<(), Diagnostic> {
    let construct = format!("passing values on the stack (those beyond {ARGUMENT_REGISTERS} registers)");
    if registers > ARGUMENT_REGISTERS { Err(error(line, outside_subset(&construct))) } else { Ok(()) }
}

/// The instructions round a call name the stack pointer, although their opcodes do not.
pub fn with_stack_pointer(mut inst: Inst) -> Inst {
    if matches!(inst.opcode, op::ADJCALLSTACKUP | op::ADJCALLSTACKDOWN) {
        inst.operands.extend([RegFlags::DEF, RegFlags::empty()].map(|flags| implicit(register_named("sgpr32"), flags)));
    }
    inst
}

/// Gives a virtual register to each register that the caller fills. Returns those of [`CONTEXT`] and of the arguments.
pub fn receive(
    function: &Function,
    machine: &Machine,
    code: &mut FunctionInfo,
) -> Result<[Vec<VirtReg>; 2], Diagnostic> {
    let count = function.arguments.iter().map(|&id| function[id].ty.bits().div_ceil(32) as usize).sum();
    check_count(count, function.line)?;
    let (scalars, last) = CONTEXT.split_at(CONTEXT.len() - 1);
    let all = scalars.iter().copied().map(register_named).chain(vgprs().take(count)).chain([register_named(last[0])]);
    let receivers = all.map(|register| {
        let scalar = || class_named(&format!("sgpr_{}", register.bits()));
        let receiver = code.register(if register.is_vector() { machine.class(Width::Word) } else { scalar() });
        code.function.live_ins.push((register, Some(receiver)));
        receiver
    });
    let mut context: Vec<_> = receivers.collect();
    let arguments = context.drain(scalars.len()..scalars.len() + count).collect();
    Ok([context, arguments])
}

impl Lowering<'_, '_> {
    pub fn hidden_arguments(&mut self) -> Id {
        self.dag.node(Op::CopyFromReg(self.context[HIDDEN_ARGUMENTS]), Width::Double, &[])
    }

    /// A scalar load of something that never changes.
    pub fn load_constant(&mut self, address: Id, width: Width, class: RegClass, from: Option<&str>) -> Id {
        let opcode = if width == Width::Word { op::S_LOAD_DWORD_IMM } else { op::S_LOAD_DWORDX2_IMM };
        let (load, bytes) =
            (self.dag.unique_node(Op::Machine(opcode, Some(class)), width, &[address]), u64::from(width.bits() / 8));
        self.dag[load].detail_mut().memory = Some(MemOperand {
            flags: MemFlags::LOAD | MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT,
            size: MemSize::Type { name: format!("s{}", width.bits()).into(), bytes },
            pointer: from.map(|name| Pointer::Pseudo(name.into())),
            base_align: bytes,
            address_space: AddressSpace::CONSTANT,
            ..MemOperand::default()
        });
        load
    }

    /// A value of this type, from the registers that it came in.
    pub fn unpack(&mut self, ty: llvm_ir::Type, registers: &mut impl Iterator<Item = VirtReg>) -> Id {
        let width = self.dag.machine.width(ty);
        let own = if width == Width::Half { width } else { Width::Word };
        let words =
            registers.take(ty.bits().div_ceil(32) as usize).map(|it| self.dag.node(Op::CopyFromReg(it), own, &[]));
        let words: Vec<_> = words.collect();
        if let [only] = words[..] {
            return self.dag.resize(only, width);
        }
        let whole = self.dag.node(Op::Join, width, &words);
        self.dag[whole].detail_mut().is_opaque = true;
        whole
    }

    /// The words in which a value is passed.
    fn pack(&mut self, value: Value, extension: Option<Cast>) -> Vec<Id> {
        let (mut id, bits) = (self.get(value), self.function.type_of(value).bits());
        let width = self.dag[id].width;
        if extension.is_some() || width == Width::Lanes {
            id = self.dag.extend(id, bits, extension == Some(Cast::SExt), width.max(Width::Word));
        } else if bits < width.bits() && self.dag[id].op == Op::Resize {
            // llc 20 fills the register from the value before it was cut.
            self.dag[id].detail_mut().order_of_user = Some(self.dag.order);
        }
        if width == Width::Double { self.dag.halves(id).to_vec() } else { vec![id] }
    }

    pub fn leave(&mut self, value: Option<Value>) {
        let words = value.map(|value| self.pack(value, self.function.extension)).unwrap_or_default();
        let node = self.dag.finish(Op::Machine(op::SI_RETURN, None), &words);
        self.dag[node].detail_mut().inputs = vgprs().take(words.len()).collect();
    }

    /// A call that `is_last` takes the place of the return.
    pub fn call(&mut self, inst: &Instruction, call: &Call, is_last: bool) -> Result<Option<Id>, Diagnostic> {
        let (machine, zero) = (self.dag.machine, self.dag.imm(0));
        let arguments = inst.operands.iter().zip(&call.arguments);
        let words: Vec<_> = arguments.flat_map(|(&value, attributes)| self.pack(value, attributes.extension)).collect();
        let results = match call.vector {
            Some((length, 16)) if machine.subtarget.generation() >= Generation::Gfx8 => length.div_ceil(2),
            Some((length, bits)) => length.saturating_mul(bits.div_ceil(32)),
            None => inst.ty.bits().div_ceil(32),
        };
        // Results have one register more.
        check_count(words.len().max((results as usize).saturating_sub(1)), inst.line)?;
        if !is_last {
            self.dag.effect(op::ADJCALLSTACKUP, &[zero, zero]);
        }
        self.dag.order += 1;
        let name = Printer::global(&call.callee);
        let address = self.address_of(&name, call.is_local, is_last);
        self.dag.order += 1;
        let mut inputs: Vec<_> = CONTEXT.map(register_named).to_vec();
        let mut values: Vec<_> =
            self.context.iter().map(|&it| self.dag.node(Op::CopyFromReg(it), Width::Quad, &[])).collect();
        if !has_flat_scratch(machine.subtarget) {
            let descriptor = self.dag.fixed(Operand::read(scratch_descriptor()));
            let copy = Op::Machine(op::COPY, Some(class_named("sgpr_128")));
            values.push(self.dag.unique_node(copy, Width::Quad, &[descriptor]));
            inputs.push(scratch_descriptor());
        }
        inputs.extend(vgprs().take(words.len()));
        let preserved =
            if machine.subtarget.has(Feature::Gfx90aInsts) { "csr_amdgpu_gfx90ainsts" } else { "csr_amdgpu" };
        let (name, preserved) =
            (self.dag.fixed(Operand::Global(name.into())), self.dag.fixed(Operand::RegMask(preserved.into())));
        self.dag.order += 1;
        let node = if is_last {
            let args = [&[address, name, zero, preserved], &values[..], &words].concat();
            self.dag.finish(Op::Machine(op::SI_TCRETURN, None), &args)
        } else {
            self.dag.effect(op::SI_CALL, &[&[address, name, preserved], &values[..], &words].concat())
        };
        let outputs = vgprs().take(if is_last { 0 } else { results as usize });
        let outputs: Vec<_> = outputs.map(|it| (it, self.code.register(machine.class(Width::Word)))).collect();
        let first_new = self.dag.nodes.len();
        let has_result = inst.ty != llvm_ir::Type::Void && !is_last;
        let result = has_result.then(|| self.unpack(inst.ty, &mut outputs.iter().map(|it| it.1)));
        for read in self.dag.nodes[first_new..].iter_mut().filter(|it| matches!(it.op, Op::CopyFromReg(_))) {
            read.chain.push(node);
        }
        let mmra = self.metadata(inst, "mmra");
        let detail = self.dag[node].detail_mut();
        (detail.inputs, detail.outputs, detail.mmra) = (inputs, outputs, mmra);
        Ok(result)
    }

    /// A function that may be in another code object is found through the global offset table.
    fn address_of(&mut self, name: &str, is_local: bool, is_for_jump: bool) -> Id {
        let kind = if is_local { "rel32" } else { "gotprel32" };
        let half = |half| Operand::Global(format!("target-flags(amdgpu-{kind}-{half}) {name}").into());
        let halves = ["lo", "hi"].map(|it| self.dag.fixed(half(it)));
        // The target of a jump must be in registers that the epilogue does not restore.
        let class = |usual| class_named(if is_for_jump { "ccr_sgpr_64" } else { usual });
        let own = if is_local { class("sreg_64") } else { class_named("sreg_64") };
        let place = self.dag.node(Op::Machine(op::SI_PC_ADD_REL_OFFSET, Some(own)), Width::Double, &halves);
        if is_local { place } else { self.load_constant(place, Width::Double, class("sreg_64_xexec"), Some("got")) }
    }
}
