//! Writes allocated MIR as assembly, as LLVM's `AMDGPUAsmPrinter` does: labels and instructions, but no metadata, and
//! no directive that the code can do without.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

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

/// The error is at the first instruction that is no machine instruction.
pub fn emit(
    function: &Function,
    subtarget: &Subtarget,
    ir: &Facts,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<String, Diagnostic> {
    // llc numbers the blocks anew before it prints them, by their places.
    let label = |block: BlockId| format!(".LBB{}_{}", function.number, block.0);
    let prologue = prologue(function, subtarget).map_err(|warning| diagnostics.push(warning)).unwrap_or_default();
    let insts = function.all_insts().map(|id| &function[id]);
    let targets: FxHashSet<BlockId> = insts.chain(&prologue).filter_map(target_of).collect();
    let print = |inst: &Inst, out: &mut String| {
        let printed = print_inst(&with_symbols(inst, ir), subtarget, &label).ok_or_else(|| not_an_instruction(inst))?;
        out.extend(["\t", &printed, "\n"]);
        Ok(())
    };

    let mut out = format!("{}:\n", symbol(&function.name, ir));
    if !prologue.is_empty() {
        _ = writeln!(out, "; %bb.{}:", function.block_count());
        prologue.iter().try_for_each(|inst| print(inst, &mut out))?;
        _ = writeln!(out, "\t.p2align\t8\n; %bb.{}:", function.block_count() + 1);
    }
    let (mut starts, mut branches) = (FxHashMap::default(), Vec::new());
    for block in function.blocks() {
        starts.insert(block, out.len());
        _ = if targets.contains(&block) {
            writeln!(out, "{}:", label(block))
        } else {
            writeln!(out, "; %bb.{}:", block.0)
        };
        for inst in function.insts(block).map(|id| &function[id]) {
            branches.extend(target_of(inst).map(|target| (inst.line, out.len(), target)));
            if let Some(text) = inline_text(inst) {
                _ = writeln!(out, "\t;;#ASMSTART\n\t{text}\n\t;;#ASMEND");
            } else if !emits_nothing(inst) {
                print(inst, &mut out)?;
            }
        }
    }
    if memchr::memchr_iter(b'\n', out.as_bytes()).count() * LONGEST_INSTRUCTION >= BRANCH_REACH {
        let addresses = addresses(&out, subtarget);
        let is_far = |&&(_, from, target): &&(u32, usize, BlockId)| {
            addresses[&from].abs_diff(addresses[&starts[&target]]) >= BRANCH_REACH
        };
        let message = "this branch may be out of reach; llc would make a long jump of it, which mirx does not";
        diagnostics
            .extend(branches.iter().filter(is_far).map(|&(line, ..)| Diagnostic::warning(Span::line(line), message)));
    }
    Ok(out)
}

fn target_of(inst: &Inst) -> Option<BlockId> {
    inst.operands.iter().find_map(|operand| if let Operand::Block(block) = operand { Some(*block) } else { None })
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

/// For the offset of each line in `text`, the bytes of code before it.
fn addresses(text: &str, subtarget: &Subtarget) -> FxHashMap<usize, usize> {
    let (parser, symbols) = (Parser::new(subtarget, Tolerance::Listing), Symbols::default());
    let mut addresses = FxHashMap::default();
    let (mut offset, mut address) = (0, 0);
    for line in text.split_inclusive('\n') {
        addresses.insert(offset, address);
        offset += line.len();
        if let Some(code) = line.strip_prefix('\t').map(str::trim_ascii).filter(|code| !code.starts_with(';')) {
            address += parser.parse(code, &symbols).map_or(LONGEST_INSTRUCTION, |parsed| parsed.size.into());
        }
    }
    addresses
}
