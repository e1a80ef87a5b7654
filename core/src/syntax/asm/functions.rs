//! Cuts the instructions into functions and blocks.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::entry::{self, Assumed, RETURN_ADDRESS, Symbol, jumps_through};
use super::hints::{Assumption, family};
use super::jumps::{self, Target, is_local};
use super::passages::{Anchor, Passages};
use super::scan::{Code, Label, Scanned, is_marker, is_padding};
use super::vgpr_msb::rename_vgprs;
use crate::ir::{Assembly, Block, BlockId, Diagnostic, Distances, Function, Inst, Operand, Position, Span, Successor};
use crate::syntax::{Source, Unread, density};
use crate::target::{Families, Prop, Role, op};

/// Adds the functions to `source`, and the pieces of text if there are `passages`.
pub fn cut(
    mut scanned: Scanned,
    passages: Option<Passages>,
    assumption: &Assumption,
    source: &mut Source,
) -> Result<(), Diagnostic> {
    let targets = jumps::targets(&scanned);
    let code = std::mem::take(&mut scanned.code);
    let mut cutter = Cutter { scanned: &scanned, assumption, code, targets, passages, assumed: Vec::new() };
    let (extents, mut starts) = (cutter.extents(), Vec::new());
    let branches = cutter.targets.iter().flatten().count();
    if density::BRANCH * branches + density::FUNCTION * extents.len() > scanned.room {
        return Err(density::too_dense());
    }
    source.functions.reserve_exact(extents.len());
    for extent in extents {
        let mut index = None;
        if !within(&scanned.errors, &extent.items).is_empty() {
            let (name, assembly) = (extent.name().to_owned(), Some(cutter.assembly(&extent)));
            source.unread.push(Unread { name, line: cutter.line_of(&extent), assembly });
        } else if cutter.code[extent.code.clone()].iter().any(|code| !code.inst.is_unknown()) {
            index = Some(source.functions.len());
            source.functions.push(cutter.function(&extent, &mut source.diagnostics));
        }
        starts.push((extent.first_passage, index));
    }
    source.diagnostics.extend(entry::notes(&source.functions, &cutter.assumed));
    drop(cutter.code);
    source.pieces = cutter.passages.map(|passages| passages.into_pieces(&starts)).unwrap_or_default();
    Ok(())
}

struct Cutter<'s> {
    scanned: &'s Scanned,
    assumption: &'s Assumption,
    code: Vec<Code>,
    targets: Vec<Option<Target>>,
    passages: Option<Passages>,
    /// For each function that has been made.
    assumed: Vec<Option<Assumed>>,
}

/// One function's share of the text.
struct Extent<'s> {
    label: Option<&'s Label>,
    code: Range<usize>,
    items: Range<usize>,
    first_passage: usize,
}

impl Extent<'_> {
    fn name(&self) -> &str {
        self.label.map_or("fragment", |label| &label.name)
    }
}

/// Those of some rising positions that are in `range`.
fn within<'p>(positions: &'p [usize], range: &Range<usize>) -> &'p [usize] {
    &positions[positions.partition_point(|&at| at < range.start)..positions.partition_point(|&at| at < range.end)]
}

impl<'s> Cutter<'s> {
    /// For each instruction, whether control neither runs into it nor jumps across it.
    fn stand_apart(&self) -> Vec<bool> {
        let code = &self.code;
        let mut crossings = vec![0_i32; code.len() + 2];
        for from in 0..code.len() {
            for to in self.targets[from].map(|target| target.position).into_iter().chain(self.resumption(from)) {
                crossings[from.min(to) + 1] += 1;
                crossings[from.max(to) + 1] -= 1;
            }
        }
        let (mut crossing, mut is_running) = (0, false);
        let stands_apart = code.iter().zip(crossings).enumerate().map(|(at, (code, change))| {
            crossing += change;
            let apart = crossing == 0 && !is_running;
            let runs_on = !code.inst.has(Prop::BARRIER) && code.follower == Some(at + 1);
            is_running = runs_on && (is_running || !is_padding(&code.inst));
            apart
        });
        stands_apart.collect()
    }

    /// The labels that branches name.
    fn branch_labels(&self) -> FxHashSet<&str> {
        let branches = self.code.iter().filter(|code| code.inst.has(Prop::BRANCH));
        let names = branches.filter_map(|code| match code.inst.operand(Role::Simm16)? {
            Operand::Other(name) => Some(jumps::label_of(name)),
            _ => None,
        });
        names.collect()
    }

    /// A label starts a function if a directive says so, or if its code stands apart. One that a branch names heads a
    /// loop instead, unless the code before it has ended, so that nothing else would lead there.
    fn extents(&self) -> Vec<Extent<'s>> {
        let (code, scanned) = (&self.code, self.scanned);
        let (stands_apart, branch_labels) = (self.stand_apart(), self.branch_labels());
        let whole = Extent { label: None, code: 0..code.len(), items: 0..scanned.item_count, first_passage: 0 };
        let (mut extents, mut last) = (Vec::new(), whole);
        // Whether `last` has more than padding before the position `seen`.
        let (mut has_code, mut seen) = (false, 0);
        for labels in scanned.labels.chunk_by(|a, b| a.next == b.next).filter(|labels| labels[0].next < code.len()) {
            let declared = labels.iter().rfind(|label| scanned.declares(&label.name));
            let symbols = || labels.iter().filter(|label| stands_apart[label.next] && !is_local(&label.name));
            has_code = has_code || code[seen..labels[0].next].iter().any(|code| !is_padding(&code.inst));
            seen = labels[0].next;
            let untargeted = || symbols().rfind(|label| !branch_labels.contains(&*label.name));
            let after_end = || if has_code { symbols().next_back() } else { None };
            let Some(label) = declared.or_else(untargeted).or_else(after_end) else { continue };
            has_code = false;
            if label.next > 0 {
                // Another section's code may stand between a label and its first instruction.
                let earlier = code[label.next - 1].item;
                let item = label.item.max(earlier + 1);
                let passage = self.passages.as_ref().map_or(0, |passages| passages.start_of(item, earlier));
                extents.push(Extent {
                    label: last.label,
                    code: std::mem::replace(&mut last.code.start, label.next)..label.next,
                    items: std::mem::replace(&mut last.items.start, item)..item,
                    first_passage: std::mem::replace(&mut last.first_passage, passage),
                });
            }
            last.label = Some(label);
        }
        extents.push(last);
        extents
    }

    /// The instruction that this one runs on into, if the code of another section is written between them.
    fn resumption(&self, at: usize) -> Option<usize> {
        self.code[at].follower.filter(|&next| next != at + 1 && !self.code[at].inst.has(Prop::BARRIER))
    }

    fn line_at(&self, position: usize) -> u32 {
        self.code.get(position).map_or(0, |code| code.inst.line)
    }

    fn line_of(&self, extent: &Extent) -> u32 {
        extent.label.map_or(self.line_at(extent.code.start), |label| label.line)
    }

    fn anchor(&mut self, item: usize, anchor: Anchor) {
        if let Some(passages) = &mut self.passages {
            passages.anchor(item, anchor);
        }
    }

    fn assembly(&self, extent: &Extent) -> Assembly {
        Assembly {
            declared: self.code.get(extent.code.start).and_then(|code| code.declared),
            mentioned: self.assumption.mentioned,
            families: self.assumption.families.unwrap_or(Families::all()),
            is_wave64: self.scanned.is_wave64,
            xnack: self.scanned.xnack,
            distances: extent.code.clone().map(|at| self.distance_of(at)).max().unwrap_or(Distances::Named),
            is_memory_ordered: !self.scanned.unordered.contains(extent.name()),
            has_other_convention: false,
        }
    }

    fn function(&mut self, extent: &Extent, diagnostics: &mut Vec<Diagnostic>) -> Function {
        let scanned = self.scanned;
        let mut function = Function::new(extent.name(), self.line_of(extent));
        function.assembly = Some(self.assembly(extent));
        let code = &self.code[extent.code.clone()];
        let gpu = code[0].gpu;

        function.reserve(code.len());
        let starts = self.add_blocks(extent, &mut function);
        let block_at = |at: usize| BlockId(starts.partition_point(|&start| start <= at) as u32 - 1);
        let mut lost_jumps = Vec::new();
        for at in extent.code.clone() {
            let (block, target, runs_into) = (block_at(at), self.target(extent, at), self.runs_into(extent, at));
            let inst = &mut self.code[at].inst;
            let distance = target.and_then(|target| target.distance);
            let target = target.map(|target| block_at(target.position));
            if let (Some(target), Some(index)) = (target, inst.position(Role::Simm16)) {
                Arc::make_mut(inst).operands[index] = Operand::Block(target);
            } else if target.is_none() && jumps_through(inst, RETURN_ADDRESS) {
                Arc::make_mut(inst).opcode = op::S_SETPC_B64_return;
            }
            let is_lost = target.is_none() && inst.has(Prop::BRANCH) && inst.opcode != op::S_SETPC_B64_return;
            let next = runs_into.map(block_at).filter(|&next| next != block && Some(next) != target);
            for successor in target.into_iter().chain(next) {
                function[block].successors.push(Successor { block: successor, probability: None });
            }
            let id = function.add_inst(Position::End(block), Arc::clone(inst));
            lost_jumps.extend(is_lost.then_some(id));
            self.anchor(self.code[at].item, Anchor::Inst { id, distance });
        }

        let symbol = match extent.label {
            Some(label) if scanned.kernels.contains(&label.name) => Symbol::Kernel,
            Some(_) => Symbol::Other,
            None => Symbol::None,
        };
        self.assumed.push(entry::infer(&mut function, symbol));
        let said = diagnostics.len();
        // In a function that is called, a computed jump is a tail call.
        lost_jumps.retain(|&id| function.is_entry_function() || function[id].opcode != op::S_SETPC_B64);
        let message =
            "the target of this jump is not in the text, or not only once, so what is in flight is not followed there";
        diagnostics.extend(lost_jumps.into_iter().map(|id| gap_at(&function[id], message)));
        if self.is_cut_off(extent) {
            let last = &self.code[extent.code.end - 1].inst;
            diagnostics.push(gap_at(last, "the text ends here, but the function does not; it may be cut off"));
        }
        if family(gpu) == Families::GFX1250 {
            let message =
                "`s_set_vgpr_msb` gives this other registers on another path to it; only one choice is checked";
            let ambiguous = rename_vgprs(&mut function);
            diagnostics.extend(ambiguous.into_iter().map(|id| gap_at(&function[id], message)));
        }
        function.has_gap = diagnostics.len() > said
            || !within(&scanned.gaps, &extent.items).is_empty()
            || scanned.in_doubt_from.is_some_and(|item| item <= extent.items.end);
        function
    }

    fn distance_of(&self, at: usize) -> Distances {
        let Code { inst, listed, .. } = &self.code[at];
        let is_counted = inst.has(Prop::BRANCH | Prop::CALL) && inst.imm(Role::Simm16).is_some();
        match self.targets[at] {
            Some(Target { distance: Some(_), .. }) => Distances::Counted,
            None if listed.is_none() && (is_counted || jumps::adds_numbers_to_pc(&self.code[at..])) => {
                Distances::Unknown
            }
            _ => Distances::Named,
        }
    }

    /// A fragment may end anywhere, but a whole file's function may not.
    fn is_cut_off(&self, extent: &Extent) -> bool {
        let last = &self.code[extent.code.end - 1];
        let runs_on = !last.inst.has(Prop::BARRIER) && !is_padding(&last.inst);
        runs_on && last.item + 1 == self.scanned.item_count && self.scanned.functions.contains(extent.name())
    }

    /// A jump to the start of the next function leaves this one; a jump to a label at the end of the text does not.
    fn is_inside(&self, extent: &Extent, position: usize) -> bool {
        extent.code.contains(&position) || (position == extent.code.end && position == self.code.len())
    }

    fn target(&self, extent: &Extent, at: usize) -> Option<Target> {
        self.targets[at].filter(|target| self.is_inside(extent, target.position))
    }

    fn runs_into(&self, extent: &Extent, at: usize) -> Option<usize> {
        let next = self.code[at].follower.unwrap_or(self.code.len());
        (!self.code[at].inst.has(Prop::BARRIER) && self.is_inside(extent, next)).then_some(next)
    }

    /// Returns the position of each block's first instruction.
    fn add_blocks(&mut self, extent: &Extent, function: &mut Function) -> Vec<usize> {
        let mut starts = Vec::new();
        for at in extent.code.clone() {
            let code = &self.code[at];
            if at + 1 < extent.code.end
                && (code.inst.has(Prop::BRANCH | Prop::BARRIER) || code.follower != Some(at + 1))
            {
                starts.push(at + 1);
            }
            starts.extend(self.target(extent, at).map(|target| target.position));
        }
        starts.sort_unstable();
        starts.dedup();
        // Nothing may jump to the entry block, so code that starts with a loop gets an empty one.
        starts.insert(0, extent.code.start);
        function.reserve_blocks(starts.len());

        let labels = &self.scanned.labels;
        for (index, &start) in starts.iter().enumerate() {
            let here = &labels[labels.partition_point(|label| label.next < start)..];
            let mut here = here.iter().take_while(|label| label.next == start);
            let is_own = |label: &&Label| extent.label.is_none_or(|name| !std::ptr::eq(name, *label));
            let label = if index == 0 {
                extent.label
            } else {
                here.clone().filter(is_own).find(|label| !is_marker(&label.name))
            };
            let line = label.or_else(|| here.next()).map_or(self.line_at(start), |label| label.line);
            let mut block = Block { name: label.map(|label| label.name.clone()), line, ..Block::default() };
            if starts.get(index + 1) == Some(&start) {
                block.successors.push(Successor { block: BlockId(1), probability: None });
            }
            let block = function.add_block(block);
            let follows_earlier_code = |label: &Label| start == 0 || self.code[start - 1].item < label.item;
            if let Some(label) = label.filter(|label| label.is_written && follows_earlier_code(label)) {
                self.anchor(label.item, Anchor::Block(block));
            }
        }
        starts
    }
}

fn gap_at(inst: &Inst, message: &str) -> Diagnostic {
    Diagnostic { origin: inst.expansion().cloned(), ..Diagnostic::gap(Span::line(inst.line), message) }
}
