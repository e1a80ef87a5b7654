//! Makes a [`Sketch`] into a function that llc accepts: each register that is read is defined, and each block's
//! successors are those of its branches. Instructions keep their input lines; those added here have line 0.

use super::sketch::{Sketch, Switch};
use crate::ir::{Block, BlockId, Function, Inst, Operand, Position, Reg, RegFlags, RegOperand, Successor};
use crate::target::{PhysReg, Prop, op};
use crate::upgrade::prune::forget_ir;

const TRACKS_LIVENESS: &str = "tracksRegLiveness";

/// `None` if an instruction that is left names a block that is not.
pub fn build(sketch: &Sketch, original: &Function) -> Option<Function> {
    let blocks = sketch.blocks();
    let number = |block| blocks.binary_search(&sketch.resolve(block)).ok().map(|at| BlockId(at as u32));
    let successors: Vec<Vec<BlockId>> = blocks.iter().map(|&block| sketch.successors(block)).collect();

    let mut code = Vec::new();
    for (index, &block) in blocks.iter().enumerate() {
        let mut insts = instructions(sketch, original, block, blocks.get(index + 1).copied());
        for inst in &mut insts {
            if matches!(inst.opcode, op::PHI | op::G_PHI) {
                let is_edge = |from| number(from).is_some_and(|from| successors[from.index()].contains(&block));
                let pairs = inst.operands.split_off(inst.operands.len().min(1));
                let kept = pairs.chunks(2).filter(|pair| pair.last().and_then(Operand::block).is_some_and(is_edge));
                inst.operands.extend(kept.flatten().cloned());
            }
            for operand in &mut inst.operands {
                if let Operand::Block(target) = operand {
                    *target = number(*target)?;
                }
            }
        }
        code.push(insts);
    }
    define_virtual_registers(&mut code, original);

    let mut function = Function::new(&original.name, original.line);
    function.dialect = original.dialect;
    function.assembly = original.assembly;
    function.properties = original.properties.clone();
    function.live_ins = original.live_ins.clone();
    function.stack = original.stack.clone();
    function.virts_mut().extend_from_slice(original.virts());
    if sketch.has(Switch::ForgetLiveness) {
        function.properties.set(TRACKS_LIVENESS, "false");
    }
    let tracks_liveness = function.properties.is_true(TRACKS_LIVENESS);
    let mentioned = physical(code.iter().flatten().flat_map(Inst::regs).map(|operand| operand.reg));
    let written = physical(original.all_insts().flat_map(|id| original[id].defs()).map(|operand| operand.reg));
    for ((&block, successors), mut insts) in blocks.iter().zip(successors).zip(code) {
        let successors = successors.into_iter().filter_map(number).map(|block| Successor { block, probability: None });
        let mut header = Block { successors: successors.collect(), ..original[block].clone() };
        // llc checks that each predecessor leaves a live-in `$scc` defined, so it is defined anew where it is read.
        let is_kept = |reg| !sketch.has(Switch::ForgetLiveness) && mentioned.overlaps(reg) && reg != PhysReg::SCC;
        header.live_ins.retain(|live_in| is_kept(live_in.reg));
        if tracks_liveness {
            insts = define_physical_registers(insts, &header, &written);
        }
        let block = function.add_block(header);
        insts.into_iter().for_each(|inst| _ = function.add_inst(Position::End(block), inst));
    }
    if sketch.has(Switch::ForgetIr) {
        forget_ir(&mut function);
    }
    Some(function)
}

/// The block's instructions, given the block that is laid out after it.
fn instructions(sketch: &Sketch, original: &Function, block: BlockId, following: Option<BlockId>) -> Vec<Inst> {
    let part = sketch.part(block);
    let mut insts: Vec<Inst> = part.body.iter().chain(&part.branches).map(|&id| original[id].clone()).collect();
    match (part.next, part.jump) {
        (Some(next), jump)
            if Some(sketch.resolve(next)) == following && (jump.is_none() || sketch.has(Switch::FallThrough)) => {}
        (Some(_), Some(jump)) => insts.push(original[jump].clone()),
        (Some(next), None) => insts.push(Inst::new(op::S_BRANCH, [Operand::Block(next)])),
        (None, _) => insts.extend(part.exits.then(|| Inst::new(op::S_ENDPGM, [Operand::Imm(0)]))),
    }
    if sketch.has(Switch::ForgetIr) {
        insts.retain(|inst| !inst.is_debug());
    }
    if sketch.has(Switch::Unbundle) {
        for inst in &mut insts {
            inst.in_bundle = false;
            inst.regs_mut().for_each(|operand| operand.flags -= RegFlags::INTERNAL);
        }
    }
    if sketch.has(Switch::ForgetLiveness) {
        insts
            .iter_mut()
            .flat_map(Inst::regs_mut)
            .for_each(|operand| operand.flags -= RegFlags::KILLED | RegFlags::DEAD);
    }
    // A header goes with the last of its bundle.
    let mut has_members = insts.iter().skip(1).map(|inst| inst.in_bundle).collect::<Vec<_>>().into_iter();
    insts.retain(|inst| has_members.next().unwrap_or(false) || inst.opcode != op::BUNDLE);
    insts
}

/// Defines, at the function's entry, each virtual register that has lost a definition and is still read.
fn define_virtual_registers(code: &mut [Vec<Inst>], original: &Function) {
    let mut lost = vec![0; original.virts().len()];
    let before = original.all_insts().map(|id| (&original[id], 1));
    for (inst, change) in before.chain(code.iter().flatten().map(|inst| (inst, -1))) {
        inst.defs().filter_map(|def| def.reg.virt()).for_each(|reg| lost[reg.index()] += change);
    }
    let real = code.iter().flatten().filter(|inst| !inst.is_debug());
    let read = real.flat_map(Inst::regs).filter(|operand| operand.reads()).filter_map(|operand| operand.reg.virt());
    let mut undefined = vec![false; lost.len()];
    let define = |reg| Inst::new(op::IMPLICIT_DEF, [Operand::def(reg)]);
    let stubs: Vec<_> = read
        .filter(|reg| lost[reg.index()] > 0 && !std::mem::replace(&mut undefined[reg.index()], true))
        .map(define)
        .collect();
    for operand in code.iter_mut().flatten().flat_map(Inst::regs_mut) {
        if operand.reg.virt().is_some_and(|reg| undefined[reg.index()]) {
            operand.flags -= if operand.is_def() { RegFlags::DEAD | RegFlags::UNDEF } else { RegFlags::KILLED };
        }
    }
    if let Some(entry) = code.first_mut() {
        entry.splice(0..0, stubs);
    }
}

/// Defines a register just before an instruction that would read it while it is not live. One that the original
/// never writes is reserved, or a live-in, and needs nothing.
fn define_physical_registers(insts: Vec<Inst>, block: &Block, written: &Units) -> Vec<Inst> {
    let mut live = physical(block.live_ins.iter().map(|live_in| live_in.reg.into()));
    let mut out: Vec<Inst> = Vec::new();
    // Nothing may come between terminators, or into a bundle.
    let mut gap = 0;
    for inst in insts {
        if !inst.in_bundle && out.get(gap).is_none_or(|first| !first.has(Prop::TERMINATOR)) {
            gap = out.len();
        }
        for reg in inst.uses().filter(|operand| operand.reads() && !inst.is_debug()).filter_map(|used| used.reg.phys())
        {
            if !live.overlaps(reg)
                && written.overlaps(reg)
                && (reg.is_allocatable() && !reg.overlaps(PhysReg::EXEC) || reg == PhysReg::SCC)
            {
                out.insert(gap, Inst::new(op::IMPLICIT_DEF, [Operand::def(reg)]));
                gap += 1;
                live.insert(reg);
            }
        }
        if inst.operands.iter().any(|operand| matches!(operand, Operand::RegMask(_))) {
            live = Units::default();
        }
        let ends = |operand: &&RegOperand| operand.flags.intersects(RegFlags::KILLED | RegFlags::DEAD);
        if inst.opcode != op::BUNDLE {
            inst.regs().filter(ends).filter_map(|operand| operand.reg.phys()).for_each(|reg| live.remove(reg));
            inst.defs().filter(|def| !def.is_dead()).filter_map(|def| def.reg.phys()).for_each(|reg| live.insert(reg));
        }
        out.push(inst);
    }
    out
}

/// A set of physical registers, by their units.
#[derive(Default)]
struct Units(Vec<bool>);

impl Units {
    fn overlaps(&self, reg: PhysReg) -> bool {
        reg.units().any(|unit| self.0.get(usize::from(unit)) == Some(&true))
    }

    fn insert(&mut self, reg: PhysReg) {
        self.set(reg, true);
    }

    fn remove(&mut self, reg: PhysReg) {
        self.set(reg, false);
    }

    fn set(&mut self, reg: PhysReg, is_member: bool) {
        self.0.resize(self.0.len().max(reg.units().end.into()), false);
        reg.units().for_each(|unit| self.0[usize::from(unit)] = is_member);
    }
}

fn physical(regs: impl Iterator<Item = Reg>) -> Units {
    let mut units = Units::default();
    regs.filter_map(Reg::phys).for_each(|reg| units.insert(reg));
    units
}
