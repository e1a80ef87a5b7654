//! Selects machine instructions, one block at a time, as `SelectionDAGISel` does.
//!
//! A value that crosses blocks gets its register first (`FunctionLoweringInfo`). Each block then becomes a DAG
//! ([`lower`], combined as it is built), whose nodes are matched to instructions ([`patterns`]), put in order
//! ([`schedule`]) and written ([`emit`]). The [`phis`] come last. Every computed integer is in VGPRs, and every boolean
//! is a mask of lanes.

mod calls;
mod dag;
mod divide;
mod emit;
mod fields;
mod fold;
mod lower;
mod memory;
mod patterns;
mod phis;
mod schedule;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{error, graph, llc20};
use crate::analysis::Cfg;
use crate::ir::{self, BlockId, Diagnostic, Inst, LiveIn, Metadata, Operand, Position, Successor, VirtInfo, VirtReg};
use crate::llvm_ir::{Function, Intrinsic, Op, Predicate, Type, Value, ValueId};
use crate::syntax::llvm_ir::{Numbering, Printer, Slots};
use crate::target::inline::INLINE_INTEGERS;
use crate::target::{Feature, Generation, LaneMask, Opcode, PhysReg, RegClass, Subtarget, op};
use dag::{Dag, Width};
pub use fields::fields;

/// What a machine instruction does for the IR instruction that it was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Operation,
    Constant,
    /// Takes an argument or a result out of the register that it came in.
    Receive,
    /// Part of the calling convention on the way out.
    Pass,
    /// Hands a value to other blocks.
    Export,
    Split,
    Join,
    /// Moves a scalar to where only a VGPR will do.
    ToVector,
    LaneMask,
    /// Lets LDS instructions reach all of LDS.
    LdsLimit,
    /// Does nothing; llc has it, and removes it later.
    Leftover,
}

pub struct Selection {
    pub function: ir::Function,
    /// By the id of each machine instruction.
    pub origins: Vec<(Option<ValueId>, Purpose)>,
}

struct Emitted {
    inst: Inst,
    origin: Option<ValueId>,
    purpose: Purpose,
}

fn class_named(name: &str) -> RegClass {
    RegClass::named(name).expect("the table has the common classes")
}

fn register_named(name: &str) -> PhysReg {
    PhysReg::named(name).expect("the table has the calling convention's registers")
}

/// Before gfx9, `$m0` bounds the addresses of LDS instructions.
fn whole_lds() -> Inst {
    Inst::new(op::S_MOV_B32, [Operand::def(PhysReg::M0), Operand::Imm(-1)])
}

/// Whether scratch memory has instructions of its own, and so needs no buffer descriptor.
fn has_flat_scratch(subtarget: &Subtarget) -> bool {
    let has = |feature| subtarget.has(feature);
    has(Feature::ArchitectedFlatScratch) || has(Feature::EnableFlatScratch) && has(Feature::FlatScratchInsts)
}

/// The intrinsic that decides a block's branch, if that is divergent.
fn control(function: &Function, block: BlockId) -> Option<(ValueId, Intrinsic)> {
    let mut id = function[function.terminator(block)].operands.first()?.id()?;
    if function[id].op == Op::Extract(0) {
        id = function[id].operands[0].id()?;
    }
    match function[id].op {
        Op::Intrinsic(it @ (Intrinsic::If | Intrinsic::Else | Intrinsic::Loop)) => Some((id, it)),
        _ => None,
    }
}

/// What selection asks of the GPU.
struct Machine<'a> {
    subtarget: &'a Subtarget,
    /// The first name that was built for an opcode and is none. Selection then fails.
    bad_opcode: OnceCell<String>,
}

impl Machine<'_> {
    fn opcode(&self, name: &str) -> Opcode {
        Opcode::named(name).unwrap_or_else(|| {
            self.bad_opcode.get_or_init(|| name.to_owned());
            Opcode::UNKNOWN
        })
    }

    fn width(&self, ty: Type) -> Width {
        let has_halves = matches!(self.subtarget.generation(), Generation::Gfx8 | Generation::Gfx9);
        match (ty, ty.bits()) {
            (Type::Mask(_), _) | (_, 1) => Width::Lanes,
            (_, 2..=16) if has_halves => Width::Half,
            (_, ..=32) => Width::Word,
            _ => Width::Double,
        }
    }

    /// The class of a computed value.
    fn class(&self, width: Width) -> RegClass {
        class_named(match (width, self.subtarget.has(Feature::Gfx90aInsts)) {
            (Width::Lanes, _) => return self.scalar(width),
            (Width::Half | Width::Word, _) => "vgpr_32",
            (Width::Double, false) => "vreg_64",
            (Width::Double, true) => "vreg_64_align2",
            (Width::Quad, false) => "vreg_128",
            (Width::Quad, true) => "vreg_128_align2",
        })
    }

    fn scalar(&self, width: Width) -> RegClass {
        let bits = if width == Width::Lanes { self.subtarget.wave_size() } else { width.bits() };
        class_named(if bits > 32 { "sreg_64" } else { "sreg_32" })
    }

    /// The scalar operation on a whole mask of lanes.
    fn lane_opcode(&self, name: &str) -> Opcode {
        self.opcode(&format!("S_{name}_B{}", self.subtarget.wave_size()))
    }

    fn move_constant(&self, width: Width, is_vector: bool, value: i64) -> Opcode {
        match (width, is_vector) {
            (Width::Lanes, _) => self.lane_opcode("MOV"),
            (Width::Double, true) => op::V_MOV_B64_PSEUDO,
            (Width::Double, false) if INLINE_INTEGERS.contains(&value) => op::S_MOV_B64,
            (Width::Double, false) => op::S_MOV_B64_IMM_PSEUDO,
            (_, true) => op::V_MOV_B32_e32,
            (_, false) => op::S_MOV_B32,
        }
    }

    /// How many scalar sources a vector instruction may have.
    fn constant_bus(&self, opcode: Opcode) -> usize {
        let wide_shifts =
            [op::V_LSHLREV_B64_e64, op::V_LSHLREV_B64_pseudo_e64, op::V_LSHRREV_B64_e64, op::V_ASHRREV_I64_e64];
        if self.subtarget.generation() < Generation::Gfx10 || wide_shifts.contains(&opcode) { 1 } else { 2 }
    }
}

/// The machine function so far, and where the values are that its blocks share.
#[derive(Default)]
struct FunctionInfo {
    function: ir::Function,
    /// By IR block: its place in the layout.
    numbers: Vec<BlockId>,
    /// By value: a register for each of its fields if it is a phi, or if a phi or another block reads it.
    shared: Vec<Vec<VirtReg>>,
    /// The same for the constants that phis take from each block.
    constants: FxHashMap<(BlockId, Value), Vec<VirtReg>>,
    /// The shared booleans, and whether anything but a phi reads each. If not, it is never written: `aliases` has it.
    booleans: FxHashMap<VirtReg, bool>,
    aliases: FxHashMap<VirtReg, VirtReg>,
    /// The bits of each shared register that are known to be clear.
    zeros: FxHashMap<VirtReg, u64>,
    /// By value: whether it is narrow, and shared with copies of its sign above it.
    is_sign_extended: Vec<bool>,
    has_calls: bool,
    reads_m0: bool,
}

impl FunctionInfo {
    fn register(&mut self, class: RegClass) -> VirtReg {
        self.function.add_virt(VirtInfo { class: Some(class), ..VirtInfo::default() })
    }

    fn is_scalar(&self, register: VirtReg) -> bool {
        self.function[register].class.is_some_and(RegClass::is_sgpr)
    }

    /// llc 20 numbers these registers first: those of instructions, in layout order, and then those of arguments.
    fn share_values(&mut self, function: &Function, machine: &Machine) {
        let (users, homes) = (function.users(), function.homes());
        for (home, id) in function.insts().chain(function.arguments.iter().map(|&id| (BlockId::ENTRY, id))) {
            let is_phi = |id: ValueId| function[id].op == Op::Phi;
            let far: Vec<_> =
                users[id.index()].iter().filter(|&&it| is_phi(id) || is_phi(it) || homes[it.index()] != home).collect();
            if !far.is_empty() {
                let registers = function[id].ty.parts().enumerate().map(|(field, ty)| {
                    let register = self.register(machine.class(machine.width(ty)));
                    let reads = |user: &&ValueId| !is_phi(**user) && function[**user].op != Op::Extract(1 - field);
                    if ty == Type::BOOL {
                        self.booleans.insert(register, far.iter().any(reads));
                    }
                    register
                });
                self.shared[id.index()] = registers.collect();
            }
            // As in `getPreferredExtendForValue`, signed comparisons vote against unsigned ones.
            let vote = |user: &ValueId| match function[*user].op {
                Op::Compare(predicate) if predicate.is_signed() => 1,
                Op::Compare(predicate) if !matches!(predicate, Predicate::Eq | Predicate::Ne) => -1,
                _ => 0,
            };
            let is_computed = !is_phi(id) && !matches!(function[id].op, Op::Argument(_));
            self.is_sign_extended[id.index()] = is_computed && users[id.index()].iter().map(vote).sum::<i32>() > 0;
            self.has_calls |= matches!(function[id].op, Op::Call(_));
        }
    }

    /// What the entry block starts with: the registers that the caller filled, as far as anything reads them.
    fn prologue(&mut self, blocks: &[Vec<Emitted>], function: &Function, arguments: &[VirtReg]) -> Vec<Emitted> {
        let mut is_read = vec![false; self.function.virts().len()];
        for used in blocks.iter().flatten().flat_map(|it| it.inst.uses()).filter_map(|it| it.reg.virt()) {
            is_read[used.index()] = true;
        }
        self.function.live_ins.retain(|(_, receiver)| receiver.is_some_and(|it| is_read[it.index()]));
        let owners =
            function.arguments.iter().flat_map(|&id| (0..function[id].ty.bits().div_ceil(32)).map(move |_| id));
        let owner = |receiver| Some(arguments.iter().zip(owners.clone()).find(|&(&it, _)| it == receiver)?.1);
        let copies = self.function.live_ins.iter().rev().filter_map(|&(register, receiver)| {
            let inst = Inst::new(op::COPY, [Operand::def(receiver?), Operand::read(register)]);
            Some(Emitted { inst, origin: owner(receiver?), purpose: Purpose::Receive })
        });
        let limit = Emitted { inst: whole_lds(), origin: None, purpose: Purpose::LdsLimit };
        (self.reads_m0 && !self.has_calls).then_some(limit).into_iter().chain(copies).collect()
    }

    fn add_block(&mut self, block: BlockId, printer: &Printer, cfg: &Cfg) {
        let function = printer.function;
        let targets = function.successors(block);
        let goes_round = |target: BlockId| cfg.rank(target) <= cfg.rank(block);
        let successors = targets.iter().map(|&target| {
            let probability = match targets {
                [_] => Successor::CERTAIN,
                _ if goes_round(target) => llc20::LOOP_PROBABILITY,
                _ if targets.iter().any(|&it| goes_round(it)) => Successor::CERTAIN - llc20::LOOP_PROBABILITY,
                _ => Successor::CERTAIN / 2,
            };
            Successor { block: self.numbers[target.index()], probability: Some(probability) }
        });
        let spelled = printer.slots.block(function, block);
        let name = function[block].name.clone().filter(|name| **name == spelled);
        let attributes = name.is_none().then(|| format!("%ir-block.{spelled}").into()).into_iter().collect();
        let live_ins = if block == BlockId::ENTRY { &self.function.live_ins[..] } else { &[] };
        let live_ins = live_ins.iter().map(|&(reg, _)| LiveIn { reg, lanes: LaneMask::MAX }).collect();
        let (successors, line) = (successors.collect(), function[block].line);
        self.function.add_block(ir::Block { name, attributes, successors, live_ins, line, edited_for: None });
    }
}

/// `function` has been through every [`Stage`](super::Stage), and `numbering` is of its module after that.
pub fn select(function: &Function, numbering: &Numbering, subtarget: &Subtarget) -> Result<Selection, Diagnostic> {
    let (machine, cfg) = (&Machine { subtarget, bad_opcode: OnceCell::new() }, graph::cfg(function));
    let printer = &Printer { function, slots: &Slots::of(function), numbering };
    let mut numbers = vec![BlockId::ENTRY; function.blocks.len()];
    function.layout.iter().zip(0..).for_each(|(block, place)| numbers[block.index()] = BlockId(place));
    let mut code = FunctionInfo {
        function: ir::Function::new(&*function.name, function.line),
        numbers,
        shared: vec![Vec::new(); function.values.len()],
        is_sign_extended: vec![false; function.values.len()],
        ..FunctionInfo::default()
    };
    code.share_values(function, machine);
    let [context, arguments] = calls::receive(function, machine, &mut code)?;

    let mut blocks: Vec<Vec<Emitted>> = function.blocks.iter().map(|_| Vec::new()).collect();
    for &block in cfg.reverse_post_order() {
        let (dag, values) = (Dag::new(machine), FxHashMap::default());
        let mut lowering = lower::Lowering { dag, code: &mut code, function, printer, context: &context, values };
        if block == BlockId::ENTRY {
            lowering.arguments(&arguments);
        }
        let (end, mut dag) = (lowering.block(block)?, lowering.dag);
        patterns::select(&mut dag, end);
        blocks[block.index()] = emit::emit(&dag, &schedule::order(&dag, end), &mut code);
    }
    phis::Phis { function, machine, cfg: &cfg, code: &mut code, blocks: &mut blocks }.write();
    if let Some(name) = machine.bad_opcode.get() {
        return Err(error(function.line, format!("cannot select this function: `{name}` is not an opcode")));
    }
    let prologue = code.prologue(&blocks, function, &arguments);
    blocks[0].splice(0..0, prologue);

    let count = blocks.iter().map(Vec::len).sum();
    let mut origins = Vec::with_capacity(count);
    code.function.reserve(count);
    code.function.virts_mut().shrink_to_fit();
    for &block in &function.layout {
        code.add_block(block, printer, &cfg);
        for Emitted { mut inst, origin, purpose } in std::mem::take(&mut blocks[block.index()]) {
            inst.line = origin.map_or(function.line, |id| function[id].line);
            let location = origin.and_then(|id| function[id].attached("dbg"));
            inst.debug_location = location.map(|node| Metadata::Numbered(numbering.node(node)));
            code.function.add_inst(Position::End(code.numbers[block.index()]), inst);
            origins.push((origin, purpose));
        }
    }
    code.function.properties.set("tracksRegLiveness", "true");
    Ok(Selection { function: code.function, origins })
}
