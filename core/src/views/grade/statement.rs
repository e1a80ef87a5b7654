//! A function's instructions, in one spelling each.

use super::alu;
use super::pattern::{Pattern, words};
use crate::explain::{block_name, inst_text, register_name};
use crate::ir::{BlockId, Function, Inst, InstId, MemSize, Operand, RegFlags, RegOperand};
use crate::syntax::asm;
use crate::syntax::mir::Printer;
use crate::target::{Prop, Subtarget, op};
use crate::versions::machine::Machine;

pub struct Listing<'a> {
    pub function: &'a Function,
    pub statements: Vec<Statement>,
}

pub struct Statement {
    pub id: InstId,
    /// Equal for instructions that do the same.
    pub key: String,
    /// What a [`Pattern`] is matched against.
    pub words: Vec<String>,
    pub is_wait: bool,
    /// How many terminators and targets of branches come before it.
    pub region: u32,
}

impl<'a> Listing<'a> {
    /// Of one version of the run, with these names for the virtual registers of its input.
    pub fn new(machine: &'a Machine, version: usize, names: &[String]) -> Self {
        let (function, subtarget) = (machine.run.before(version), &machine.run.target.subtarget);
        let mut renamed = function.clone();
        renamed.virts_mut().iter_mut().zip(names).for_each(|(info, name)| info.name = Some(name.as_str().into()));
        let speller = Speller::new(&renamed, subtarget);
        let starts = first_regions(function);
        let mut statements = Vec::new();
        for block in function.blocks() {
            let mut region = starts[block.index()];
            for id in function.insts(block) {
                let (inst, wait) = (&function[id], function[id].guaranteed_wait(subtarget));
                let counts = wait.map(|wait| wait.spelling(subtarget)).unwrap_or_default();
                let spelled = || speller.spell(inst, &|target| starts[target.index()].to_string());
                statements.push(Statement {
                    id,
                    key: alu::key(inst, subtarget, &|operand| speller.register(operand)).unwrap_or_else(spelled),
                    words: [words(&speller.spell(inst, &|target| label(function, target))), words(&counts)].concat(),
                    is_wait: wait.is_some(),
                    region,
                });
                region += u32::from(inst.has(Prop::TERMINATOR));
            }
        }
        Self { function, statements }
    }

    /// Whether it has such instructions, in this order.
    pub fn has(&self, patterns: &[Pattern]) -> bool {
        let mut rest = self.statements.iter();
        patterns.iter().all(|pattern| rest.any(|statement| pattern.matches(statement)))
    }
}

/// An `S_NOP` with registers stands for a use of them.
pub fn is_nop(inst: &Inst) -> bool {
    inst.opcode == op::S_NOP && inst.regs().next().is_none()
}

fn label(function: &Function, block: BlockId) -> String {
    let name = block_name(function, block);
    if function.assembly.is_some() { name } else { format!("%{name}") }
}

/// The region that each block starts in. A label that nothing jumps to starts none.
fn first_regions(function: &Function) -> Vec<u32> {
    let operands = function.all_insts().flat_map(|id| &function[id].operands);
    let targets: Vec<BlockId> = operands.filter_map(Operand::block).collect();
    let mut region = 0;
    let start = |block: BlockId| {
        let first = region + u32::from(targets.contains(&block));
        region = first + function.insts(block).filter(|&id| function[id].has(Prop::TERMINATOR)).count() as u32;
        first
    };
    function.blocks().map(start).collect()
}

pub struct Speller<'a> {
    /// `None` for assembly.
    printer: Option<Printer<'a>>,
    subtarget: &'a Subtarget,
}

impl<'a> Speller<'a> {
    pub fn new(function: &'a Function, subtarget: &'a Subtarget) -> Self {
        Self { printer: function.assembly.is_none().then(|| Printer::new(function, subtarget)), subtarget }
    }

    fn register(&self, operand: &RegOperand) -> String {
        match &self.printer {
            Some(printer) => register_name(printer, operand.reg, operand.sub),
            None => operand.reg.phys().map(asm::spell_register).unwrap_or_default(),
        }
    }

    /// As llvm-mc or llc prints it, without what does not bear on what it does. Tags are left out too: like a wait, a
    /// tag is judged by the result.
    pub fn spell(&self, inst: &Inst, label: &dyn Fn(BlockId) -> String) -> String {
        let Some(printer) = &self.printer else {
            let printed = asm::instruction::print_inst(inst, self.subtarget, label);
            return printed.unwrap_or_else(|| asm::spell(inst, self.subtarget).into_owned());
        };
        let mut inst = Inst { debug_location: None, ..inst.clone() };
        inst.rare_mut().mmra = None;
        let hints = RegFlags::DEAD | RegFlags::KILLED | RegFlags::RENAMABLE | RegFlags::DEBUG_USE;
        inst.regs_mut().for_each(|operand| operand.flags -= hints);
        for operand in &mut inst.operands {
            if let Operand::Block(target) = operand {
                *operand = Operand::Other(label(*target).into());
            }
        }
        let implicit = |operand: &Operand| operand.reg().filter(|it| it.is_implicit()).map(|it| (it.is_use(), it.reg));
        inst.operands.sort_by_cached_key(implicit);
        for memory in &mut inst.memory {
            (memory.base_align, memory.offset, memory.pointer) = (memory.align(), 0, None);
            memory.size = memory.bytes().map_or(MemSize::Unknown, MemSize::Bytes);
            memory.metadata.clear();
        }
        inst_text(printer, &inst)
    }
}
