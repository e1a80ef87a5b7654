//! Cuts the instructions into functions and blocks, and works out which functions are entry functions.

use std::ops::Range;

use super::print::{Anchor, Passage};
use super::scan::{Code, Label, Scanned, is_padding, narrowed};
use super::statement::mnemonic_of;
use crate::ir::{Assembly, Block, BlockId, Diagnostic, Function, Inst, Operand, Position, Span, Successor};
use crate::sort::Sorted;
use crate::syntax::paste::Line;
use crate::target::{Bank, Gpu, PhysReg, Prop, Role, op};

pub struct Cutter<'s, 'a> {
    pub lines: &'s [Line<'a>],
    pub scanned: &'s Scanned<'a>,
    pub targets: Vec<Option<usize>>,
    pub mentioned: Option<Gpu>,
}

/// One function's share of the text.
pub struct Extent<'s, 'a> {
    name: Option<&'s Label<'a>>,
    code: Range<usize>,
    lines: Range<usize>,
}

impl<'s, 'a> Cutter<'s, 'a> {
    /// A label starts a function if a directive says so, or if control neither runs into it nor jumps across it.
    pub fn extents(&self) -> Vec<Extent<'s, 'a>> {
        let Scanned { code, labels, functions, kernels, .. } = self.scanned;
        let mut crossings = vec![0_i32; code.len() + 2];
        for (from, to) in self.targets.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?))) {
            crossings[from.min(to) + 1] += 1;
            crossings[from.max(to) + 1] -= 1;
        }
        let (mut crossing, mut is_running) = (0, false);
        let stands_apart = code.iter().zip(crossings).map(|(code, change)| {
            crossing += change;
            let apart = crossing == 0 && !is_running;
            is_running = !code.inst.has(Prop::BARRIER) && (is_running || !is_padding(&code.inst));
            apart
        });
        let stands_apart: Vec<bool> = stands_apart.collect();

        let is_declared = |label: &&Label| functions.contains(label.name) || kernels.contains(label.name);
        let mut extents = vec![Extent { name: None, code: 0..code.len(), lines: 0..self.lines.len() }];
        for labels in labels.chunk_by(|a, b| a.next == b.next).filter(|labels| labels[0].next < code.len()) {
            let is_symbol = |label: &&Label| stands_apart[label.next] && !is_local(label.name);
            let Some(name) = labels.iter().rfind(is_declared).or_else(|| labels.iter().rfind(is_symbol)) else {
                continue;
            };
            let start = extents.pop_if(|_| name.next == 0).map_or(name.line, |_| 0);
            if let Some(last) = extents.last_mut() {
                (last.code.end, last.lines.end) = (name.next, start);
            }
            extents.push(Extent { name: Some(name), code: name.next..code.len(), lines: start..self.lines.len() });
        }
        extents
    }

    /// `None` for code of which nothing is known, such as the host's half of a HIP program.
    pub fn function(&self, extent: &Extent, diagnostics: &mut Vec<Diagnostic>) -> Option<(Function, Vec<Passage>)> {
        let code = &self.scanned.code[extent.code.clone()];
        let mnemonics = || code.iter().filter_map(|code| mnemonic_of(code.text));
        mnemonics().next()?;
        let line = self.lines[extent.name.map_or(code[0].line, |name| name.line)].number;
        let mut function = Function::new(extent.name.map_or("fragment", |name| name.name), line);
        let families = narrowed(mnemonics().map(|mnemonic| mnemonic.families()));
        function.assembly = Some(Assembly {
            declared: code[0].gpu,
            mentioned: self.mentioned,
            families,
            is_wave64: self.scanned.is_wave64,
        });

        let mut anchors = Vec::new();
        let starts = self.add_blocks(extent, &mut function, &mut anchors);
        let block_at = |at: usize| BlockId(starts.partition_point(|&start| start <= at) as u32 - 1);
        let mut lost_jumps = Vec::new();
        for (at, code) in extent.code.clone().zip(code) {
            let (block, mut inst) = (block_at(at), code.inst.clone());
            let target = self.target(extent, at).map(block_at);
            if let (Some(target), Some(index)) = (target, inst.position(Role::Simm16)) {
                inst.operands[index] = Operand::Block(target);
            } else if target.is_none() && is_return(code) {
                inst.opcode = op::S_SETPC_B64_return;
            } else if target.is_none() && inst.has(Prop::BRANCH) {
                lost_jumps.push(code);
            }
            let next = function.next_block(block).filter(|_| block_at(at + 1) != block && !inst.has(Prop::BARRIER));
            let successors = target.into_iter().chain(next.filter(|&next| Some(next) != target));
            function[block].successors.extend(successors.map(|block| Successor { block, probability: None }));
            anchors.push((code.line, code.start, Anchor::Inst(function.add_inst(Position::End(block), inst))));
        }

        diagnostics.extend(self.infer_entry(extent, &mut function));
        // In a function that is called, a computed jump is a tail call.
        lost_jumps.retain(|code| function.is_entry_function() || code.inst.opcode != op::S_SETPC_B64);
        diagnostics.extend(lost_jumps.into_iter().map(|code| {
            let message = "the target of this jump is not in the text, so what is in flight is not followed there";
            Diagnostic::gap(Span::line(code.inst.line), message)
        }));
        Some((function, Passage::cut(self.lines, extent.lines.clone(), anchors)))
    }

    pub fn verbatim(&self, extent: &Extent) -> Vec<Passage> {
        Passage::cut(self.lines, extent.lines.clone(), Vec::new())
    }

    /// A jump to the start of the next function leaves this one; a jump to a label at the end of the text does not.
    fn target(&self, extent: &Extent, at: usize) -> Option<usize> {
        self.targets[at].filter(|&to| extent.code.contains(&to) || (to == extent.code.end && to == self.targets.len()))
    }

    /// Returns the position of each block's first instruction.
    fn add_blocks(
        &self,
        extent: &Extent,
        function: &mut Function,
        anchors: &mut Vec<(usize, usize, Anchor)>,
    ) -> Vec<usize> {
        let Scanned { code, labels, .. } = self.scanned;
        let ends = extent.code.clone().filter(|&at| code[at].inst.has(Prop::BRANCH | Prop::BARRIER)).map(|at| at + 1);
        let targets = extent.code.clone().filter_map(|at| self.target(extent, at));
        let mut starts: Vec<usize> = ends.filter(|&next| next < extent.code.end).chain(targets).collect();
        starts.order();
        starts.dedup();
        // Nothing may jump to the entry block, so code that starts with a loop gets an empty one.
        starts.insert(0, extent.code.start);

        for (index, &start) in starts.iter().enumerate() {
            let here = &labels[labels.partition_point(|label| label.next < start)..];
            let mut here = here.iter().take_while(|label| label.next == start);
            let is_own = |label: &&Label| extent.name.is_none_or(|name| name.line != label.line);
            let label =
                if index == 0 { extent.name } else { here.clone().filter(is_own).find(|label| !is_marker(label.name)) };
            let line = label.or_else(|| here.next()).map(|label| label.line).or(code.get(start).map(|code| code.line));
            let mut block = Block { name: label.map(|label| label.name.into()), ..Block::default() };
            block.line = line.map_or(0, |line| self.lines[line].number);
            if starts.get(index + 1) == Some(&start) {
                block.successors.push(Successor { block: BlockId(1), probability: None });
            }
            let block = function.add_block(block);
            anchors.extend(label.map(|label| (label.line, 0, Anchor::Block(block))));
        }
        starts
    }

    /// Returns what was assumed, if the text does not say.
    fn infer_entry(&self, extent: &Extent, function: &mut Function) -> Option<Diagnostic> {
        let has = |test: fn(&Inst) -> bool| function.all_insts().any(|id| test(&function[id]));
        let ends = has(|inst| inst.opcode == op::S_ENDPGM);
        let leaves =
            has(|inst| inst.has(Prop::CALL) || matches!(inst.opcode, op::S_SETPC_B64_return | op::S_SETPC_B64));
        let returns = has(|inst| inst.opcode == op::S_SETPC_B64_return);
        let name = &function.name;
        let (is_entry, message) = match extent.name {
            Some(_) if self.scanned.kernels.contains(name.as_str()) => (true, None),
            Some(_) if returns || (leaves && !ends) => {
                (false, Some(format!("`{name}` is read as a function whose caller may leave anything in flight")))
            }
            Some(_) if ends => (true, Some(format!("`{name}` is read as an entry function, since it has `s_endpgm`"))),
            _ => (true, Some("nothing is taken to be in flight before this code".to_owned())),
        };
        function.properties.set(Function::IS_ENTRY, &is_entry.to_string());
        message.map(|message| Diagnostic::note(Span::line(function.line), message))
    }
}

fn is_local(label: &str) -> bool {
    label.starts_with(".L") || label.starts_with("BB") || label.starts_with(|c: char| c.is_ascii_digit())
}

/// The labels that compilers leave for debug information.
fn is_marker(label: &str) -> bool {
    label.starts_with(".Ltmp") || label.starts_with(".Lfunc_")
}

/// The calling convention keeps the return address in `s[30:31]`.
fn is_return(code: &Code) -> bool {
    let address = code.inst.reg(Role::Src0).and_then(|operand| operand.reg.phys());
    code.inst.opcode == op::S_SETPC_B64 && address == PhysReg::new(Bank::Sgpr, 30, 2)
}
