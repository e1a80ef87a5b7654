//! Writes allocated MIR as assembly, as LLVM's `AMDGPUAsmPrinter` does: labels and instructions, but no metadata, and
//! no directive that the code can do without.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::expression::Symbols;
use super::inline::inline_text;
use super::instruction::{Parser, Tolerance, print_inst};
use super::preload::prologue;
use super::symbol_names::{symbol, with_symbols};
use crate::ir::{BlockId, Diagnostic, Function, Inst, Operand, Span};
use crate::llvm_ir::Facts;
use crate::target::{Prop, Subtarget, op};

/// A branch holds a signed 16-bit count of words.
const BRANCH_REACH: usize = 4 << 15;
/// In bytes. LLVM takes each line of inline asm to be this long.
const LONGEST_INSTRUCTION: usize = 20;

/// What an instruction of MIR comes to.
pub enum Emitted {
    Instruction(String),
    InlineAsm(String),
    Nothing,
    /// An earlier pass must expand it, or give it physical registers.
    Pseudo,
}

/// Writes the parts of one function.
pub struct Emitter<'a> {
    pub function: &'a Function,
    pub subtarget: &'a Subtarget,
    pub ir: &'a Facts,
}

/// The error is at the first instruction that is no machine instruction.
pub fn emit(
    function: &Function,
    subtarget: &Subtarget,
    ir: &Facts,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<String, Diagnostic> {
    let emitter = Emitter { function, subtarget, ir };
    let prologue = prologue(function, subtarget).map_err(|warning| diagnostics.push(warning)).unwrap_or_default();
    let targets: FxHashSet<BlockId> = branch_targets(function).chain(prologue.iter().filter_map(target_of)).collect();
    let print = |inst: &Inst, out: &mut String| {
        match emitter.inst(inst) {
            Emitted::Instruction(text) => out.extend(["\t", &text, "\n"]),
            Emitted::InlineAsm(text) => out.extend(["\t;;#ASMSTART\n\t", &text, "\n\t;;#ASMEND\n"]),
            Emitted::Nothing => {}
            Emitted::Pseudo => return Err(not_an_instruction(inst)),
        }
        Ok(())
    };

    let mut out = format!("{}:\n", symbol(&function.name, ir));
    if !prologue.is_empty() {
        _ = writeln!(out, "; %bb.{}:", function.block_count());
        prologue.iter().try_for_each(|inst| print(inst, &mut out))?;
        _ = writeln!(out, "\t.p2align\t8\n; %bb.{}:", function.block_count() + 1);
    }
    for block in function.blocks() {
        _ = writeln!(out, "{}", emitter.label(block, targets.contains(&block)));
        function.insts(block).try_for_each(|id| print(&function[id], &mut out))?;
    }
    diagnostics.extend(emitter.far_branches());
    Ok(out)
}

impl Emitter<'_> {
    pub fn inst(&self, inst: &Inst) -> Emitted {
        if let Some(text) = inline_text(inst) {
            Emitted::InlineAsm(text)
        } else if emits_nothing(inst) {
            Emitted::Nothing
        } else {
            let printed = print_inst(&with_symbols(inst, self.ir), self.subtarget, &|block| self.block_symbol(block));
            printed.map_or(Emitted::Pseudo, Emitted::Instruction)
        }
    }

    /// The line that starts a block. One that no branch names gets only a comment.
    pub fn label(&self, block: BlockId, is_target: bool) -> String {
        if is_target { self.block_symbol(block) + ":" } else { format!("; %bb.{}:", block.0) }
    }

    /// llc numbers the blocks anew before it prints them, by their places.
    fn block_symbol(&self, block: BlockId) -> String {
        format!(".LBB{}_{}", self.function.number, block.0)
    }

    /// A warning at each branch that llc would relax.
    pub fn far_branches(&self) -> Vec<Diagnostic> {
        // An exact size takes printing and parsing, which few functions are long enough to need.
        let at_most = |inst: &Inst| LONGEST_INSTRUCTION * inline_text(inst).map_or(1, |text| text.lines().count());
        if out_of_reach(self.function, &at_most).is_empty() {
            return Vec::new();
        }
        let (parser, symbols) = (Parser::new(self.subtarget, Tolerance::Listing), Symbols::default());
        let size = |inst: &Inst| match self.inst(inst) {
            Emitted::Instruction(text) => parser.parse(&text, &symbols).map_or(at_most(inst), |it| it.size.into()),
            Emitted::Nothing => 0,
            Emitted::InlineAsm(_) | Emitted::Pseudo => at_most(inst),
        };
        let message = "this branch may be out of reach; llc would make a long jump of it, which mirx does not";
        let lines = out_of_reach(self.function, &size).into_iter();
        lines.map(|line| Diagnostic::warning(Span::line(line), message)).collect()
    }
}

pub fn branch_targets(function: &Function) -> impl Iterator<Item = BlockId> {
    function.all_insts().filter_map(|id| target_of(&function[id]))
}

fn target_of(inst: &Inst) -> Option<BlockId> {
    inst.operands.iter().find_map(Operand::block)
}

fn emits_nothing(inst: &Inst) -> bool {
    inst.has(Prop::META) || matches!(inst.opcode, op::BUNDLE | op::SI_RETURN_TO_EPILOG | op::SI_MASKED_UNREACHABLE)
}

fn not_an_instruction(inst: &Inst) -> Diagnostic {
    let message = format!(
        "`{}` cannot be written as assembly: an earlier pass must expand it, or give it physical registers",
        inst.opcode.name()
    );
    Diagnostic::error(Span::line(inst.line), message)
}

/// The lines of the branches that cannot reach their targets.
fn out_of_reach(function: &Function, size: &dyn Fn(&Inst) -> usize) -> Vec<u32> {
    let (mut address, mut starts, mut branches) = (0, Vec::new(), Vec::new());
    for block in function.blocks() {
        starts.push(address);
        for inst in function.insts(block).map(|id| &function[id]) {
            branches.extend(target_of(inst).map(|target| (inst.line, address, target)));
            address += size(inst);
        }
    }
    branches.retain(|&(_, from, target)| usize::abs_diff(from, starts[target.index()]) >= BRANCH_REACH);
    branches.into_iter().map(|(line, ..)| line).collect()
}
