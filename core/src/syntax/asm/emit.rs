//! Writes allocated MIR as assembly, as LLVM's `AMDGPUAsmPrinter` does: labels and instructions, but no directive or
//! metadata.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::Symbols;
use super::inline::inline_text;
use super::instruction::{Parser, Tolerance, print_inst};
use crate::ir::{BlockId, Diagnostic, Function, Inst, Operand, Span};
use crate::target::{Prop, Subtarget, op};

/// A branch holds a signed 16-bit count of words.
const BRANCH_REACH: usize = 4 << 15;
/// In bytes. LLVM takes each line of inline asm to be this long.
const LONGEST_INSTRUCTION: usize = 20;

/// The error is at the first instruction that is no machine instruction.
pub fn emit(
    function: &Function,
    subtarget: &Subtarget,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<String, Diagnostic> {
    // llc numbers the blocks anew before it prints them.
    let numbers: FxHashMap<BlockId, usize> = function.blocks().zip(0..).collect();
    let label = |block: BlockId| format!(".LBB{}_{}", function.number, numbers[&block]);
    let targets: FxHashSet<BlockId> = function.all_insts().filter_map(|id| target_of(&function[id])).collect();

    let is_plain = function.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    let mut out = if is_plain { format!("{}:\n", function.name) } else { format!("{:?}:\n", function.name) };
    let (mut starts, mut branches) = (FxHashMap::default(), Vec::new());
    for block in function.blocks() {
        starts.insert(block, out.len());
        _ = if targets.contains(&block) {
            writeln!(out, "{}:", label(block))
        } else {
            writeln!(out, "; %bb.{}:", numbers[&block])
        };
        for inst in function.insts(block).map(|id| &function[id]) {
            branches.extend(target_of(inst).map(|target| (inst.line, out.len(), target)));
            if let Some(text) = inline_text(inst) {
                _ = writeln!(out, "\t;;#ASMSTART\n\t{text}\n\t;;#ASMEND");
            } else if !emits_nothing(inst) {
                let printed = print_inst(inst, subtarget, &label).ok_or_else(|| not_an_instruction(inst))?;
                _ = writeln!(out, "\t{printed}");
            }
        }
    }
    if out.lines().count() * LONGEST_INSTRUCTION >= BRANCH_REACH {
        let addresses = addresses(&out, subtarget);
        let is_far = |&&(_, from, target): &&(u32, usize, BlockId)| {
            addresses[&from].abs_diff(addresses[&starts[&target]]) >= BRANCH_REACH
        };
        let message = "this branch may be out of reach; llc would make a long jump of it, which mirx does not";
        diagnostics
            .extend(branches.iter().filter(is_far).map(|&(line, ..)| Diagnostic::warning(Span::line(line), message)));
    }
    if function.properties.number("machineFunctionInfo.numKernargPreloadSGPRs").is_some_and(|count| count > 0) {
        let message = "llc may put code that loads the preloaded kernel arguments before this, which mirx does not";
        diagnostics.push(Diagnostic::warning(Span::line(function.line), message));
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
